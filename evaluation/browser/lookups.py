"""The two ways to match users' text in which Django's own lookups fall short."""

import glob
import re
from collections.abc import Callable
from typing import Any

from django.db.models import F, Func, Lookup, TextField, Value


class FieldValue(Func):
    """A metadata field's value, or "". A key lookup would read a name such as `0` as a path."""

    output_field = TextField()
    template = "COALESCE(%(expressions)s::text, '')"
    arg_joiner = " ->> "

    def __init__(self, name: str) -> None:
        super().__init__(F("metadata"), Value(name))

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template = "COALESCE((SELECT value FROM json_each(%(expressions)s), '')"
        return self.as_sql(compiler, connection, template=template, arg_joiner=") WHERE key = ")


class ContainsInAnyCase(Lookup):  # type: ignore[type-arg]
    """`icontains` knows the cases of ASCII alone on SQLite, and on PostgreSQL in the C locale."""

    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        column, _ = self.process_lhs(compiler, connection)
        if connection.vendor != "sqlite":
            return f"{column} ~ %s", [_pattern(self.rhs, re.escape)]
        # A pattern that opens with a set of letters is several times slower than one for each of them.
        patterns = [
            f"*{glob.escape(first)}{_pattern(self.rhs[1:], glob.escape)}*" for first in _cases(self.rhs[0])
        ]
        return f"({' OR '.join([f'{column} GLOB %s'] * len(patterns))})", patterns


def _cases(letter: str) -> list[str]:
    return sorted(case for case in {letter, letter.lower(), letter.upper()} if len(case) == 1)


def _pattern(text: str, literal: Callable[[str], str]) -> str:
    """
    >>> _pattern("Ça?", glob.escape)
    '[Çç][Aa][?]'
    """
    return "".join(f"[{''.join(cases)}]" if cases[1:] else literal(cases[0]) for cases in map(_cases, text))
