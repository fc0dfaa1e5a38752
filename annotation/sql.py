"""Reading and adding models with plain SQL, for the queries that every save of a label runs.

The ORM, `raw()` included, takes several times longer over such a query than the database does.
"""

import json
from collections.abc import Sequence
from datetime import UTC
from functools import cache
from itertools import accumulate
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections, models

M = TypeVar("M", bound=models.Model)


def select(model: type[M], sql: str, parameters: Sequence[Any], related: Sequence[str] = ()) -> list[M]:
    """The instances that a statement selects. Columns that it leaves out are deferred.

    `related` is a chain of foreign keys, as in `select_related`. The statement selects the columns of each
    table in turn, beginning with its `id`.
    """
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        rows = cursor.fetchall()
        tables = _tables(model, tuple(related), tuple(column[0] for column in cursor.description))
    instances: list[Any] = []
    for row in rows:
        own, *others = (table.instance(row) for table in tables)
        instances.append(own)
        for parent, name, child in zip([own, *others], related, others, strict=False):
            setattr(parent, name, child)
    return instances


def insert(instance: models.Model) -> None:
    """As `save()` on a new instance whose fields have plain values, without signals."""
    database = connections[DEFAULT_DB_ALIAS]
    statement, fields = _insertion(type(instance))
    values = [field.get_db_prep_save(getattr(instance, field.attname), database) for field in fields]
    with database.cursor() as cursor:
        cursor.execute(statement, values)
        instance.pk = cursor.fetchall()[0][0]
    instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS


@cache
def _insertion(model: type[models.Model]) -> tuple[str, list["models.Field[Any, Any]"]]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns, values = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    return f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({values}) RETURNING id", fields


class _Table:
    """Makes instances of a model from its part of a statement's rows."""

    def __init__(self, model: type[models.Model], places: dict[str, int]) -> None:
        fields = [field for field in model._meta.fields if field.column in places]
        self.model, self.names = model, [field.attname for field in fields]
        self.places = [places[str(field.column)] for field in fields]
        self.json = [at for at, field in enumerate(fields) if isinstance(field, models.JSONField)]
        self.times = [at for at, field in enumerate(fields) if isinstance(field, models.DateTimeField)]

    def instance(self, row: Sequence[Any]) -> models.Model:
        values = [row[place] for place in self.places]
        for at in self.json:
            if values[at] is not None:
                values[at] = json.loads(values[at])
        for at in self.times:
            if values[at] and values[at].tzinfo is None:  # SQLite stores UTC without saying so.
                values[at] = values[at].replace(tzinfo=UTC)
        return self.model.from_db(DEFAULT_DB_ALIAS, self.names, values)


@cache
def _tables(model: Any, related: tuple[str, ...], columns: tuple[str, ...]) -> list[_Table]:
    places: list[dict[str, int]] = []
    for place, column in enumerate(columns):
        if column == "id":
            places.append({})
        places[-1][column] = place
    chain = accumulate(
        related, lambda parent, name: parent._meta.get_field(name).related_model, initial=model
    )
    return [_Table(*table) for table in zip(chain, places, strict=True)]
