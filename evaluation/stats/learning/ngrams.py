"""Texts as TF-IDF of their word and character n-grams.

The n-grams are hashed in numpy, since scikit-learn's vectorisers make a Python string of each, which takes
minutes for a corpus.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack
from sklearn.preprocessing import normalize

Hashes = NDArray[np.uint32]

BITS = 20
"""Of an n-gram's hash. The rest of a 32-bit key is its text's row."""
TEXTS_AT_ONCE, CHARACTERS_AT_ONCE = 1_000, 500_000
LETTER_NGRAMS = (3, 4, 5)
WORD_BUDGET, LETTER_BUDGET, LONGEST_FOR_LETTERS = 40_000_000, 4_000_000, 2_000
"""In characters. The training texts share the budgets equally, which bounds the memory."""

SPACE, IN_A_WORD, A_WORD = range(3)
UNSPACED_SCRIPTS = (range(0x0E00, 0x10A0), range(0x1780, 0x1800))
"""Thai, Lao, Tibetan and Burmese; Khmer."""
MULTIPLIER = np.uint32(0x9E3779B1)


@dataclass(frozen=True)
class CharactersRead:
    """How many of a text's first characters are read."""

    words: int
    letters: int

    @classmethod
    def of(cls, training_texts: int) -> Self:
        letters = min(LETTER_BUDGET // training_texts, LONGEST_FOR_LETTERS)
        return cls(WORD_BUDGET // training_texts, letters)


@dataclass(frozen=True)
class Vectoriser:
    reach: CharactersRead
    idf: NDArray[np.float32]
    """For words' hashes, and then for letters'."""
    columns: NDArray[np.int32]
    """Each hash's column, or -1 if it has none."""
    width: int

    @classmethod
    def fit(cls, texts: Sequence[str], most_columns: int) -> Self:
        """Keeps the n-grams that most texts have."""
        reach, having = CharactersRead.of(len(texts)), np.zeros((2, 2**BITS), dtype=np.int64)
        for chunk in _chunks(texts):
            for total, counts in zip(having, _counts(chunk, reach), strict=True):
                np.add.at(total, counts.indices, 1)
        seen = np.flatnonzero(having)
        kept = np.sort(seen[np.argsort(-having.ravel()[seen], kind="stable")[:most_columns]])
        columns = np.full(having.size, -1, dtype=np.int32)
        columns[kept] = np.arange(len(kept))
        # An unseen n-gram weighs as one that only a held-out text has, so new texts look like held-out ones.
        idf = 1 + np.log((1 + len(texts)) / (1 + having.clip(min=1)), dtype=np.float32)
        return cls(reach, idf, columns, max(len(kept), 1))

    def __call__(self, texts: Sequence[str]) -> csr_array:
        """Texts × columns. Words and letters weigh the same, and a whole row has the length 1."""
        weights, columns, lengths = bytearray(), bytearray(), [0]  # Stacking would take twice the memory.
        for rows in map(self._rows, _chunks(texts)):
            weights += rows.data.astype(np.float32).tobytes()
            columns += rows.indices.astype(np.int32).tobytes()
            lengths += np.diff(rows.indptr).tolist()
        parts = np.frombuffer(weights, np.float32), np.frombuffer(columns, np.int32)
        return csr_array((*parts, np.cumsum(lengths, dtype=np.int32)), shape=(len(texts), self.width))

    def _rows(self, texts: Sequence[str]) -> csr_array:
        halves = _counts(texts, self.reach)
        for half, idf in zip(halves, self.idf, strict=True):
            half.data = (1 + np.log(half.data)) * idf[half.indices]
        whole = hstack([normalize(half, copy=False) for half in halves], format="csr")
        columns = self.columns[whole.indices]
        weights = whole.data * (columns >= 0) * np.float32(0.5**0.5)
        rows = csr_array((weights, columns.clip(min=0), whole.indptr), shape=(len(texts), self.width))
        rows.eliminate_zeros()
        return rows


def _chunks(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text)
        if size > CHARACTERS_AT_ONCE or end - start == TEXTS_AT_ONCE or end == len(texts):
            yield texts[start:end]
            start, size = end, 0


def _counts(texts: Sequence[str], reach: CharactersRead) -> list[csr_array]:
    """Two tables of texts × hashes: of words and pairs of them, and of runs of characters."""
    folded = [unicodedata.normalize("NFKC", text[: reach.words]).casefold() for text in texts]
    starts = [" ".join(text[: reach.letters].split()) for text in folded]
    return [
        _count_runs(*_words(*_code_points(folded)), (1, 2), len(texts)),
        _count_runs(*_code_points(starts), LETTER_NGRAMS, len(texts)),
    ]


def _code_points(texts: Sequence[str]) -> tuple[Hashes, Hashes]:
    """The characters of all the texts, each of which gets a space at both ends; and each one's row."""
    joined = f" {'  '.join(texts)} ".encode("utf-32-le", "surrogatepass")
    rows = np.arange(len(texts), dtype=np.uint32).repeat([len(text) + 2 for text in texts])
    return np.frombuffer(joined, dtype="<u4"), rows


def _words(codes: Hashes, rows: Hashes) -> tuple[Hashes, Hashes]:
    """A hash of each word, and its row."""
    kinds = _kinds().take(codes, mode="clip")
    goes_on = (kinds == IN_A_WORD) & (np.roll(kinds, 1) == IN_A_WORD)
    starts = np.flatnonzero(~goes_on)
    places = np.arange(len(codes), dtype=np.uint32)
    places -= places[starts].repeat(np.diff(starts, append=len(codes)))
    hashes = np.add.reduceat(_mixed(codes + (places << 21)), starts, dtype=np.uint32)
    is_word = kinds[starts] != SPACE
    return hashes[is_word], rows[starts[is_word]]


@cache
def _kinds() -> NDArray[np.uint8]:
    """By code point. A mark of punctuation, an emoji, or a character of a script without spaces is a word."""

    def kind(character: str) -> int:
        if character.isspace():
            return SPACE
        is_letter = unicodedata.category(character)[0] in "LMN"
        return IN_A_WORD if is_letter and unicodedata.east_asian_width(character) != "W" else A_WORD

    kinds = np.array([kind(chr(code)) for code in range(0x20001)], dtype=np.uint8)
    for script in UNSPACED_SCRIPTS:
        kinds[script] = A_WORD
    return kinds


def _count_runs(units: Hashes, rows: Hashes, lengths: Sequence[int], texts: int) -> csr_array:
    """Texts × hashes: how often each run of so many units occurs."""
    keys, hashes = [], units
    for length in range(1, max(lengths) + 1):
        if length > 1:
            hashes = hashes[:-1] * MULTIPLIER + units[length - 1 :]
        if length in lengths:
            own = rows[: len(hashes)]
            keys.append((own << BITS | _mixed(hashes) >> (32 - BITS))[own == rows[length - 1 :]])
    distinct, counts = np.unique(np.concatenate(keys), return_counts=True)
    starts = distinct.searchsorted(np.arange(texts + 1, dtype=np.uint32) << BITS).astype(np.int32)
    columns = (distinct & (2**BITS - 1)).astype(np.int32)
    return csr_array((counts.astype(np.float32), columns, starts), shape=(texts, 2**BITS))


def _mixed(hashes: Hashes) -> Hashes:
    mixed = hashes * MULTIPLIER
    mixed ^= mixed >> 15
    mixed *= MULTIPLIER
    return mixed
