"""The methods paragraph: how a gold version was made, in sentences for a paper."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from django.db.models import QuerySet

from annotation.documents.models import Document
from annotation.guidelines.queries import key_mapping
from annotation.projects.services import members_named
from annotation.question_types import Question
from annotation.question_types.follow_ups import condition_in_words
from annotation.rounds.design import Order, SampleSource
from annotation.rounds.models import Round
from annotation.rounds.sampling import was_least_sure
from annotation.web.components import counted, percent
from evaluation.gold.models import GoldVersion
from evaluation.gold.queries import on_void_labels, withdrawn_since
from evaluation.gold.recipes import Recipe
from evaluation.ranking.sentences import sides
from evaluation.releases import team
from evaluation.releases.annotations import RoundFacts, deciding_experts, unfinished
from evaluation.reports.formatting import in_prose, listed, numbered
from evaluation.runs.budget import scores_on_test
from evaluation.scoring import agreement_class, consensus_for
from evaluation.scoring.agreement.measures import MEASURES
from evaluation.scoring.consensus.results import AMONG_LABELS, Outcome, Strategy
from evaluation.splits.exports import GoldExport
from evaluation.splits.models import Split, SplitKind
from evaluation.splits.seal import exposed, informed_modellers, not_blind

MOST_NAMED = 12
"""The most categories that the paragraph lists."""


def methods_paragraph(gold: GoldExport, rounds: Sequence[RoundFacts], split: Split | None) -> str:
    version = gold.version
    sentences = [*_task(version, rounds)]
    if condition := condition_in_words(version.question, version.revision.questions):
        sentences.append(f"It was asked only if {condition}, and all figures are of the labels where it was.")
    if version.recipe:
        sentences += [*_labelling(version, rounds), *team.sentences(dict.fromkeys(version.rounds, version))]
        sentences += [
            *_settling(version, version.recipe, rounds),
            *team.voided_later(len(on_void_labels(version))),
            *team.erased_later([version]),
        ]
        sentences += adjudicating(
            deciding_experts(version), {pk for facts in rounds for pk in facts.annotators}
        )
    else:
        sentences.append(
            f"The gold labels of {counted(version.size, 'document')} were imported ready-made, so there is "
            "no record here of their annotators or agreement."
        )
    sentences += team.assisted_gold(version.assisted)
    if gone := withdrawn_since(version):
        sentences.append(
            f"{counted(gone, 'document')} withdrawn later {'is' if gone == 1 else 'are'} left out of this "
            f"release, which leaves {version.size - gone:,}."
        )
    if unlisted := {document for facts in rounds for document in facts.withdrawn}:
        sentences.append(
            f"The rounds’ figures include {counted(len(unlisted), 'withdrawn document')}, whose texts and "
            "labels are not in this release."
        )
    if split:
        documents = Document.with_staged.filter(pk__in=gold.items.values("document"))
        sentences += splitting(split, documents, [version], sealed=gold.withheld)
    return " ".join(sentences)


def _answers(question: Question) -> str:
    names = [category.name for category in question.categories]
    return consensus_for(question).task + (f" ({listed(names)})" if 0 < len(names) <= MOST_NAMED else "")


def _task(version: GoldVersion, rounds: Sequence[RoundFacts]) -> Iterator[str]:
    def choices(question: Question) -> object:
        return consensus_for(question).task, {category.key for category in question.categories}

    question = version.question
    revisions = dict.fromkeys(facts.round.revision for facts in rounds)
    others = [r for r in revisions if choices(r.question(question.key)) != choices(question)]
    if not others:
        yield f"Each document was labelled for “{question.name}” with {_answers(question)}."
        return
    yield f"The gold answers “{question.name}” with {_answers(question)}."
    for revision in others:
        which = numbered("round", (f.round.number for f in rounds if f.round.revision == revision))
        merged = any(old != new for old, new in key_mapping(question.key, revision, version.revision).items())
        later = ", and categories were merged afterwards" if merged else ""
        yield f"In {which}, annotators answered with {_answers(revision.question(question.key))}{later}."


def reading(rounds: Collection[Round]) -> Iterator[str]:
    if in_order := [round.number for round in rounds if round.order == Order.READING]:
        yield f"In {numbered('round', in_order)}, passages were given in reading order."
    if around := [round.number for round in rounds if round.showed_neighbours]:
        yield f"In {numbered('round', around)}, annotators could read the text before and after each passage."
    yield from sides(rounds)


def _labelling(version: GoldVersion, rounds: Sequence[RoundFacts]) -> Iterator[str]:
    people = len({annotator for facts in rounds for annotator in facts.annotators})
    guided = [f.round for f in rounds if not f.round.imported and f.round.revision.guideline.strip()]
    guideline = f"{numbered('revision', (round.revision.number for round in guided))} of a written guideline"
    following = f", following {guideline}" if len(guided) == len(rounds) else ""
    noun = "simulated annotator" if version.project.simulated else "annotator"
    yield (
        f"In all, {counted(people, noun)} gave "
        f"{counted(sum(facts.labels for facts in rounds), 'label')} in {counted(len(rounds), 'round')}"
        f"{following}."
    )
    if imported := [facts.round.number for facts in rounds if facts.round.imported]:
        yield f"The labels of {numbered('round', imported)} were made elsewhere and imported."
    if guided and not following:
        yield f"In {numbered('round', (round.number for round in guided))}, annotators followed {guideline}."
    yield from reading([facts.round for facts in rounds])
    if not rounds:
        return
    headline = rounds[0].agreement.headline
    if any(facts.agreement.documents for facts in rounds):
        measure = agreement_class(version.question, headline).headline_name
        yield (
            f"Agreement was measured before adjudication by {measure}, with intervals from resampling "
            "documents."
        )
    for facts in rounds:
        summary = facts.agreement
        size = round_size(facts)
        if not summary.documents:
            yield f"In round {facts.round.number} ({size}), agreement is unknown."
            continue
        tolerance = consensus_for(facts.round.revision.question(version.question_key)).tolerance
        alike = f"numbers within {tolerance:g} of each other" if tolerance else "the same answer"
        yield (
            f"In round {facts.round.number} ({size}), {MEASURES[headline].short} was "
            f"{in_prose(summary.figures[headline])}, and two annotators of a document gave {alike} "
            f"{percent(summary.figures['raw_agreement'].value)} of the time."
        )
    if len({frozenset(facts.annotators) for facts in rounds if facts.agreement.documents}) > 1:
        yield "The rounds had different annotators, so these figures don’t show whether agreement changed."
    if pilots := [facts.round.number for facts in rounds if facts.superseded]:
        yield (
            f"The documents of {numbered('round', pilots)} were all labelled again "
            "under a later revision, so none of those labels entered the gold."
        )
    if len(rounds) - len(pilots) > 1:
        yield "On each document, every annotator’s last label under the newest revision counted."


def round_size(facts: RoundFacts) -> str:
    sample = facts.round.sample
    chosen = f" from round {sample.round}" if sample.source == SampleSource.ROUND else ""
    if was_least_sure(facts.round):
        chosen += ", chosen as those that a model was least sure of"
    elif facts.round.for_disagreement:
        chosen += ", chosen for earlier disagreement"
    if sample.by_run:
        chosen += ", drawn in equal numbers from a model’s predicted categories"
    return f"{counted(facts.documents, 'document')}{chosen}, with {_overlap(facts)}"


def _overlap(facts: RoundFacts) -> str:
    shared = facts.agreement.documents
    which = "blind ones with two or more" if facts.blind_only else "with two or more"
    measured = f"; agreement is over the {shared:,} {which}" if shared < facts.documents else ""
    if facts.fewest == facts.most:
        return f"{counted(facts.most, 'label')} each{measured if facts.blind_only else ''}"
    return f"{facts.fewest} to {facts.most} labels each{measured}"


def _settling(version: GoldVersion, recipe: Recipe, rounds: Sequence[RoundFacts]) -> Iterator[str]:
    named = {member.pk for member in members_named(version.project, recipe.leave_out).values()}
    if excluded := named & {annotator for facts in rounds for annotator in facts.annotators}:
        yield (
            f"The labels of {counted(len(excluded), 'annotator')} were left out of the gold, but not "
            "of these figures."
        )
    if recipe.tolerance:
        yield f"Numbers within {recipe.tolerance:g} of each other counted as agreeing, and were averaged."
    kept = {
        Outcome.UNANIMOUS: "on which all labels agreed",
        Outcome.SINGLE: "with a single label",
        Outcome.MAJORITY: f"settled by taking {version.consensus.rule}",
        Outcome.DAWID_SKENE: "settled by the model of Dawid and Skene (1979)",
        Outcome.EXPERT: "decided by an expert",
    }
    short = f" or a winning share under {percent(recipe.min_share)}" if recipe.min_share else ""
    unsettled = "a disagreement" if recipe.strategy == Strategy.EXPERT else f"a tie{short}"
    left_out = {
        Outcome.UNRESOLVED: f"that no expert had decided after {unsettled}",
        Outcome.DISPUTED: "on which labels disagreed (so the rest are easier than the whole)",
        Outcome.DISCARDED: "that an expert discarded",
        Outcome.TOO_FEW_LABELS: f"with fewer than {counted(recipe.min_labels, 'label')}"
        if recipe.min_labels > 1
        else "that nobody else had labelled",
        Outcome.WITHDRAWN: "that had been withdrawn",
        Outcome.UNANSWERED: "on which nobody answered",
        Outcome.NOT_ASKED: "on which the question didn’t apply",
    }
    counts = version.outcomes
    kept_parts = [f"{counts[key]:,} {words}" for key, words in kept.items() if key in counts]
    lost_parts = [f"{counts[key]:,} {words}" for key, words in left_out.items() if key in counts]
    if waiting := unfinished(version):
        lost_parts.append(f"{waiting:,} still short of labels in an open round")
    yield f"The gold has {counted(version.size, 'document')}: {listed(kept_parts)}."
    if AMONG_LABELS in version.notes:
        yield AMONG_LABELS
    yield f"It leaves out {listed(lost_parts)}." if lost_parts else "No labelled document was left out."


def adjudicating(experts: set[int], annotators: set[int]) -> Iterator[str]:
    if not experts:
        return
    both = len(experts & annotators)
    if len(experts) == 1:
        yield f"One expert made these decisions, and was {'also' if both else 'not'} among the annotators."
    else:
        yield f"Of the {len(experts)} experts who made these decisions, {both or 'none'} had also annotated."


def splitting(
    split: Split,
    documents: QuerySet[Document],
    versions: Sequence[GoldVersion],
    *,
    sealed: QuerySet[Document],
) -> Iterator[str]:
    """How the released `documents` were split. `sealed` are those whose labels the release withholds."""
    size = Counter(split.assignments.filter(document__in=documents).values_list("part", flat=True))
    sizes = listed([f"{name} ({size[name]:,})" for name in split.part_names])
    parts = f"{len(split.parts)} folds" if split.kind == SplitKind.KFOLD else sizes
    keys = [version.question_key for version in versions]
    strata = "gold label"
    if split.versions:
        then = (
            "" if set(split.versions) >= {version.number for version in versions} else " as they stood then"
        )
        strata = f"the gold answers to {len(split.versions)} questions{then}"
    elif [split.gold] != list(versions):
        known = documents.filter(pk__in=split.gold.items.values("document")).count()
        labels = (
            "the labels"
            if [split.gold.question_key] == keys
            else f"the answers to “{split.gold.question.name}”"
        )
        some = f", which has {known:,} of them" if known < size.total() else ""
        strata = f"{labels} in gold version {split.gold.number}{some}"
    groups = f", as were documents with the same “{split.group_by}”" if split.group_by else ""
    yield f"The documents were split at random (seed {split.seed}) into {parts}, stratified by {strata}."
    yield f"Identical texts were kept together{groups}."
    if split.kept_out:
        also = ", weren’t labelled blind" if split.was_sealed and not_blind(split.project) else ""
        yield (
            f"When the split was drawn, {counted(split.kept_out, 'document')} could not enter the test part: "
            f"they, or documents kept with them, were examples in the guideline{also} or had been handed out."
        )
    if split.was_sealed:
        yield from _sealing(split, documents, keys, sealed)


def _sealing(
    split: Split, documents: QuerySet[Document], keys: Sequence[str], sealed: QuerySet[Document]
) -> Iterator[str]:
    """What the seal did, and all that is known to weaken it."""
    until = ""
    if split.unsealed_at:
        until = f" until {split.unsealed_at:%Y-%m-%d}"
    elif not sealed.exists():
        until = " until this release"
    budget = f"with a budget of {counted(split.test_budget, 'test run')} each"
    if out := documents.filter(pk__in=exposed(split)).count():
        yield (
            f"The test labels were withheld from modellers{until}, {budget}, but {out:,} of them had been "
            "open to modellers or released, and may have been seen."
        )
    else:
        yield f"The test labels were kept from modellers{until}, {budget}."
    if informed := informed_modellers(split):
        yield f"In another role, {counted(len(informed), 'modeller')} could see test labels."
    if uses := [use for key in keys for use in scores_on_test(split, key)]:
        early = sum(use.before_split for use in uses)
        before = f", {early:,} of them before the split was drawn" if early else ""
        yield f"So far, the test documents have been scored on {counted(len(uses), 'time')}{before}."
