"""From a round's labels to its ranking. It needs scipy, so only the worker loads it."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np
from django.db.models import Case, When

from annotation.errors import TooLarge
from annotation.files.limits import MAX_SYSTEMS
from annotation.names import fold
from annotation.question_types import Question
from annotation.rounds.models import Round
from evaluation.agreement.loading import load_table
from evaluation.agreement.measuring import RoundLabels
from evaluation.agreement.results import Selection
from evaluation.ranking.results import (
    BY_DOCUMENT,
    BY_TEXT,
    FEWEST_PROMPTS,
    Bias,
    HeadToHead,
    HeadToHeadPairs,
    LeftOutOfRanking,
    PairRecord,
    Ranking,
    RatedSystem,
)
from evaluation.ranking.sentences import methods
from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.bradley_terry import rate
from evaluation.stats.cluster_bootstrap import DRAWS, clustered_share
from evaluation.stats.estimate import Estimate

FEW_DOCUMENTS = 30
"""With fewer, and several like votes on each, intervals cover the truth about 90% of the time."""
UNKNOWN = -1
FIRST_SHOWN = Case(When(swapped=False, then=1), When(swapped=True, then=0), default=UNKNOWN)


@dataclass(frozen=True)
class Votes:
    """Each array has an entry per vote."""

    names: list[str]
    """The systems'."""
    scores: Floats
    """What the first reply got: 1, ½ or 0."""
    annotators: Ints
    documents: Ints
    first_is_left: Ints
    """1, 0 or `UNKNOWN`."""
    first_is_longer: Ints
    """1, 0 or, where they are equally long, `UNKNOWN`."""
    first: Ints
    """The place in `names` of the system that wrote the first reply, or `UNKNOWN`."""
    second: Ints
    prompts: Ints
    clusters: Ints
    """By the metadata field that was named, or else a document each."""

    @classmethod
    def load(cls, source: RoundLabels, question: Question, field: str = "") -> Self:
        """As in agreement, only the earliest of someone's labels on a document in pooled rounds counts."""
        labels, key = source.labels(), question.key
        table = load_table(labels.annotate(first_shown=FIRST_SHOWN), [key], "first_shown", "round__number")
        table = table.take(np.argsort(table.columns["round__number"], kind="stable"))
        places = np.stack([table.columns["document"], table.columns["annotator"]])
        table = table.take(np.unique(places, axis=1, return_index=True)[1])
        table = table.take(table.codes[key] >= 0)

        names: dict[str, int] = {}
        spellings: dict[str, str] = {}
        numbers: dict[Hashable, int] = {}
        pks, facts = [], []
        documents = source.round.project.documents.filter(pk__in=labels.values("document")).order_by("pk")
        for pk, text, metadata in documents.values_list("pk", "text", "metadata").iterator(500):
            a, b = map(len, question.replies(metadata).values())
            writers = [metadata.get(name) for name in question.system_fields] or [None, None]
            writers = [name and spellings.setdefault(fold(name), name) for name in writers]
            first, second = (names.setdefault(name, len(names)) if name else UNKNOWN for name in writers)
            # A document without a value is a cluster of its own.
            keys = hash(text), metadata.get(field, (pk,))
            units = (numbers.setdefault(one, len(numbers)) for one in keys)
            pks.append(pk)
            facts.append((UNKNOWN if a == b else a > b, first, second, *units))
        if len(names) > MAX_SYSTEMS:
            message = f"A ranking can have {MAX_SYSTEMS} systems at most, and here are {len(names):,}."
            raise TooLarge(message, code="too_many_systems")
        table = table.take(np.isin(table.columns["document"], pks))  # An open round may have moved on.
        of_votes = np.array(facts, dtype=int).reshape(-1, 5)[np.searchsorted(pks, table.columns["document"])]

        points = dict(zip(question.replies({}), (1.0, 0.0), strict=True))
        scores = np.array([points.get(value, 0.5) for value in table.values[key]])[table.codes[key]]
        own = (table.columns[name] for name in ("annotator", "document", "first_shown"))
        return cls(list(names), scores, *own, *of_votes.T)

    def bias(self, favours_first: Ints, lack: str) -> Bias:
        """For a trait that the first reply has (1) or the second (0). `lack` says why there are no votes."""
        told = (favours_first != UNKNOWN) & (self.scores != 0.5)
        won = self.scores[told] == favours_first[told]
        return Bias(
            clustered_share(won, self.clusters[told]) if len(won) else Estimate.undefined(lack), len(won)
        )


def pairs_between(
    round: Round, question: Question, selection: Selection, system: str, opponent: str
) -> HeadToHeadPairs:
    """The documents behind one cell of the table of wins."""
    votes = Votes.load(RoundLabels(round, [question.key], selection), question)
    places = {fold(name): place for place, name in enumerate(votes.names)}
    own, other = (places.get(fold(name), len(places)) for name in (system, opponent))
    wrote_first = (votes.first == own) & (votes.second == other)
    met = (wrote_first | (votes.first == other) & (votes.second == own)) & (own != other)
    scores = np.where(wrote_first, votes.scores, 1 - votes.scores)[met]
    documents, once, rows = np.unique(votes.documents[met], return_index=True, return_inverse=True)
    records = np.zeros((len(documents), 3), int)
    np.add.at(records, (rows, (2 - 2 * scores).astype(int)), 1)
    columns = records.tolist(), documents.tolist(), wrote_first[met][once].tolist()
    pairs = [
        PairRecord(wins, ties, losses, pk, first)
        for (wins, ties, losses), pk, first in zip(*columns, strict=True)
    ]
    wins, ties, losses = records.sum(axis=0).tolist()
    return HeadToHeadPairs(wins, ties, losses, sorted(pairs, key=lambda pair: pair.losses - pair.wins))


def rank(round: Round, question: Question, selection: Selection, cluster_by: str) -> Ranking:
    field = "" if cluster_by in (BY_TEXT, BY_DOCUMENT) else cluster_by
    source = RoundLabels(round, [question.key], selection)
    votes = Votes.load(source, question, field)
    prompts = len(np.unique(votes.prompts))
    cluster_by = cluster_by or (BY_TEXT if prompts >= FEWEST_PROMPTS else BY_DOCUMENT)
    if cluster_by == BY_TEXT:
        votes = replace(votes, clusters=votes.prompts)
    known = (votes.first != UNKNOWN) & (votes.second != UNKNOWN)
    rated = known & (votes.first != votes.second)
    first, second, scores = votes.first[rated], votes.second[rated], votes.scores[rated]
    groups = rate(first, second, scores, votes.clusters[rated])

    records = np.zeros((len(votes.names), len(votes.names), 3), int)  # Wins, ties and losses.
    outcomes = (2 - 2 * scores).astype(int)
    np.add.at(records, (first, second, outcomes), 1)
    np.add.at(records, (second, first, 2 - outcomes), 1)
    once = np.unique(votes.documents[rated], return_index=True)[1]
    documents = np.bincount(np.concatenate([first[once], second[once]]))

    def rated_system(system: int, rating: Estimate, group: int, place: int) -> RatedSystem:
        wins, ties, losses = records[system].sum(axis=0).tolist()
        if documents[system] < FEW_DOCUMENTS:
            rating = replace(rating, note=f"Approximate: the system is in under {FEW_DOCUMENTS} pairs.")
        return RatedSystem(wins, ties, losses, votes.names[system], rating, group, place)

    def head_to_head(system: int, opponent: int) -> HeadToHead:
        wins, ties, losses = records[system, opponent].tolist()
        return HeadToHead(wins, ties, losses, votes.names[system], votes.names[opponent])

    ranking = Ranking(
        round=round.number or 0,
        question=question.key,
        systems=[
            rated_system(system, rating, number, place)
            for number, group in enumerate(groups, 1)
            for place, (system, rating) in enumerate(zip(group.systems, group.ratings, strict=True), 1)
        ],
        lead=groups[0].lead if groups else None,
        pairs=[
            head_to_head(*pair)
            for group in groups
            for pair in combinations(group.systems, 2)
            if records[pair].any()
        ],
        left_bias=votes.bias(votes.first_is_left, "No vote for a reply says on which side it was."),
        first_bias=votes.bias(
            np.where(votes.first_is_left == UNKNOWN, 1, UNKNOWN), "Every vote for a reply has its side."
        ),
        length_bias=votes.bias(
            votes.first_is_longer, "No vote decides between replies of different lengths."
        ),
        votes=len(votes.scores),
        ties=int((votes.scores == 0.5).sum()),
        annotators=len(np.unique(votes.annotators)),
        documents=len(np.unique(votes.documents)),
        prompts=prompts,
        cluster_by=cluster_by,
        clusters=len(np.unique(votes.clusters)),
        left_out=LeftOutOfRanking(int((~known).sum()), int((known & ~rated).sum())),
    )
    if not groups:
        return ranking
    return replace(ranking, methods=methods(ranking, source.rounds, question, selection, DRAWS))
