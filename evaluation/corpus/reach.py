"""Which documents a sample stands for, and among which of them each had the same chance.

Rounds may have been drawn from different documents, or with different strata. Documents that are alike in
both, for every round, form a cell. Within a cell the labelled ones are a simple random sample.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from annotation.rounds.by_run import runs_of
from annotation.rounds.design import OF_THE_CORPUS, Order, SampleSource
from annotation.rounds.frames import load_frame
from annotation.rounds.models import Round
from evaluation.corpus.loading import aligned, among, crossed
from evaluation.corpus.randomness import NEGLIGIBLE, doubt_about, origin_of
from evaluation.stats.arrays import Flags, Ints


@dataclass(frozen=True)
class Reach:
    inside: Flags
    """The documents that could have been drawn."""
    layers: list[Ints] = field(default_factory=list)
    """Each divides the documents by their chance in one draw."""
    runs: frozenset[int] = frozenset()
    """Those whose predictions divide them too."""
    displaced: frozenset[Round] = frozenset()
    """Earlier samples that it can't be pooled with."""

    def displaces(self, round: Round) -> bool:
        return round in self.displaced or origin_of(round) in self.displaced


@dataclass(frozen=True)
class Design:
    rounds: list[Round]
    unpooled: list[Round]
    """Random samples that can't be pooled with the larger ones in `rounds`."""
    inside: Flags
    cells: Ints
    runs: list[int]


def design_of(documents: Ints, labelled: Mapping[Round, Flags]) -> Design:
    """Pools random rounds, each with the documents that it has labelled."""
    draws, pooled = RoundReaches(documents, list(labelled)), dict[Round, Reach]()
    for round in sorted(labelled, key=lambda round: -labelled[round].sum()):
        own = draws.reach(round)
        if not any(theirs.displaces(round) or own.displaces(other) for other, theirs in pooled.items()):
            pooled[round] = own
    reaches, project = list(pooled.values()), next(iter(pooled)).project
    inside = np.any([reach.inside for reach in reaches], axis=0)
    runs = sorted({run for reach in reaches for run in reach.runs})
    layers = [layer for reach in reaches for layer in (reach.inside.astype(np.int64), *reach.layers)]
    layers += [runs_of(project).strata(run, documents) for run in runs]
    dividing = (layer for layer in layers if np.ptp(layer[inside]))
    return Design(
        rounds=[round for round in labelled if round in pooled],
        unpooled=[round for round in labelled if round not in pooled],
        inside=inside,
        cells=reduce(crossed, dividing, np.zeros(len(documents), dtype=np.int64)),
        runs=runs,
    )


class RoundReaches:
    """The reach of a project's rounds. Those that are `named` are taken to be random."""

    def __init__(self, documents: Ints, named: Sequence[Round]) -> None:
        self.documents, self.named = documents, named
        self.rounds = named[0].project.rounds.filter(practice=False)
        self._reaches: dict[Round, Reach] = {}
        self._labelled: dict[Round, Flags | None] = {}

    def reach(self, round: Round) -> Reach:
        if round not in self._reaches:
            origin = origin_of(round)
            self._reaches[round] = self._drawn(round) if origin == round else self.reach(origin)
        return self._reaches[round]

    def _drawn(self, round: Round) -> Reach:
        """A document that an earlier random sample took out of the frame has had its chance."""
        if round.imported or round.sample.source not in OF_THE_CORPUS:
            return Reach(np.ones(len(self.documents), dtype=bool))
        strata = aligned(self.documents, *load_frame(round))
        inside, runs = strata >= 0, {round.sample.by_run} if round.sample.by_run else set()
        layers = [strata] if strata.max(initial=0) else []
        samples = {} if inside.all() else dict(self._earlier_samples(round))
        taken = {earlier: labelled & ~inside for earlier, labelled in samples.items()}
        fair = self._fairly_taken(round, samples, inside)
        for earlier in fair:
            theirs = self.reach(earlier)
            inside = inside | theirs.inside
            if not _is_negligible(taken[earlier], inside):
                layers += [theirs.inside.astype(np.int64), *theirs.layers]
                runs |= theirs.runs
        displaced = {earlier for earlier in taken.keys() - fair if taken[earlier].any()}
        return Reach(inside, layers, frozenset(runs), frozenset(displaced))

    def _earlier_samples(self, round: Round) -> Iterator[tuple[Round, Flags]]:
        """Each with the documents that it has labelled."""
        for earlier in self.rounds.filter(number__lt=round.number):
            if earlier not in self._labelled:
                is_random = earlier in self.named or not doubt_about(earlier)
                self._labelled[earlier] = (
                    among(self.documents, earlier.labels.counted()) if is_random else None
                )
            if (labelled := self._labelled[earlier]) is not None:
                yield earlier, labelled

    def _fairly_taken(self, round: Round, samples: Mapping[Round, Flags], frame: Flags) -> list[Round]:
        """Those earlier samples that left a random part of their reach to the round's frame.

        An ordered round that was under way took its beginning. And if the frame has lost other documents too,
        say those that a model was least sure of, the earlier sample has some of that kind and this one none.
        """
        fair = [
            earlier
            for earlier, labelled in samples.items()
            if round.sample.source == SampleSource.ALL
            or earlier.order == Order.SHUFFLED
            or _is_negligible(labelled & frame, labelled)
        ]
        while True:
            lost = ~np.any([frame, *(samples[earlier] for earlier in fair)], axis=0)
            kept = [
                one for one in fair if _is_negligible(lost & self.reach(one).inside, self.reach(one).inside)
            ]
            if kept == fair:
                return fair
            fair = kept


def _is_negligible(part: Flags, whole: Flags) -> bool:
    return bool(part.sum() <= NEGLIGIBLE * whole.sum())
