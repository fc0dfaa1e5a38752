from django.db.models import QuerySet
from django.http import Http404

from annotation.projects.models import Member, Project
from annotation.projects.roles import Permission
from evaluation.gold.models import GoldVersion
from evaluation.gold.queries import get_version
from evaluation.runs.models import Run, Score


def scores_in(project: Project) -> QuerySet[Score]:
    """Oldest first, with all that lists show."""
    scores = Score.objects.filter(run__project=project).select_related("run__author")
    return scores.prefetch_related("gold", "run__split", "run__project").order_by("run", "pk")


def get_score(project: Project, run: int, gold: int | None = None) -> Score:
    """A run's score on a gold version; by default on the one that it was uploaded for."""
    scores = scores_in(project).filter(run=run)
    if score := (scores.filter(gold__number=gold) if gold else scores).first():
        return score
    raise Http404(
        f"This project has no run {run}" + (f" that was scored on gold version {gold}." if gold else ".")
    )


def listed_scores(project: Project, *, gold: int | None, model: str) -> QuerySet[Score]:
    """Newest first: on one gold version and of one model, where those are given."""
    scores = scores_in(project).reverse()
    if gold is not None:
        scores = scores.filter(gold=get_version(project, gold))
    return scores.filter(run__model=model) if model else scores


def unscored_runs(gold: GoldVersion) -> QuerySet[Run]:
    """The standing runs for the same question that this version has yet to see."""
    runs = gold.project.runs.filter(gold__question_key=gold.question_key, withdrawn_at=None)
    return runs.exclude(scores__gold=gold).order_by("pk")


def may_change(member: Member, run: Run) -> bool:
    return member.may(Permission.MANAGE) or (
        member.may(Permission.UPLOAD_RUNS) and run.author_id == member.pk
    )
