"""Gold as a new round copies it, for practice or for hidden checks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.dispatch import receiver

from annotation.errors import Invalid, quote
from annotation.files.writers import batched
from annotation.guidelines.models import Revision
from annotation.guidelines.queries import AnswerMapping
from annotation.question_types import Value
from annotation.question_types.follow_ups import is_asked
from annotation.rounds.models import RoundGold
from annotation.rounds.round_gold import Gold, reading_gold
from evaluation.gold.models import GoldItem, GoldVersion
from evaluation.gold.queries import experts_reasons, find_versions, gold_values

DOCUMENTS_AT_ONCE = 900


@dataclass(frozen=True)
class GoldForRound:
    revision: Revision
    versions: list[GoldVersion]
    """In the order of their questions, so a parent comes before its follow-ups."""

    def documents(self) -> set[int]:
        items = GoldItem.objects.filter(
            version__in=self.versions, document__sealed=False, document__withdrawn_at=None
        )
        return set(items.values_list("document", flat=True))

    def copy(self, documents: Sequence[int]) -> list[RoundGold]:
        rows = {pk: RoundGold(document_id=pk, answers={}, reasons={}) for pk in documents}
        questions, with_gold = self.revision.questions, {version.question_key for version in self.versions}
        for version in self.versions:
            question = questions[version.question_key]
            parent_has_gold = question.ask_if and question.ask_if.question in with_gold
            for document, value, reason in self._values(version, documents):
                row = rows[document]
                spans = row.answers.get(question.over)
                if spans is not None and question.within(value, spans) != value:
                    continue  # Versions that weren't built together: nobody could match both.
                if not parent_has_gold or is_asked(question, questions, row.answers):
                    row.answers[question.key] = value
                    row.reasons |= {question.key: reason} if reason else {}
        return [row for row in rows.values() if row.answers]

    def _values(self, version: GoldVersion, documents: Sequence[int]) -> Iterator[tuple[int, Value, str]]:
        """Each document's value in the revision's categories, if it has one there, and the reason for it."""
        key = version.question_key
        question, mapping = self.revision.questions[key], AnswerMapping(key, version.revision, self.revision)
        for some in batched(documents, DOCUMENTS_AT_ONCE):
            values = gold_values(version.items.filter(document__in=some))
            reasons = experts_reasons(version, some)
            for document, value in values.items():
                if not mapping.retired(value):
                    try:
                        cleaned = question.clean(mapping(value), None)
                    except Invalid:  # Such as a number outside a range that has been narrowed since.
                        continue
                    yield document, cleaned, reasons.get(document, "")


@receiver(reading_gold)
def read_gold(revision: Revision, numbers: Sequence[int], **_: object) -> Gold:
    versions = find_versions(revision.project, numbers)
    for version in versions:
        if version.question_key not in revision.questions:
            name = quote(version.question.name)
            raise Invalid(f"Gold version {version.number} is of {name}, which the guideline no longer asks.")
    return GoldForRound(revision, versions)
