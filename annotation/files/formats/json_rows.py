"""JSON and JSON Lines. Which of the two a file is shows in its content, since people mix up the suffixes."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeAlias

import msgspec

from annotation.errors import Invalid, TooLarge
from annotation.files.findings import Findings
from annotation.files.formats.json_tables import NOT_A_ROW, rows_in
from annotation.files.limits import MAX_JSON_VALUES, MAX_LINE, MAX_NESTING, check_width
from annotation.files.source import Source
from annotation.files.table import Row, Table, Unstorable, is_storable
from annotation.question_types.columns import Conventions

Record: TypeAlias = dict[str, Any]
Records: TypeAlias = Callable[[Findings], Iterator[tuple[int, Record]]]

RECORDS_SAMPLED = 20
TOO_DEEP = f"The JSON is nested more than {MAX_NESTING} levels deep."
BYTE = re.compile(r" \(byte (\d+)\)")
STRING_OR_CONSTANT = re.compile(rb'"(?:[^"\\]|\\.)*+"?|NaN|-?Infinity')
CONSTANTS = {b"NaN": b"null", b"Infinity": b'"inf"', b"-Infinity": b'"-inf"'}
"""What Python's `json` writes though it is no JSON, and the cell that pandas writes for it in CSV."""


def tabulate(title: str, records: Records) -> Table:
    """A table with a column for each key that any of the records has."""
    keys: Record = {}
    findings = Findings()
    for _, record in records(findings):
        keys |= record
        check_width(len(keys))
    if not keys:
        findings.check()
        raise Invalid("The file has no rows.", field="file", code="empty_file")
    columns = list(keys)

    def rows(findings: Findings) -> Iterator[Row]:
        return ((number, list(map(record.get, columns))) for number, record in records(findings))

    return Table(format=title, columns=columns, rows=rows, conventions=Conventions(decimal="."))


def typical(records: Records) -> Record:
    """The first records as one, so that a gap in one of them doesn't hide which tool wrote the file."""
    merged: Record = {}
    for _, record in islice(records(Findings()), RECORDS_SAMPLED):
        merged |= {key: value for key, value in record.items() if merged.get(key) in (None, [])}
    return merged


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
                findings.refuse(number, error)
            else:
                yield number, record

    return "JSON Lines" if items is None else "JSON", records


def _decode(text: str) -> Record:
    try:
        value = msgspec.json.decode(text)
    except RecursionError:
        raise Invalid(TOO_DEEP) from None
    except UnicodeError:
        raise Unstorable from None
    except msgspec.DecodeError as error:
        if text.startswith("\ufeff"):  # Where another file was joined on.
            return _decode(text.lstrip("\ufeff"))
        if (mended := _without_constants(text.encode()).decode()) != text:
            return _decode(mended)
        raise _not_json(error, text) from None
    nested = ("[" in text or text.find("{", 1) > 0) and text.count("[") + text.count("{") > MAX_NESTING
    if (nested or ("\\" in text and "\\u0000" in text)) and has_nul(value):
        raise Unstorable
    match value:
        case dict():
            return value
        case str():
            return {"text": value}
        case [str(words), dict(answers)]:  # As spaCy's training data has it.
            return {"text": words} | answers
        case [{"role": _} | {"from": _}, *_]:
            return {"messages": value}
    raise Invalid(NOT_A_ROW, code="not_json")


def _without_constants(text: bytes | bytearray) -> bytes | bytearray:
    if not any(constant in text for constant in CONSTANTS):
        return text
    return STRING_OR_CONSTANT.sub(lambda found: CONSTANTS.get(bytes(found[0]), found[0]), text)


def has_nul(value: object) -> bool:
    """Whether any string in a JSON value can't be stored. Raises `Invalid` if it is nested too deeply."""
    level = [value]
    for _ in range(MAX_NESTING + 1):
        if not all(is_storable(item) for item in level if isinstance(item, str)):
            return True
        level = [
            inner
            for item in level
            if isinstance(item, dict | list)
            for inner in ([*item, *item.values()] if isinstance(item, dict) else item)
        ]
        if not level:
            return False
    raise Invalid(TOO_DEEP)


def _not_json(error: msgspec.DecodeError, text: str) -> Invalid:
    reason = BYTE.sub("", str(error)).removeprefix("JSON is malformed: ")
    if "surrogate" in reason or ("truncated" in reason and re.search(r"(?i)\\ud[89ab]..(?!\\u)", text[-20:])):
        return Unstorable()
    return Invalid(f"This is not valid JSON ({reason.lower()}).", code="not_json")


def _is_lines(source: Source) -> bool:
    try:
        first_lines = list(islice((line.strip() for line in source.lines() if line.strip()), 2))
    except TooLarge:
        return False
    if len(first_lines) < 2:
        return not first_lines
    first, second = first_lines
    if first.startswith("["):
        return first.endswith("]") and second.startswith("[")
    return not first.endswith(("[", "{", ",")) and (first.startswith("{") or second not in ("[", "{"))


def _items(source: Source) -> list[msgspec.Raw]:
    """The members of the file's list, still unparsed: parsed, they would take many times the memory."""
    text: bytes | bytearray = source.as_utf8()
    if text.count(b",") > MAX_JSON_VALUES:
        raise TooLarge("The file has too many values for JSON. Save it as JSON Lines.", field="file")
    text = _without_constants(text)
    try:
        content = msgspec.json.decode(text, type=list[msgspec.Raw] | dict[str, msgspec.Raw])
    except RecursionError:
        raise TooLarge(TOO_DEEP, field="file") from None
    except msgspec.ValidationError:
        raise Invalid(NOT_A_ROW, field="file") from None
    except msgspec.DecodeError as error:
        end = int(byte[1]) if (byte := BYTE.search(str(error))) else len(text)
        line, near = text.count(b"\n", 0, end) + 1, text[max(end - 20, 0) : end + 5].decode(errors="replace")
        raise Invalid(f"Line {line}: {_not_json(error, near)}", field="file", code="not_json") from None
    except UnicodeError:
        raise Unstorable from None
    return (
        content
        if isinstance(content, list)
        else rows_in(content, source.options.orient) or [msgspec.Raw(text)]
    )
