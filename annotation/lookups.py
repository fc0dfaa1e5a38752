"""For the few queries of a save, which the ORM takes longer to build than the database to run."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, models
from django.db.models.query import get_related_populators  # type: ignore[attr-defined]

M = TypeVar("M", bound=models.Model)


@dataclass(frozen=True)
class _Blank:
    name: str


class Lookup(Generic[M]):
    """A queryset that is turned into SQL once, with blanks for the arguments of the function that builds it.

    `select_related` and `defer` work; annotations and `prefetch_related` don't. Arguments go to the
    database as they are, so they are numbers and strings.
    """

    def __init__(self, build: Callable[..., models.QuerySet[M]]) -> None:
        self.build = build

    def all(self, **arguments: int | str) -> list[M]:
        statement = self._statement
        with connection.cursor() as cursor:
            values = [arguments[v.name] if isinstance(v, _Blank) else v for v in statement.parameters]
            cursor.execute(statement.sql, values)
            return statement.objects_in(cursor.fetchall())

    def first(self, **arguments: int | str) -> M | None:
        return next(iter(self.all(**arguments)), None)

    @cached_property
    def _statement(self) -> "_Statement[M]":
        blanks = [models.Value(_Blank(name), models.Field()) for name in signature(self.build).parameters]
        return _Statement(self.build(*blanks))


class _Statement(Generic[M]):
    """What iterating over a queryset does, in two halves."""

    def __init__(self, rows: models.QuerySet[M]) -> None:
        compiler: Any = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self.parameters = compiler.as_sql()
        columns = [column for column, *_ in compiler.select]
        self.model, self.compiler, self.converters = rows.model, compiler, compiler.get_converters(columns)
        self.own = [columns[place].target.attname for place in compiler.klass_info["select_fields"]]
        self.related = get_related_populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)

    def objects_in(self, rows: list[Any]) -> list[M]:
        found = []
        for row in self.compiler.apply_converters(rows, self.converters):
            found.append(self.model.from_db(DEFAULT_DB_ALIAS, self.own, row[: len(self.own)]))
            for relation in self.related:
                relation.populate(row, found[-1])
        return found
