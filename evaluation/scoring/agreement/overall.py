"""Agreement as a whole: in a round, and per category."""

from collections.abc import Iterator

import numpy as np

from evaluation.scoring.agreement.approximate import approximate_note, noted, noted_if_few
from evaluation.scoring.agreement.base import AnyAgreement
from evaluation.scoring.agreement.disputes import count_differing
from evaluation.scoring.agreement.measures import MEASURES
from evaluation.scoring.agreement.results import CategoryAgreement, Figures, Summary
from evaluation.stats.changes import documents_per_pair
from evaluation.stats.estimate import Estimate
from evaluation.stats.intervals import estimate, estimates
from evaluation.stats.raw_agreement import raw_agreement

DOMINANT_SHARE = 0.75
NOTABLE_GAP = 0.25
"""Between raw agreement and the main figure."""
FEW_FOR_A_PAIR, NOTABLE_BIAS = 20, 0.05


def summarise(agreement: AnyAgreement, *, brief: bool = False) -> Summary:
    """A `brief` summary has only the main figure, and raw agreement without an interval."""
    ratings, note, shares = agreement.ratings, approximate_note(agreement), agreement.agreeing_shares()
    figures = {agreement.headline_key: noted(estimate(agreement.headline), note)}
    if brief:
        figures["raw_agreement"] = (
            Estimate(float(shares.mean())) if len(shares) else figures[agreement.headline_key]
        )
    else:
        figures |= {
            agreement.mean_key: noted(estimate(agreement.mean.pick([0])), note),
            "raw_agreement": raw_agreement(ratings.documents, shares),
            **{key: noted(figure, note) for key, figure in agreement.other_figures().items()},
        }
        figures = {
            key: figures[key] for key in (agreement.headline_key, *agreement.beside_headline)
        } | figures
    return Summary(
        documents=len(ratings.documents),
        labels=len(ratings.rows),
        annotators=len(ratings.annotators),
        headline=agreement.headline_key,
        mean_key=agreement.mean_key,
        figures=figures,
        notes=[*_skew_notes(agreement, figures), *_crowd_notes(agreement, figures)],
        single_documents=len(agreement.answers) - len(ratings.rows),
        disputed=int(agreement.disputed.sum()),
    )


def _skew_notes(agreement: AnyAgreement, figures: Figures) -> Iterator[str]:
    """The explanation, if one dominant answer makes raw agreement high and the main figure low."""
    headline, raw = figures[agreement.headline_key].value, figures["raw_agreement"].value
    if headline is None or raw is None or raw - headline < NOTABLE_GAP:
        return
    counts = np.bincount(agreement.ratings.values)
    share = counts.max() / counts.sum()
    if share >= DOMINANT_SHARE:
        parts = agreement.question.parts(agreement.values[int(counts.argmax())])
        answer = f"“{', '.join(part.name for part in parts)}”" if parts else "empty"
        name = MEASURES[agreement.headline_key].short
        yield (
            f"The answers are skewed: {share:.0%} are {answer}, so annotators would mostly agree even "
            f"without reading. That is why raw agreement is {raw:.0%} while {name} is {headline:.2f}: {name} "
            "turns on the rare answers. A sample with more of those would say more."
        )


def _crowd_notes(agreement: AnyAgreement, figures: Figures) -> Iterator[str]:
    """The explanation, if pairs share so few documents that the mean of their figures is too low."""
    headline, mean = figures[agreement.headline_key].value, figures.get(agreement.mean_key)
    if agreement.headline_key != "alpha" or headline is None or mean is None or mean.value is None:
        return
    if headline - mean.value < NOTABLE_BIAS:
        return
    shared = documents_per_pair(agreement.ratings)
    if shared < min(FEW_FOR_A_PAIR, len(agreement.ratings.documents) / 2):
        yield (
            f"Two annotators share only {shared:.1f} documents on average, and a pair’s figure on so few is "
            f"too low. So is {MEASURES[agreement.mean_key].short}, at {mean.value:.2f}. Report alpha instead."
        )


def per_category(agreement: AnyAgreement) -> list[CategoryAgreement]:
    """Each category's agreement, in the question's order."""
    figures = {key: estimates(statistic) for key, statistic in agreement.category_statistics().items()}
    if not figures:
        return []
    documents, uses = agreement.support
    disputed = count_differing(agreement)
    rows = []
    for n, category in enumerate(agreement.question.categories):
        own = {
            key: noted_if_few(column[n], documents[n], "the category occurs in")
            for key, column in figures.items()
        }
        counts = int(documents[n]), int(uses[n]), int(disputed[n])
        rows.append(CategoryAgreement(category.key, category.name, n, *counts, own))
    return rows
