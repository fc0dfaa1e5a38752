"""The methods paragraph: how a gold version came about, in sentences fit for a paper."""

from collections.abc import Iterator, Sequence

from annotation.web.components import counted, percent
from evaluation.gold.models import GoldVersion
from evaluation.gold.recipes import Recipe
from evaluation.releases.annotations import RoundFacts
from evaluation.reports.formatting import figure
from evaluation.scoring import scoring_for
from evaluation.scoring.agreement.measures import MEASURES
from evaluation.scoring.consensus.verdicts import Outcome, Strategy
from evaluation.splits.models import Kind, Split
from evaluation.stats.estimate import Estimate


def methods_paragraph(version: GoldVersion, rounds: Sequence[RoundFacts], split: Split | None) -> str:
    if version.recipe:
        sentences = [*_labelling(version, rounds), *_settling(version, version.recipe)]
    else:
        sentences = [
            f"The gold labels of {counted(version.size, 'document')} were imported ready-made, so there is "
            "no record here of their annotators or agreement."
        ]
    return " ".join([*sentences, *(_splitting(split) if split else ())])


def with_interval(estimate: Estimate) -> str:
    """
    >>> with_interval(Estimate(0.8, 0.712, 0.86)), with_interval(Estimate.undefined("No overlap."))
    ('0.80 (95% CI 0.71 to 0.86)', 'undefined')
    """
    if estimate.value is None:
        return "undefined"
    interval = f" (95% CI {figure(estimate.low, 2)} to {figure(estimate.high, 2)})"
    return figure(estimate.value, 2) + ("" if estimate.low is None else interval)


def listed(words: Sequence[str]) -> str:
    """
    >>> listed("a"), listed("abc")
    ('a', 'a, b and c')
    """
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _labelling(version: GoldVersion, rounds: Sequence[RoundFacts]) -> Iterator[str]:
    people = len({annotator for facts in rounds for annotator in facts.annotators})
    revisions = [str(number) for number in sorted({facts.round.revision.number for facts in rounds})]
    yield (
        f"{counted(people, 'simulated annotator' if version.project.simulated else 'annotator')} gave "
        f"{counted(sum(facts.labels for facts in rounds), 'label')} in {counted(len(rounds), 'round')}, "
        f"under revision{'s' * (len(revisions) > 1)} {listed(revisions)} of the guideline."
    )
    for facts in rounds:
        summary, name = facts.agreement, f"round {facts.round.number}"
        if not summary.documents:
            yield f"No document had two labels in {name}, so its agreement is unknown."
            continue
        chosen = ", chosen for earlier disagreement" * facts.round.for_disagreement
        yield (
            f"In {name} ({counted(summary.documents, 'document')} with two or more labels{chosen}), "
            f"{_in_a_sentence(summary.headline)} was {with_interval(summary.figures[summary.headline])}, and "
            f"annotators gave the same answer {percent(summary.figures['raw_agreement'].value)} of the time."
        )
    if len(rounds) > 1:
        yield "On each document, every annotator's last label under the newest revision counted."


def _in_a_sentence(measure: str) -> str:
    return MEASURES[measure].name if measure == "alpha" else MEASURES[measure].short


def _settling(version: GoldVersion, recipe: Recipe) -> Iterator[str]:
    if recipe.leave_out:
        yield f"The labels of {counted(len(recipe.leave_out), 'annotator')} were left out of the gold."
    if recipe.tolerance:
        yield f"Numbers within {recipe.tolerance:g} of each other counted as agreeing, and were averaged."
    rule = scoring_for(version.question).consensus.rule
    kept = {
        Outcome.UNANIMOUS: "{} on which all labels agreed",
        Outcome.SINGLE: "{} with a single label",
        Outcome.MAJORITY: f"{{}} settled by taking {rule}",
        Outcome.DAWID_SKENE: "{} settled by the Dawid–Skene model, which weighs annotators by reliability",
        Outcome.EXPERT: "{} decided by an expert",
    }
    short = f" or a winning share under {percent(recipe.min_share)}" * bool(recipe.min_share)
    unsettled = "a disagreement" if recipe.strategy == Strategy.EXPERT else f"a tie{short}"
    left_out = {
        Outcome.UNRESOLVED: f"{{}} that no expert had decided after {unsettled}",
        Outcome.DISPUTED: "{} on which labels disagreed (so the rest are easier than the whole)",
        Outcome.DISCARDED: "{} that an expert discarded",
        Outcome.TOO_FEW_LABELS: f"{{}} with fewer than {counted(recipe.min_labels, 'label')}",
        Outcome.WITHDRAWN: "{} that had been withdrawn",
    }
    kept_parts, lost_parts = (
        [
            words.format(f"{version.outcomes[key]:,}")
            for key, words in table.items()
            if key in version.outcomes
        ]
        for table in (kept, left_out)
    )
    yield f"The gold has {counted(version.size, 'document')}: {listed(kept_parts)}."
    yield f"It leaves out {listed(lost_parts)}." if lost_parts else "No document was left out."


def _splitting(split: Split) -> Iterator[str]:
    shares = listed([f"{part['name']} ({percent(part['share'])})" for part in split.parts])
    parts = f"{len(split.parts)} folds" if split.kind == Kind.KFOLD else shares
    groups = f", as were documents with the same “{split.group_by}”" * bool(split.group_by)
    yield f"The documents were split into {parts}, with stratification and seed {split.seed}."
    yield f"Identical texts were kept together{groups}."
