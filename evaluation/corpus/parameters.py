"""What a request about the corpus asks for. Pages, API and jobs read the same."""

from collections import Counter
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from django.http import QueryDict
from django.utils.functional import cached_property
from django.utils.http import urlencode
from rest_framework import serializers

from annotation.errors import Conflict, Invalid, quote
from annotation.guidelines.models import Revision
from annotation.guidelines.queries import find_question, remembered_questions
from annotation.projects.models import Member, Project
from annotation.question_types import Question
from annotation.rounds.blindness import Blind, blind_documents, check_rounds, check_visible_field
from annotation.rounds.models import Round
from annotation.rounds.queries import get_round
from annotation.web.api import validated
from annotation.web.schema import FiniteField, optional_number, positive
from evaluation.agreement.parameters import MOST_POOLED, QuestionQuery
from evaluation.agreement.queries import condition_of
from evaluation.corpus.randomness import Doubt, doubt_about, usable_labels
from evaluation.corpus.results import DateOrder, EstimateOrder, Period
from evaluation.runs.models import Run, RunKind
from evaluation.runs.queries import get_run
from evaluation.scoring import has_estimate, quantities_of
from evaluation.scoring.corpus.quantities import Quantities


def _value(help_text: str) -> serializers.CharField:
    return serializers.CharField(default=None, allow_blank=True, trim_whitespace=False, help_text=help_text)


class CorpusQuery(QuestionQuery):
    rounds = serializers.ListField(
        child=positive(),
        default=list,
        max_length=MOST_POOLED,
        help_text="A round whose labels count. Repeat it for several. By default, the random rounds of the "
        "revision in which they have labelled most, and of later ones.",
    )
    run = optional_number("A run's id. Its predictions narrow the intervals, and never replace a label.")
    assume_random = serializers.BooleanField(
        default=False,
        help_text="Takes an imported round, a selection or half an ordered round for a random sample.",
    )
    category = serializers.CharField(default="", help_text="The key that the sentence and charts are about.")
    margin = FiniteField(
        min_value=1e-9,
        default=None,
        help_text="Adds `more_labels`, for this much on either side, such as 0.02.",
    )
    field = serializers.CharField(default="", trim_whitespace=False, help_text="Adds a group for each value.")
    period = serializers.ChoiceField(
        list(Period), default=None, help_text="Reads `field` as dates. `auto` does if they look like it."
    )
    dates = serializers.ChoiceField(list(DateOrder), default=None, help_text="How to read 3/4/2020.")
    group = _value(
        "With `against`: adds the difference between these two groups. Without them, it is between two "
        "groups that are alone, or between the later and the earlier half of the periods."
    )
    against = _value("The group whose figures are subtracted.")


def has_estimates(project: Project) -> bool:
    """Whether any question has one. Every page asks."""
    newest = project.revisions.values_list("pk", "created_at").latest()
    return any(map(has_estimate, remembered_questions(*newest).values()))


def rounds_asking(project: Project, question: Question) -> list[Round]:
    rounds = project.rounds.filter(practice=False).prefetch_related("revision")
    return [round for round in rounds if _asks(round.revision, question)]


def runs_predicting(project: Project, question: Question) -> list[Run]:
    """Those with the most documents first, and then the newest."""
    runs = project.runs.filter(question_key=question.key, kind=RunKind.LABELS, withdrawn_at=None)
    ordered = runs.prefetch_related("revision").order_by("-documents", "-pk")
    return [run for run in ordered if _asks(run.revision, question)]


def _asks(revision: Revision, question: Question) -> bool:
    return type(revision.questions.get(question.key)) is type(question)


def _conditions(revision: Revision, key: str) -> list[tuple[str, set[str]]]:
    """The answers that lead to the question, from the nearest on."""
    condition = condition_of(revision.question(key))
    return [condition, *_conditions(revision, condition[0])] if condition else []


def _usual_rounds(project: Project, question: Question, assume_random: bool) -> list[int]:
    """Leaves out the pilots: random rounds before the revision under which most was labelled."""
    asking = rounds_asking(project, question)
    random = [round for round in asking if not doubt_about(round, assume_random=assume_random)]
    sizes = Counter[int]()
    for round in random:
        sizes[round.revision.number] += usable_labels([round]).values("document").distinct().count()
    main = max(sizes, key=lambda number: (sizes[number], number), default=0)
    return [round.number or 0 for round in random if round.revision.number >= main]


def check_visible(member: Member, order: EstimateOrder) -> None:
    """A prediction anchors as a colleague's label does, and a small group's count gives single ones away."""
    check_rounds(member, order.rounds)
    if order.run and blind_documents(member).exists():
        raise Blind(member, "A model’s counts")
    if order.field:
        check_visible_field(member, order.field, field="field")


@dataclass(frozen=True)
class CorpusScope:
    project: Project
    order: EstimateOrder

    @classmethod
    def read(cls, member: Member, data: QueryDict) -> Self:
        return cls.of(member, validated(CorpusQuery, data))

    @classmethod
    def of(cls, member: Member, given: dict[str, Any]) -> Self:
        """From a valid `CorpusQuery`. Refuses what can't be estimated, or what the member mustn't see."""
        project = member.project
        question = find_question(project, given["question"] or None)
        quantities_of(question)
        rounds = sorted(set(given["rounds"])) or _usual_rounds(project, question, given["assume_random"])
        scope = cls(project, EstimateOrder(**given | {"question": question.key, "rounds": rounds}))
        scope._check(question)
        check_visible(member, scope.order)
        return scope

    def _check(self, question: Question) -> None:
        order, name = self.order, quote(question.name)
        for round in self.rounds:
            if not _asks(round.revision, question):
                raise Invalid(f"Round {round.number} doesn’t ask {name}.", field="rounds")
        if (run := self.run) and not (
            run.question_key == question.key and run.kind == RunKind.LABELS and _asks(run.revision, question)
        ):
            raise Invalid(f"Run {run.pk} doesn’t predict answers to {name}.", field="run")
        if run and not self.fits(run):
            message = (
                f"Run {run.pk} is under a revision that asks {name} after other answers than the rounds do."
            )
            raise Invalid(message, field="run", code="other_condition")
        if run and run.withdrawn_at:
            raise Invalid(f"Run {run.pk} is withdrawn.", field="run", code="withdrawn")
        if order.category and order.category not in self.question.paths:
            message = f"{name} has no category {quote(order.category)}."
            raise Invalid(message, field="category", code="unknown_category")
        if (order.group is None) != (order.against is None):
            raise Invalid("A difference takes both `group` and `against`.", field="against")
        if not order.field and (order.period or order.group is not None):
            raise Invalid("Name the `field` that has the groups.", field="field")

    def fits(self, run: Run) -> bool:
        """A later run's revision words the figures, so its conditions must be those of the labels."""
        labels = max(
            (round.revision for round in self.rounds), key=lambda one: one.number, default=run.revision
        )
        key = self.order.question
        return run.revision.number <= labels.number or _conditions(run.revision, key) == _conditions(
            labels, key
        )

    @cached_property
    def rounds(self) -> list[Round]:
        return [get_round(self.project, number) for number in self.order.rounds]

    @cached_property
    def run(self) -> Run | None:
        return get_run(self.project, self.order.run) if self.order.run else None

    @cached_property
    def revision(self) -> Revision:
        """The newest of the rounds' and the run's."""
        used = [one.revision for one in (*self.rounds, self.run) if one]
        asking = used or [one for one in self.project.revisions.all() if self.order.question in one.questions]
        return max(asking, key=lambda revision: revision.number)

    @property
    def question(self) -> Question:
        return self.revision.question(self.order.question)

    @cached_property
    def quantities(self) -> Quantities[Any]:
        return quantities_of(self.question)

    @cached_property
    def doubts(self) -> dict[Round, Doubt]:
        found = {round: doubt_about(round, assume_random=self.order.assume_random) for round in self.rounds}
        return {round: doubt for round, doubt in found.items() if doubt}

    @property
    def random_rounds(self) -> list[Round]:
        return [round for round in self.rounds if round not in self.doubts]

    def check_sample(self) -> None:
        """Raises `Conflict` unless a random sample has labels."""
        if not (random := self.random_rounds):
            reasons = "".join(
                f" Round {round.number} {doubt.reason}." for round, doubt in self.doubts.items()
            )
            if any(doubt.can_be_assumed for doubt in self.doubts.values()):
                reasons += " If you know it to be a random sample of all documents, set `assume_random`."
            message = f"An estimate needs labels on a random sample, and there is none.{reasons}"
            raise Conflict(message, field="rounds", code="no_random_sample")
        if not usable_labels(random).exists():
            raise no_labels()

    def only(self, **changes: Any) -> Self:
        return replace(self, order=replace(self.order, **changes))

    @property
    def query(self) -> str:
        """The query string that asks for the same."""
        given = {
            name: value
            for name, value in asdict(self.order).items()
            if value or (value == "" and name in ("group", "against"))
        }
        return "?" + urlencode(given, doseq=True)


def no_labels() -> Conflict:
    return Conflict("The random sample has no labels to count yet.", field="rounds", code="no_labels")
