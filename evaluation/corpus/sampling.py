"""A sample with its answers: which documents count, what became of the others, and what to say of it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from django.utils.functional import cached_property

from annotation.labels.models import Label
from annotation.rounds.models import Round
from annotation.web.components import counted
from evaluation.corpus.answers import DocumentVotes, verdicts_of
from evaluation.corpus.loading import aligned, among
from evaluation.corpus.parameters import CorpusScope, no_labels
from evaluation.corpus.randomness import doubt_about, usable_labels
from evaluation.corpus.reach import Design, design_of
from evaluation.corpus.results import Missing, Note
from evaluation.reports.formatting import numbered
from evaluation.stats.arrays import Flags, Ints

MISSING = {
    "skipped": "skipped",
    "unfinished": "not labelled yet",
    "void": "with only void labels",
    "unanswered": "without an answer to this question",
    "discarded": "discarded by an expert",
}


@dataclass(frozen=True)
class LabelledSample:
    """Each array has an entry for each of the `documents`."""

    scope: CorpusScope
    documents: Ints
    design: Design
    done: Flags
    """A random round drew it and has labelled it."""
    verdicts: list[DocumentVotes]
    codes: Ints
    """Its place in `verdicts`, or -1."""

    @classmethod
    def load(cls, scope: CorpusScope, documents: Ints) -> "LabelledSample":
        each = {round: among(documents, usable_labels([round])) for round in scope.random_rounds}
        if not (labelled := {round: own for round, own in each.items() if own.any()}):
            raise no_labels()
        design = design_of(documents, labelled)
        found = verdicts_of(scope.rounds, scope.revision, scope.question.key, blind=True)
        places = {verdict: place for place, verdict in enumerate(dict.fromkeys(found.values()))}
        pks, codes = (np.fromiter(one, np.int64) for one in (found, map(places.__getitem__, found.values())))
        done = np.any([labelled[round] for round in design.rounds], axis=0)
        sample = cls(scope, documents, design, done, list(places), aligned(documents, pks, codes))
        if not sample.sampled.any():
            raise no_labels()
        return sample

    @cached_property
    def answered(self) -> Flags:
        return np.array([*(verdict.counts for verdict in self.verdicts), False])[self.codes]

    @cached_property
    def sampled(self) -> Flags:
        return self.done & self.answered & self.design.inside

    @cached_property
    def known(self) -> Flags:
        """Out of the sample's reach, but labelled: each stands for itself.

        Other labels within its reach aren't used. What chose them may have depended on the sample.
        """
        return self.answered & ~self.design.inside

    @cached_property
    def covered(self) -> Flags:
        return self.design.inside | self.known

    @cached_property
    def missing(self) -> Missing:
        rounds = [round for round in self.scope.random_rounds if round not in self.design.unpooled]
        labels = Label.objects.filter(round__in=rounds).without_gold()
        drawn, blind = np.any([self._drawn(round) for round in rounds], axis=0)
        discarded = np.array([*(verdict.discarded for verdict in self.verdicts), False])[self.codes]
        left, counts = drawn & ~self.sampled, {}
        for name, these in (
            ("discarded", self.done & discarded),
            ("unanswered", self.done),
            ("assisted", ~blind | among(self.documents, labels.counted().assisted())),
            ("void", among(self.documents, labels.void())),
            ("skipped", among(self.documents, labels.skips())),
        ):
            counts[name] = int((left & these).sum())
            left &= ~these
        return Missing(**counts, unfinished=int(left.sum()))

    def _drawn(self, round: Round) -> tuple[Flags, Flags]:
        """The round's documents, and those of them on which it shows no suggestion."""
        drawn = among(self.documents, (round.labels if round.imported else round.places).all())
        if round.assistance is None:
            return drawn, drawn
        return drawn, drawn & among(self.documents, round.suggestions.filter(blind=True))

    @cached_property
    def assumed(self) -> list[Round]:
        return [one for one in self.design.rounds if self.scope.order.assume_random and doubt_about(one)]

    def notes(self) -> Iterator[Note]:
        for round in self.assumed:
            yield Note("assumed_random", f"Round {round.number} is taken for a random sample on your word.")
        own_use = "Its labels count only on the sample’s documents, and on those that it couldn’t have drawn."
        for round, doubt in self.scope.doubts.items():
            yield Note(
                "not_random", f"Round {round.number} is no random sample: it {doubt.reason}. {own_use}"
            )
        for round in self.design.unpooled:
            yield Note(
                "not_pooled",
                f"Round {round.number} can’t be pooled with the larger sample, as documents were taken out "
                f"between the draws, not at random. {own_use}",
            )
        if beyond := int((~self.covered).sum()):
            yield Note(
                "not_covered",
                f"The estimate leaves out {counted(beyond, 'document')} that couldn’t have been drawn: "
                "imported later, examples in the guideline, or labelled in a round that isn’t counted here. "
                "To cover them, count that round too, or draw another sample from all documents.",
            )
        if missing := missing_in_words(self.missing):
            yield Note(
                "missing",
                f"Left out of the sample: {missing}. If those differ from the rest, the estimate is off by "
                "more than its interval says.",
            )
        if self.missing.assisted:
            assisted = counted(self.missing.assisted, "document")
            yield Note("assisted", f"Left out, since suggestions pull labels towards the model: {assisted}.")
        if len(revisions := {round.revision.number for round in self.scope.rounds}) > 1:
            yield Note(
                "revisions",
                f"The labels follow {numbered('revision', revisions)} of the guideline. Pool them only if "
                "the question means the same in each.",
            )


def missing_in_words(missing: Missing) -> str:
    counts = ((getattr(missing, name), words) for name, words in MISSING.items())
    return ", ".join(f"{counted(count, 'document')} {words}" for count, words in counts if count)
