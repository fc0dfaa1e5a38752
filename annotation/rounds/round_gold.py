"""Choosing a new round's documents, and among them the gold for practice or for hidden checks."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, cast

from django.db.models import Count, Exists, OuterRef, Q
from django.dispatch import Signal
from django.utils.crypto import salted_hmac

from annotation.documents.models import Document
from annotation.errors import Invalid
from annotation.guidelines.models import Revision
from annotation.guidelines.queries import example_ids
from annotation.projects.models import Member, Project
from annotation.question_types import Question
from annotation.rounds import assignment, sampling
from annotation.rounds.blindness import blind_documents, blind_rounds
from annotation.rounds.design import Assessment, Checks, Practice, RoundDesign, SampleSource
from annotation.rounds.models import Participant, Place, RoundGold, ShownGold, next_round_number

PRACTICE_SIZE, LARGEST_PRACTICE = 20, 500
MOST_GOLD_READ = 5_000

reading_gold = Signal()
"""Sent with a `revision` and the `numbers` of gold versions. A later stage answers with a `Gold`."""


class Gold(Protocol):
    def documents(self) -> set[int]:
        """Those that aren't sealed or withdrawn."""

    def copy(self, documents: Sequence[int]) -> list[RoundGold]:
        """Their answers in this order, without those that the revision's categories can't express."""


@dataclass(frozen=True)
class Choice:
    """What a round would be made of."""

    pool: list[int]
    """The documents that the sample is drawn from."""
    documents: list[int]
    """In the order in which they will be labelled. In practice, the first set."""
    gold: list[RoundGold] = field(default_factory=list)
    assessment: Assessment | None = None


def choose(lead: Member, design: RoundDesign, revision: Revision, team: Sequence[Member]) -> Choice:
    pool = sampling.candidates(lead, design.sample)
    if design.practice:
        return _for_practice(design, design.practice, revision, team, pool)
    if practised := _practised(lead.project, design, team):
        if pool and practised.issuperset(pool):
            message = "All these documents are used in practice, which shows the annotators their answers."
            raise Invalid(message, field="source", code="used_in_practice")
        pool = [document for document in pool if document not in practised]
    if design.checks:
        return _with_checks(design, design.checks, revision, team, pool, practised)
    return Choice(pool, sampling.draw_in_order(lead.project, design, pool))


def balanced(
    gold: Sequence[RoundGold], size: int, questions: Mapping[str, Question], rng: random.Random
) -> list[RoundGold]:
    """`size` of these, shuffled. Each in turn has the category that the ones before it have least of."""
    categories = [
        [(key, one) for key, value in row.answers.items() for one in questions[key].keys_in(value) or [""]]
        for row in gold
    ]
    having = defaultdict(list)
    for index, its_own in reversed(list(enumerate(categories))):
        for category in dict.fromkeys(its_own):
            having[category].append(index)
    chosen, covered = dict[int, RoundGold](), Counter[tuple[str, str]]()
    while having and len(chosen) < size:
        category = min(having, key=lambda one: (covered[one], len(having[one])))
        if (index := having[category].pop()) not in chosen:
            chosen[index] = gold[index]
            covered.update(set(categories[index]))
        if not having[category]:
            del having[category]
    return rng.sample(list(chosen.values()), len(chosen))


def _for_practice(
    design: RoundDesign, practice: Practice, revision: Revision, team: Sequence[Member], pool: list[int]
) -> Choice:
    sample, rng = design.sample, random.Random(design.sample.seed)
    source = _read_gold(revision, practice.gold, "practice")
    if not (documents := source.documents().intersection(pool)):
        message = "That gold has no documents to practise on. Sealed ones and examples can't be used."
        raise Invalid(message, field="practice", code="no_gold")
    if not (documents := without_blind(documents - _left_after_failing(team), team)):
        message = "These annotators have yet to label that gold's documents in an open round. Close it first."
        raise Invalid(message, field="practice", code="blind_to_gold")
    wanted = min(sample.size or len(sample.ids or ()) or PRACTICE_SIZE, LARGEST_PRACTICE)
    fresh = documents.difference(_shown_to(team))
    gold = _copy(source, fresh if len(fresh) >= wanted else documents, rng, "practice")
    first = balanced(gold, wanted, revision.questions, rng)
    size, taken = len(first), {row.document_id for row in first}
    rest = [row for row in gold if row.document_id not in taken]
    both = first + (balanced(rest, size, revision.questions, rng) if len(rest) >= size else [])
    assessment = Assessment(sorted(set(practice.gold)), practice.pass_mark, len(both))
    return Choice(sorted(documents), [row.document_id for row in first], both, assessment)


def _with_checks(
    design: RoundDesign,
    checks: Checks,
    revision: Revision,
    team: Sequence[Member],
    pool: list[int],
    practised: set[int],
) -> Choice:
    """A document is work or a check, never both. The sample goes first, unless it would take them all."""
    project, sample, rng = revision.project, design.sample, random.Random(design.sample.seed)
    source = _read_gold(revision, checks.gold, "checks")
    examples = project.documents.filter(key__in=example_ids(project)).values_list("pk", flat=True)
    documents = source.documents().difference(practised, examples)
    takes_all = (sample.size or len(pool)) >= len(pool)
    if takes_all and sample.source in (SampleSource.ALL, SampleSource.UNLABELLED):
        if pool and documents.issuperset(pool):
            raise Invalid("All these documents have gold. Draw fewer, to leave some as checks.", field="size")
        pool = [document for document in pool if document not in documents]
    work = sampling.draw_in_order(project, design, pool)
    if not (documents := documents.difference(work)):
        message = (
            "That gold has no documents left for checks. Those in the round itself or in its annotators' "
            "practice can't be used, nor can sealed ones and examples."
        )
        raise Invalid(message, field="checks", code="no_gold")
    labels = assignment.labels_wanted(len(work), design.overlap, design.overlap_share)
    each = -(-labels // max(len(team), design.overlap))
    needed = min(each / (1 - checks.share), design.cap or each * 2) * checks.share
    fresh = documents.difference(_labelled_by(team, documents))  # They may remember the others.
    gold = _copy(source, fresh if len(fresh) >= needed else documents, rng, "checks")
    secret = salted_hmac("checks", f"{project.slug}/{next_round_number(project)}").hexdigest()
    assessment = Assessment(sorted(set(checks.gold)), checks.pass_mark, len(gold), checks.share, each, secret)
    return Choice(pool, work, gold, assessment)


def _read_gold(revision: Revision, numbers: Sequence[int], field: str) -> Gold:
    try:
        ((_, gold),) = reading_gold.send(None, revision=revision, numbers=numbers)
    except Invalid as error:
        raise Invalid(str(error), field=field) from None
    return cast(Gold, gold)


def _copy(source: Gold, documents: set[int], rng: random.Random, field: str) -> list[RoundGold]:
    if gold := source.copy(rng.sample(sorted(documents), min(len(documents), MOST_GOLD_READ))):
        return gold
    message = "That gold's answers don't fit the guideline's newest revision. Build it again."
    raise Invalid(message, field=field, code="no_gold")


def without_blind(documents: set[int], team: Sequence[Member], *, unless_suggested: bool = False) -> set[int]:
    """Without those that one of the team has yet to label in an open round, or there without a suggestion."""
    has_work = Exists(Place.objects.filter(round=OuterRef("round"), filled=False))
    working = set(Participant.objects.at_work().filter(has_work, member__in=team).values_list("member"))
    for member in team:
        for round in blind_rounds(member) if documents and (member.pk,) in working else ():
            blind = blind_documents(member, [round])
            if unless_suggested:
                blind = blind.exclude(pk__in=round.suggestions.shown().values("document"))
            documents = documents.difference(blind.values_list("pk", flat=True))
    return documents


def _left_after_failing(team: Sequence[Member]) -> set[int]:
    """The work of the open rounds that one of the team returns to if they pass at another try."""
    barred = Participant.objects.filter(member__in=team, passed=False, round__closed_at=None)
    waiting = Place.objects.filter(round__in=barred.values("round"), filled=False)
    return set(waiting.values_list("document", flat=True))


def _shown_to(team: Sequence[Member]) -> set[int]:
    return set(ShownGold.objects.filter(member__in=team).values_list("document", flat=True).distinct())


def _labelled_by(team: Sequence[Member], documents: set[int]) -> set[int]:
    rounds = Participant.objects.filter(member__in=team).values("round")
    labelled = Document.with_staged.filter(labels__round__in=rounds, labels__annotator__in=team)
    return documents.intersection(labelled.values_list("pk", flat=True).distinct())


def _practised(project: Project, design: RoundDesign, team: Sequence[Member]) -> set[int]:
    """Those whose gold one of the team is about to see, or so many have seen that too few are left."""
    practising = Participant.objects.at_work().filter(member__in=team, passed=None).values("round")
    rounds = project.rounds.filter(Q(pk__in=practising) | Q(number=design.requires or 0), practice=True)
    shown = ShownGold.objects.filter(member__in=team).values("document").annotate(people=Count("pk"))
    return {
        *RoundGold.objects.filter(round__in=rounds).values_list("document", flat=True),
        *shown.filter(people__gt=len(team) - design.overlap).values_list("document", flat=True),
    }
