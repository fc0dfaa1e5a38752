"""Trains the learner on texts and their answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from annotation.question_types import Question, Value
from evaluation.scoring import learner_class, performance_class
from evaluation.scoring.learner.curves import learning_curve
from evaluation.scoring.learner.results import LearningCurve
from evaluation.scoring.learner.targets import Targets
from evaluation.scoring.performance.predictions import Predictions
from evaluation.stats.arrays import Flags, Floats, Ints
from evaluation.stats.learning.cross_fitting import CrossFit, TrainingSet
from evaluation.stats.learning.linear import most_features
from evaluation.stats.learning.links import YesOrNo
from evaluation.stats.learning.ngrams import Vectoriser

SMALLER_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2)
SMALLEST_POINT = 8
ENOUGH_TO_TEST = 2_000
ASKED = 0.5
"""The least chance at which a follow-up gets an answer."""

Fitted: TypeAlias = tuple[TrainingSet, CrossFit]
"""With the models that have learnt from all of it."""


@dataclass(frozen=True)
class Learner:
    vectoriser: Vectoriser
    targets: Targets
    answers: CrossFit
    is_asked: CrossFit | None
    """For a follow-up."""
    by_centroids: bool
    curve: LearningCurve

    def predict(self, texts: Sequence[str], folds: Ints) -> Predictions:
        """It abstains where it expects that a follow-up isn't asked."""
        features, question = self.vectoriser(texts), self.targets.question
        found = self.targets.predictions(self.answers.expected(features, folds))
        if self.is_asked is None:
            return found
        asked = self.is_asked.expected(features, folds)[:, 0] >= ASKED
        if found.scores is not None:
            found.scores[~asked] = performance_class(question)(question).blind_score
        return replace(found, labels=_where(asked, found.labels))


def _where(asked: Flags, labels: Sequence[Value | None]) -> list[Value | None]:
    return [one if yes else None for one, yes in zip(labels, asked, strict=True)]


def train(
    question: Question,
    texts: Sequence[str],
    values: Sequence[Value | None],
    folds: Ints,
    progress: Callable[[float], object] = lambda share: None,
) -> Learner:
    """A value is None where a follow-up wasn't asked. The others must lie in two folds or more."""
    asked = np.array([value is not None for value in values])
    targets = learner_class(question)(question, [value for value in values if value is not None])
    table = targets.table().astype(np.float32)
    vectoriser = Vectoriser.fit(texts, most_features(table.shape[1]))
    features, learnt = vectoriser(texts), 0

    def on_fit(documents: int) -> None:
        nonlocal learnt
        learnt += documents
        progress(min(learnt / (2 * len(texts) * folds.max()), 1))

    everywhere = is_asked = None
    if not asked.all():
        everywhere = TrainingSet(features, csr_array(asked[:, None], dtype=np.float32), folds, YesOrNo())
        is_asked = everywhere.fit(np.unique(folds).tolist(), 1, on_fit)
        features, folds = features[asked], folds[asked]
    training = TrainingSet(features, table, folds, targets.link)
    answers = training.fit(np.unique(folds).tolist(), 1, on_fit)
    curve = _curve(
        targets, (training, answers), (everywhere, is_asked) if everywhere and is_asked else None, on_fit
    )
    return Learner(vectoriser, targets, answers, is_asked, not training.steps, curve)


def _curve(
    targets: Targets, answers: Fitted, is_asked: Fitted | None, on_fit: Callable[[int], object]
) -> LearningCurve:
    """With much gold, it is scored on only some of the folds, which saves fitting the rest again."""
    training = answers[0]
    folds, sizes = np.unique(training.folds, return_counts=True)
    tested = folds[: max(int(sizes.cumsum().searchsorted(ENOUGH_TO_TEST)) + 1, 2)].tolist()
    rows = np.concatenate([training.inside(fold)[:ENOUGH_TO_TEST] for fold in tested])
    features, own_folds = training.features[rows], training.folds[rows]

    def size(share: float) -> int:
        return round(np.mean([len(training.outside(fold, share)) for fold in tested]))

    def expected(fitted: Fitted, share: float) -> Floats:
        models = fitted[1] if share == 1 else fitted[0].fit(tested, share, on_fit)
        return models.expected(features, own_folds)

    def labels(share: float) -> Predictions:
        found = targets.predictions(expected(answers, share)).labels
        return Predictions(_where(expected(is_asked, share)[:, 0] >= ASKED, found) if is_asked else found)

    shares = [*(share for share in SMALLER_SHARES if size(share) >= SMALLEST_POINT), 1]
    performance = performance_class(targets.question)(targets.question)
    gold = [targets.values[row] for row in rows]
    return learning_curve(performance, gold, list(map(size, shares)), list(map(labels, shares)))
