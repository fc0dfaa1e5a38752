"""Compares the strategies on one recipe, and one gold version with another."""

from dataclasses import dataclass
from typing import Self

from annotation.documents.models import Document
from annotation.errors import TooLarge, quote
from annotation.files.writers import batched
from annotation.projects.models import Project
from evaluation.gold.building import GoldInputs
from evaluation.gold.models import GoldVersion
from evaluation.gold.queries import gold_values
from evaluation.gold.recipes import SOURCES, STRATEGY_NAMES, STRATEGY_SUMMARIES, Recipe
from evaluation.scoring.consensus.results import ClassSize, Outcome, Strategy


@dataclass(frozen=True)
class StrategyPreview:
    """What one strategy would give."""

    strategy: Strategy
    size: int
    unresolved: int
    dropped: int
    outcomes: dict[str, int]
    balance: list[ClassSize]
    notes: list[str]
    not_asked: int = 0

    @classmethod
    def of(cls, inputs: GoldInputs, strategy: Strategy) -> Self:
        gold = inputs.gold(strategy)
        outcomes, notes = inputs.outcomes(gold), inputs.strategy_notes(strategy)
        size = sum(outcomes.get(source, 0) for source in SOURCES)
        unresolved, not_asked = outcomes.get(Outcome.UNRESOLVED, 0), outcomes.get(Outcome.NOT_ASKED, 0)
        total = sum(outcomes.values()) - not_asked
        if disputed := outcomes.get(Outcome.DISPUTED):
            notes.append(
                f"Discarding leaves the easy documents: {disputed:,} of {total:,} go, and models will look "
                "better on the rest than they are."
            )
        balance = inputs.consensus.balance(gold.gold_values().values())
        dropped = total - size - unresolved
        return cls(strategy, size, unresolved, dropped, outcomes, balance, notes, not_asked)

    @property
    def name(self) -> str:
        return STRATEGY_NAMES[self.strategy]

    @property
    def summary(self) -> str:
        return STRATEGY_SUMMARIES[self.strategy]


@dataclass(frozen=True)
class GoldPreview:
    documents: int
    rule: str
    """What the vote takes, for this type of question."""
    strategies: list[StrategyPreview]
    notes: list[str]


@dataclass(frozen=True)
class VersionChanges:
    """The ids of the documents that differ between two versions."""

    changed: list[str]
    added: list[str]
    removed: list[str]
    unchanged: int


@dataclass(frozen=True)
class QuestionPreview:
    key: str
    name: str
    rounds: list[int]
    gold: StrategyPreview


@dataclass(frozen=True)
class CodebookPreview:
    """What one recipe would give for each question."""

    questions: list[QuestionPreview]
    unresolved: int
    """How many documents are unresolved on at least one question."""
    notes: list[str]


def preview_all(project: Project, recipe: Recipe) -> CodebookPreview:
    questions, unresolved, notes = [], set[int](), []
    for inputs in GoldInputs.load_all(project, recipe):
        question, strategy = inputs.question, inputs.suited(recipe.strategy)
        if not inputs.documents:
            notes.append(f"{quote(question.name)} has no labels in these rounds, and gets no version.")
            continue
        gold = StrategyPreview.of(inputs, strategy)
        questions.append(QuestionPreview(question.key, question.name, inputs.recipe.rounds, gold))
        resolutions = inputs.gold(strategy).resolutions
        unresolved.update(pk for pk, one in resolutions.items() if one.outcome is Outcome.UNRESOLVED)
        notes += inputs.notes + inputs.strategy_notes(recipe.strategy)
    return CodebookPreview(questions, len(unresolved), list(dict.fromkeys(notes)))


def preview(project: Project, recipe: Recipe) -> GoldPreview:
    inputs = GoldInputs.load(project, recipe)
    strategies, notes = [], list(inputs.notes)
    for strategy in inputs.strategies:
        try:
            strategies.append(StrategyPreview.of(inputs, strategy))
        except TooLarge as refusal:
            notes.append(str(refusal))
    documents = sum(strategies[0].outcomes.values()) - strategies[0].not_asked
    return GoldPreview(documents, inputs.consensus.rule, strategies, notes)


def changes(old: GoldVersion, new: GoldVersion) -> VersionChanges:
    before, after = gold_values(old.items.all()), gold_values(new.items.all())
    changed = [document for document, value in after.items() if before.get(document, value) != value]
    added, removed = sorted(after.keys() - before.keys()), sorted(before.keys() - after.keys())
    unchanged = len(after) - len(added) - len(changed)
    return VersionChanges(_ids(changed), _ids(added), _ids(removed), unchanged)


def _ids(documents: list[int]) -> list[str]:
    chunks = (Document.objects.filter(pk__in=chunk).order_by("pk") for chunk in batched(documents, 900))
    return [key for chunk in chunks for key in chunk.values_list("key", flat=True)]
