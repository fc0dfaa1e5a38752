"""When two spellings are one name, and in which order names come."""

import re
import unicodedata

FULL_OR_HALF_WIDTH = re.compile("[\uff00-\uffef]+")
DIGITS = re.compile(r"(\d{1,100})")


def fold(name: str) -> str:
    """A name without its case, stray spaces, letter width and choice of composed or decomposed accents.

    >>> fold("  Cafe\\u0301  NOIR") == fold("café ｎｏｉｒ")
    True
    """
    if not name.isascii():
        name = FULL_OR_HALF_WIDTH.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), name)
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())


def letters_of(column: str) -> str:
    """A column's name without what parts its words.

    >>> letters_of("Reply A") == letters_of("reply_a")
    True
    """
    return re.sub(r"[\W_]", "", fold(column))


def natural_order(name: str) -> list[str | int]:
    """A sort key by which the numbers in names count as numbers.

    >>> sorted(["ch10", "Ch2", "1"], key=natural_order)
    ['1', 'Ch2', 'ch10']
    """
    return [int(part) if at % 2 else part for at, part in enumerate(DIGITS.split(fold(name)))]
