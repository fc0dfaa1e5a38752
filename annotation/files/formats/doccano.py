"""doccano's zip: a file per member, each with all the documents, whether that member labelled them or not."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from annotation.errors import Invalid, quote
from annotation.files.findings import Findings
from annotation.files.formats.json_rows import Record, Records, tabulate
from annotation.files.table import Table

ANSWER_COLUMNS = ("label", "cats", "entities")


def is_doccano(record: Record) -> bool:
    return "text" in record and "annotator" not in record and any(name in record for name in ANSWER_COLUMNS)


def read_doccano(files: Mapping[str, Records]) -> Table:
    idle = [name for name, records in files.items() if not any(map(_has_labels, records(Findings())))]

    def labels(findings: Findings) -> Iterator[tuple[int, Record]]:
        offset = 0
        for name, records in files.items():
            findings.enter(name, offset)
            inner, number = Findings(), 0
            for number, record in records(inner):
                try:
                    yield offset + number, _label(record, None if name in idle else PurePosixPath(name).stem)
                except Invalid as error:
                    inner.problem(number, str(error))
            for problem in inner.problems:
                findings.problem(offset + (problem.row or 1), problem.message)
            offset += max([number, *(problem.row or 1 for problem in inner.problems)])

    table = tabulate("doccano", labels)
    names = ", ".join(quote(PurePosixPath(name).stem) for name in idle)
    return replace(
        table,
        answer_columns=[name for name in ANSWER_COLUMNS if name in table.columns],
        no_other_answers=True,
        ambiguous_empty=True,
        notes=[f"Members who labelled nothing are not annotators: {names}."] if idle else [],
    )


def _has_labels(row: tuple[int, Record]) -> bool:
    return any(row[1].get(name) for name in ANSWER_COLUMNS)


def _label(record: Record, member: str | None) -> Record:
    label = {
        name: cell for name, cell in record.items() if name not in (*ANSWER_COLUMNS, "Comments", "relations")
    }
    if member is None:
        return label
    for name in ANSWER_COLUMNS:
        if isinstance(items := record.get(name), list):
            label[name] = [_item(item, str(record.get("text"))) for item in items]
        elif name in record:
            label[name] = items
    comments = record.get("Comments")
    comment = "\n".join(map(str, comments)) if isinstance(comments, list) else None
    return label | {"annotator": member, "comment": comment}


def _item(item: Any, text: str) -> object:
    match item:
        case [int(start), int(end), category] | {
            "start_offset": int(start),
            "end_offset": int(end),
            "label": category,
        }:
            return {"start": code_points(text, start), "end": code_points(text, end), "category": category}
    return item


def code_points(text: str, units: int) -> int:
    """An offset in UTF-16 units, as browsers count, in code points. One outside the text stays outside.

    >>> code_points("🙂 Anna sings", 3), code_points("🙂 Anna sings", 7)
    (2, 6)
    """
    if text.isascii() or units < 0:
        return units
    before = text[:units].encode("utf-16-le")[: 2 * units]
    try:
        return len(before.decode("utf-16-le")) + units - len(before) // 2
    except UnicodeDecodeError:
        raise Invalid(f"The offset {units} is in the middle of a character.") from None
