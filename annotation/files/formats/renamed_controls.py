"""After a control is renamed in Label Studio, earlier annotations keep its old name.

Read under one name alone, the other's annotations would seem to say "none of these".
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from annotation.errors import Ambiguous, Reading, quote
from annotation.files.answers import fits
from annotation.files.findings import Findings
from annotation.files.source import Source
from annotation.files.table import Row, Table, is_empty, listed
from annotation.names import fold


def with_controls_joined(table: Table, source: Source) -> Table:
    if respelled := _other_spellings(table.answer_columns):
        table = _joined(table, respelled)
    renamed = source.options.renamed
    if renamed is None and source.for_answers and (doubtful := _possible_renamings(table, source)):
        raise Ambiguous(
            f"Was a control renamed? {listed([*doubtful])} could answer the same question as "
            f"{listed([*dict.fromkeys(doubtful.values())])}.",
            "renamed",
            Reading(doubtful, "Yes: read their answers together"),
            Reading({}, "No: they ask different things"),
        )
    own = {old: new for old, new in (renamed or {}).items() if old in table.columns}
    return _joined(table, own) if own else table


def _other_spellings(controls: Sequence[str]) -> dict[str, str]:
    """Those whose name is an earlier one's in another case or encoding, each with that name."""
    first = {fold(name): name for name in reversed(controls)}
    return {name: first[fold(name)] for name in controls if name != first[fold(name)]}


def _possible_renamings(table: Table, source: Source) -> dict[str, str]:
    """Controls that no question is read from, each with the control whose question it would answer too."""
    found: dict[str, str] = {}
    controls = table.answer_columns
    read_from = [fold(source.options.answers.get(q.key) or q.key) for q in source.questions]
    for question, wanted in zip(source.questions, read_from, strict=True):
        own = [name for name in controls if fold(name) == wanted]
        free = [name for name in controls if fold(name) not in read_from]
        if question.categories and len(own) + len(free) > 1:
            names = [*own, *(name for name in free if fits(table, name, question))]
            found |= {name: names[0] for name in names[1:] if not _always_together(table, names[0], name)}
    return {old: new for old, new in found.items() if new not in found}


def _always_together(table: Table, *names: str) -> bool:
    places = [table.columns.index(name) for name in names]
    return all(len({bool(cells[at]) for at in places}) == 1 for _, cells in table.rows(Findings()))


def _joined(table: Table, renamed: Mapping[str, str]) -> Table:
    places = {name: [place] for place, name in enumerate(table.columns) if name not in renamed}
    for old, new in renamed.items():
        places.setdefault(new, []).append(table.columns.index(old))

    def rows(findings: Findings) -> Iterator[Row]:
        for number, cells in table.rows(findings):
            yield number, [_together([cells[at] for at in own]) for own in places.values()]

    notes = [f"{quote(old)} was read as {quote(new)}." for old, new in renamed.items()]
    answers = list(dict.fromkeys(renamed.get(name, name) for name in table.answer_columns))
    return replace(
        table, columns=list(places), rows=rows, answer_columns=answers, notes=[*table.notes, *notes]
    )


def _together(cells: Sequence[object]) -> object:
    """Two answers make a list, which a question that takes only one refuses."""
    given = [cell for cell in cells if not is_empty(cell)]
    if len(given) < 2:
        return given[0] if given else None
    return list(chain.from_iterable(cell if isinstance(cell, list) else [cell] for cell in given))
