from django.db import transaction
from django.urls import reverse

from annotation.jobs.attempts import Attempt
from annotation.jobs.tasks import task
from annotation.projects.models import Member
from annotation.results import to_json
from annotation.rounds import services
from annotation.rounds.design import RoundDesign
from annotation.rounds.models import Round
from annotation.rounds.queries import round_details


@task("Opening the round", exclusive=True)  # An import of its documents may be about to be deleted.
def open_round(attempt: Attempt, *, design: RoundDesign) -> None:
    round = services.stage_round(attempt, design)
    with transaction.atomic():
        services.publish_round(attempt.member, round)
        message = f"Round {round.number} is open. Its annotators will find it under My work."
        url = round.get_absolute_url()
        if round.crowd:
            message = f"Round {round.number} is open."
            url = reverse("crowd:detail", args=[round.project.slug, round.number])
        attempt.finish(to_json(round_details(attempt.member, round)), url=url, message=message)


# Exclusive, since an import may be about to use one of its annotators' names.
@task("Deleting the round", exclusive=True, cancellable=False, needs_role=False)
def purge_round(attempt: Attempt, *, round: int, annotators: list[int]) -> None:
    services.purge_round(attempt.member.project, round, annotators)
    attempt.finish({"deleted": True}, message="The round is deleted.", status=200)


@transaction.atomic
def delete_round(lead: Member, round: Round) -> None:
    """The round is gone at once, and a job clears its rows away."""
    services.hide_round(lead, round)
    names = round.participants.filter(member__account=None).values_list("member", flat=True)
    purge_round.start(lead, round=round.pk, annotators=list(names))
