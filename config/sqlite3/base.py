"""Django's SQLite backend, with a `prefetch_related` for any number of rows, and a shorter wait to write."""

from contextlib import suppress

from django.db import OperationalError
from django.db.backends.sqlite3 import base, features

QUICK_TRIES, MILLISECONDS_EACH = 100, 8


class DatabaseFeatures(features.DatabaseFeatures):
    # Without it, Django follows a foreign key with a chain of ORs, and SQLite refuses one of 1,000.
    supports_tuple_lookups = True


class DatabaseWrapper(base.DatabaseWrapper):
    features_class = DatabaseFeatures

    def _start_transaction_under_autocommit(self) -> None:
        """SQLite alone soon asks for the lock only ten times a second, and misses the gaps in an import."""
        begin = super()._start_transaction_under_autocommit  # type: ignore[misc]
        (usual,) = self.connection.execute("PRAGMA busy_timeout").fetchone()
        self.connection.execute(f"PRAGMA busy_timeout = {min(usual, MILLISECONDS_EACH)}")
        try:
            for _ in range(QUICK_TRIES):
                with suppress(OperationalError):
                    begin()
                    return
        finally:
            self.connection.execute(f"PRAGMA busy_timeout = {usual}")
        begin()
