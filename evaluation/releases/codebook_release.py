"""The methods paragraph and the dataset card of a release of several questions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.utils.functional import cached_property

from annotation.projects.services import members_named
from annotation.question_types.follow_ups import condition_in_words
from annotation.rounds.models import Round
from annotation.web.components import counted, percent
from evaluation.gold.models import GoldItem, GoldVersion
from evaluation.gold.queries import gold_values, on_void_labels
from evaluation.gold.recipes import SOURCES
from evaluation.gold.services import fingerprint
from evaluation.releases import card, methods, team
from evaluation.releases.annotations import RoundFacts, deciding_experts, round_facts
from evaluation.releases.card import DataFile, plain, table
from evaluation.releases.models import LICENCES
from evaluation.reports.formatting import figure, in_prose, listed, numbered
from evaluation.scoring.agreement.measures import MEASURES
from evaluation.scoring.consensus.results import AMONG_LABELS, Outcome
from evaluation.splits.models import Split
from evaluation.splits.wide_table import GoldTable

SETTLED = {
    Outcome.UNANIMOUS: "were unanimous",
    Outcome.SINGLE: "rest on a single label",
    Outcome.MAJORITY: "were settled by vote",
    Outcome.DAWID_SKENE: "were settled by the model of Dawid and Skene (1979)",
    Outcome.EXPERT: "were decided by an expert",
    Outcome.IMPORTED: "were imported ready-made",
}
LEFT_OUT = {
    Outcome.UNRESOLVED: "that no expert had decided",
    Outcome.DISPUTED: "on which labels disagreed (so the rest are easier than the whole)",
    Outcome.DISCARDED: "that an expert discarded",
    Outcome.TOO_FEW_LABELS: "with too few labels",
    Outcome.WITHDRAWN: "on withdrawn documents",
}
COLUMNS = """\
A row has the document's `id` and `text`, and the fields that annotators saw beside it. Each question has a \
column with its gold answer, and one ending in `_status`: `gold`, or why the answer is null, such as \
`not_asked`, `unresolved` or `withheld`. Where several categories may be chosen, each also has a column \
`QUESTION__CATEGORY` of 0 and 1. The `annotations` have a row for each annotator, under a pseudonym, with \
their answers to all questions."""


@dataclass(frozen=True)
class CodebookRelease:
    gold: GoldTable
    split: Split | None

    @cached_property
    def facts(self) -> dict[GoldVersion, list[RoundFacts]]:
        return {version: round_facts(version) for version in self.gold.versions}

    @cached_property
    def rounds(self) -> dict[Round, GoldVersion]:
        """Each round, with the newest of the versions that were built on it."""
        by_age = sorted(self.facts, key=lambda version: version.number or 0)
        last = {facts.round: version for version in by_age for facts in self.facts[version]}
        return dict(sorted(last.items(), key=lambda entry: entry[0].number or 0))

    @cached_property
    def annotators(self) -> set[int]:
        labels = (version.labels_in(round) for round, version in self.rounds.items())
        return {pk for some in labels for pk in some.values_list("annotator", flat=True).distinct()}

    @property
    def questions(self) -> str:
        return counted(len(self.gold.versions), "question")

    @cached_property
    def withheld(self) -> int:
        return self.gold.documents.filter(pk__in=self.gold.withheld[0]).count()

    @cached_property
    def methods(self) -> str:
        """It sums up the questions, so its length doesn't grow with their number."""
        versions, documents = self.gold.versions, self.gold.documents
        sentences = [f"The gold answers {self.questions} about {counted(documents.count(), 'document')}."]
        if follow_ups := sum(bool(version.question.ask_if) for version in versions):
            sentences.append(
                f"{counted(follow_ups, 'question was a follow-up,questions were follow-ups')}: agreement is "
                "among the labels where one was asked, and it has gold only where the earlier gold asks it."
            )
        if self.rounds:
            sentences += self._labelling()
        sentences += team.sentences({round: version for version in versions for round in version.rounds})
        sentences += self._settling()
        sentences += team.voided_later(len(set().union(*map(on_void_labels, versions))))
        assisted = GoldItem.objects.filter(
            version__in=[one for one in versions if one.assisted], assisted=True
        )
        sentences += team.assisted_gold(assisted.values("document").distinct().count())
        if self.split:
            sentences += methods.splitting(self.split, documents, versions, sealed=self.gold.withheld[0])
        return " ".join(sentences)

    def _labelling(self) -> Iterator[str]:
        noun = "simulated annotator" if self.gold.project.simulated else "annotator"
        every = [facts for some in self.facts.values() for facts in some]
        yield f"In all, {counted(len(self.annotators), noun)} worked in {counted(len(self.rounds), 'round')}."
        if guided := [r for r in self.rounds if not r.imported and r.revision.guideline.strip()]:
            revisions = numbered("revision", (round.revision.number for round in guided))
            which = numbered("round", (round.number for round in guided))
            yield f"In {which}, they followed {revisions} of a written guideline."
        if imported := [round.number for round in self.rounds if round.imported]:
            yield f"The labels of {numbered('round', imported)} were made elsewhere and imported."
        yield from methods.reading(self.rounds)
        for round in self.rounds:
            own = [facts for facts in every if facts.round == round]
            widest, figures = max(own, key=lambda facts: facts.labels), dict[str, list[float]]()
            for summary in (facts.agreement for facts in own):
                if (value := summary.figures[summary.headline].value) is not None:
                    figures.setdefault(MEASURES[summary.headline].short, []).append(value)
            ranges = [f"{name} was {_range(values)}" for name, values in figures.items()]
            yield (
                f"In round {round.number} ({methods.round_size(widest)}), "
                f"{f'before adjudication, {listed(ranges)}' if ranges else 'agreement is unknown'}."
            )
        if any(facts.withdrawn for facts in every):
            yield "These figures include withdrawn documents, whose texts and labels are not in this release."

    def _settling(self) -> Iterator[str]:
        versions = self.gold.versions
        counts = sum((Counter(version.outcomes) for version in versions), Counter[str]())
        total = sum(counts[source] for source in SOURCES)
        kept, lost = (
            [f"{counts[key]:,} {words}" for key, words in names.items() if counts[key]]
            for names in (SETTLED, LEFT_OUT)
        )
        yield f"Of the {total:,} gold answers, {listed(kept)}."
        if any(AMONG_LABELS in version.notes for version in versions):
            yield AMONG_LABELS
        if lost:
            yield f"The gold lacks further answers: {listed(lost)}."
        if gone := total - sum(v.items.filter(document__withdrawn_at=None).count() for v in versions):
            yield f"This release leaves out {counted(gone, 'answer')} on documents that were withdrawn later."
        yield from team.erased_later(versions)
        recipes = [version.recipe for version in versions if version.recipe]
        if shares := sorted({recipe.min_share for recipe in recipes} - {0}):
            yield f"A vote needed a winning share of {' or '.join(map(percent, shares))}."
        names = [name for recipe in recipes for name in recipe.leave_out]
        if excluded := self.annotators & {one.pk for one in members_named(self.gold.project, names).values()}:
            yield f"The labels of {counted(len(excluded), 'annotator')} count only for agreement."
        yield from methods.adjudicating(set().union(*map(deciding_experts, versions)), self.annotators)

    def card(self, licence: str, files: Sequence[DataFile], digest: str) -> str:
        return card.with_header(self.gold.project, licence, files, digest, self._body(licence, files))

    def _body(self, licence: str, files: Sequence[DataFile]) -> Iterator[str]:
        size = counted(self.gold.documents.count(), "document")
        yield from card.opening(
            self.gold.project,
            f"{size} with gold answers to {self.questions}.",
            self.methods,
        )
        if self.rounds:
            yield "## Agreement"
            yield "Intervals are from resampling documents. Labels lack an answer where it wasn't asked for."
            columns = [
                "Question",
                "Round",
                "Documents",
                "Answers",
                "Labels without one",
                "Measure",
                "Agreement",
            ]
            yield table(columns, self._agreement_rows())
        yield "## Codebook"
        yield from self._codebook()
        if self.withheld:
            yield card.withheld_note("Each answer", self.withheld)
        yield from card.files_section(self.gold.project, files, COLUMNS)
        yield "## Versions and licence"
        yield table(["Question", "Gold version", "Made", "Fingerprint"], map(self._version_row, self.facts))
        yield f"Licence: {LICENCES[licence]}."

    def _agreement_rows(self) -> Iterator[Sequence[object]]:
        for version, rounds in self.facts.items():
            for facts in rounds:
                labels = version.labels_in(facts.round).count()
                headline = facts.agreement.headline
                sizes = facts.agreement.documents, facts.labels, labels - facts.labels
                measured = MEASURES[headline].name, in_prose(facts.agreement.figures[headline])
                yield version.question_key, facts.round.number, *sizes, *measured

    def _codebook(self) -> Iterator[str]:
        """The questions that have gold, and the others that annotators answered."""
        by_key = {version.question_key: version for version in self.gold.versions}
        revisions = sorted({round.revision for round in self.rounds}, key=lambda one: -one.number)
        newest = max((version.revision for version in by_key.values()), key=lambda one: one.number)
        asked_in = {key: one for one in reversed([newest, *revisions]) for key in one.questions}
        for key in dict.fromkeys([*newest.questions, *by_key, *asked_in]):
            version = by_key.get(key)
            questions = (version.revision if version else asked_in[key]).questions
            question = questions[key]
            yield f"### {plain(key)}" + (f": {plain(question.prompt)}" if question.prompt else "")
            condition = condition_in_words(question, questions)
            about = [
                f"Section: {plain(question.section)}." if question.section else "",
                question.description,
                f"Asked only if {plain(condition)}." if condition else "",
                version.consensus.value_note if version else "It has no gold in this release.",
            ]
            yield " ".join(filter(None, about))
            yield card.categories_table(question)

    def _version_row(self, version: GoldVersion) -> Sequence[object]:
        digest = "Not given, since guesses at sealed labels could be checked against it"
        if not self.withheld:
            digest = fingerprint(
                version.project, gold_values(version.items.filter(document__withdrawn_at=None))
            )
        return version.question_key, version.number, f"{version.created_at:%Y-%m-%d}", digest


def _range(values: Sequence[float]) -> str:
    """
    >>> _range([0.5, 0.9, 0.6]), _range([0.8])
    ('0.50 to 0.90 on 3 questions', '0.80 on 1 question')
    """
    ends = dict.fromkeys(figure(value, 2) for value in (min(values), max(values)))
    return f"{' to '.join(ends)} on {counted(len(values), 'question')}"
