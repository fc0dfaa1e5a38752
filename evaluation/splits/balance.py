"""How the classes of a gold version fall into the parts of a split."""

from collections import defaultdict
from dataclasses import dataclass

from evaluation.gold.models import GoldVersion
from evaluation.gold.queries import gold_values
from evaluation.scoring import scoring_for
from evaluation.splits.models import Split
from evaluation.splits.queries import parts_by_document


@dataclass(frozen=True)
class PartBalance:
    name: str
    size: int
    balance: list[int]
    missing: list[str]
    """The classes that other parts have, and this one lacks."""


@dataclass(frozen=True)
class SplitBalance:
    classes: list[str]
    """Those that occur, which each part's `balance` counts."""
    parts: list[PartBalance]


def split_balance(split: Split, version: GoldVersion) -> SplitBalance:
    consensus = scoring_for(version.question).consensus(version.question)
    homes, values = parts_by_document(split), defaultdict(list)
    for document, value in gold_values(version.items.all()).items():
        values[homes[document]].append(value)
    used = {n: entry["name"] for n, entry in enumerate(version.balance) if entry["documents"]}
    parts = []
    for name in split.part_names:
        counts = consensus.balance(values[name])
        missing = [title for n, title in used.items() if not counts[n]]
        parts.append(PartBalance(name, len(values[name]), [counts[n] for n in used], missing))
    return SplitBalance(list(used.values()), parts)
