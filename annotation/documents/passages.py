"""Documents that are passages of longer texts: their order, and the passages around each."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import msgspec
from django.db import connection
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from annotation.documents.models import Document, Passage
from annotation.documents.queries import annotators_fields, field_names
from annotation.names import natural_order
from annotation.projects.models import Project
from annotation.results import Internal, Omittable
from annotation.web.texts import render_text

MOST_AROUND = 5
PASSAGES_LISTED = 12
OF_A_CUT_FILE = ("file", "passage", "line")
"""The metadata that an import gives the passages of a text file."""
LONGEST_SIDE = 3_000
"""The most characters that are shown before a passage, and after it."""
NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")
# In SQL, since a save waits for it. Of a chapter, only the nearer end is read.
NEIGHBOURS = """
    SELECT own.document_id, other.rank - own.rank, document.id, CASE
        WHEN LENGTH(document.text) <= {reach} THEN document.text
        WHEN other.rank < own.rank THEN SUBSTR(document.text, LENGTH(document.text) - {reach} + 1)
        ELSE SUBSTR(document.text, 1, {reach})
    END
    FROM annotation_passage AS own
    JOIN annotation_passage AS other ON other.file = own.file AND other.rank <> own.rank
        AND other.rank BETWEEN own.rank - %s AND own.rank + %s
    JOIN annotation_document AS document ON document.id = other.document_id
    WHERE own.document_id IN ({documents}) AND document.withdrawn_at IS NULL
"""


@dataclass(frozen=True)
class PassageSettings:
    """How a project's documents make up longer texts."""

    file_field: str
    """The metadata field that names a passage's text. If empty, all documents are of one text."""
    position_field: str
    """The metadata field that orders a text's passages. If empty, they are in the order of import."""
    around: int
    """How many passages are shown before each, and after it."""


@dataclass(frozen=True)
class ProjectPassages:
    """Whether a project's documents are passages of longer texts."""

    passages: PassageSettings | None
    """Null if each document stands alone."""


@dataclass(frozen=True)
class Neighbour:
    """A passage beside the one that is shown. Only its text is told."""

    document: Internal[int]
    text: str
    """Cut short, with an ellipsis, where its side would pass 3,000 characters."""
    html: Omittable[str | None]
    """If the project's texts are in Markdown."""


@dataclass(frozen=True)
class Neighbours:
    """The passages around a document, in reading order."""

    before: list[Neighbour]
    after: list[Neighbour]


@dataclass(frozen=True)
class OrderSummary:
    """What the settings made of the documents, for the lead to check."""

    passages: int
    texts: int
    left_out: int
    first: list[Document]


def order_summary(project: Project) -> OrderSummary:
    passages = Passage.objects.filter(document__project=project)
    first = passages.order_by("file").values("file")[:1]
    sample = project.documents.filter(passage__file=first).order_by("passage__rank").defer("text")
    count = passages.count()
    return OrderSummary(
        count,
        passages.filter(rank=0).count(),
        project.documents.count() - count,
        list(sample[:PASSAGES_LISTED]),
    )


def passage_settings(project: Project) -> PassageSettings | None:
    return msgspec.convert(project.passages, PassageSettings) if project.passages else None


def place_fields(project: Project) -> list[str]:
    """The metadata that says where a passage stands in its text, and in the file that it was cut from."""
    if not (settings := passage_settings(project)):
        return []
    names, wanted = field_names(project), {settings.file_field, settings.position_field}
    if set(OF_A_CUT_FILE) <= set(names):
        wanted.update(OF_A_CUT_FILE)
    return [name for name in names if name in wanted and name not in project.system_fields]


def released_fields(project: Project) -> list[str]:
    return list(dict.fromkeys([*annotators_fields(project), *place_fields(project)]))


def passages_around(project: Project) -> int:
    """How many are shown on each side of a document."""
    return project.passages["around"] if project.passages else 0


def shows_neighbours(project: Project) -> bool:
    return passages_around(project) > 0


def position_order(positions: Iterable[str]) -> Callable[[str], Any]:
    """The sort key for a text's positions. They are decimals unless that would make two of them equal.

    >>> for positions in (["10", "2", "2.25", "2.5"], ["1.10", "1.2", "1.1"], ["ch10", "ch2"]):
    ...     print(sorted(positions, key=position_order(positions)))
    ['2', '2.25', '2.5', '10']
    ['1.1', '1.2', '1.10']
    ['ch2', 'ch10']
    """
    distinct = set(positions)
    if all(map(NUMBER.fullmatch, distinct)) and len(set(map(float, distinct))) == len(distinct):
        return float
    return natural_order


def texts_of(documents: QuerySet[Document], settings: PassageSettings) -> list[list[int]]:
    """The primary keys of each text's passages, in order. A document without both fields is in no text."""
    texts: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for pk, encoded in documents.values_list("pk", Cast("metadata", TextField())).iterator(5_000):
        metadata = msgspec.json.decode(encoded)
        file, position = (
            metadata.get(name, "").strip() if name else "0"
            for name in (settings.file_field, settings.position_field)
        )
        if file and position:
            texts[file].append((position, pk))
    return [_in_order(texts[file]) for file in sorted(texts, key=lambda file: (natural_order(file), file))]


def _in_order(passages: list[tuple[str, int]]) -> list[int]:
    key = position_order(position for position, _ in passages)
    return [pk for _, pk in sorted((key(position), pk) for position, pk in passages)]


def in_reading_order(project: Project, settings: PassageSettings, documents: Sequence[int]) -> list[int]:
    """These documents text by text. Those that are in no text come last."""
    texts = texts_of(project.documents.all(), settings)
    ranks = {pk: rank for rank, pk in enumerate(chain.from_iterable(texts))}
    return sorted(documents, key=lambda pk: (ranks.get(pk, len(ranks)), pk))


def neighbours_of(project: Project, documents: Sequence[int]) -> dict[int, Neighbours]:
    """By primary key, for the documents that have any. A project that shows none is spared the query."""
    if not documents or not shows_neighbours(project):
        return {}
    statement = NEIGHBOURS.format(reach=LONGEST_SIDE + 1, documents=", ".join(["%s"] * len(documents)))
    near: dict[int, dict[int, tuple[int, str]]] = defaultdict(dict)
    with connection.cursor() as cursor:
        cursor.execute(statement, [project.passages["around"]] * 2 + list(documents))
        for document, distance, pk, text in cursor.fetchall():
            near[document][distance] = pk, text
    return {pk: Neighbours(_side(project, rows, -1), _side(project, rows, 1)) for pk, rows in near.items()}


def _side(project: Project, near: dict[int, tuple[int, str]], direction: int) -> list[Neighbour]:
    """It ends at a withdrawn passage, since the one beyond that would seem to be next."""
    side: list[Neighbour] = []
    room = LONGEST_SIDE
    while room > 0 and (row := near.get(direction * (len(side) + 1))):
        pk, whole = row
        text = whole if len(whole) <= room else whole[:room] + "…" if direction > 0 else "…" + whole[-room:]
        side.append(Neighbour(pk, text, render_text(text, markdown=True) if project.markdown else None))
        room -= len(whole)
    return side[::direction]
