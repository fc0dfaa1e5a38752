from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

import numpy as np
from django.db.models import BigIntegerField, F, IntegerField, Sum
from django.db.models.functions import Cast, Coalesce, Least

from annotation.documents.queries import field_values
from annotation.errors import Invalid, quote
from annotation.projects.models import Project
from annotation.rounds.models import Round
from evaluation.agreement.loading import load_integers
from evaluation.agreement.results import Effort, LeftOut

UNTIMED, LONGEST_SECONDS = -1.0, 1e9


def rounds_asking(project: Project, question_key: str, numbers: Sequence[int] = ()) -> list[Round]:
    """The rounds with these numbers, which must have the question. Without numbers, all that have it."""
    rounds = {round.number: round for round in project.rounds.prefetch_related("revision")}
    asking = {number: round for number, round in rounds.items() if question_key in round.revision.questions}
    for number in numbers:
        if number not in rounds:
            raise Invalid(f"This project has no round {number}.", field="rounds")
        if number not in asking:
            raise Invalid(f"Round {number} didn't ask the question {quote(question_key)}.", field="rounds")
    return [round for number, round in asking.items() if not numbers or number in numbers]


def question_keys(project: Project) -> list[str]:
    """Those of all questions that a round has asked, the newest revision's first."""
    revisions = project.revisions.filter(rounds__number__isnull=False).distinct().order_by("-number")
    return list(dict.fromkeys(entry["key"] for revision in revisions for entry in revision.questions_json))


def round_before(round: Round, question_key: str) -> Round | None:
    """The last earlier round that a change can be measured from."""
    fit = [
        other
        for other in takewhile(lambda other: other != round, rounds_asking(round.project, question_key))
        if not other.for_disagreement and (other.imported or other.overlap > 1)
    ]
    return fit[-1] if fit and not round.for_disagreement else None


def other_round(round: Round, number: int, question: str) -> Round:
    """The round that another is to be compared with."""
    other = round.project.rounds.select_related("revision").filter(number=number).first()
    if other is None or other == round:
        raise Invalid(f"There is no other round with the number {number}.", field="against")
    if question not in other.revision.questions:
        raise Invalid(f"Round {number} didn't ask the question {quote(question)}.", field="against")
    return other


def annotator_names(round: Round) -> dict[int, str]:
    return dict(round.participants.values_list("member", "member__name"))


def find_annotator(round: Round, name: str, *, field: str) -> int:
    if participant := round.participants.filter(member__name=name).first():
        return participant.member_id
    raise Invalid(f"{quote(name)} didn't annotate in round {round.number}.", field=field)


def find_pair(round: Round, a: str, b: str) -> tuple[int, int]:
    pair = find_annotator(round, a, field="a"), find_annotator(round, b, field="b")
    if a == b:
        raise Invalid("A pair needs two different annotators.", field="b")
    return pair


def left_out(round: Round, *, answers: int) -> LeftOut:
    sums = round.participants.aggregate(
        **{f"all_{n}": Sum(n, default=0) for n in ("labels", "skips", "late")}
    )
    return LeftOut(sums["all_skips"], max(sums["all_labels"] - answers, 0), sums["all_late"])


def efforts(round: Round) -> dict[int, Effort]:
    """By annotator."""
    milliseconds = Cast(Least(Coalesce("seconds", UNTIMED), LONGEST_SECONDS) * 1000, BigIntegerField())
    columns = F("annotator"), Cast("unsure", IntegerField()), milliseconds
    table = load_integers(round.labels.answered(), *columns)
    table = table[:, np.argsort(table[0])]
    annotators, starts = np.unique(table[0], return_index=True)
    found = {}
    for annotator, (_, unsure, spent) in zip(annotators, np.hsplit(table, starts)[1:], strict=True):
        timed = spent[spent >= 0]
        pace = float(np.median(timed)) / 1000 if len(timed) else None
        found[int(annotator)] = Effort(len(spent), int(unsure.sum()), pace)
    return found


def documents_by_value(round: Round, field: str) -> list[tuple[str, list[int]]]:
    """The round's documents under each value of a metadata field, the commonest value first."""
    groups = defaultdict(list)
    for document, value in field_values(round.documents(), field):
        groups[value].append(document)
    return sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
