"""Assigning a round's places to annotators: evenly when it opens, and again when places come free."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, repeat
from typing import TYPE_CHECKING, TypeAlias

from django.db.models import Count, F, QuerySet

from annotation.files.writers import batched

if TYPE_CHECKING:
    from annotation.rounds.models import Place, Round

Team: TypeAlias = tuple[int | None, ...]

PLACES_PER_STATEMENT = 10_000
LONGEST_CYCLE = 2_000
LONGEST_STRETCH = 25


def shared_count(documents: int, share: float) -> int:
    """How many of the documents get the overlap. Rounding keeps 100 × 0.07 from counting as 8."""
    return math.ceil(round(documents * share, 6))


def labels_wanted(documents: int, overlap: int, share: float) -> int:
    return documents + shared_count(documents, share) * (overlap - 1)


def teams(annotators: Sequence[int], overlap: int) -> Iterator[Team]:
    """Endless teams. Each member is whoever has worked least with the others, and then has least to do.

    >>> from itertools import islice
    >>> list(islice(teams([1, 2, 3, 4], 2), 6))
    [(1, 2), (3, 4), (1, 3), (2, 4), (1, 4), (2, 3)]
    """
    if not annotators:  # A crowd has yet to come.
        return repeat((None,) * overlap)
    by_load = [(0, order, annotator) for order, annotator in enumerate(annotators)]
    partners: dict[int, Counter[int]] = defaultdict(Counter)

    def pick() -> tuple[int, ...]:
        chosen, together = [], Counter[int]()
        for _ in range(overlap):
            chosen.append(_pop_least_together(by_load, together))
            together.update(partners[chosen[-1][2]])
        team = tuple(annotator for _, _, annotator in chosen)
        for load, order, annotator in chosen:
            heapq.heappush(by_load, (load + 1, order, annotator))
            partners[annotator].update(team)
        return team

    # Choosing is slow and a round can be huge, so the teams repeat once each pair has had many turns.
    people = len(annotators)
    return cycle(pick() for _ in range(people * max(1, min(12 * (people - 1), LONGEST_CYCLE // people))))


def _pop_least_together(heap: list[tuple[int, int, int]], together: Counter[int]) -> tuple[int, int, int]:
    """Takes the first entry among those whose annotator, its last item, has the least count."""
    passed = [heapq.heappop(heap)]
    while heap and together[passed[-1][2]]:
        passed.append(heapq.heappop(heap))
    found = min(passed, key=lambda entry: together[entry[2]])
    for entry in passed:
        if entry is not found:
            heapq.heappush(heap, entry)
    return found


def plan(documents: int, annotators: Sequence[int], overlap: int, share: float) -> Iterator[Team]:
    """A team for each document. Shared documents are spread through the round, and the rest go to one each.

    >>> list(plan(4, [1, 2], overlap=2, share=0.5))
    [(1, 2), (2,), (1, 2), (1,)]
    """
    shared, alone = teams(annotators, overlap), teams(annotators[::-1], 1)
    for done in range(documents):
        yield next(shared if shared_count(done + 1, share) > shared_count(done, share) else alone)


def in_stretches(planned: Iterable[Team]) -> Iterator[Team]:
    """The same teams, each on passages that follow one another, in stretches spread through the round.

    >>> list(in_stretches([(1, 2), (3,), (2, 1), (3,)]))
    [(1, 2), (1, 2), (3,), (3,)]
    """
    stretches = []
    for team, documents in Counter(tuple(sorted(team, key=str)) for team in planned).items():
        count = math.ceil(documents / LONGEST_STRETCH)
        stretches += [((at + 0.5) / count, team, len(range(at, documents, count))) for at in range(count)]
    for _, team, length in sorted(stretches, key=lambda stretch: stretch[0]):
        yield from [team] * length


def reassign(round: "Round", document: int | None = None) -> None:
    """Gives each place that is in no active annotator's share to whoever has the smallest share.

    A place stays unassigned if all who are below the cap have its document already, have skipped it,
    or know its gold.
    With a `document`, only its places are looked at. Hold `round.lock()` meanwhile.
    """
    places = round.places.filter(document=document) if document else round.places.all()
    at_work = round.participants.filter(left_at=None).values("member")
    unplanned = places.filter(filled=False).exclude(planned_for__in=at_work)
    # Whoever has claimed one of these documents keeps that place, which frees its owner for another.
    claimed = places.filter(filled=False, holder__isnull=False, document__in=unplanned.values("document"))
    claimed.update(planned_for=F("holder"))
    rows = list(unplanned.order_by("position").values_list("pk", "document"))
    if not rows:
        return
    shares, involved = _shares(round), _involved(round, unplanned)
    assigned: dict[int | None, list[int]] = defaultdict(list)
    smallest_first = sorted((share, member) for member, share in shares.items())
    for place, its_document in rows:
        member = _least_loaded(smallest_first, involved[its_document], round.cap)
        assigned[member].append(place)
        involved[its_document].add(member)
    for member, pks in assigned.items():
        for some in batched(pks, PLACES_PER_STATEMENT):
            places.model.objects.filter(pk__in=some).update(planned_for=member)


def _least_loaded(heap: list[tuple[int, int]], excluded: set[int | None], cap: int | None) -> int | None:
    """The member with the smallest share who isn't excluded. Their share in the heap grows by one."""
    passed, found = [], None
    while heap and found is None and (cap is None or heap[0][0] < cap):
        share, member = heapq.heappop(heap)
        if member not in excluded:
            share, found = share + 1, member
        passed.append((share, member))
    for entry in passed:
        heapq.heappush(heap, entry)
    return found


def _shares(round: "Round") -> dict[int, int]:
    """The size of each active annotator's share: their labels, and the places planned for them."""
    waiting = Counter(
        dict(round.places.filter(filled=False).values_list("planned_for").annotate(Count("pk")))
    )
    at_work = round.participants.filter(left_at=None).annotate(done=F("labels") + F("void"))
    if not (round.crowd and round.cap and round.has_checks and (checks := round.assessment)):
        return {member: done + waiting[member] for member, done in at_work.values_list("member", "done")}
    # A crowd's checks use up the cap too. A place that nobody can fill would be kept from newcomers.
    return {
        member: done + waiting[member] + max(0, checks.checks_within(name, round.cap) - answered)
        for member, done, name, answered in at_work.values_list("member", "done", "member__name", "checks")
    }


def _involved(round: "Round", unplanned: "QuerySet[Place]") -> dict[int, set[int | None]]:
    """By document of these places: who has labelled, skipped or claimed it, or has it in their share."""
    documents = unplanned.values("document")
    involved: dict[int, set[int | None]] = defaultdict(set)
    siblings = round.places.filter(document__in=documents)
    for document, planned_for, holder, filled in siblings.values_list(
        "document", "planned_for", "holder", "filled"
    ):
        involved[document] |= {holder, None if filled else planned_for}
    without_place = (round.labels.skips() | round.labels.void()).filter(document__in=documents)
    for document, annotator in without_place.values_list("document", "annotator"):
        involved[document].add(annotator)
    shown = round.participants.filter(member__shown_gold__document__in=documents)
    for document, member in shown.values_list("member__shown_gold__document", "member"):
        involved[document].add(member)
    return involved
