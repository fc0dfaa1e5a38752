"""Agreement as a whole: in a round, per category, per group of documents, and against another round."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from evaluation.scoring.agreement.base import AnyAgreement
from evaluation.scoring.agreement.disputes import count_differing
from evaluation.scoring.agreement.measures import MEASURES
from evaluation.scoring.agreement.results import (
    CategoryAgreement,
    CategoryChange,
    Change,
    Figures,
    GroupAgreement,
    Summary,
)
from evaluation.stats.estimate import Estimate
from evaluation.stats.intervals import estimate, estimates
from evaluation.stats.ratings import Floats, Ints, defined, renumber
from evaluation.stats.raw_agreement import raw_agreement

FEW_DOCUMENTS = 10
APPROXIMATE = f"The interval is approximate: {{}} under {FEW_DOCUMENTS} documents."
DOMINANT_SHARE = 0.75
DIFFERENT_STORIES = 0.25


def summarise(agreement: AnyAgreement) -> Summary:
    ratings, shares = agreement.ratings, agreement.agreeing_shares()
    figures = {
        agreement.headline_key: _hedged(estimate(agreement.headline), agreement),
        agreement.mean_key: _hedged(estimate(agreement.mean.pick([0])), agreement),
        "raw_agreement": raw_agreement(ratings.documents, shares),
        **agreement.further_figures(),
    }
    return Summary(
        documents=len(ratings.documents),
        labels=len(ratings.rows),
        annotators=len(ratings.annotators),
        headline=agreement.headline_key,
        mean=agreement.mean_key,
        figures=figures,
        notes=list(_skew(agreement, figures)),
        single_documents=len(agreement.answers) - len(ratings.rows),
        disputed=int((shares < 1).sum()),
    )


def _support(agreement: AnyAgreement) -> tuple[Ints, Floats]:
    """For each category, the documents on which it was used, and how often it was."""
    used = agreement.ratings.counts @ agreement.uses
    size = len(agreement.question.categories)
    return np.bincount(used.indices, minlength=size)[:size], used.sum(axis=0)[:size]


def _hedged(figure: Estimate, agreement: AnyAgreement) -> Estimate:
    if len(agreement.ratings.documents) < FEW_DOCUMENTS:
        return _approximate(figure, "there are")
    documents, _ = _support(agreement)
    is_rare = (documents > 0) & (documents < FEW_DOCUMENTS)
    return _approximate(figure, "a category occurs in") if is_rare.any() else figure


def _approximate(figure: Estimate, why: str) -> Estimate:
    return figure if figure.low is None else replace(figure, note=APPROXIMATE.format(why))


def _skew(agreement: AnyAgreement, figures: Figures) -> Iterator[str]:
    headline, raw = figures[agreement.headline_key].value, figures["raw_agreement"].value
    if headline is None or raw is None or raw - headline < DIFFERENT_STORIES:
        return
    counts = np.bincount(agreement.ratings.values)
    if (share := counts.max() / counts.sum()) >= DOMINANT_SHARE:
        parts = agreement.question.parts(agreement.values[int(counts.argmax())])
        answer = f"“{', '.join(part.name for part in parts)}”" if parts else "empty"
        name = MEASURES[agreement.headline_key].short
        yield (
            f"The answers are skewed: {share:.0%} are {answer}, so annotators would mostly agree even "
            f"without reading. That is why raw agreement is {raw:.0%} while {name} is {headline:.2f}: {name} "
            "turns on the rare answers. A sample with more of those would say more."
        )


def per_category(agreement: AnyAgreement) -> list[CategoryAgreement]:
    """In the question's order."""
    figures = {key: estimates(statistic) for key, statistic in agreement.category_statistics().items()}
    if not figures:
        return []
    rows, counts = [], np.c_[(*_support(agreement), count_differing(agreement))].astype(int).tolist()
    for n, (category, (documents, uses, disputed)) in enumerate(
        zip(agreement.question.categories, counts, strict=True)
    ):
        own = {key: column[n] for key, column in figures.items()}
        if documents < FEW_DOCUMENTS:
            own = {key: _approximate(figure, "the category occurs in") for key, figure in own.items()}
        rows.append(CategoryAgreement(category.key, category.name, n, documents, uses, disputed, own))
    return rows


def per_group(agreement: AnyAgreement, groups: Mapping[str, Sequence[int]]) -> list[GroupAgreement]:
    """Within each group, given as the documents that share a value."""
    rows = []
    for value, documents in groups.items():
        answers = agreement.answers.where(np.isin(agreement.answers.documents, documents))
        used, codes = renumber(answers.codes)
        answers = replace(answers, codes=codes, values=[answers.values[code] for code in used])
        part = type(agreement)(agreement.question, answers)
        shared, shares = part.ratings.documents, part.agreeing_shares()
        figures = {
            "raw_agreement": raw_agreement(shared, shares),
            part.headline_key: _hedged(estimate(part.headline), part),
        }
        rows.append(GroupAgreement(value, len(shared), int((shares < 1).sum()), figures))
    return rows


def change(after: AnyAgreement, before: AnyAgreement) -> Change:
    """The figures of `after` less those of `before`. Categories are matched by key."""
    shared = len(np.intersect1d(after.ratings.documents, before.ratings.documents))
    if type(after) is not type(before):
        undefined = Estimate.undefined("The question has another type in the other round.")
        return Change(undefined, undefined, [], shared)
    headline = estimate(after.headline.minus(before.headline))
    mean = estimate(after.mean.pick([0]).minus(before.mean.pick([0])))
    return Change(headline, mean, _category_changes(after, before), shared)


def _category_changes(after: AnyAgreement, before: AnyAgreement) -> list[CategoryChange]:
    earlier = {category.key: n for n, category in enumerate(before.question.categories)}
    kept = {n: category for n, category in enumerate(after.question.categories) if category.key in earlier}
    if not kept:
        return []
    new = after.category_statistics()[after.headline_key].pick(list(kept))
    old = before.category_statistics()[before.headline_key].pick([earlier[c.key] for c in kept.values()])
    figures = zip(map(defined, old.values), map(defined, new.values), estimates(new.minus(old)), strict=True)
    return [CategoryChange(c.key, c.name, n, *row) for (n, c), row in zip(kept.items(), figures, strict=True)]
