from collections.abc import Collection, Sequence
from functools import reduce
from operator import or_

from django.db.models import Count, F, Q, QuerySet, Sum

from annotation.documents.models import Document
from annotation.errors import Invalid, quote
from annotation.guidelines.models import Revision
from annotation.guidelines.queries import find_question
from annotation.labels.models import LabelQuerySet
from annotation.projects.models import Member, Project
from annotation.question_types import Question
from annotation.rounds.blindness import withheld_rounds
from annotation.rounds.models import Participant, Round
from evaluation.agreement.results import ASSISTED, BLIND
from evaluation.scoring import check_agreement, has_agreement


def measured_questions(revision: Revision) -> dict[str, Question]:
    """The questions that have agreement, by key."""
    return {key: question for key, question in revision.questions.items() if has_agreement(question)}


def measured_question(revision: Revision, key: str | None) -> Question:
    """The question with this key, which must have agreement. If only one has, `key` can be left out."""
    return check_agreement(revision.question(key or _only_key(revision)))


def newest_measured_question(project: Project, key: str | None) -> Question:
    """As `measured_question`, in the newest revision that has the question."""
    return check_agreement(find_question(project, key or _only_key(project.revisions.latest())))


def _only_key(revision: Revision) -> str | None:
    first, *others = measured_questions(revision) or revision.questions
    return None if others else first


def rounds_asking(project: Project, question_key: str, numbers: Sequence[int] = ()) -> list[Round]:
    """The rounds with these numbers, which must have the question. Without numbers, all that have it."""
    rounds = {round.number: round for round in project.rounds.prefetch_related("revision")}
    asking = {number: round for number, round in rounds.items() if question_key in round.revision.questions}
    for number in numbers:
        if number not in rounds:
            raise Invalid(f"This project has no round {number}.", field="rounds")
        check_not_practice(rounds[number], field="rounds")
        if number not in asking:
            raise Invalid(f"Round {number} didn't ask the question {quote(question_key)}.", field="rounds")
    return [round for n, round in asking.items() if (n in numbers if numbers else not round.practice)]


def check_not_practice(round: Round, *, field: str) -> None:
    if round.practice:
        message = f"Round {round.number} is for practice, whose labels enter no agreement and no gold."
        raise Invalid(message, field=field, code="practice_round")


def question_keys(project: Project) -> list[str]:
    """The keys of the questions with agreement that a round has asked, the newest revision's first."""
    revisions = (
        project.revisions.filter(rounds__number__isnull=False, rounds__practice=False)
        .distinct()
        .order_by("-number")
    )
    return list(dict.fromkeys(key for revision in revisions for key in measured_questions(revision)))


def withheld_numbers(member: Member) -> list[int]:
    """The numbers of the rounds whose figures the member mustn't see yet."""
    return sorted(filter(None, withheld_rounds(member).values_list("number", flat=True)))


def rounds_with_pairs(project: Project) -> set[int]:
    """The primary keys of the rounds in which two people can have answered the same document."""
    rounds = project.rounds.annotate(
        team=Count("participants", filter=Q(participants__labels__gt=0)),
        given=Sum(F("participants__labels") + F("participants__skips") + F("participants__void")),
    )
    shares = Q(imported=True, given__gt=F("size")) | Q(overlap__gt=1)
    return set(rounds.filter(shares, team__gt=1).values_list("pk", flat=True))


def round_before(round: Round, keys: Collection[str]) -> Round | None:
    """The last earlier round that asked any of these questions, and that a change can be measured from."""
    if round.for_disagreement:
        return None
    earlier = round.project.rounds.filter(
        number__lt=round.number, for_disagreement=False, pk__in=rounds_with_pairs(round.project)
    )
    newest_first = earlier.order_by("-number").prefetch_related("revision")
    return next((other for other in newest_first if other.revision.questions.keys() & keys), None)


def other_round(round: Round, number: int, question: str | None = None, *, field: str = "against") -> Round:
    """The round that another is to be compared or pooled with. It must have asked the `question`."""
    other = round.project.rounds.select_related("revision").filter(number=number).first()
    if other is None or other == round:
        raise Invalid(f"There is no other round with the number {number}.", field=field)
    check_not_practice(other, field=field)
    if question and question not in other.revision.questions:
        raise Invalid(f"Round {number} didn't ask the question {quote(question)}.", field=field)
    return other


def share_of(labels: LabelQuerySet, share: str | None, rounds: Sequence[Round]) -> LabelQuerySet:
    """Those that a key in `LABEL_CHOICES` takes. Without a key, all."""
    if share == BLIND:
        return labels.blind(rounds)
    return labels.assisted() if share == ASSISTED else labels


def condition_of(question: Question) -> tuple[str, set[str]] | None:
    return (question.ask_if.question, set(question.ask_if.any_of)) if question.ask_if else None


def asks_alike(round: Round, question: Question) -> bool:
    """Whether the round's answers to the question can be pooled: it differs in wording at most."""

    def form(one: Question) -> object:
        paths = [[category.key for category in one.paths[leaf.key]] for leaf in one.categories]
        settings = [getattr(one, setting.name) for setting in one.settings() if setting.shapes_answers]
        underlying = one.underlying and form(one.underlying)
        return one.type, condition_of(one), settings, paths if one.ordered else sorted(paths), underlying

    own = round.revision.questions.get(question.key)
    return own is not None and form(own) == form(question)


def documents_of(rounds: Sequence[Round]) -> QuerySet[Document]:
    return reduce(or_, (round.documents() for round in rounds))


def participants(rounds: Sequence[Round], annotators: Sequence[int] = ()) -> QuerySet[Participant]:
    """Those of the rounds, or only these members'."""
    found = Participant.objects.filter(round__in=rounds)
    return found.filter(member__in=annotators) if annotators else found


def annotator_names(rounds: Sequence[Round], annotators: Sequence[int] = ()) -> dict[int, str]:
    return dict(participants(rounds, annotators).values_list("member", "member__name"))


def find_annotators(
    rounds: Sequence[Round], names: Sequence[str], *, field: str, among: Sequence[int] = ()
) -> list[int]:
    """The members with these names, who must have taken part in one of the rounds."""
    found = dict(
        participants(rounds, among).filter(member__name__in=names).values_list("member__name", "member")
    )
    for name in names:
        if name not in found:
            where = " or ".join(str(round.number) for round in rounds)
            problem = "isn't among the chosen annotators" if among else f"didn't annotate in round {where}"
            raise Invalid(f"{quote(name)} {problem}.", field=field)
    return [found[name] for name in names]
