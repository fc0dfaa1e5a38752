"""What the page of disagreements shows: a card for each document, and the filter in words."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, zip_longest

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from annotation.question_types import Part, Question
from evaluation.agreement.answer_groups import AnswerGroup, group_by_answer
from evaluation.agreement.disagreements import Disagreement, DisputedLabel
from evaluation.agreement.parameters import RoundScope
from evaluation.agreement.results import DisputedDocuments
from evaluation.scoring.agreement.measures import DISPUTE_KINDS

LONGEST_VALUE = 60
MOST_PARTS = 20
MOST_FIELDS = 12
QuotedPart = tuple[Part, list[tuple[Part, str]]]


@dataclass(frozen=True)
class GroupRow:
    """An answer group, with the parts of its answer that not all groups share."""

    group: AnswerGroup[DisputedLabel]
    parts: list[QuotedPart]
    """Each with the words that it marks."""
    more: int
    """How many further parts are too many to show."""


@dataclass(frozen=True)
class DisagreementCard:
    disagreement: Disagreement
    metadata: list[tuple[str, str]]
    disputed: list[Part]
    """The parts that not all answers have."""
    groups: list[GroupRow]
    common: list[QuotedPart]
    """The parts that all answers have."""


def disagreement_card(disagreement: Disagreement, question: Question, fields: list[str]) -> DisagreementCard:
    text = disagreement.document.text
    groups = group_by_answer((label, label.value) for label in disagreement.labels)
    given = [question.parts(group.value) for group in groups if group.value is not None]
    common = set(given[0]).intersection(*given) if len(given) > 1 else set()

    def quoted(parts: Iterable[Part]) -> list[QuotedPart]:
        return [(part, part.quoted(text)) for part in parts]

    rows = []
    for group, parts in zip_longest(groups, given):
        own = [part for part in parts or () if part not in common]
        rows.append(GroupRow(group, quoted(own[:MOST_PARTS]), max(len(own) - MOST_PARTS, 0)))
    disputed = [part for part in chain(*given) if part not in common]
    agreed = quoted(part for part in given[0] if part in common) if common else []
    values = disagreement.document.metadata
    metadata = [(name, values[name]) for name in fields if values.get(name)][:MOST_FIELDS]
    return DisagreementCard(disagreement, metadata, disputed, rows, agreed)


def filter_in_words(scope: RoundScope, found: DisputedDocuments) -> list[SafeString]:
    """A clause for each condition of the filter, to follow "On 9 documents,"."""
    wanted, parameters = scope.disagreement_filter, scope.parameters
    clauses = []
    if wanted.cell:
        first, second = (found.headings.get(number, "") for number in wanted.cell)
        a, b = parameters["a"], parameters["b"]
        clauses.append(_clause("{} answered “{}” where {} answered “{}”", a, first, b, second))
    if wanted.confusion:
        first, second = (found.headings.get(number, "") for number in wanted.confusion)
        clauses.append(_clause("annotators are split between “{}” and “{}”", first, second))
    if wanted.category:
        names = {category.key: category.name for category in scope.measured.categories}
        clauses.append(_clause("annotators differ over “{}”", names[wanted.category]))
    if wanted.kind:
        clauses.append(escape(DISPUTE_KINDS[wanted.kind][1]))
    if wanted.annotator:
        clauses.append(_clause("nobody else answered as {} did", parameters["annotator"]))
    if wanted.field and not clauses:
        clauses.append(escape("annotators disagree"))
    if wanted.field:
        clauses.append(
            _clause("{} is “{}”" if wanted.value else "there is no {}", wanted.field, wanted.value)
        )
    return clauses


def _clause(template: str, *names: str) -> SafeString:
    shortened = (Truncator(name).chars(LONGEST_VALUE) for name in names)
    return format_html(template, *(format_html("<bdi>{}</bdi>", name) for name in shortened))
