"""The annotators' own labels as they stood when a gold version was built, and how well they agreed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from operator import itemgetter, or_

import numpy as np
from django.db.models import Count, OuterRef, QuerySet

from annotation.documents.models import Document
from annotation.files.writers import batched
from annotation.labels.models import Label, LabelQuerySet, has_assistance
from annotation.projects.models import Member, pseudonym_order
from annotation.question_types import Question
from annotation.rounds.models import Round
from evaluation.adjudication.latest_answers import answering, latest_answers, withdrawn
from evaluation.agreement.loading import load_answers
from evaluation.gold.models import GoldVersion
from evaluation.scoring import agreement_class, consensus_for, has_gold
from evaluation.scoring.agreement.results import Summary
from evaluation.scoring.consensus.results import Outcome
from evaluation.splits.parquet import BOOLEAN, STRING, Feature
from evaluation.splits.wide_table import ColumnNames

COLUMNS = ["id", "text", "annotator", "label"]
ASSISTED = "assisted"


@dataclass(frozen=True)
class RoundFacts:
    """What a release reports of one round."""

    round: Round
    annotators: set[int]
    documents: int
    labels: int
    fewest: int
    """The fewest labels on one document."""
    most: int
    superseded: bool
    """Each of its documents has labels under a newer revision, so that its own don't count."""
    withdrawn: set[int]
    """Its documents that are withdrawn now. They count in its figures, as on the round's own page."""
    agreement: Summary
    blind_only: bool
    """It has assisted labels, so `agreement` is of its blind documents."""


def _closed_then(version: GoldVersion, round: Round) -> bool:
    """Whether the round is known to have been closed when the version was built. Reopening hides that."""
    return round.closed_at is not None and round.closed_at <= version.created_at


def _finished_then(version: GoldVersion, round: Round) -> QuerySet[Label]:
    """What `finished_labels` gave for the round when the version was built."""
    gone = withdrawn(version.project).filter(withdrawn_at__lte=version.created_at)
    labels = version.labels_in(round).exclude(document__in=gone)
    if _closed_then(version, round):
        return labels
    places = round.places.filter(document=OuterRef("document")).values("document").annotate(n=Count("pk"))
    short = labels.values("document").annotate(n=Count("pk")).filter(n__lt=places.values("n"))
    return labels.exclude(document__in=short.values("document"))


def unfinished(version: GoldVersion) -> int:
    """How many labelled documents have no outcome in the version, being short of labels in an open round."""
    rounds = list(version.rounds)
    if all(_closed_then(version, round) for round in rounds):
        return 0
    answered = (version.labels_in(r).filter(answering(version.question_key)) for r in rounds)
    documents = {pk for labels in answered for pk in labels.values_list("document", flat=True).distinct()}
    return max(0, len(documents) - int(sum(version.outcomes.values())))


def round_facts(version: GoldVersion) -> list[RoundFacts]:
    """The facts of each of the version's rounds that had any labels."""
    from evaluation.scoring.agreement.overall import summarise  # It brings scipy, and this is the worker.

    facts = []
    newest: dict[int, int] = {}
    gone = set(withdrawn(version.project).values_list("pk", flat=True))
    for round in version.rounds.select_related("revision").order_by("-revision__number", "number"):
        question, revision = round.revision.question(version.question_key), round.revision.number
        labels = version.labels_in(round).as_first_given([round])
        measured = answers = load_answers(labels, question.key, question.over)
        if not len(answers):
            continue
        if blind_only := has_assistance([round]):
            measured = load_answers(labels.blind([round]), question.key, question.over)
        agreement = agreement_class(question, version.project.headlines.get(question.key))(question, measured)
        documents, sizes = np.unique(answers.documents, return_counts=True)
        facts.append(
            RoundFacts(
                round=round,
                annotators=set(np.unique(answers.annotators).tolist()),
                documents=len(documents),
                labels=len(answers),
                fewest=int(sizes.min()),
                most=int(sizes.max()),
                superseded=all(newest.get(document, 0) > revision for document in documents.tolist()),
                withdrawn=gone.intersection(documents.tolist()),
                agreement=summarise(agreement),
                blind_only=blind_only,
            )
        )
        # In a round that was still open, some documents may have been short of their labels.
        if _closed_then(version, round):
            newest = dict.fromkeys(documents.tolist(), revision) | newest
    return sorted(facts, key=lambda one: one.round.number or 0)


def deciding_experts(version: GoldVersion) -> set[int]:
    """The members whose decisions settled or discarded documents when the version was built."""
    if not version.outcomes.keys() & {Outcome.EXPERT, Outcome.DISCARDED}:
        return set()
    key, then = version.question_key, version.created_at
    earlier = version.project.adjudications.filter(question_key=key, created_at__lte=then)
    decisions = earlier.exclude(undone_at__lte=then)
    rows = decisions.order_by("pk").values_list("document", "basis", "expert")
    made = {(document, basis): expert for document, basis, expert in rows}
    rounds = list(version.rounds.select_related("revision"))
    labels = reduce(or_, (_finished_then(version, round) for round in rounds))
    parts = latest_answers(labels.filter(document__in=decisions.values("document")), rounds, [key])[key]
    return {expert for part in parts for expert in part.standing(made).values()}


def pseudonyms(annotators: Iterable[int]) -> dict[int, str]:
    """A pseudonym for each annotator, numbered in an order that reveals neither name nor seniority."""
    members = Member.objects.only("pseudonym_key").in_bulk(set(annotators))
    shuffled = sorted(members, key=lambda pk: pseudonym_order(pk, members[pk].pseudonym_key))
    width = len(str(len(shuffled)))
    return {pk: f"annotator-{number:0{width}}" for number, pk in enumerate(shuffled, 1)}


def label_rows(
    labels: LabelQuerySet, question_key: str, names: dict[int, str], *, marked: bool
) -> Iterator[tuple[object, ...]]:
    """The rows of `COLUMNS` and, if `marked`, of `ASSISTED`. They have no comments or times."""
    assisted = set(labels.assisted().values_list("document", "annotator")) if marked else set()
    for chunk in batched(load_answers(labels, question_key).by_document(), 500):
        documents = Document.with_staged.filter(pk__in=[pk for pk, _ in chunk])
        texts = {pk: (key, text) for pk, key, text in documents.values_list("pk", "key", "text")}
        for pk, answers in chunk:
            for annotator in sorted(answers, key=names.__getitem__):
                mark = [(pk, annotator) in assisted] if marked else []
                yield *texts[pk], names[annotator], answers[annotator], *mark


def features_of_all(questions: Mapping[str, Question], *, marked: bool) -> list[Feature]:
    """The columns of `all_label_rows`. A question without gold is free text."""
    own = "id", "text", "annotator"
    names = ColumnNames(*own)
    features = [{"name": name, **STRING} for name in own] + [
        {"name": names.take(key, "answer"), **(consensus_for(one).feature if has_gold(one) else STRING)}
        for key, one in questions.items()
    ]
    return [*features, {"name": names.take(ASSISTED, "label"), **BOOLEAN}] if marked else features


def all_label_rows(
    labels: QuerySet[Label], keys: Sequence[str], names: dict[int, str], *, marked: bool
) -> Iterator[tuple[object, ...]]:
    """A row for each label, with its answers to these questions."""
    columns = (
        "document",
        "document__key",
        "document__text",
        "annotator",
        "answers",
        *([ASSISTED] if marked else []),
    )
    rows = labels.order_by("document").values_list(*columns).iterator(500)
    for _, same in groupby(rows, key=itemgetter(0)):
        for _, key, text, annotator, answers, *mark in sorted(same, key=lambda row: names[row[3]]):
            yield key, text, names[annotator], *map(answers.get, keys), *mark
