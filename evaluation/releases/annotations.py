"""The annotators' own labels as they stood when a gold version was built, and how well they agreed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.crypto import salted_hmac

from annotation.labels.models import Label
from annotation.labels.queries import answer_rows
from annotation.rounds.models import Round
from evaluation.adjudication.counting import rounds_asking, withdrawn
from evaluation.gold.models import GoldVersion
from evaluation.scoring import scoring_for
from evaluation.scoring.agreement.results import Summary
from evaluation.scoring.answers import Answers

COLUMNS = ["id", "text", "annotator", "label"]


@dataclass(frozen=True)
class RoundFacts:
    round: Round
    annotators: set[int]
    documents: int
    labels: int
    agreement: Summary


def rounds_behind(version: GoldVersion) -> list[Round]:
    return (
        rounds_asking(version.project, version.question_key, version.recipe.rounds) if version.recipe else []
    )


def labels_then(version: GoldVersion, round: Round) -> QuerySet[Label]:
    earlier = round.labels.filter(pk__lte=version.last_label, late=False)
    newer = earlier.filter(
        document=OuterRef("document"), annotator=OuterRef("annotator"), pk__gt=OuterRef("pk")
    )
    gone = withdrawn(version.project).filter(withdrawn_at__lte=version.created_at)
    return earlier.filter(Q(current=True) | ~Exists(newer), skipped=False).exclude(document__in=gone)


def round_facts(version: GoldVersion, round: Round) -> RoundFacts:
    from evaluation.scoring.agreement.overall import summarise  # It brings scipy, and this is the worker.

    question = round.revision.question(version.question_key)
    answers = Answers.of(answer_rows(labels_then(version, round), question.key))
    people, documents = set(answers.annotators.tolist()), set(answers.documents.tolist())
    summary = summarise(scoring_for(question).agreement(question, answers))
    return RoundFacts(round, people, len(documents), len(answers), summary)


def pseudonyms(annotators: Iterable[int]) -> dict[int, str]:
    """Numbered in an order that tells nothing of their names, or of when they joined."""
    shuffled = sorted(
        set(annotators), key=lambda pk: salted_hmac("pseudonym", str(pk), algorithm="sha256").digest()
    )
    width = len(str(len(shuffled)))
    return {pk: f"annotator-{number:0{width}}" for number, pk in enumerate(shuffled, 1)}


def label_rows(
    labels: QuerySet[Label], question_key: str, names: dict[int, str]
) -> Iterator[tuple[object, ...]]:
    """Without comments, times or other questions' answers."""
    rows = labels.order_by("document").values_list("document__key", "document__text", "annotator", "answers")
    for document, group in groupby(rows.iterator(500), itemgetter(0, 1)):
        given = {
            names[annotator]: answers[question_key]
            for *_, annotator, answers in group
            if question_key in answers
        }
        yield from ((*document, name, given[name]) for name in sorted(given))
