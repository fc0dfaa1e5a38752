"""Django's SQLite backend, with a `prefetch_related` for any number of rows, and a shorter wait to write."""

import sqlite3
import time
from typing import Any

from django.db.backends.sqlite3 import base, features

MILLISECONDS_A_TRY, SECONDS_OF_TRIES = 8, 30
LOCKED_FOR_NOW = ("SQLITE_BUSY", "SQLITE_BUSY_RECOVERY")


class DatabaseFeatures(features.DatabaseFeatures):
    # Without it, Django follows a foreign key with a chain of ORs, and SQLite refuses one of 1,000.
    supports_tuple_lookups = True


class Cursor(base.SQLiteCursorWrapper):
    """Asks for the lock again and again. SQLite alone soon slows down, and misses the gaps in an import.

    `executemany` can't be repeated, so it belongs in a transaction, which has the lock from its start.
    """

    def execute(self, query: str, params: Any = None) -> Any:
        until = time.monotonic() + SECONDS_OF_TRIES
        while True:
            try:
                return super().execute(query, params)
            except sqlite3.OperationalError as error:
                is_locked = getattr(error, "sqlite_errorname", "") in LOCKED_FOR_NOW
                if not is_locked or self.connection.in_transaction or time.monotonic() > until:
                    raise
            time.sleep(0.001)


class DatabaseWrapper(base.DatabaseWrapper):
    features_class = DatabaseFeatures

    def get_new_connection(self, conn_params: Any) -> Any:
        connection = super().get_new_connection(conn_params)
        connection.execute(f"PRAGMA busy_timeout = {MILLISECONDS_A_TRY}")
        return connection

    def create_cursor(self, name: str | None = None) -> Cursor:
        return self.connection.cursor(factory=Cursor)  # type: ignore[no-any-return]
