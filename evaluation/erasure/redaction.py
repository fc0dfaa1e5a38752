"""Finding a name, or quotations of texts, in what people and models have written."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

from annotation.names import fold

Redact = Callable[[str], str]

ERASED = "[erased]"
QUOTATION_WORDS, FEWEST_WORDS = 8, 3
SHORTEST_NAME = 3
UNSPACED = "\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
"""The scripts that put no space between words. Each of their characters counts as one."""
WORD = re.compile(rf"\\[nrt]|([{UNSPACED}]|[^\W{UNSPACED}]+)")
"""The first branch passes over a line break as JSON writes it, as in a model's reply."""
LETTER = rf"[^\W_{UNSPACED}]"
PROSE_KEYS = {"prompt", "definition", "text", "instructions", "note", "q", "comment", "answer"}
"""The keys under which stored JSON has prose: that of questions, recipes, events and filters."""


def _words(text: str) -> list[re.Match[str]]:
    return [match for match in WORD.finditer(text) if match[1]]


class Quotations:
    """Replaces any eight words in a row from one of the texts, and a shorter text as a whole.

    >>> Quotations(["Call me on Friday.", "Fine"])("Fine: “call me on friday” is a request.")
    'Fine: “[erased]” is a request.'
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self._runs: dict[int, set[int]] = {}
        for text in texts:
            words = [match[1].casefold() for match in _words(text)]
            if (length := min(len(words), QUOTATION_WORDS)) >= FEWEST_WORDS:
                self._runs.setdefault(length, set()).update(self._hashes(words, length))

    @staticmethod
    def _hashes(words: list[str], length: int) -> Iterator[int]:
        return map(hash, zip(*(words[start:] for start in range(length)), strict=False))

    def __call__(self, text: str) -> str:
        matches = _words(text)
        words = [match[1].casefold() for match in matches]
        found = sorted(
            (matches[first].start(), matches[first + length - 1].end())
            for length, known in self._runs.items()
            for first, run in enumerate(self._hashes(words, length))
            if run in known
        )
        pieces, done = [], 0
        for start, end in found:
            if start >= done:
                pieces += [text[done:start], ERASED]
            done = max(done, end)
        return "".join([*pieces, text[done:]])


class Mentions:
    """Replaces the names where they stand as whole words, unless as a part of one of the `others`.

    A name that is too short to be told from ordinary text, such as “A” or “17”, is left.

    >>> Mentions(["Ann", "A"], ["Ann Lee"], "erased-1")("A note: ann, Anna, Ann Lee, ann_2.csv")
    'A note: erased-1, Anna, Ann Lee, erased-1_2.csv'
    """

    def __init__(self, names: Iterable[str], others: Iterable[str], pseudonym: str) -> None:
        own = {name for name in names if self._is_distinctive(name)}
        folded = {fold(name) for name in own}
        self._kept = {name for name in map(fold, [*others, pseudonym]) if any(one in name for one in folded)}
        choices = "|".join(map(re.escape, sorted(own | self._kept, key=len, reverse=True))) or "(?!)"
        self._pattern = re.compile(rf"(?<!{LETTER})(?:{choices})(?!{LETTER})", re.IGNORECASE)
        self._pseudonym = pseudonym

    @staticmethod
    def _is_distinctive(name: str) -> bool:
        is_long = len(name) >= SHORTEST_NAME or re.fullmatch(f"[{UNSPACED}]{{2}}", name)
        return bool(is_long) and any(map(str.isalpha, name))

    def __call__(self, text: str) -> str:
        return self._pattern.sub(lambda it: it[0] if fold(it[0]) in self._kept else self._pseudonym, text)


def in_json(value: Any, redact: Redact, keys: Collection[str] | None = None) -> Any:
    """The value with its strings redacted: all of them, or those under one of the `keys`."""
    if isinstance(value, dict):
        return {k: in_json(v, redact, None if keys is None or k in keys else keys) for k, v in value.items()}
    if isinstance(value, list):
        return [in_json(item, redact, keys) for item in value]
    return redact(value) if isinstance(value, str) and keys is None else value


def without_examples(questions: list[Any], is_erased: Callable[[dict[str, Any]], bool]) -> list[Any]:
    """A revision's or a draft's questions, less the examples that are erased."""

    def kept(category: dict[str, Any]) -> dict[str, Any]:
        examples = category.get("examples")
        return (
            category | {"examples": [one for one in examples if not is_erased(one)]} if examples else category
        )

    return [question | {"categories": list(map(kept, question["categories"]))} for question in questions]
