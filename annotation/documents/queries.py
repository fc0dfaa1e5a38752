from collections.abc import Iterable, Iterator, Sequence

import msgspec
from django.db.models import Avg, QuerySet, TextField
from django.db.models.functions import Cast, Length

from annotation.documents.models import Document
from annotation.errors import Invalid, quote
from annotation.jobs.models import Batch
from annotation.projects.models import Project
from annotation.sql import select

LONG_TEXT, CHARACTERS_ON_A_PAGE = 10_000, 400_000

PUBLISHED_DOCUMENT = """
    SELECT document.* FROM annotation_document AS document
    JOIN annotation_batch AS batch ON batch.id = document.batch_id
    WHERE document.project_id = %s AND document."key" = %s AND batch.published
"""


def find_document(project: Project, key: str) -> Document:
    """The document whose id a request names."""
    documents = select(Document, PUBLISHED_DOCUMENT, [project.pk, key])
    if not documents:
        raise Invalid(f"There is no document with the id {quote(key)}.", field="document")
    documents[0].project = project
    return documents[0]


def unindexed_batches() -> QuerySet[Batch]:
    return Batch.objects.filter(published=True).exclude(index_progress__done=True)


def field_names(project: Project) -> list[str]:
    return list(project.metadata_fields.values_list("name", flat=True))


def context_fields(project: Project) -> list[str]:
    """Those shown beside the text. Replies have a place of their own, and their systems are never shown."""
    names, apart = project.metadata_fields.filter(is_context=True), never_context(project)
    return [name for name in names.values_list("name", flat=True) if name not in apart]


def reply_fields(project: Project) -> list[str]:
    return list(dict.fromkeys(name for pair in project.reply_fields for name in pair))


def never_context(project: Project) -> list[str]:
    return [*reply_fields(project), *project.system_fields]


def annotators_fields(project: Project) -> list[str]:
    """All the metadata that annotators read. Modellers and releases get the same."""
    return [*reply_fields(project), *context_fields(project)]


def check_field(project: Project, name: str, *, field: str) -> None:
    if name not in field_names(project):
        raise Invalid(f"The documents have no metadata field {quote(name)}.", field=field)


def field_values(documents: QuerySet[Document], name: str) -> Iterator[tuple[int, str]]:
    """Each document's primary key with its value of a metadata field, which is empty where it has none.

    Picked out here and not in SQL, where a field named `0` or `a"b` would be read as a path.
    """
    for pk, metadata in documents.values_list("pk", Cast("metadata", TextField())).iterator(5_000):
        yield pk, msgspec.json.decode(metadata).get(name, "")


def page_size_for(first_documents: Sequence[int]) -> int | None:
    """How many documents like these fit on a page of the API. None if the usual number does."""
    mean = Document.objects.filter(pk__in=first_documents).aggregate(mean=Avg(Length("text"), default=0))[
        "mean"
    ]
    return max(1, int(CHARACTERS_ON_A_PAGE // mean)) if mean > LONG_TEXT else None


def erased_documents(projects: Iterable[int]) -> QuerySet[Document]:
    """Those of the projects with these primary keys. All are withdrawn too, which an index finds."""
    return Document.with_staged.filter(
        project__in=projects, withdrawn_at__isnull=False, erased_at__isnull=False
    )
