"""JSON and JSON Lines. Which of the two a file is shows in its content, since people mix up the suffixes."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, TypeAlias

import msgspec

from annotation.errors import Invalid, TooLarge
from annotation.files.findings import Findings
from annotation.files.limits import MAX_JSON_VALUES, MAX_LINE, MAX_NESTING, check_width
from annotation.files.source import Source
from annotation.files.table import UNSTORABLE, Row, Table, is_storable
from annotation.names import fold

Record: TypeAlias = dict[str, Any]
Records: TypeAlias = Callable[[Findings], Iterator[tuple[int, Record]]]

TOO_DEEP = f"The JSON is nested more than {MAX_NESTING} levels deep."
BYTE = re.compile(r" \(byte (\d+)\)")
NOT_A_ROW = 'Each row must be an object, such as {"id": "1", "text": "…"}.'
NOT_IN_ROWS = (
    'The JSON is not one list with an object for each row. In pandas, save it with to_json(orient="records").'
)


def tabulate(title: str, records: Records) -> Table:
    """A table with a column for each key that any of the records has."""
    keys: Record = {}
    findings = Findings()
    for _, record in records(findings):
        keys |= record
        check_width(len(keys))
    if not keys:
        raise findings.refusal() if findings.problems else Invalid("The file has no rows.", field="file")
    columns = list(keys)

    def rows(findings: Findings) -> Iterator[Row]:
        return ((number, list(map(record.get, columns))) for number, record in records(findings))

    return Table(format=title, columns=columns, rows=rows)


def read_json(source: Source) -> tuple[str, Records]:
    """The format's name, and the file's objects: numbered by line, or by their place in the list."""
    items = None if _is_lines(source) else _items(source)
    if items and max(map(len, items)) > MAX_LINE:
        raise TooLarge(f"One of the file’s rows is longer than {MAX_LINE:,} characters.", field="file")

    def texts() -> Iterable[str]:
        return source.lines() if items is None else (bytes(item).decode() for item in items)

    def records(findings: Findings) -> Iterator[tuple[int, Record]]:
        for number, text in enumerate(texts(), 1):
            if text.isspace():
                continue
            try:
                record = _decode(text)
            except Invalid as error:
                findings.problem(number, str(error))
            else:
                yield number, record

    return "JSON Lines" if items is None else "JSON", records


def _decode(text: str) -> Record:
    try:
        value = msgspec.json.decode(text)
    except RecursionError:
        raise Invalid(TOO_DEEP) from None
    except UnicodeError:
        raise Invalid(UNSTORABLE) from None
    except msgspec.DecodeError as error:
        if text.startswith("\ufeff"):  # Where another file was joined on.
            return _decode(text.lstrip("\ufeff"))
        raise Invalid(_explain(error, text)) from None
    nested = ("[" in text or text.find("{", 1) > 0) and text.count("[") + text.count("{") > MAX_NESTING
    if (nested or ("\\" in text and "\\u0000" in text)) and (fault := _fault(value)):
        raise Invalid(fault)
    if isinstance(value, dict):
        return value
    if not isinstance(value, str):
        raise Invalid(NOT_A_ROW)
    return {"text": value}


def _fault(value: object) -> str | None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        if not all(is_storable(item) for item in level if isinstance(item, str)):
            return UNSTORABLE
        level = [
            inner
            for item in level
            if isinstance(item, dict | list)
            for inner in ([*item, *item.values()] if isinstance(item, dict) else item)
        ]
        if not level:
            return None
    return TOO_DEEP


def _explain(error: msgspec.DecodeError, text: str) -> str:
    reason = BYTE.sub("", str(error)).removeprefix("JSON is malformed: ")
    if "surrogate" in reason or ("truncated" in reason and re.search(r"(?i)\\ud[89ab]..(?!\\u)", text[-20:])):
        return UNSTORABLE
    hint = " JSON has no NaN: write null." if "NaN" in text and "invalid character" in reason else ""
    return f"This is not valid JSON ({reason.lower()}).{hint}"


def _is_lines(source: Source) -> bool:
    if source.read(4096).lstrip().startswith("["):
        return False
    try:
        first_lines = list(islice((line.strip() for line in source.lines() if line.strip()), 2))
    except TooLarge:
        return False
    return len(first_lines) != 1 and not any(
        line == "{" or line.endswith(("[", "{")) for line in first_lines[:1]
    )


def _items(source: Source) -> list[msgspec.Raw]:
    """The members of the file's list, still unparsed: parsed, they would take many times the memory."""
    text = source.as_utf8()
    if text.count(b",") > MAX_JSON_VALUES:
        raise TooLarge("The file has too many values for JSON. Save it as JSON Lines.", field="file")
    try:
        content = msgspec.json.decode(text, type=list[msgspec.Raw] | dict[str, msgspec.Raw])
    except RecursionError:
        raise TooLarge(TOO_DEEP, field="file") from None
    except msgspec.ValidationError:
        raise Invalid(NOT_A_ROW, field="file") from None
    except msgspec.DecodeError as error:
        end = int(byte[1]) if (byte := BYTE.search(str(error))) else len(text)
        line, near = text.count(b"\n", 0, end) + 1, text[max(end - 20, 0) : end + 5].decode(errors="replace")
        raise Invalid(f"Line {line}: {_explain(error, near)}", field="file") from None
    if isinstance(content, list):
        return content
    lists = []
    for value in content.values():
        with suppress(msgspec.ValidationError):
            lists.append(msgspec.json.decode(value, type=list[msgspec.Raw]))
    # An object is either a wrapper, such as {"data": [...]}, or itself the only row.
    is_wrapper = len(lists) == 1 and not {"id", "text", "annotations"} & set(map(fold, content))
    if is_wrapper:
        return lists[0]
    if content and "annotations" not in content and all(memoryview(v)[0] in b"[{" for v in content.values()):
        raise Invalid(NOT_IN_ROWS, field="file")
    return [msgspec.Raw(text)]
