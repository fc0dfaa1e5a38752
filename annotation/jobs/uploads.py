"""Files travel from the web server to the worker through the database, in chunks."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import UUID

from django.core.files import File
from django.db import transaction

from annotation.accounts.models import Account
from annotation.errors import Conflict
from annotation.files.limits import check_size
from annotation.jobs.bulk import purge
from annotation.jobs.disk import check_room, truncate_wal
from annotation.jobs.models import Chunk, Upload, owners
from annotation.projects.models import Member

CHUNK_BYTES = 2**20
GONE = "The uploaded file is no longer there. Upload it again."


def store_upload(starter: Member | Account, file: "File[Any]", **fields: object) -> Upload:
    check_size(file.size)
    upload = Upload.objects.create(**owners(starter), name=(file.name or "")[-255:], size=file.size, **fields)
    try:
        # One transaction for each chunk, so that SQLite's one writer is never kept for long.
        for data in file.chunks(CHUNK_BYTES):
            with transaction.atomic():
                Chunk.objects.create(upload=upload, data=data)
                check_room()
    except Exception:
        purge(Upload.objects.filter(pk=upload.pk))
        truncate_wal()
        raise
    return upload


def get_upload(upload_id: UUID | str) -> Upload:
    if (upload := Upload.objects.filter(pk=upload_id).first()) is None:
        raise Conflict(GONE)
    return upload


@contextmanager
def open_upload(upload_id: UUID | str) -> Iterator[tuple[Path, str]]:
    """The upload as a temporary file, and the name under which it came."""
    upload = get_upload(upload_id)
    with TemporaryDirectory(prefix="goldsmith-") as folder:
        path = Path(folder) / "upload"
        with path.open("wb") as file:
            file.writelines(content_of(upload))
        if path.stat().st_size != upload.size:  # An erasure is deleting it.
            raise Conflict(GONE)
        yield path, upload.name


def content_of(upload: Upload) -> Iterator[bytes]:
    for chunk_id in list(upload.chunks.order_by("pk").values_list("pk", flat=True)):
        yield bytes(Chunk.objects.get(pk=chunk_id).data)
