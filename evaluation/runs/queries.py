from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Protocol, TypeVar

import msgspec
from django.db.models import BigIntegerField, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import Http404

from annotation.documents.models import Document
from annotation.errors import Conflict
from annotation.files.writers import batched
from annotation.projects.models import Member, Project
from annotation.projects.roles import Permission
from annotation.rounds.models import Round
from evaluation.agreement.queries import rounds_asking
from evaluation.gold.models import GoldVersion
from evaluation.gold.queries import find_versions, get_version, newest_versions
from evaluation.runs.models import Details, Run, RunKind, RunSource, Score
from evaluation.runs.results import PredictedDocument, RunSummary, StoredResult, decoded
from evaluation.runs.scopes import Scope, ScopeAddress
from evaluation.scoring.performance.results import Scorecard
from evaluation.splits.models import Split, SplitKind
from evaluation.splits.seal import sealed_splits
from evaluation.stats.estimate import Estimate

DOCUMENTS_AT_ONCE = 900
ROUNDS_OFFERED = 5


def scores_in(project: Project) -> QuerySet[Score]:
    """The project's scores, oldest first, with `replaced_by` and the rows that lists show."""
    scores = Score.objects.filter(run__project=project)
    scores = scores.annotate(replaced_by=_replacement())  # type: ignore[no-redef]
    related = scores.select_related("run__author").prefetch_related("gold", "split", "run__project")
    return related.order_by("run", "pk")


def _replacement() -> Subquery:
    """The latest run, not withdrawn, after a score's own: of the same model, seed and documents."""
    scores = Score.objects.alias(seed=_comparable("run__seed"), split_key=_comparable("split"))
    later = scores.filter(
        Q(part=OuterRef("part")) | Q(part=""),
        partial=False,
        gold=OuterRef("gold"),
        run__gt=OuterRef("run"),
        run__withdrawn_at=None,
        run__kind=OuterRef("run__kind"),
        run__model=OuterRef("run__model"),
        seed=_comparable(OuterRef("run__seed")),
        split_key=_comparable(OuterRef("split")),
    )
    return Subquery(later.order_by("-run").values("run")[:1])


def _comparable(number: str | OuterRef) -> Coalesce:
    """The number, with -1 for null, since in SQL null doesn't equal null."""
    return Coalesce(number, -1, output_field=BigIntegerField())


def get_run(project: Project, pk: int) -> Run:
    run = project.runs.select_related("author", "revision").filter(pk=pk).first()
    if run is None:
        raise Http404(f"This project has no run {pk}.")
    return run


def find_score(
    project: Project, run: int, gold: int | None = None, split: int | None = None, part: str = ""
) -> Score | None:
    """A run's first score of those that fit. A gold version alone means all of it, if there is such a one."""
    scores = scores_in(project).filter(run=run)
    if split:
        scores = scores.filter(split__number=split)
    if gold:
        scores = scores.filter(gold__number=gold)
    found = list(scores)
    exact = [score for score in found if gold and score.part == part and bool(score.split) == bool(split)]
    # A run that was uploaded for all folds is on each fold's leaderboard too.
    score = next(iter(exact or [one for one in found if not part or one.part in (part, "")]), None)
    if score is None and (gold or split):
        which = f"gold version {gold}" if gold and not split else "those documents"
        raise Http404(f"This project has no run {run} that was scored on {which}.")
    return score


def get_score(
    project: Project, run: int, gold: int | None = None, split: int | None = None, part: str = ""
) -> Score:
    if score := find_score(project, run, gold, split, part):
        return score
    raise Conflict(f"Run {get_run(project, run).pk} has yet to be scored on gold.", code="not_scored")


def scope_for(run: Run, address: ScopeAddress) -> Scope:
    """The scope to score a run on. Without a split, that is the part that it was uploaded for, if any."""
    if address.split or address.part:
        return address.find(run.project)
    return Scope(get_version(run.project, address.gold), run.split, run.part)


def earlier_scopes(run: Run, gold: GoldVersion) -> list[Scope]:
    """The parts on which a run has been scored in other versions, in this one."""
    scores = run.scores.exclude(gold=gold).order_by("pk")
    return list(dict.fromkeys(Scope(gold, score.split, score.part) for score in scores))


def usual_scopes(run: Run, gold: GoldVersion) -> list[Scope]:
    """The run's `earlier_scopes`. For a run without a score, all of the version."""
    scopes = earlier_scopes(run, gold)
    if not scopes and Scope(gold).tested(sealed_splits(gold.project)).exists():
        raise Conflict(
            "It has never been scored, and would meet a sealed test part. Choose a part on its page."
        )
    return scopes or [Scope(gold)]


def listed_runs(project: Project, *, gold: int | None, model: str) -> QuerySet[Run, tuple[int, int | None]]:
    """A row for each score, and for each run without one, newest first. `with_scores` loads them."""
    runs = project.runs.filter(model=model) if model else project.runs.all()
    if gold is not None:
        runs = runs.filter(scores__gold=get_version(project, gold))
    return runs.values_list("pk", "scores").order_by("-pk", "-scores")


def with_scores(project: Project, rows: Sequence[tuple[int, int | None]]) -> list[tuple[Run, Score | None]]:
    runs = project.runs.select_related("author").prefetch_related("revision").in_bulk([pk for pk, _ in rows])
    scores = scores_in(project).prefetch_related("gold__revision").in_bulk([pk for _, pk in rows if pk])
    return [(runs[run], scores.get(score)) for run, score in rows]


def versions_to_score(project: Project, numbers: Sequence[int] = ()) -> list[GoldVersion]:
    """As `find_versions`, but a project without gold is a conflict."""
    versions = find_versions(project, numbers) if numbers else newest_versions(project)
    if not versions:
        raise Conflict("Models are scored against gold, and there is none yet.")
    return versions


def has_several_questions(project: Project) -> bool:
    """Whether more than one question has gold."""
    return project.gold_versions.order_by().values("question_key").distinct().count() > 1


def unscored_runs(gold: GoldVersion) -> QuerySet[Run]:
    """The question's runs that aren't withdrawn, and have no score on this version."""
    runs = gold.project.runs.filter(question_key=gold.question_key, withdrawn_at=None)
    return runs.exclude(scores__gold=gold).order_by("pk")


def runs_of_model(
    project: Project, model: str, question: str, split: Split | None, part: str
) -> QuerySet[Run]:
    """The runs that would share a leaderboard's row with one of this name, on any gold version."""
    where = {"split": split} | ({} if split and split.kind == SplitKind.KFOLD else {"part": part})
    scored = Score.objects.filter(run__project=project, **where).values("run")
    runs = project.runs.filter(model=model, question_key=question, withdrawn_at=None)
    return runs.filter(Q(**where) | Q(pk__in=scored))


def rounds_beside(member: Member, run: Run) -> list[Round]:
    """The latest rounds beside whose annotators the member can set the run."""
    if run.kind == RunKind.CLUSTERS or not member.may(Permission.REVIEW):
        return []
    return rounds_asking(member.project, run.question_key)[-ROUNDS_OFFERED:]


def may_change(member: Member, run: Run) -> bool:
    return member.may(Permission.MANAGE) or (
        member.may(Permission.UPLOAD_RUNS) and run.author_id == member.pk
    )


def run_summary(run: Run, score: Score | None) -> RunSummary:
    """The run's row in a list. The metrics' notes name single categories, so they are left out."""
    counts = score or run
    return RunSummary(
        id=run.pk,
        model=run.model,
        seed=run.seed,
        kind=RunKind(run.kind),
        question=run.question_key,
        revision=run.revision.number,
        source=RunSource(run.source),
        gold=score.gold.number if score else None,
        split=score.scope.address.split if score else None,
        part=counts.part,
        author=run.author.name,
        created_at=run.created_at,
        withdrawn=run.withdrawn_at is not None,
        replaced_by=score.replaced_by if score else None,
        documents=counts.documents,
        abstained=counts.abstained,
        partial=bool(score and score.partial),
        metrics=without_notes(score.metrics if score else {}),
        on_answered=score.on_answered if score else {},
        positive=score.positive if score else "",
        assisted_left_out=(score.gold.assisted or None) if score else None,
    )


def without_notes(metrics: Mapping[str, Estimate]) -> dict[str, Estimate]:
    return {name: replace(estimate, note=None) for name, estimate in metrics.items()}


def scorecard_of(member: Member, score: Score) -> Scorecard:
    """All of a score's figures. Refuses a member from whom its labels are withheld."""
    score.scope.hand_out(member)
    stored = Details.objects.values_list("scorecard", flat=True).get(score=score)
    return msgspec.json.decode(stored, type=Scorecard)


def document_results(member: Member, score: Score) -> list[StoredResult]:
    """Each document's result, the most confident errors first. Refuses as `scorecard_of` does."""
    score.scope.hand_out(member)
    stored = Details.objects.values_list("outcomes", flat=True).get(score=score)
    return msgspec.json.decode(stored, type=list[StoredResult])


class HasDocument(Protocol):
    @property
    def document(self) -> int: ...


Row = TypeVar("Row", bound=HasDocument)


def with_documents(rows: Sequence[Row]) -> Iterator[tuple[Row, Document]]:
    for chunk in batched(rows, DOCUMENTS_AT_ONCE):
        documents = Document.objects.only("key", "text").in_bulk([row.document for row in chunk])
        yield from ((row, documents[row.document]) for row in chunk)


def predicted_documents(results: Sequence[StoredResult]) -> Iterator[PredictedDocument]:
    for stored, document in with_documents(results):
        row = decoded(stored)
        yield PredictedDocument(
            document.key, document.text, row.gold, row.predicted, row.loss, row.confidence
        )
