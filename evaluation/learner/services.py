"""Trains the learner, and has it predict. Importing this loads scikit-learn."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import msgspec
import numpy as np
import sklearn

from annotation.documents.queries import context_fields
from annotation.documents.search import listed
from annotation.errors import Conflict
from annotation.jobs.attempts import Attempt
from annotation.projects.models import Project
from annotation.question_types import Question, Value
from annotation.rounds.sampling import was_least_sure
from annotation.web.components import counted
from evaluation.gold.models import GoldVersion
from evaluation.learner.loading import labels_to_learn, read_texts
from evaluation.learner.partitioning import Folds, check_enough
from evaluation.learner.queries import version_to_learn
from evaluation.learner.recipes import LearnerRecipe
from evaluation.runs.models import Run, RunSource, Training
from evaluation.runs.orders import RunOrder
from evaluation.runs.stored_predictions import Documents, RunPredictions
from evaluation.scoring.learner.training import Learner, train
from evaluation.scoring.performance.predictions import Predictions
from evaluation.splits.models import TRAIN, Split, SplitKind
from evaluation.splits.queries import find_split

MOST_SCORES = 13_000_000
"""Documents × categories. A run with more keeps only its labels."""
FEW_EXAMPLES = 5
TRAINED = 0.5
"""The share of the job's progress."""


@dataclass(frozen=True)
class LearnerRun:
    """A run that has yet to be stored."""

    run: Run
    predicted: RunPredictions
    training: Training


def train_and_predict(attempt: Attempt, order: RunOrder, gold: int, split_number: int | None) -> LearnerRun:
    member, project = attempt.member, attempt.member.project
    version, split = version_to_learn(member, gold, order.question), find_split(project, split_number)
    kfold = split if split and split.kind == SplitKind.KFOLD else None
    part, documents = TRAIN if split and not kfold else "", order.documents(member)
    attempt.progress(0, "Reading the gold")
    values, context = labels_to_learn(member, version, split, part), context_fields(project)
    check_enough(len(values))
    fields = _grouping_fields(project, split)
    texts = [text for some in read_texts(sorted(values), context, fields) for text in some]
    folds = Folds.of_split(kfold, texts, values) if kfold else Folds.draw(version, texts, values)
    learner = train(
        version.question,
        [text.text for text in texts],
        [values[text.document] for text in texts],
        folds.of(texts),
        lambda share: attempt.progress(TRAINED * share, "Learning"),
    )
    with_scores = len(documents) * len(version.question.categories) <= MOST_SCORES
    predicted = _predict(attempt, learner, folds, documents, context, fields, with_scores=with_scores)
    recipe = LearnerRecipe(
        gold=gold,
        split=split_number,
        part=part,
        documents=len(learner.targets.values),
        not_asked=len(values) - len(learner.targets.values),
        folds=folds.count,
        grouped_by=fields,
        context=context,
        by_centroids=learner.by_centroids,
        scikit_learn=sklearn.__version__,
        curve=learner.curve,
    )
    run = Run(
        project=project,
        author=member,
        model=order.model,
        question_key=version.question_key,
        revision=version.revision,
        source=RunSource.LEARNER,
        recipe=msgspec.to_builtins(recipe),
        notes=list(_notes(version, values, with_scores=with_scores)),
    )
    return LearnerRun(run, predicted, Training.of(run, sorted(values), folds_of=kfold))


def store_training(training: Training) -> None:
    """Call it in the transaction that has stored the run, which holds the project's lock."""
    if training.is_among(training.run.project.documents.filter(sealed=True)):
        raise Conflict("A test part was sealed while the learner was training on it. Train it again.")
    training.save()


def _grouping_fields(project: Project, split: Split | None) -> list[str]:
    """The field that the split keeps together or, without a split, those of all."""
    return sorted({one.group_by for one in ([split] if split else project.splits.all()) if one.group_by})


def _predict(
    attempt: Attempt,
    learner: Learner,
    folds: Folds,
    documents: Documents,
    context: list[str],
    fields: list[str],
    *,
    with_scores: bool,
) -> RunPredictions:
    read: list[int] = []
    labels: list[Value] = []
    scores = []
    for texts in read_texts(documents.tolist(), context, fields):
        done = f"Predicting: {len(read):,} of {len(documents):,}"
        attempt.progress(TRAINED + (1 - TRAINED) * len(read) / len(documents), done)
        found = learner.predict([text.text for text in texts], folds.of(texts))
        read += [text.document for text in texts]
        labels += found.labels
        if with_scores and found.scores is not None:
            scores.append(found.scores)
    if not read:
        raise Conflict("The documents to predict have been deleted meanwhile.")
    return RunPredictions(np.array(read), Predictions(labels, np.vstack(scores) if scores else None))


def _notes(version: GoldVersion, values: Mapping[int, Value], *, with_scores: bool) -> Iterator[str]:
    yield from _on_rare_categories(version.question, values)
    if any(map(was_least_sure, version.rounds)):
        yield (
            "Some of its gold was chosen because a model was unsure of it. Those documents are harder than "
            "most, so its scores on this gold are likely lower than they would be on a random sample."
        )
    if assisted := version.items.filter(assisted=True, document__in=listed(values)).count():
        yield (
            f"The gold of {counted(assisted, 'document')} that it learnt from rests on assisted labels. "
            "Those lean towards the model that was shown, so the learning curve may be too high."
        )
    if not with_scores:
        yield (
            "With so many documents and categories, the run keeps no probabilities. To draw the documents "
            f"that it is least sure of, predict {MOST_SCORES // len(version.question.categories):,} or fewer."
        )


def _on_rare_categories(question: Question, values: Mapping[int, Value]) -> Iterator[str]:
    sizes = Counter(key for value in values.values() if value is not None for key in question.keys_in(value))
    of_all = f"Of the {len(question.categories):,} categories"
    if absent := len(question.categories) - len(sizes):
        yield f"{of_all}, {absent:,} had no example to learn from, and can’t be predicted."
    if rare := sum(size < FEW_EXAMPLES for size in sizes.values()):
        yield f"{of_all}, {rare:,} had fewer than {FEW_EXAMPLES} examples, and will often be missed."
