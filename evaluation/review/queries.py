"""Where an annotator's labels differ from the gold that a lead has let them see."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from annotation.documents.models import Document
from annotation.errors import Forbidden
from annotation.guidelines.queries import AnswerMapping
from annotation.question_types import Question, Value
from annotation.results import Internal
from annotation.rounds.blindness import blind_documents
from annotation.rounds.models import Participant, Round, RoundGold
from evaluation.gold.models import GoldVersion
from evaluation.gold.queries import experts_reasons, gold_values, newest_versions


@dataclass(frozen=True)
class DifferentAnswer:
    question: str
    answer: Value
    """Yours, in the categories of the gold."""
    gold: Value
    reason: str
    """An expert's, if one decided it."""
    asked: Internal[Question]


@dataclass(frozen=True)
class DifferingDocument:
    id: str
    text: str
    answers: list[DifferentAnswer]
    metadata: Internal[dict[str, str]]
    """The page takes the replies from it."""


def versions_for(round: Round) -> list[GoldVersion]:
    """The newest gold of each of the round's questions, unless its categories are older than the round's."""
    return [
        version
        for version in newest_versions(round.project)
        if version.question_key in round.revision.questions
        and version.revision.number >= round.revision.number
    ]


class Comparison:
    """A participant's labels against the gold that was shared for their round."""

    def __init__(self, participant: Participant) -> None:
        round = participant.round
        if round.is_open or not round.shared_gold:
            raise Forbidden(
                f"No lead has let annotators compare their labels of round {round.number} with gold."
            )
        labels = round.labels.counted().filter(
            annotator=participant.member_id, document__in=_open(participant)
        )
        own = dict(labels.values_list("document", "answers"))
        self.compared: set[int] = set()
        self.differing: dict[int, list[tuple[GoldVersion, Value, Value]]] = defaultdict(list)
        for version in round.project.gold_versions.filter(number__in=round.shared_gold):
            key, question = version.question_key, version.question
            to_gold = AnswerMapping(key, round.revision, version.revision)
            for document, gold in gold_values(
                version.items.filter(document__in=labels.values("document"))
            ).items():
                if (answer := own.get(document, {}).get(key)) is not None:
                    self.compared.add(document)
                    answer = to_gold(answer)
                    if not question.agree([answer, gold]):
                        self.differing[document].append((version, answer, gold))

    @property
    def by_question(self) -> list[tuple[str, int]]:
        """How often each question differs, the most often first."""
        names = (version.question.name for found in self.differing.values() for version, _, _ in found)
        return Counter(names).most_common()

    def details(self, documents: Sequence[int]) -> list[DifferingDocument]:
        versions = {version for pk in documents for version, _, _ in self.differing[pk]}
        reasons = {version: experts_reasons(version, documents) for version in versions}
        stored = Document.objects.in_bulk(documents)
        return [
            DifferingDocument(
                stored[pk].key,
                stored[pk].text,
                [
                    DifferentAnswer(one.question_key, answer, gold, reasons[one].get(pk, ""), one.question)
                    for one, answer, gold in self.differing[pk]
                ],
                stored[pk].metadata,
            )
            for pk in documents
        ]


def _open(participant: Participant) -> QuerySet[Document]:
    """The documents that aren't sealed, still to be labelled, or in use for practice or checks."""
    project = participant.member.project
    in_use = RoundGold.objects.filter(round__project=project, round__closed_at=None).values("document")
    unsealed = project.documents.filter(sealed=False, withdrawn_at=None).exclude(pk__in=in_use)
    return unsealed.exclude(pk__in=blind_documents(participant.member))
