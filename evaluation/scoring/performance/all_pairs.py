"""The tests between every two models of a leaderboard, with Holm's correction."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from string import ascii_lowercase
from typing import TypeVar

from evaluation.scoring.performance.comparer import ModelComparer
from evaluation.scoring.performance.results import PairTests, RankedModel
from evaluation.stats.significance.documents import consistent_with_p
from evaluation.stats.significance.multiple_testing import groups, holm
from evaluation.stats.significance.results import LEVEL

Ranked = TypeVar("Ranked", bound=RankedModel)

MOST_TESTED = 20
"""Beyond this many models, Holm's correction would need a smaller p than the permutations can give."""
ROUGH_ABOVE, SLACK = 0.01, 2
"""A larger p is at first only approximated. It is made exact unless even half of it is corrected to 1."""


def with_groups_and_gaps(
    comparer: ModelComparer,
    ranking: Mapping[str, Ranked],
    fingerprints: Mapping[str, str],
    earlier: PairTests,
) -> tuple[list[Ranked], PairTests]:
    """The entries of these models, with what the default test of each pair finds.

    Only the pairs that `earlier` lacks are tested. Also returns the figures to pass the next time.
    """
    pairs = {f"{fingerprints[a]} {fingerprints[b]}": (a, b) for a, b in combinations(ranking, 2)}
    made = _pair_tests(comparer, pairs, earlier)
    places = list(combinations(range(len(ranking)), 2))
    adjusted = holm(_p_values(made))
    found = groups(len(ranking), [pair for pair, p in zip(places, adjusted, strict=True) if p < LEVEL])
    entries = [
        replace(entry, groups=[_letter(number) for number, group in enumerate(found) if place in group])
        for place, entry in enumerate(ranking.values())
    ]
    # The pairs with the best model come first.
    for place, (gap, p) in enumerate(zip(made.gaps.values(), adjusted, strict=False), 1):
        entries[place] = replace(entries[place], gap=consistent_with_p(gap, p), p_value=p)
    return entries, made


def _pair_tests(
    comparer: ModelComparer, pairs: Mapping[str, tuple[str, str]], earlier: PairTests
) -> PairTests:
    made, best = PairTests(), next(iter(pairs.values()), (None,))[0]
    for key, (a, b) in pairs.items():
        own = comparer.only(a, b) if comparer.metric.needs_scores else comparer
        if key in earlier.p_values:
            p, rough = earlier.p_values[key], key in earlier.rough
        else:
            p = own.default_p(a, b, rough_above=ROUGH_ABOVE)
            rough = (p or 0) > ROUGH_ABOVE and own.pooled.nearly_linear
        made.p_values[key] = p
        if rough:
            made.rough.append(key)
        if a == best:
            made.gaps[key] = earlier.gaps.get(key) or own.default_difference(b, a)
    for key, at_least in zip(pairs, holm([p / SLACK for p in _p_values(made)]), strict=True):
        if key in made.rough and at_least < 1:
            made.p_values[key] = comparer.default_p(*pairs[key])
            made.rough.remove(key)
    return made


def _p_values(made: PairTests) -> list[float]:
    return [1 if p is None else p for p in made.p_values.values()]


def _letter(group: int) -> str:
    """The letter of a group of models.

    >>> _letter(0), _letter(26)
    ('a', 'a2')
    """
    lap, index = divmod(group, len(ascii_lowercase))
    return ascii_lowercase[index] + (str(lap + 1) if lap else "")
