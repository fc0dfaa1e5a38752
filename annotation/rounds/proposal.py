"""The design that the form for a new round starts with."""

from django.db.models import Count

from annotation.documents.models import Document
from annotation.guidelines.queries import example_ids
from annotation.projects.models import Member, Project
from annotation.projects.roles import Permission
from annotation.rounds.design import Order, RoundDesign, Sample, SampleSource
from annotation.rounds.models import next_round_number
from annotation.rounds.sampling import unlabelled

PILOT_SIZE, PILOT_OVERLAP = 50, 3
DOCUMENTS_LOOKED_AT = 2_000


def any_unlabelled(project: Project) -> bool:
    """Whether any of the newest documents is unlabelled. Looking at a million would keep a page waiting."""
    drawable = project.documents.filter(withdrawn_at=None).exclude(key__in=example_ids(project))
    newest = drawable.order_by("-pk").values("pk")[:DOCUMENTS_LOOKED_AT]
    return unlabelled(project, Document.with_staged.filter(pk__in=newest)).exists()


def propose_round(project: Project, able: list[Member]) -> RoundDesign:
    """A small round on unlabelled documents. Its team is the last round's, or else the annotators, or all."""
    one_persons_try = project.rounds.filter(practice=True).annotate(n=Count("participants")).filter(n=1)
    newest = project.rounds.exclude(pk__in=one_persons_try.values("pk")).last()
    number = next_round_number(project)
    stayed = newest.participants.filter(left_at=None).exclude(passed=False) if newest else None
    last_team = set(() if stayed is None else stayed.values_list("member", flat=True))
    team = [member for member in able if member.pk in last_team]
    if len(team) < 2:
        team = [member for member in able if not member.may(Permission.REVIEW)]
    if len(team) < 2:
        team = able
    source = SampleSource.UNLABELLED if newest and any_unlabelled(project) else SampleSource.ALL
    return RoundDesign(
        name=f"Round {number}",
        annotators=[member.name for member in team],
        overlap=min(PILOT_OVERLAP, len(team)),
        sample=Sample(source, size=PILOT_SIZE, seed=number),
        order=Order.READING if project.passages else Order.SHUFFLED,
    )
