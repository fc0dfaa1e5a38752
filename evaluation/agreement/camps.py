"""A disputed document as the team's meeting reads it: who gave which answer, and only where they differ."""

from collections.abc import Iterable
from dataclasses import dataclass

from annotation.labels.models import Label
from annotation.question_types import Part, Question
from annotation.web.highlights import segments
from evaluation.agreement.disagreements import Case

LONGEST_TEXT = 3_000
MOST_PARTS = 20
MOST_FIELDS = 12


@dataclass(frozen=True)
class Camp:
    """Those who gave the same answer, or none."""

    labels: list[Label]
    is_missing: bool
    parts: list[tuple[Part, str]]
    """Each with the words that it marks."""
    more: int


@dataclass(frozen=True)
class Exhibit:
    case: Case
    metadata: list[tuple[str, str]]
    pieces: list[tuple[str, list[Part]]]
    """The start of the text, cut at the edges of the disputed stretches."""
    is_cut: bool
    camps: list[Camp]
    common: list[tuple[Part, str]]


def exhibit(case: Case, question: Question, fields: list[str]) -> Exhibit:
    text = case.document.text
    answers: dict[tuple[Part, ...] | None, list[Label]] = {}
    for label, value in zip(case.labels, case.values, strict=True):
        answers.setdefault(None if value is None else tuple(question.parts(value)), []).append(label)
    given = [parts for parts in answers if parts is not None]
    common = set(given[0]).intersection(*given) if len(given) > 1 else set()

    def quoted(parts: Iterable[Part]) -> list[tuple[Part, str]]:
        return [(part, text[slice(*part.stretch)] if part.stretch else "") for part in parts]

    camps = []
    for parts, labels in sorted(answers.items(), key=lambda camp: (camp[0] is None, -len(camp[1]))):
        own = [part for part in parts or () if part not in common]
        camps.append(Camp(labels, parts is None, quoted(own[:MOST_PARTS]), max(len(own) - MOST_PARTS, 0)))
    disputed = dict.fromkeys(part for parts in given for part in parts if part not in common)
    in_view = [part for part in disputed if part.stretch and part.stretch[0] < LONGEST_TEXT]
    pieces = [piece for piece in segments(text[:LONGEST_TEXT], in_view) if piece[0]]
    agreed = quoted(part for parts in given[:1] for part in parts if part in common)
    metadata = [(name, value) for name in fields if (value := case.document.metadata.get(name))][:MOST_FIELDS]
    return Exhibit(case, metadata, pieces, len(text) > LONGEST_TEXT, camps, agreed)
