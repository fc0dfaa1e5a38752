from collections import Counter, defaultdict
from statistics import median

from annotation.documents.queries import field_values
from annotation.errors import Invalid, quote
from annotation.projects.models import Project
from annotation.rounds.models import Round
from evaluation.agreement.results import LeftOut

NO_VALUE = "(no value)"


def rounds_asking(project: Project, question: str) -> list[Round]:
    rounds = project.rounds.prefetch_related("revision")
    return [round for round in rounds if question in round.revision.questions]


def question_keys(project: Project) -> list[str]:
    """Those of all questions that a round has asked, the newest revision's first."""
    revisions = project.revisions.filter(rounds__number__isnull=False).distinct().order_by("-number")
    return list(dict.fromkeys(entry["key"] for revision in revisions for entry in revision.questions_json))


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


def left_out(round: Round, *, answers: int) -> LeftOut:
    # Three counts that indexes answer, where one aggregate would read every label.
    skips, late = round.labels.current().filter(skipped=True).count(), round.labels.filter(late=True).count()
    return LeftOut(skips, max(round.labels.current().count() - skips - answers, 0), late)


def effort(round: Round) -> dict[int, tuple[int, int, float | None]]:
    """For each annotator: their labels, how many they marked unsure, and their median seconds on one."""
    labels, doubts, seconds = Counter[int](), Counter[int](), defaultdict(list)
    rows = round.labels.answered().values_list("annotator", "unsure", "seconds")
    for annotator, unsure, spent in rows.iterator(10_000):
        labels[annotator] += 1
        doubts[annotator] += unsure
        if spent is not None:
            seconds[annotator].append(spent)
    return {
        who: (n, doubts[who], median(seconds[who]) if seconds[who] else None) for who, n in labels.items()
    }


def documents_by_value(round: Round, field: str) -> list[tuple[str, list[int]]]:
    """The round's documents under each value of a metadata field, the commonest value first."""
    groups = defaultdict(list)
    for document, value in field_values(round.documents(), field):
        groups[value or NO_VALUE].append(document)
    return sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
