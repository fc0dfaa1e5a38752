"""What a round was drawn from, which tells each document's chance of being in it."""

import math
import zlib
from collections.abc import Sequence

import numpy as np
from django.apps import apps
from django.db.models import Exists, OuterRef
from numpy.typing import NDArray

from annotation.guidelines.queries import example_ids
from annotation.rounds.design import OF_THE_CORPUS, SampleSource
from annotation.rounds.models import Frame, Round
from annotation.rounds.sampling import by_field

Integers = NDArray[np.int64]


def store_frame(round: Round, pool: Sequence[int], drawn: Sequence[int]) -> None:
    if round.sample.source in OF_THE_CORPUS and not round.sample.least_sure_of:
        documents, strata = packed_frame(pool, strata_of(round, pool, drawn))
        Frame.objects.create(round=round, documents=documents, strata=strata)


def packed_frame(pool: Sequence[int] | Integers, strata: Integers) -> tuple[bytes, bytes]:
    return _packed(np.diff(pool, prepend=0)), _packed(strata)


def load_frame(round: Round) -> tuple[Integers, Integers]:
    """The documents that could have been drawn, ascending, and the stratum of each."""
    if frame := Frame.objects.filter(round=round).first():
        return np.cumsum(_unpacked(frame.documents)), _unpacked(frame.strata)
    drawn = list(round.documents().values_list("pk", flat=True))
    pool = sorted({*_pool_at_the_time(round), *drawn})
    return np.array(pool, dtype=np.int64), strata_of(round, pool, drawn)


def strata_of(round: Round, pool: Sequence[int], drawn: Sequence[int]) -> Integers:
    """Gives the same number to the documents that had the same chance. A run's strata are left to the run.

    A sample in proportion to a field gives all the same, but for rounding. That depends only on how many
    documents have a value, and matters where it could move a share by half its standard error.
    """
    sample = round.sample
    if sample.stratify_by and sample.size:
        parts = by_field(round.project, sample.stratify_by, pool)
        part_size = {document: len(part) for part in parts for document in part}
        sizes, strata = np.unique([part_size[document] for document in pool], return_inverse=True)
        got = np.bincount(strata[np.isin(pool, drawn)], minlength=len(sizes)) / len(drawn)
        if np.abs(got - np.bincount(strata) / len(pool)).sum() / 2 > 0.25 / math.sqrt(len(drawn)):
            return strata
    return np.zeros(len(pool), dtype=np.int64)


def _pool_at_the_time(round: Round) -> list[int]:
    """For a round of version 0.1.0, which kept no frame."""
    project = round.project
    documents = project.documents.filter(batch__created_at__lt=round.opened_at)
    documents = documents.exclude(key__in=example_ids(project)).exclude(withdrawn_at__lt=round.opened_at)
    if round.sample.source == SampleSource.UNLABELLED:
        labels = apps.get_model("annotation", "Label").objects  # Its module imports this stage.
        earlier = labels.published().ever_counted().filter(created_at__lt=round.opened_at)
        documents = documents.exclude(Exists(earlier.filter(document=OuterRef("pk"))))
    return list(documents.values_list("pk", flat=True))


def _packed(numbers: Integers) -> bytes:
    return zlib.compress(numbers.astype("<i8").tobytes(), 1)


def _unpacked(content: bytes | memoryview) -> Integers:
    return np.frombuffer(zlib.decompress(content), dtype="<i8")
