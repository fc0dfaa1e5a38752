from django.http import Http404

from annotation.errors import Forbidden
from annotation.guidelines.models import Revision
from annotation.lookups import row_where
from annotation.projects.models import Member, Project
from annotation.rounds.models import Participant, Round


def get_round(project: Project, number: int) -> Round:
    round = row_where(Round, "project_id = %s AND number = %s", project.pk, number)
    if not round or not (revision := row_where(Revision, "id = %s", round.revision_id)):
        raise Http404(f"This project has no round {number}.")
    round.project, round.revision = project, revision
    return round


def get_participant(member: Member, number: int) -> Participant:
    """The member as an annotator of that round, now or earlier."""
    round = get_round(member.project, number)
    participant = row_where(Participant, "round_id = %s AND member_id = %s", round.pk, member.pk)
    if participant is None:
        raise Forbidden(f"You aren't one of the annotators of round {number}.")
    participant.round, participant.member = round, member
    return participant
