"""Writing and deleting a great many rows, in transactions so short that annotators keep saving."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import msgspec
from django.db import connection, models, transaction

from annotation.files.writers import batched

ROWS_PER_TRANSACTION = 5_000


def as_json(value: object) -> str:
    """A value for a JSON column of `insert_rows`."""
    return msgspec.json.encode(value).decode()


def insert_rows(
    template: models.Model,
    names: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    on_progress: Callable[[int], object] = lambda written: None,
) -> int:
    """Inserts copies of an unsaved `template`, with the fields in `names` taken from each row.

    Several times faster than `bulk_create`, since values go to the driver as they are: ids for foreign
    keys, and `as_json` text for JSON. Returns how many rows there were.
    """
    by_name = {field.name: field for field in template._meta.concrete_fields if not field.primary_key}
    fields = [by_name.pop(name) for name in names] + list(by_name.values())
    constants = [f.get_db_prep_save(getattr(template, f.attname), connection) for f in by_name.values()]
    return insert_values(type(template), fields, ((*row, *constants) for row in rows), on_progress)


def insert_values(
    model: type[models.Model],
    fields: Sequence["models.Field[Any, Any]"],
    rows: Iterable[Sequence[Any]],
    on_progress: Callable[[int], object] = lambda written: None,
) -> int:
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(quote(str(field.column)) for field in fields)})"
    written = 0
    for chunk in batched(rows, ROWS_PER_TRANSACTION):
        with transaction.atomic(), connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                    for row in chunk:
                        copy.write_row(row)
            else:
                cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(fields))})", chunk)
        written += len(chunk)
        on_progress(written)
    if connection.vendor == "postgresql" and written > ROWS_PER_TRANSACTION:
        with (
            connection.cursor() as cursor
        ):  # Until autovacuum comes by, plans would be made for a small table.
            cursor.execute(f"ANALYZE {quote(model._meta.db_table)}")
    return written


def purge(rows: models.QuerySet[Any]) -> None:
    """Deletes as `delete()` does, but from the leaves up and a chunk at a time, without making objects."""
    if not rows.exists():
        return
    for relation in rows.model._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel):
            name = relation.field.name
            dependants = relation.field.model._base_manager.filter(**{f"{name}__in": rows})
            if relation.on_delete is models.SET_NULL:
                dependants.update(**{name: None})
            elif relation.on_delete is models.CASCADE:
                purge(dependants)
    for ids in batched(list(rows.order_by().values_list("pk", flat=True)), ROWS_PER_TRANSACTION):
        rows.model._base_manager.filter(pk__in=ids)._raw_delete(rows.db)
