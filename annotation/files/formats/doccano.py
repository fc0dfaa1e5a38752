"""doccano's JSON Lines: a file per member, with all the documents, whether they labelled them or not."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from annotation.errors import quote
from annotation.files.findings import Findings
from annotation.files.formats.json_rows import Record, Records, tabulate, typical
from annotation.files.formats.links import RELATIONS, Link, relations_between
from annotation.files.table import Table
from annotation.question_types.columns import Conventions
from annotation.question_types.numeric import number_in

ANSWER_COLUMNS = ("label", "cats", "entities")


def is_doccano(record: Record, *, zipped: bool) -> bool:
    """Its older versions write no `Comments`, and are known by their shape and by coming in a zip."""
    lists = [record[name] for name in ANSWER_COLUMNS if isinstance(record.get(name), list)]
    ours = any(isinstance(item, dict) and "start" in item for items in lists for item in items)
    shaped = bool(lists) and "text" in record and "annotator" not in record
    return shaped and ("Comments" in record or (zipped and "id" in record and not ours))


def read_doccano(records: Records, member: str) -> Table:
    idle = not any(record.get(name) for _, record in records(Findings()) for name in ANSWER_COLUMNS)
    has_relations = not idle and any(record.get(RELATIONS) for _, record in records(Findings()))

    def labels(findings: Findings) -> Iterator[tuple[int, Record]]:
        for number, record in records(findings):
            relations = _relations(record.pop(RELATIONS, None), record, partial(findings.tally, number))
            if has_relations:
                record[RELATIONS] = relations
            comments = record.pop("Comments", None)
            comment = "\n".join(map(str, comments)) if isinstance(comments, list) else None
            if idle:
                yield (
                    number,
                    record | {name: None for name in ANSWER_COLUMNS if name in record} | {"annotator": None},
                )
            else:
                yield number, record | {"annotator": member, "comment": comment}

    table = tabulate("doccano", labels)
    return replace(
        table,
        answer_columns=[name for name in (*ANSWER_COLUMNS, RELATIONS) if name in table.columns],
        no_other_answers=True,
        ambiguous_empty="doccano writes [] both where a member found nothing and where they never looked.",
        conventions=Conventions(offsets="utf16"),
        foreign_ids=number_in(str(typical(records).get("id"))) is not None,
        notes=[f"{quote(member)} labelled nothing, and so is no annotator."] if idle else [],
    )


def _relations(written: object, record: Record, note: Callable[[str], None]) -> list[Record]:
    spans: dict[object, list[Record]] = {
        str(span.get("id")): [span] for span in _objects_in(record.get("entities"))
    }
    links = (
        Link(str(one.get("from_id")), str(one.get("to_id")), one.get("type")) for one in _objects_in(written)
    )
    return relations_between(spans, links, note)


def _objects_in(cell: object) -> list[Record]:
    return [item if isinstance(item, dict) else {} for item in cell] if isinstance(cell, list) else []
