"""Migrating the database: after a backup, and in one process at a time."""

import fcntl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from annotation.accounts.models import Account
from annotation.errors import Conflict
from annotation.installation.backups import applied_migrations, write_backup

MIGRATION_LOCK = 0x601D


def upgrade() -> Path | None:
    """Migrates. A database with accounts in it is first backed up, to the path returned."""
    with _one_at_a_time():
        _turn_off_jit()
        if is_current():
            return None
        backup = None
        if has_accounts():
            backup = settings.DATA_DIR / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.zip"
            write_backup(backup)
        call_command("migrate", verbosity=0)
        return backup


def set_up_if_new() -> None:
    """Gives a new database its tables, and leaves any other as it is."""
    if not _has_tables():
        upgrade()


def is_current() -> bool:
    """Whether no migration is pending. Refuses a database that a newer version has migrated."""
    applied_migrations()
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def require_current() -> None:
    """Refuses a database that isn't migrated to this version."""
    with _one_at_a_time():
        if not is_current():
            raise Conflict(
                "The database is from an earlier version. Start `goldsmith serve`, which upgrades it."
            )


def has_accounts() -> bool:
    return _has_tables() and Account.objects.exists()


def _has_tables() -> bool:
    return Account._meta.db_table in connection.introspection.table_names()


def _turn_off_jit() -> None:
    """Turns off PostgreSQL's JIT compiler, which on a new table spends 20 ms on a statement that takes 1 ms.

    It is set for our role in our database, since a pooler refuses or forgets a connection's own options.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT format('ALTER ROLE SESSION_USER IN DATABASE %I SET jit = off', current_database())"
            )
            cursor.execute(cursor.fetchone()[0])


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """A lock among the processes that share the database, since several may start at once."""
    if connection.vendor != "postgresql":
        with (settings.DATA_DIR / "upgrade.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        return
    # An open transaction holds it, since behind a pooler nothing else stays with one client.
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as own, own.cursor() as cursor:
        cursor.execute("BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0")
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", [MIGRATION_LOCK])
        yield
        cursor.execute("ROLLBACK")
