"""Recognising a full disk, and stopping large writes before they fill it.

SQLite needs room even to delete. On a disk that an import had filled, it could neither free the import's
rows nor save a label.
"""

import errno
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from django.db import connection

from annotation.errors import Refusal

RESERVE_BYTES = 64 * 2**20
"""What large writes leave free for labels. On a small disk it is a tenth."""
POSTGRESQL_DISK_FULL = "53100"


class DiskFull(Refusal):
    """The server has no room to store this."""

    status, default_code = 507, "disk_full"

    def __init__(self) -> None:
        super().__init__(
            "Disk full: the server has no room left, so this wasn't done. What was saved before is safe. "
            "Ask whoever runs this installation to make room, then try again."
        )


def is_disk_full(error: BaseException | None) -> bool:
    """Whether this error, or one that caused it, comes from a full disk."""
    if error is None:
        return False
    return (
        isinstance(error, DiskFull)
        or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
        or getattr(error, "sqlstate", None) == POSTGRESQL_DISK_FULL
        or is_disk_full(error.__cause__ or error.__context__)
    )


def check_room() -> None:
    """Raises `DiskFull` if committing what is written would leave SQLite less than its reserve."""
    if connection.vendor != "sqlite":  # Another database's disk can't be seen from here.
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        (size,) = cursor.fetchone()
    file = Path(connection.settings_dict["NAME"]).resolve()
    disk, growth = shutil.disk_usage(file), max(size - file.stat().st_size, 0)
    # New pages go to the write-ahead log first, and from there to the file.
    log_growth = max(growth - Path(f"{file}-wal").stat().st_size, 0)
    if disk.free - growth - log_growth < min(RESERVE_BYTES, disk.total // 10):
        raise DiskFull


def truncate_wal(*, tries: int = 1) -> None:
    """Moves SQLite's write-ahead log into the database file and empties it, if that can be done at once."""
    if connection.vendor != "sqlite":
        return
    # With the usual timeout it would wait for readers, and keep all writers waiting meanwhile.
    own = sqlite3.connect(connection.settings_dict["NAME"], timeout=0.5)
    with closing(own), suppress(sqlite3.OperationalError):
        while own.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] and (tries := tries - 1):
            time.sleep(1)
