"""The ways in which tools count the characters of a text, and how to get from each to code points."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias

import regex

Counting: TypeAlias = Literal[
    "code_points",
    "utf16",
    "crlf_once",
    "utf16_crlf_once",
    "graphemes",
    "utf8",
    "inclusive_end",
    "composed",
    "utf16_composed",
]
Range: TypeAlias = tuple[int, int]

COUNTINGS: dict[Counting, str] = {
    "code_points": "code points",
    "utf16": "UTF-16 units",
    "crlf_once": "code points, with a Windows line end as one",
    "utf16_crlf_once": "UTF-16 units, with a Windows line end as one",
    "graphemes": "whole characters as they are shown",
    "utf8": "UTF-8 bytes",
    "inclusive_end": "code points, ending on the last character",
    "composed": "code points, with a letter and its accent as one",
    "utf16_composed": "UTF-16 units, with a letter and its accent as one",
}
SLIGHT_DIFFERENCES = "spaces, line ends or how accents are encoded"
ASTRAL = "[\U00010000-\U0010ffff]"
DECOMPOSED = r"\P{M}\p{M}+|[\u1100-\u115f][\u1160-\u11ff]+"
"""A letter with its accents, or the parts of a Korean syllable."""
INSIDE_A_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]{2}")
# For each counting: what it may count otherwise than by code points, and how much it counts for that.
IRREGULAR: dict[Counting, tuple[regex.Pattern[str], Callable[[str], int]]] = {
    "utf16": (regex.compile(ASTRAL), lambda piece: 2),
    "crlf_once": (regex.compile("\r\n"), lambda piece: 1),
    "utf16_crlf_once": (regex.compile(f"{ASTRAL}|\r\n"), lambda piece: 1 if piece == "\r\n" else 2),
    "graphemes": (regex.compile(r"\X"), lambda piece: 1),
    "utf8": (regex.compile("[^\0-\x7f]"), lambda piece: len(piece.encode())),
    "composed": (regex.compile(DECOMPOSED), lambda piece: len(composed(piece))),
    "utf16_composed": (
        regex.compile(f"{DECOMPOSED}|{ASTRAL}"),
        lambda piece: len(composed(piece).encode("utf-16-le")) // 2,
    ),
}


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def to_code_points(ranges: Sequence[Range], text: str, counting: Counting) -> list[Range] | None:
    """The ranges in code points, or `None` if one starts or ends inside a character.

    >>> to_code_points([(3, 7)], "🙂 Anna", "utf16"), to_code_points([(1, 7)], "🙂 Anna", "utf16")
    ([(2, 6)], None)
    """
    if counting == "inclusive_end":
        return [(start, end + 1) for start, end in ranges]
    if counting == "code_points" or (counting == "composed" and unicodedata.is_normalized("NFC", text)):
        return list(ranges)
    pattern, width = IRREGULAR[counting]
    starts, ends, shifts = [], [], [0]
    for piece in pattern.finditer(text):
        if (units := width(piece[0])) != len(piece[0]):
            starts.append(piece.start() - shifts[-1])
            ends.append(starts[-1] + units)
            shifts.append(shifts[-1] + len(piece[0]) - units)
    if any(bisect_left(starts, offset) != bisect_right(ends, offset) for pair in ranges for offset in pair):
        return None
    return [(a + shifts[bisect_right(ends, a)], b + shifts[bisect_right(ends, b)]) for a, b in ranges]


def same_letters(one: str, other: str) -> bool:
    """Whether the texts differ only in spacing, or in composed and decomposed accents."""
    first, second = (unicodedata.normalize("NFD", "".join(text.split())) for text in (one, other))
    return first == second


def _letter_places(text: str) -> list[int]:
    """The place of each character but spaces, once for each part that it can be decomposed into."""
    places = [at for at, letter in enumerate(text) if not letter.isspace()]
    if unicodedata.is_normalized("NFD", text):
        return places
    return [at for at in places for _ in unicodedata.normalize("NFD", text[at])]


def respaced(ranges: Sequence[Range], old: str, new: str) -> list[Range] | None:
    """The ranges moved onto a text with the `same_letters`, or `None` if it has others.

    >>> respaced([(5, 9)], "Hi , Anna !", "Hi, Anna!")
    [(4, 8)]
    """
    if old == new:
        return list(ranges)
    if not same_letters(old, new):
        return None
    before, after = _letter_places(old), _letter_places(new)
    letters = [(bisect_left(before, start), bisect_left(before, end) - 1) for start, end in ranges]
    if any(first > last for first, last in letters):
        return None
    return [(after[first], after[last] + 1) for first, last in letters]


def cuts_a_word(text: str, start: int, end: int) -> bool:
    """Whether the range has an edge inside a word or on a space, as people's spans seldom do."""
    inside = any(at > 0 and INSIDE_A_WORD.fullmatch(text[at - 1 : at + 1]) for at in (start, end))
    return inside or text[start].isspace() or text[end - 1].isspace()
