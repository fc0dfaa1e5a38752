"""Finding documents that are copies of one text."""

import unicodedata
from collections.abc import Iterable, Iterator

from django.db.models import QuerySet

from annotation.documents.models import Document

ZERO_WIDTH_SPACES = "\u200b\u2060\ufeff"


def folded_text(text: str) -> str:
    """A text with its case, spacing and Unicode form normalised, so that copies are equal.

    >>> folded_text("The ﬁrst  Cafe\u0301 !") == folded_text("the first café!")
    True
    """
    text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    for space in ZERO_WIDTH_SPACES:
        text = text.replace(space, "")
    return "".join(text.split())


def text_hashes(documents: QuerySet[Document]) -> Iterator[tuple[int, int]]:
    """Each primary key with a hash that copies share. The hashes are valid only within this process.

    An erased document is a copy of no other.
    """
    rows = documents.values_list("pk", "text", "erased_at").iterator(2_000)
    return ((pk, pk if erased_at else hash(folded_text(text))) for pk, text, erased_at in rows)


def copies_among(documents: QuerySet[Document], texts: Iterable[str]) -> list[int]:
    """The primary keys of the documents that have one of these texts."""
    wanted = {hash(folded_text(text)) for text in texts}
    return [pk for pk, text in text_hashes(documents) if text in wanted] if wanted else []
