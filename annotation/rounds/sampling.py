"""Choosing a round's documents."""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from django.apps import apps
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.documents.models import Document
from annotation.documents.passages import in_reading_order, passage_settings
from annotation.documents.queries import check_field, field_values
from annotation.errors import Invalid
from annotation.guidelines.queries import example_ids
from annotation.projects.models import Member, Project
from annotation.rounds import by_run
from annotation.rounds.design import FROM_A_ROUND, Order, RoundDesign, Sample, SampleSource
from annotation.rounds.models import Round
from annotation.rounds.selection import search_of, selected


def earlier_round(project: Project, sample: Sample) -> Round | None:
    if sample.source not in FROM_A_ROUND:
        return None
    if sample.round is None or not (earlier := project.rounds.filter(number=sample.round).first()):
        raise Invalid("Choose the earlier round to take the documents from.", field="round")
    return earlier


def chosen_by_answers(project: Project, sample: Sample) -> bool:
    """Whether the documents depend on earlier answers, so that agreement on them says nothing of others.

    A model's answers count too.
    """
    if sample.least_sure_of:
        return True
    if sample.filter:
        return search_of(sample.filter).by_answers
    earlier = earlier_round(project, sample)
    return sample.source == SampleSource.DISPUTED or bool(earlier and earlier.for_disagreement)


def was_least_sure(round: Round) -> bool:
    """Whether a model's doubts chose its documents, or those of the round that it took them from."""
    if round.sample.least_sure_of:
        return True
    earlier = round.sample.round and round.project.rounds.filter(number=round.sample.round).first()
    return was_least_sure(earlier) if earlier else False


def candidates(lead: Member, sample: Sample) -> list[int]:
    """The documents that the sample can be drawn from, as they were added or as a list of ids has them."""
    project = lead.project
    if sample.source == SampleSource.SELECTION:
        barred = project.documents.filter(Q(withdrawn_at__isnull=False) | Q(key__in=example_ids(project)))
        left_out = set(barred.values_list("pk", flat=True))
        return [document for document in selected(lead, sample) if document not in left_out]
    earlier = earlier_round(project, sample)
    documents: QuerySet[Document] = earlier.documents() if earlier else project.documents.all()
    documents = documents.filter(withdrawn_at=None).exclude(key__in=example_ids(project))
    if sample.source == SampleSource.UNLABELLED:
        documents = unlabelled(project, documents)
    ids = list(documents.order_by("pk").values_list("pk", flat=True))
    if earlier and sample.source == SampleSource.DISPUTED:
        return sorted(disputed(earlier).intersection(ids))
    return ids


def unlabelled(project: Project, documents: QuerySet[Document]) -> QuerySet[Document]:
    labels = apps.get_model("annotation", "Label").objects  # Its module imports this stage.
    counted = labels.published().counted().filter(document=OuterRef("pk"), round__project=project)
    return documents.exclude(Exists(counted))


def disputed(round: Round, question_key: str | None = None) -> set[int]:
    """The documents that are disputed on one question or, by default, on any. See `Question.agree`."""
    questions = [round.revision.question(question_key)] if question_key else round.revision.questions.values()
    rows = round.labels.counted().order_by("document").values_list("document", "answers")
    found = set()
    for document, group in groupby(rows.iterator(5_000), key=lambda row: row[0]):
        labels = [answers for _, answers in group]
        for question in questions:
            values = [answers[question.key] for answers in labels if question.key in answers]
            if values and not question.agree(values):
                found.add(document)
    return found


def size_of(sample: Sample, available: int) -> int:
    """The size of the sample, or all that is available if that is less."""
    if not available:
        raise Invalid("There are no such documents to draw from.", field="source")
    return min(sample.size or available, available)


def draw(project: Project, sample: Sample, pool: list[int]) -> list[int]:
    """The sample's documents from the pool: shuffled if it has a size, and otherwise in the pool's order."""
    if sample.stratify_by:
        check_field(project, sample.stratify_by, field="stratify_by")
    size = size_of(sample, len(pool))
    if sample.size is None:
        return list(pool)  # A copy, since it may be shuffled, and the round's frame needs the pool in order.
    rng = random.Random(sample.seed)
    if sample.by_run:
        return by_run.equally(pool, by_run.runs_of(project).strata(sample.by_run, pool), size, rng)
    if sample.least_sure_of:
        return by_run.least_sure(project, sample.least_sure_of, pool, size, rng)
    if sample.stratify_by:
        return stratified(by_field(project, sample.stratify_by, pool), size, rng)
    return rng.sample(pool, size)


def by_field(project: Project, name: str, pool: Sequence[int]) -> list[list[int]]:
    values = dict(field_values(project.documents.all(), name))
    strata = defaultdict(list)
    for document in pool:
        strata[values[document]].append(document)
    return list(strata.values())


def order_of(design: RoundDesign) -> Order:
    return design.order or (
        Order.SHUFFLED if design.sample.size or design.checks or design.practice else Order.LISTED
    )


def draw_in_order(project: Project, design: RoundDesign, pool: list[int]) -> list[int]:
    """The round's documents, in the order in which they will be labelled."""
    documents, order, sample = draw(project, design.sample, pool), order_of(design), design.sample
    if order == Order.READING and (settings := passage_settings(project)):
        return in_reading_order(project, settings, documents)
    if order == Order.SHUFFLED and not sample.size:
        random.Random(sample.seed).shuffle(documents)
    if order == Order.LISTED and sample.size:
        drawn = set(documents)
        return [document for document in pool if document in drawn]
    return documents


def stratified(strata: Sequence[Sequence[int]], size: int, rng: random.Random) -> list[int]:
    """A sample with each stratum in proportion to its size, rounded by the largest remainder method."""
    total = sum(map(len, strata))
    shuffled = rng.sample(strata, len(strata))  # So that equal remainders favour no stratum.
    by_remainder = sorted(shuffled, key=lambda stratum: len(stratum) * size % total, reverse=True)
    spare = size - sum(len(stratum) * size // total for stratum in strata)
    chosen = []
    for rank, stratum in enumerate(by_remainder):
        extra = 1 if rank < spare else 0
        chosen += rng.sample(stratum, len(stratum) * size // total + extra)
    return rng.sample(chosen, size)
