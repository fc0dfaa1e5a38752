"""A first guess at which columns of a file are annotators, for a person to confirm or correct."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from annotation.errors import Ambiguous, Reading
from annotation.files import column_names
from annotation.files.layout import wide_columns
from annotation.files.sampled_columns import SampledColumn
from annotation.files.table import Table, listed
from annotation.names import fold
from annotation.question_types import Question
from annotation.question_types.columns import Column
from annotation.question_types.registry import key_for

MOST_COMPARED = 50
GOLD_WORDS = r"final|gold(en)?|consensus|adjud[a-z]*|truth|major(ity)?"
VERDICT = re.compile(
    rf"(^|[\W_])({GOLD_WORDS}|ties?|tie_?break(er)?|(dis)?agree(d|ment)?|mean|average|median|total)(label)?($|[\W_\d])"
)
A_PROPERTY = re.compile(r"(is|has)[ _]")
FEWEST_COMPARED = 10
CHANCE, CLEARLY_ABOVE_CHANCE = 0.15, 0.3
AFFIXED = (re.compile(r"(.+)[ _.:-]([^ _.:-]+)"), re.compile(r"([^ _.:-]+)[ _.:-](.+)"))


def propose_annotators(
    table: Table, columns: Sequence[SampledColumn], questions: Sequence[Question]
) -> dict[str, dict[str, str]]:
    """Each annotator's column for each question. Empty if the file has no column per annotator."""
    keys = {fold(question.key): question.key for question in questions}
    own = {
        name: {field: column for field, column in fields.items() if field not in column_names.DETAILS}
        for name, fields in wide_columns(table).items()
    }
    columns = [
        c
        for c in columns
        if not (c.is_bookkeeping or VERDICT.search(fold(c.name)) or A_PROPERTY.match(fold(c.name)))
    ]
    shared = len(own) > 1 and set.intersection(*map(set, own.values()))
    grids = [
        {
            name: {keys.get(fold(f), key_for(f)): c for f, c in fields.items() if fold(f) in keys or not keys}
            for name, fields in grid.items()
        }
        for grid in ([own] if shared else _grids([c for c in columns if c.may_hold_answers], questions))
    ]
    if len(grids := [grid for grid in grids if all(grid.values())]) > 1:
        readings = (Reading(grid, listed(list(grid))) for grid in grids)
        raise Ambiguous("Who are the annotators?", "annotators", *readings)
    if grids:
        return grids[0]
    alike = _alike(columns, questions)
    key = questions[0].key if questions else "label"
    everyone = {column.name: {key: column.name} for column in alike} if len(alike) > 1 else {}
    if doubtful := [column.name for column in alike if _may_be_metadata(column, alike)]:
        others = {name: answers for name, answers in everyone.items() if name not in doubtful}
        raise Ambiguous(
            f"The values in {listed(doubtful)} look like answers, but not like those of the others.",
            "annotators",
            Reading(others, f"They are metadata, and the annotators are {listed(list(others))}"),
            Reading(everyone, "They are annotators too"),
        )
    return everyone


def _grids(
    columns: Sequence[SampledColumn], questions: Sequence[Question]
) -> list[dict[str, dict[str, str]]]:
    """The readings of `ana_topic`, `ana_tone`, `ben_topic` and `ben_tone`, with either word first."""
    for pattern in AFFIXED:
        pairs = {found.groups(): column for column in columns if (found := pattern.fullmatch(column.name))}
        firsts, seconds = _group(pairs), _group({(b, a): column for (a, b), column in pairs.items()})
        if min(len(firsts), len(seconds)) > 1 and all(len(each) == len(seconds) for each in firsts.values()):
            # Only the columns of one question all have like values.
            people = [way for way in (firsts, seconds) if questions or not all(map(_are_alike, way.values()))]
            return [
                {name: {field: c.name for field, c in fields.items()} for name, fields in way.items()}
                for way in people or (firsts, seconds)
            ]
    return []


def _group(pairs: Mapping[tuple[str, ...], SampledColumn]) -> dict[str, dict[str, SampledColumn]]:
    groups: dict[str, dict[str, SampledColumn]] = defaultdict(dict)
    for (first, second), column in pairs.items():
        groups[first][second] = column
    return {name: group for name, group in groups.items() if len(group) > 1}


def _are_alike(columns: Mapping[str, SampledColumn]) -> bool:
    return all(one.resembles(other) for one, other in pairwise(columns.values()))


def _alike(columns: Sequence[SampledColumn], questions: Sequence[Question]) -> list[SampledColumn]:
    """The columns that answer the question, or else the largest group with like names or values."""
    for question in questions[:1]:
        reader = question.reader(Column())
        fitting = [
            c for c in columns if c.mostly(reader.can_read) and (question.categories or c.may_hold_answers)
        ]
        if fitting:
            return fitting
    possible = [column for column in columns if column.may_hold_answers]
    kin = (
        [
            c
            for c in columns
            if c.speaks_like(one) or (c.may_hold_answers and (one.speaks_like(c) or one.stem == c.stem))
        ]
        for one in reversed(possible[:MOST_COMPARED])
    )
    group = max(kin, key=len, default=[])
    stems = {column.stem for column in group}
    return [column for column in columns if column.values and column.stem in stems]


def _may_be_metadata(column: SampledColumn, group: Sequence[SampledColumn]) -> bool:
    """Nothing in its name ties it to the others. They measure, or agree as it does with none of them."""
    others = [other for other in group[:MOST_COMPARED] if other is not column]
    if any(other.stem == column.stem for other in others):
        return False
    if not column.is_measured and any(other.is_measured for other in others):
        return True
    own = [kappa for other in others if (kappa := _kappa(column, other)) is not None]
    theirs = (_kappa(one, other) or 0 for one, other in pairwise(others))
    return bool(own) and sum(own) / len(own) < CHANCE and any(k > CLEARLY_ABOVE_CHANCE for k in theirs)


def _kappa(one: SampledColumn, other: SampledColumn) -> float | None:
    pairs = [(fold(a), fold(b)) for a, b in zip(one.cells, other.cells, strict=True) if a and b]
    if len(pairs) < FEWEST_COMPARED or one.is_measured:
        return None
    first, second = (Counter(side) for side in zip(*pairs, strict=True))
    chance = sum(count * second[value] for value, count in first.items()) / len(pairs) ** 2
    return None if chance == 1 else (sum(a == b for a, b in pairs) / len(pairs) - chance) / (1 - chance)
