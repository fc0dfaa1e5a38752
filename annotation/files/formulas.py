"""The apostrophe that keeps a spreadsheet from running a cell of a CSV file as a formula."""

import re

FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
SIGNED_NUMBER = re.compile(r"[+-][0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")


def guard(text: str) -> str:
    """Text that already looks guarded gets another apostrophe, so that `unguard` is an exact inverse.

    >>> guard("=1+1"), guard("-1"), guard("'=1+1")
    ("'=1+1", '-1', "''=1+1")
    """
    return "'" + text if FORMULA.match(text) and not SIGNED_NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and guard(text[1:]) == text else text
