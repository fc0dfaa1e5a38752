"""When two spellings are one name."""

import unicodedata


def fold(name: str) -> str:
    """A name without its case, stray spaces and choice of composed or decomposed accents.

    >>> fold("  Cafe\\u0301  NOIR") == fold("café noir")
    True
    """
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())
