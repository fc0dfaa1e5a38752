"""What label sets and spans share: an answer is a set of items, each of which has a category."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from annotation.question_types import Value
from evaluation.scoring import consensus_for
from evaluation.scoring.consensus.votes import ItemVote
from evaluation.scoring.performance.base import Performance
from evaluation.stats.arrays import Floats
from evaluation.stats.caching import cached_property


class ItemPerformance(Performance):
    @cached_property
    def vote(self) -> ItemVote:
        """The type's consensus, which takes an answer apart into its items and puts one together."""
        vote = consensus_for(self.question)
        assert isinstance(vote, ItemVote)
        return vote

    def losses(self, gold: Sequence[Value], labels: Sequence[Value]) -> Floats:
        """The number of missed and spurious items in each document; at least 1 without a prediction."""
        pairs = zip(gold, labels, strict=True)
        return np.array(
            [len(self.vote.items(a) ^ self.vote.items(b or [])) or b is None for a, b in pairs], dtype=float
        )

    def references(self, answers: Sequence[Value]) -> list[Value]:
        """The items that a majority chose. Items that exactly half chose make a second, tied reference."""
        votes = Counter(item for answer in answers for item in self.vote.items(answer))
        most = [item for item, count in votes.items() if 2 * count > len(answers)]
        half = [item for item, count in votes.items() if 2 * count == len(answers)]
        tied = [most, most + half] if half else [most]
        return [self.vote.value_of(items) for items in tied]

    def closeness(self, label: Value, answers: Sequence[Value]) -> float:
        """The mean F1 against each answer."""
        own = self.vote.items(label)
        overlaps = [
            2 * len(own & other) / (len(own) + len(other)) if own or other else 1
            for other in map(self.vote.items, answers)
        ]
        return sum(overlaps) / len(answers)
