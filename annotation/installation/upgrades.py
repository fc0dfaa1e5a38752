import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from annotation.accounts.models import Account
from annotation.installation.backups import applied_migrations, write_backup

MIGRATION_LOCK = 0x601D


def upgrade() -> Path | None:
    """Migrates. An embedded database, which nobody looks after, is first backed up to the path returned."""
    with _one_at_a_time():
        applied = applied_migrations()
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return None
        backup = None
        if connection.vendor == "sqlite" and applied and Account.objects.exists():
            backup = settings.DATA_DIR / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.zip"
            write_backup(backup)
        call_command("migrate", verbosity=0)
        return backup


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Several processes may start at once on one database."""
    if connection.vendor != "postgresql":
        with (settings.DATA_DIR / "upgrade.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
