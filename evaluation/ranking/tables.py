"""A ranking as tables: for a page, for a spreadsheet, and typeset for a paper."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass

from annotation.documents.models import Document
from annotation.files.writers import batched
from annotation.question_types import Question
from evaluation.ranking.results import PairRecord, Ranking, Record
from evaluation.reports.files import Table
from evaluation.reports.formatting import APPROXIMATE, figure
from evaluation.reports.typesetting import PaperTable
from evaluation.stats.estimate import Estimate

SYSTEMS_IN_THE_GRID = 20


def ratings(ranking: Ranking) -> Table:
    columns = "system", "rank", "group", "rating", "low", "high", "wins", "ties", "losses"
    return columns, [
        (one.name, one.rank, one.group, *astuple(one.rating)[:3], one.wins, one.ties, one.losses)
        for one in ranking.systems
    ]


def printed_ratings(ranking: Ranking) -> PaperTable:
    rows = [
        [
            f"{one.name} (group {one.group})" if ranking.groups > 1 else one.name,
            _in_points(one.rating),
            *(f"{count:,}" for count in (one.wins, one.ties, one.losses)),
        ]
        for one in ranking.systems
    ]
    caption = (
        f"Bradley–Terry ratings from {sum(pair.votes for pair in ranking.pairs):,} votes, with 95% intervals "
        f"from resampling {ranking.unit}."
    )
    if ranking.groups > 1:
        caption += " Ratings of different groups can’t be compared."
    return PaperTable(caption, ["System", "Rating", "Wins", "Ties", "Losses"], rows, "lrrrr")


def _in_points(rating: Estimate) -> str:
    opening = APPROXIMATE if rating.note else "("
    interval = "" if rating.low is None else f" {opening}{figure(rating.low, 0)} to {figure(rating.high, 0)})"
    return figure(rating.value, 0) + interval


def wins(ranking: Ranking) -> Table:
    rows = [(one.system, one.opponent, one.wins, one.ties, one.losses, one.share) for one in ranking.pairs]
    return ("system", "opponent", "wins", "ties", "losses", "share"), rows


def with_replies(
    pairs: Sequence[PairRecord], question: Question
) -> Iterator[tuple[PairRecord, Document, str, str]]:
    """Each pair with its document, the system's reply and the opponent's."""
    for some in batched(pairs, 200):
        documents = Document.objects.in_bulk([pair.document for pair in some])
        for pair in some:
            if document := documents.get(pair.document):
                a, b = question.replies(document.metadata).values()
                yield (pair, document, a, b) if pair.wrote_first else (pair, document, b, a)


def head_to_head(pairs: Sequence[PairRecord], question: Question) -> Table:
    rows = (
        (document.key, document.text, own, other, pair.wins, pair.ties, pair.losses)
        for pair, document, own, other in with_replies(pairs, question)
    )
    return ("id", "prompt", "system_reply", "opponent_reply", "wins", "ties", "losses"), rows


@dataclass(frozen=True)
class WinsGrid:
    names: list[str]
    rows: list[tuple[str, list[tuple[str, Record | None]]]]
    """Each system, with each opponent and its record against that."""


def wins_grid(ranking: Ranking) -> WinsGrid:
    """The best systems' records against each other."""
    names = [system.name for system in ranking.systems[:SYSTEMS_IN_THE_GRID]]
    records: dict[tuple[str, str], Record] = {}
    for pair in ranking.pairs:
        records[pair.system, pair.opponent] = pair
        records[pair.opponent, pair.system] = Record(pair.losses, pair.ties, pair.wins)
    return WinsGrid(
        names, [(name, [(other, records.get((name, other))) for other in names]) for name in names]
    )
