"""Who is meant to label what, so that loads are even and every pair of annotators shares documents."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle, permutations

LONGEST_CYCLE = 2_000


def shared_count(documents: int, share: float) -> int:
    return math.ceil(round(documents * share, 6))


def teams(annotators: Sequence[int], overlap: int) -> Iterator[tuple[int, ...]]:
    """Endless teams: each seat goes to whoever has met the others on it least, then has least to do.

    >>> from itertools import islice
    >>> list(islice(teams([1, 2, 3, 4], 2), 6))
    [(1, 2), (3, 4), (1, 3), (2, 4), (1, 4), (2, 3)]
    """
    load = Counter[int]()
    met = Counter[tuple[int, ...]]()

    def pick() -> tuple[int, ...]:
        team: list[int] = []
        for _ in range(overlap):
            others = (annotator for annotator in annotators if annotator not in team)
            team.append(min(others, key=lambda one: (sum(met[one, other] for other in team), load[one])))
        load.update(team)
        met.update(permutations(team, 2))
        return tuple(team)

    # Choosing is slow and a round can be huge, so the teams repeat once each pair has had many turns.
    people = len(annotators)
    return cycle(pick() for _ in range(people * max(1, min(12 * (people - 1), LONGEST_CYCLE // people))))


def plan(documents: int, annotators: Sequence[int], overlap: int, share: float) -> Iterator[tuple[int, ...]]:
    """A team for each document. Shared documents are spread through the round, and the rest go to one each.

    >>> list(plan(4, [1, 2], overlap=2, share=0.5))
    [(1, 2), (2,), (1, 2), (1,)]
    """
    shared, alone = teams(annotators, overlap), teams(annotators[::-1], 1)
    for done in range(documents):
        yield next(shared if shared_count(done + 1, share) > shared_count(done, share) else alone)
