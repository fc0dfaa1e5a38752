"""Bulk inserts and deletes, in transactions short enough that annotators can keep saving."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import chain, cycle
from typing import Any, TypeAlias

import msgspec
from django.db import IntegrityError, OperationalError, connection, connections, models, transaction

from annotation.files.writers import batched
from annotation.jobs.disk import check_room, is_disk_full, truncate_wal

Rows: TypeAlias = Sequence[Sequence[Any]]

ROWS_PER_TRANSACTION = 8_000
FILE_CHUNKS_AT_A_TIME = 4
VALUES_PER_STATEMENT = 6_000
MIN_ROWS_TO_ANALYSE = 1_000
"""Without `ANALYZE`, PostgreSQL plans for the table's old size until autovacuum runs."""
PURGE_ATTEMPTS = 5
PAUSE_SECONDS = 0.03


def as_json(value: object) -> str:
    """The text that `insert_rows` takes for a JSON column."""
    return msgspec.json.encode(value).decode()


def let_others_write() -> None:
    """For between transactions: on SQLite a waiting writer polls for the lock, and can miss each gap."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(PAUSE_SECONDS)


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
    return insert_values(type(template), fields, rows, on_progress, constants)


def insert_values(
    model: type[models.Model],
    fields: Sequence["models.Field[Any, Any]"],
    rows: Iterable[Sequence[Any]],
    on_progress: Callable[[int], object] = lambda written: None,
    constants: Sequence[Any] = (),
) -> int:
    """Inserts rows of driver values in order, each followed by `constants`. Returns how many there were."""
    quote = connection.ops.quote_name
    table, columns = quote(model._meta.db_table), ", ".join(quote(str(field.column)) for field in fields)
    on_postgresql = connection.vendor == "postgresql"
    write = _write_overlapping if on_postgresql and not connection.in_atomic_block else _write_in_turn
    written = 0
    for count in write(f"{table} ({columns})", batched(rows, ROWS_PER_TRANSACTION), constants):
        written += count
        on_progress(written)
    if on_postgresql and written >= MIN_ROWS_TO_ANALYSE:
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {table}")
    return written


def _write_in_turn(target: str, chunks: Iterable[Rows], constants: Sequence[Any]) -> Iterator[int]:
    for chunk in chunks:
        # Made before the transaction begins, which leaves SQLite's lock free for longer.
        inserts = list(_inserts(target, chunk, constants)) if connection.vendor == "sqlite" else []
        with transaction.atomic(), connection.cursor() as cursor:
            if not inserts:
                _copy(target, chunk, constants)
            for statement, values in inserts:
                cursor.execute(statement, values)
            check_room()
        yield len(chunk)


def _write_overlapping(target: str, chunks: Iterable[Rows], constants: Sequence[Any]) -> Iterator[int]:
    """Copies each chunk on one connection while the other commits the chunk before it.

    PostgreSQL checks foreign keys as it commits, which takes as long as writing the rows.
    """
    with _connection_thread() as first, _connection_thread() as second:
        commits: dict[ThreadPoolExecutor, Future[None]] = {}
        for chunk, thread in zip(chunks, cycle([first, second])):
            if thread in commits:
                commits[thread].result()
            else:
                thread.submit(transaction.set_autocommit, False).result()
            thread.submit(_copy, target, chunk, constants).result()
            commits[thread] = thread.submit(transaction.commit)
            yield len(chunk)
        for commit in commits.values():
            commit.result()


@contextmanager
def _connection_thread() -> Iterator[ThreadPoolExecutor]:
    """A thread, and with it a database connection of its own."""
    with ThreadPoolExecutor(1) as thread:
        try:
            yield thread
        finally:
            thread.submit(connections.close_all)


def _copy(target: str, rows: Rows, constants: Sequence[Any]) -> None:
    statement = f"COPY {target} FROM STDIN"
    # The driver would take longer to write a time anew for each row than to write the rest of it.
    constants = [str(value) if isinstance(value, datetime) else value for value in constants]
    with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(statement) as copy:
        for row in rows:
            copy.write_row((*row, *constants))


def _inserts(target: str, rows: Rows, constants: Sequence[Any]) -> Iterator[tuple[str, list[Any]]]:
    """Statements with their values. Each has many rows, since SQLite opens every index anew for each.

    A column that is the same in all rows is bound once, since binding costs as much as storing.
    """
    selection, fixed = [], []
    varying: list[Sequence[Any]] = []
    for column in zip(*rows, strict=True):
        if varying and column.count(column[0]) == len(column):
            fixed.append(column[0])
            selection.append("%s")
        else:
            varying.append(column)
            selection.append(f"column{len(varying)}")
    select = f"INSERT INTO {target} SELECT {', '.join(selection + ['%s'] * len(constants))}"
    placeholders = f"({', '.join(['%s'] * len(varying))})"
    for some in batched(zip(*varying, strict=True), VALUES_PER_STATEMENT // len(varying)):
        statement = f"{select} FROM (VALUES {', '.join([placeholders] * len(some))})"
        yield statement, [*fixed, *constants, *chain.from_iterable(some)]


def purge(rows: models.QuerySet[Any]) -> None:
    """Deletes rows and their dependants in short transactions, without loading them as `delete()` does."""
    for _ in range(PURGE_ATTEMPTS - 1):
        with suppress(IntegrityError):  # A running job added dependants meanwhile.
            return _purge(rows)
    return _purge(rows)


def _purge(rows: models.QuerySet[Any]) -> None:
    if not rows.exists():
        return
    for relation in rows.model._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel):
            name = relation.field.name
            dependants = relation.field.model._base_manager.filter(**{f"{name}__in": rows})
            if relation.on_delete is models.SET_NULL:
                dependants.update(**{name: None})
            elif relation.on_delete is models.CASCADE:
                _purge(dependants)
    at_a_time = FILE_CHUNKS_AT_A_TIME if holds_files(rows.model) else ROWS_PER_TRANSACTION
    for ids in batched(list(rows.order_by().values_list("pk", flat=True)), at_a_time):
        _delete(rows.model, ids)


def _delete(model: type[models.Model], ids: Sequence[object]) -> None:
    """Deletes in halves if the disk is too full for SQLite to log the whole."""
    quote, pk = connection.ops.quote_name, model._meta.pk
    statement = f"DELETE FROM {quote(model._meta.db_table)} WHERE {quote(str(pk.column))} IN "
    try:
        with connection.cursor() as cursor:
            values = [pk.get_db_prep_value(id, cursor.db) for id in ids]
            cursor.execute(f"{statement}({', '.join(['%s'] * len(ids))})", values)
    except OperationalError as error:
        if len(ids) == 1 or connection.in_atomic_block or not is_disk_full(error):
            raise
        truncate_wal()
        _delete(model, ids[: len(ids) // 2])
        _delete(model, ids[len(ids) // 2 :])


def holds_files(model: type[models.Model]) -> bool:
    return any(isinstance(field, models.BinaryField) for field in model._meta.concrete_fields)
