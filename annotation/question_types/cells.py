"""Structure inside a spreadsheet's cell."""

import re
from contextlib import suppress

import msgspec

PYTHON_STRING = r"'[^'\\]*'" + r'|"[^"\\]*"'
PYTHON_LIST = re.compile(rf"\[(?:(?:{PYTHON_STRING}),? *)+\]")


def unpacked(cell: object) -> object:
    """The list or object that a cell holds as JSON. Any other cell comes back as it is.

    >>> unpacked('{"a": [1]}'), unpacked("[sic]"), unpacked("7")
    ({'a': [1]}, '[sic]', '7')
    """
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")) and "\\u0000" not in cell:
        with suppress(msgspec.DecodeError, RecursionError, UnicodeError):
            return msgspec.json.decode(cell)
    return cell


def list_in(cell: str) -> list[str] | None:
    """The items of a flat list that was written into a cell as JSON, or as pandas writes one.

    >>> list_in('["a,b", 1]'), list_in("['C#', 'R']"), list_in("[sic]")
    (['a,b', '1'], ['C#', 'R'], None)
    """
    items = unpacked(cell)
    if isinstance(items, list) and all(isinstance(item, str | int | float) for item in items):
        return list(map(str, items))
    if PYTHON_LIST.fullmatch(cell.strip()):
        return [item[1:-1] for item in re.findall(PYTHON_STRING, cell)]
    return None
