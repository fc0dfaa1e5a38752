"""Whether an annotator's answers have stopped following the other annotators'.

Each answer has a probability P, given what the others said on that document and how they agree among
themselves. CUSUMs of ln(q/P) hold it against careless ways to answer, q: guessing in proportion, guessing
evenly, and always giving one answer. A run of documents of one kind looks careless too: see `order`.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evaluation.stats.alerts.evidence import Stretch, cusum, firsts, length_beyond_usual, stretches
from evaluation.stats.arrays import Floats, Ints

LIMIT = 10
GROWTH = 2
"""The limit's rise per unit of ln(labels). Above 1, false alarms stay bounded however long a round is."""
FEWEST_PAIRS = 30
LARGEST_STEP = 3
"""Or one use of a category that nobody else has used would be an alert."""
CONSTANCY = 0.98


@dataclass(frozen=True)
class Choice:
    """One choice among alternatives that the labels make."""

    codes: NDArray[np.integer]
    """For each label its alternative, counted from 0, or −1 if it has none."""
    one_of: int = 1
    """It is allowed one in so many of the false alarms."""


@dataclass(frozen=True)
class Drift:
    """A stretch that raises an alert, and what was seen in it."""

    stretch: Stretch
    choice: int
    """The place of the choice whose evidence was the first to reach the limit."""
    documents: int
    """Of the stretch, on which others made that choice too."""
    own: float
    """The share of the others' answers there that equal the annotator's."""
    others: float
    """The share of equal answers in pairs of the others, over the whole round."""


@dataclass(frozen=True)
class Comparison:
    """For each of the `labels` that can be compared: how its answer stands to the others'."""

    labels: Ints
    codes: Ints
    alternatives: int
    probability: Floats
    prevalence: Floats
    matching: Floats
    """The share of the others on its document who gave the same answer."""
    others_agree: Floats


def drifting(annotators: Ints, documents: Ints, choices: Sequence[Choice]) -> tuple[Floats, dict[int, Drift]]:
    """Each label's evidence as a share of its limit, NaN if it can't be compared; and who reaches the limit.

    The limit is `10 + ln(one_of) + 2·ln(t/300)` at an annotator's t-th label; the last term starts at 300.
    A careless annotator makes their partners look careless too. So the clearest cases are named first, and
    the rest are judged again without those people's labels from then on.
    """
    trusted = np.ones(len(annotators), bool)
    result, found = np.full(len(annotators), np.nan), dict[int, Drift]()
    while True:
        evidence, starts, leading = _strongest_sums(annotators, documents, choices, trusted)
        unnamed = ~np.isin(annotators, list(found))
        result[unnamed] = evidence[unnamed]
        suspects = stretches(annotators, np.where(unnamed, np.nan_to_num(evidence), 0), starts)
        if not suspects:
            return result, found
        peaks = {who: np.nanmax(evidence[one.raised : one.last + 1]) for who, one in suspects.items()}
        clearest = sorted(suspects, key=lambda who: -peaks[who])
        named = {who: suspects[who] for who in clearest[: math.ceil(len(suspects) / 3)]}
        for choice in {int(leading[stretch.raised]) for stretch in named.values()}:
            compared = compare(annotators, documents, np.where(trusted, choices[choice].codes, -1))
            found |= {
                who: _drift(s, choice, compared) for who, s in named.items() if leading[s.raised] == choice
            }
        for who, stretch in named.items():
            trusted[stretch.first : np.searchsorted(annotators, who, side="right")] = False


def _drift(stretch: Stretch, choice: int, compared: Comparison) -> Drift:
    part = slice(*np.searchsorted(compared.labels, [stretch.first, stretch.last + 1]))
    matching = compared.matching[part]
    return Drift(
        stretch, choice, len(matching), float(matching.mean()), float(compared.others_agree[part][0])
    )


def _strongest_sums(
    annotators: Ints, documents: Ints, choices: Sequence[Choice], trusted: NDArray[np.bool_]
) -> tuple[Floats, Ints, Ints]:
    """At each label, of the sum that is nearest to its limit: its share of that, its start and its choice."""
    size, first = len(annotators), firsts(annotators)
    limits = LIMIT + GROWTH * length_beyond_usual(annotators)
    evidence, starts, leading = np.zeros(size), np.zeros(size, np.int64), np.zeros(size, np.int64)
    is_compared, steps = np.zeros(size, bool), np.zeros(size)
    for place, choice in enumerate(choices):
        compared = compare(annotators, documents, np.where(trusted, choice.codes, -1))
        is_compared[compared.labels] = True
        steps[:] = 0
        for ratios in _log_ratios(compared):
            steps[compared.labels] = ratios
            sums, began = cusum(steps, first)
            shares = sums / (limits + math.log(choice.one_of))
            higher = shares > evidence
            evidence[higher], starts[higher], leading[higher] = shares[higher], began[higher], place
    return np.where(is_compared, evidence, np.nan), starts, leading


def _log_ratios(compared: Comparison) -> Iterator[Floats]:
    """For each careless way to answer, ln(q/P). An answer that all the others share never raises a sum."""
    if not len(compared.labels):
        return
    surprise, even = -np.log(compared.probability), 1 / compared.alternatives
    highest = np.where(compared.matching == 1, 0, LARGEST_STEP)
    yield np.minimum(np.log(compared.prevalence) + surprise, highest)
    yield np.minimum(math.log(even) + surprise, highest)
    slip = (1 - CONSTANCY) * even
    for code in range(compared.alternatives):
        constant = np.where(compared.codes == code, math.log(CONSTANCY + slip), math.log(slip))
        yield np.minimum(constant + surprise, highest)


def compare(annotators: Ints, documents: Ints, codes: NDArray[np.integer]) -> Comparison:
    """Holds each answer c against the others' answers o on its document. K alternatives are in use.

    X counts the pairs of answers among the other annotators, both ways, and π is its marginal with one added.
    With `T_oc = (X_oc + 2π_c) / (X_o· + 2)`, the probability is `P = ¾·mean T_oc + ¼·π_c`.
    """
    labels = np.flatnonzero(codes >= 0)
    alternatives, own = np.unique(codes[labels], return_inverse=True)
    k, who = max(len(alternatives), 1), annotators[labels]
    label, other, weight = _others_answers(documents[labels], own, k)
    person, code, people = who[label], own[label], int(who.max(initial=0)) + 1

    def per_annotator(column: Ints) -> Floats:
        return np.bincount(person * k + column, weight, people * k).reshape(people, k).astype(float)

    # X for an annotator is that of everyone, less the pairs that the annotator is in.
    everyone = np.bincount(code * k + other, weight, k * k).reshape(k, k)
    margins = everyone.sum(axis=0) - per_annotator(code) - per_annotator(other)
    pairs = margins.sum(axis=1)
    prevalence = ((margins + 1) / (pairs[:, None] + k))[who, own]
    cell = (person * k + np.minimum(code, other)) * k + np.maximum(code, other)
    cell = np.unique(cell, return_inverse=True)[1]
    own_pairs = np.bincount(cell, weight)[cell] * np.where(code == other, 2, 1)
    given = (everyone[other, code] - own_pairs + 2 * prevalence[label]) / (margins[person, other] + 2)

    equal = weight * (code == other)
    partners = np.bincount(label, weight, len(labels))
    kept = (partners > 0) & (pairs[who] >= 2 * FEWEST_PAIRS)

    def mean(weighted: Floats) -> Floats:
        return np.asarray(np.bincount(label, weighted, len(labels))[kept] / partners[kept])

    equal_pairs = everyone.trace() - 2 * np.bincount(person, equal, people)
    return Comparison(
        labels=labels[kept],
        codes=own[kept],
        alternatives=k,
        probability=0.75 * mean(weight * given) + 0.25 * prevalence[kept],
        prevalence=prevalence[kept],
        matching=mean(equal),
        others_agree=equal_pairs[who[kept]] / pairs[who[kept]],
    )


def _others_answers(documents: Ints, codes: Ints, alternatives: int) -> tuple[Ints, Ints, Floats]:
    """For each label and each distinct answer on its document: the two, and how many others gave it."""
    cells, counts = np.unique(documents * alternatives + codes, return_counts=True)
    start, end = (np.searchsorted(cells, (documents + n) * alternatives) for n in (0, 1))
    sizes = end - start
    label = np.repeat(np.arange(len(codes)), sizes)
    cell = np.arange(len(label)) + (start - np.cumsum(sizes) + sizes)[label]
    other = cells[cell] % alternatives
    return label, other, counts[cell] - (other == codes[label]).astype(float)
