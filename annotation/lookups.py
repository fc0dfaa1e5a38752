"""For the few rows that every save reads: the ORM takes longer to build such a query than to run it."""

from typing import TypeVar

from django.db import connection, models

M = TypeVar("M", bound=models.Model)


def row_where(model: type[M], condition: str, *values: object) -> M | None:
    """The one row that meets an SQL condition. No manager's filter applies."""
    table = connection.ops.quote_name(model._meta.db_table)
    return next(iter(model._base_manager.raw(f"SELECT * FROM {table} WHERE {condition}", values)), None)
