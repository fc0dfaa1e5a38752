"""The rules for the rows of the `evaluation` app."""

import secrets
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from annotation.documents.models import Document
from annotation.labels.models import Label, Voiding
from annotation.projects.models import Member
from evaluation.adjudication.latest_answers import basis_of
from evaluation.adjudication.models import Adjudication
from evaluation.agreement.models import CauseTag
from evaluation.gold.models import GoldItem, GoldVersion
from evaluation.language_models.models import Completion, Prompt, Reason
from evaluation.language_models.recipes import Recipe as ModelRecipe
from evaluation.learner.recipes import LearnerRecipe
from evaluation.moving.columns import RECIPES, Model
from evaluation.moving.reading import check_no_nul
from evaluation.moving.staging.stored import Rule, StagedProject, require
from evaluation.runs.models import Payload, Run, RunKind, Score, Training
from evaluation.scoring import performance_class
from evaluation.scoring.performance.metrics import METRICS
from evaluation.splits.models import Assignment


def _cause_tag(row: Any, staged: StagedProject) -> None:
    require(row.question in staged.rounds[row.round].revision.questions, "Its round has no such question.")


def _adjudication(row: Any, staged: StagedProject) -> None:
    """Its `basis` is a digest of members' keys. One that no longer fits its own labels stays as it is."""
    revision = staged.revisions[row.revision]
    question = revision.questions[row.question_key]
    if row.value is not None:
        row.value = staged.answer(question, row.value, row.document)
    for label in row.labels:
        label["value"] = staged.answer(question, label["value"], row.document)
    old = {staged.old_members.get(label["annotator"], 0): label["value"] for label in row.labels}
    if 0 not in old and row.basis == basis_of(revision.number, old):
        new = {staged.keys(Member).new(member): value for member, value in old.items()}
        row.basis = basis_of(revision.number, new)


def _gold_version(row: Any, staged: StagedProject) -> None:
    require(row.question_key in staged.revisions[row.revision].questions, "It is of no question.")
    if recipe := row.recipe_json:
        require(recipe.rounds and recipe.question == row.question_key, "Its recipe is of another version.")
    row.last_label = staged.keys(Label).last_up_to(row.last_label)
    voidings = staged.keys(Voiding).packed(np.array(row.voidings, dtype=np.int64))
    row.voidings = voidings[voidings > 0].tolist()  # One goes when its annotator's labels are erased.


def _gold_item(row: Any, staged: StagedProject) -> None:
    question, member = staged.versions[row.version].question, staged.keys(Member).new
    row.value = staged.answer(question, row.value, row.document)
    row.labels = [(member(old), staged.answer(question, value, row.document)) for old, value in row.labels]


def _assignment(row: Any, staged: StagedProject) -> None:
    require(row.part in staged.parts[row.split], "Its split has no such part.")


def _check_part(row: Any, staged: StagedProject) -> None:
    require(not row.part or row.part in staged.parts[row.split], "Its split has no such part.")


def _prompt(row: Any, staged: StagedProject) -> None:
    """With its own digest, a job here could take the file's replies for those of a server here."""
    row.digest = secrets.token_hex(32)
    msgspec.json.decode(row.schema, type=dict[str, Any])


def _run(row: Any, staged: StagedProject) -> None:
    require(row.question_key in staged.revisions[row.revision].questions, "It is of no question.")
    _check_part(row, staged)
    row.recipe = recipe = msgspec.convert(row.recipe, RECIPES[row.source])
    if isinstance(recipe, LearnerRecipe):
        require(recipe.curve.metric in METRICS, "Its learning curve is of no metric.")
    elif isinstance(recipe, ModelRecipe):
        require(recipe.abstentions.keys() <= set(Reason.values), "It abstains for an unknown reason.")
        row.recipe = replace(
            recipe,
            url="",
            prompt_id=staged.keys(Prompt).new(recipe.prompt_id),
            last_completion=staged.keys(Completion).last_up_to(recipe.last_completion),
        )


def _payload(row: Any, staged: StagedProject) -> None:
    run, old = staged.runs[row.run], np.frombuffer(row.documents, "<i8")
    check_no_nul(row.labels)
    labels = msgspec.json.decode(row.labels, type=list[Any])
    sizes = 0 < len(old) == len(labels) == run.documents and labels.count(None) == run.abstained
    require(sizes and (old[1:] > old[:-1]).all(), "Its documents and predictions don't fit.")
    documents = staged.keys(Document).packed(old)
    performance = performance_class(run.question)(run.question)
    if run.kind == RunKind.CLUSTERS:
        performance = performance.clustering()
    if question := performance.prediction_question(beyond_scale=True):
        labels = [
            None if label is None else staged.answer(question, label, document)
            for label, document in zip(labels, documents.tolist(), strict=True)
        ]
    else:
        msgspec.convert(labels, list[str | None])
    order = np.argsort(documents)
    row.documents, row.labels = documents[order].tobytes(), msgspec.json.encode([labels[at] for at in order])
    if row.scores:
        scores = np.frombuffer(row.scores, "<f8").reshape(len(old), len(performance.keys))
        fit = performance.takes_scores and ((scores >= 0) & (scores <= 1 + 1e-9)).all()
        require(fit, "Its scores aren't probabilities.")
        row.scores = scores[order].tobytes()


def _training(row: Any, staged: StagedProject) -> None:
    row.documents = staged.keys(Document).packed(np.frombuffer(row.documents, "<i8")).tobytes()


def _score(row: Any, staged: StagedProject) -> None:
    same = staged.runs[row.run].question_key == staged.versions[row.gold].question_key
    require(same, "Its run and its gold are of different questions.")
    _check_part(row, staged)


RULES: dict[Model, Rule] = {
    CauseTag: _cause_tag,
    Adjudication: _adjudication,
    GoldVersion: _gold_version,
    GoldItem: _gold_item,
    Assignment: _assignment,
    Prompt: _prompt,
    Run: _run,
    Payload: _payload,
    Training: _training,
    Score: _score,
}
