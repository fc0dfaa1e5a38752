"""Label Studio's exports, as a row per annotation. Its offsets count code points, as ours do."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import msgspec

from annotation.files.findings import Findings
from annotation.files.formats.json_rows import Record, Records, tabulate
from annotation.files.table import Table, is_empty
from annotation.names import fold
from annotation.question_types.cells import unpacked

TITLE = "Label Studio"
OWN_IDS = ("id", "doc_id", "document_id", "text_id", "item_id")
FLAT_SIGNS = {"annotation_id", "annotator", "lead_time"}
BOOKKEEPING = FLAT_SIGNS | {"id", "created_at", "updated_at", "agreement"}


class Result(msgspec.Struct):
    from_name: str = ""
    value: dict[str, Any] = {}


class Annotation(msgspec.Struct):
    completed_by: Any = None
    result: list[Result] = []
    was_cancelled: bool = False
    lead_time: float | None = None


class Task(msgspec.Struct):
    data: dict[str, Any]
    annotations: list[Annotation]
    id: Any = None


def is_task(record: Record) -> bool:
    return isinstance(record.get("data"), dict) and isinstance(record.get("annotations"), list)


def is_flat_export(table: Table) -> bool:
    return FLAT_SIGNS.issubset(map(_plain, table.columns))


def read_tasks(records: Records) -> Table:
    """The JSON export."""
    controls: dict[str, bool] = {}

    def annotations(findings: Findings) -> Iterator[tuple[int, Record]]:
        for number, record in records(findings):
            try:
                task = msgspec.convert(record, Task, strict=False)
            except msgspec.ValidationError as error:
                findings.problem(number, f"This is not a task as Label Studio exports them: {error}.")
                continue
            document = _document(task.data, task.id)
            for name in controls:
                document.pop(name, None)  # Or it would pass for the answer of whoever gave none.
            if not task.annotations:
                yield number, document
            for annotation in task.annotations:
                answers = {} if annotation.was_cancelled else _answers(annotation, controls)
                details = {"skipped": annotation.was_cancelled, "seconds": annotation.lead_time}
                yield number, document | {"annotator": _name(annotation.completed_by)} | answers | details

    table = tabulate(TITLE, annotations)
    return replace(table, answer_columns=list(controls), no_other_answers=True)


def read_flat_export(table: Table) -> Table:
    """The CSV and JSON-MIN exports, which have a row per annotation already, and results as JSON in cells."""
    controls: dict[str, bool] = {}
    columns = [
        _plain(name) if _plain(name) in {*BOOKKEEPING, *OWN_IDS, "text"} else name for name in table.columns
    ]

    def annotations(findings: Findings) -> Iterator[tuple[int, Record]]:
        for number, cells in table.rows(findings):
            row = dict(zip(columns, cells, strict=True))
            data = {name: cell for name, cell in row.items() if name not in BOOKKEEPING}
            for name, cell in data.items():
                if (answer := _answer(_values(cell))) is not None:
                    data[name], controls[name] = answer, isinstance(answer, list)
                elif controls.get(name) and is_empty(cell) and not is_empty(row["annotator"]):
                    data[name] = []
            details = {"annotator": row["annotator"], "seconds": row["lead_time"]}
            yield number, _document(data, row.get("id")) | details

    flat = tabulate(TITLE, annotations)
    return replace(
        flat, answer_columns=list(controls), notes=table.notes, sheets=table.sheets, sheet=table.sheet
    )


def _plain(column: str) -> str:
    return fold(column).replace(" ", "_")


def _document(data: Record, task_id: object) -> Record:
    """Under the id that it had before it went into Label Studio, if it brought one."""
    document = {"id": next((data[name] for name in OWN_IDS if name in data), task_id)} | data
    if "text" not in data and len(texts := [v for v in data.values() if isinstance(v, str)]) == 1:
        document = {"text" if value is texts[0] else name: value for name, value in document.items()}
    return document


def _name(account: object) -> object:
    return account.get("email") or account.get("id") if isinstance(account, dict) else account


def _answers(annotation: Annotation, controls: dict[str, bool]) -> Record:
    """`controls` learns which there are, and whether each takes a list, on the first pass over the file.

    Label Studio writes nothing for a list in which nothing was picked, but submitting it was an answer.
    """
    values: dict[str, list[Record]] = {}
    for result in annotation.result:
        values.setdefault(result.from_name, []).append(result.value)
    answers = {name: answer for name in values if (answer := _answer(values[name])) is not None}
    controls.update({name: isinstance(answer, list) for name, answer in answers.items()})
    return {name: [] for name, takes_list in controls.items() if takes_list} | answers


def _values(cell: object) -> list[object]:
    cell = unpacked(cell)
    return cell if isinstance(cell, list) else [cell]


def _answer(values: list[Any]) -> object:
    """What one control's results say; `None` for other kinds, such as free text and relations."""
    items: list[object] = []
    for value in values:
        match value:
            case {"start": start, "end": end, "labels": list(labels)}:
                items += [{"start": start, "end": end, "category": label} for label in labels]
            case {"choices": list(choices)}:
                items += choices
            case {"rating": number} | {"number": number}:
                return number
    return items or None
