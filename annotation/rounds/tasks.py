from django.db import transaction

from annotation.jobs.attempts import Attempt
from annotation.jobs.tasks import task
from annotation.rounds import services
from annotation.rounds.serializers import RoundSerializer
from annotation.rounds.services import RoundDesign


@task("Opening the round")
def open_round(attempt: Attempt, *, design: RoundDesign) -> None:
    round = services.stage_round(attempt, design)
    with transaction.atomic():
        services.publish_round(attempt.member, round)
        message = f"Round {round.number} is open. Its annotators will find it under My work."
        attempt.finish(RoundSerializer(round).data, url=round.get_absolute_url(), message=message)
