from django.http import Http404

from annotation.errors import Forbidden
from annotation.projects.models import Member, Project
from annotation.rounds.models import Participant, Round


def get_round(project: Project, number: int) -> Round:
    try:
        return project.rounds.select_related("revision").get(number=number)
    except Round.DoesNotExist:
        raise Http404(f"This project has no round {number}.") from None


def get_participant(member: Member, number: int) -> Participant:
    """The member as an annotator of that round, now or earlier."""
    try:
        participant = Participant.objects.select_related("round__revision").get(
            member=member, round__number=number
        )
    except Participant.DoesNotExist:
        get_round(member.project, number)
        raise Forbidden(f"You aren't one of the annotators of round {number}.") from None
    participant.member, participant.round.project = member, member.project
    return participant
