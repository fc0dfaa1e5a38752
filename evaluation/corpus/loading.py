"""A corpus as arrays, with an entry for each document in the order of their primary keys."""

from collections import defaultdict
from itertools import count
from typing import Any

import msgspec
import numpy as np
from django.db.models import F, QuerySet

from annotation.projects.models import Project
from evaluation.agreement.loading import by_first_use, line_chunks, load_integers
from evaluation.stats.arrays import Flags, Ints


def load_documents(project: Project, field: str) -> tuple[Ints, Ints, list[str]]:
    """The documents that aren't withdrawn, each one's place among the field's values, and those values."""
    documents = project.documents.filter(withdrawn_at=None).annotate(document=F("pk"))
    if not field:
        (pks,) = load_integers(documents, F("pk"))
        return np.sort(pks), np.zeros(len(pks), dtype=np.int64), [""]
    decoder, places = msgspec.json.Decoder(), defaultdict[str, int](count().__next__)
    chunks = [np.empty((2, 0), dtype=np.int64)]
    for lines, metadata in line_chunks(documents, F("pk"), F("metadata")):
        codes = [places[row.get(field, "")] for row in decoder.decode_lines(metadata)]
        chunks.append(np.stack([np.fromstring(lines, np.int64, sep="\n"), np.array(codes, dtype=np.int64)]))
    pks, codes_of_all = np.hstack(chunks)
    order = np.argsort(pks, kind="stable")
    return pks[order], *by_first_use(codes_of_all[order], list(places))


def among(documents: Ints, rows: QuerySet[Any]) -> Flags:
    """Which of the documents have one of these rows, such as labels or places."""
    return np.isin(documents, load_integers(rows, F("document"))[0])


def aligned(documents: Ints, some: Ints, values: Ints) -> Ints:
    """For each of the documents, its value if it is among `some`, and otherwise -1."""
    found = np.full(len(documents), -1, dtype=np.int64)
    present = np.isin(some, documents)
    found[documents.searchsorted(some[present])] = values[present]
    return found


def crossed(first: Ints, second: Ints) -> Ints:
    """Numbers the distinct pairs, from 0."""
    return np.unique(first * (second.max() + 2) + second + 1, return_inverse=True)[1]
