"""The experts' queue: the disputes, which the worker finds, less the decisions made up to this moment."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import filterfalse

from annotation.labels.queries import blind_documents
from annotation.projects.models import Member, Project
from evaluation.adjudication.counting import count, finished_labels, rounds_asking
from evaluation.adjudication.models import Referral
from evaluation.adjudication.queries import standing
from evaluation.scoring import scoring_for
from evaluation.scoring.consensus.verdicts import Outcome


@dataclass(frozen=True)
class Disputes:
    ties: list[int]
    """The documents on which the vote gives no winner."""
    outvoted: list[int]
    """Those on which it gives one, against someone. The closest votes come first."""
    bases: dict[int, int]
    """The digest of the labels on each of these, and on each other document that had a decision."""


@dataclass(frozen=True)
class Queue:
    """Documents, in the order in which they are put to the expert."""

    waiting: list[int]
    ties: list[int]
    overtaken: list[int]
    referred: list[int]
    decided: int
    hidden: int
    """How many more wait, that the member has yet to label in an open round."""

    def showing(self, which: str) -> list[int]:
        chosen = {"ties": self.ties, "overtaken": self.overtaken, "referred": self.referred}
        return chosen.get(which, self.waiting)


def find_disputes(project: Project, question_key: str, numbers: Sequence[int]) -> Disputes:
    rounds = rounds_asking(project, question_key, numbers)
    decided = set(standing(project, question_key).values_list("document", flat=True))
    support: dict[int, float | None] = {}
    bases: dict[int, int] = {}
    for part in count(finished_labels(project, rounds), rounds, question_key):
        question = part.revision.question(question_key)
        for document, verdict in scoring_for(question).consensus(question).tally(part.answers).items():
            if verdict.outcome not in (Outcome.SINGLE, Outcome.UNANIMOUS):
                support[document] = verdict.support
        bases |= {document: part.basis(labels) for document, labels in part.of(support.keys() | decided)}
    ties = sorted(document for document, share in support.items() if share is None)
    won = sorted((share, document) for document, share in support.items() if share is not None)
    return Disputes(ties, [document for _, document in won], bases)


def queue_for(member: Member, question_key: str, disputes: Disputes) -> Queue:
    made = list(standing(member.project, question_key).values_list("document", "basis"))
    known = [(document, basis) for document, basis in made if document in disputes.bases]
    decided = {document for document, basis in known if basis == disputes.bases[document]}
    overtaken = sorted({document for document, _ in known} - decided)
    referrals = Referral.objects.waiting().filter(project=member.project, question_key=question_key)
    referred = list(dict.fromkeys(referrals.values_list("document", flat=True)))
    urgent = list(dict.fromkeys(referred + overtaken))
    waiting = urgent + _without(disputes.ties + disputes.outvoted, decided.union(urgent))

    blind = set(blind_documents(member).values_list("pk", flat=True))
    visible = _without(waiting, blind)
    return Queue(
        waiting=visible,
        ties=_without(disputes.ties, decided | blind),
        overtaken=_without(overtaken, blind),
        referred=_without(referred, blind),
        decided=len(decided),
        hidden=len(waiting) - len(visible),
    )


def _without(documents: list[int], unwanted: set[int]) -> list[int]:
    return list(filterfalse(unwanted.__contains__, documents))
