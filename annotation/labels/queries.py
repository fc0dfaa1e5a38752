from django.db.models import Exists, OuterRef, QuerySet

from annotation.documents.models import Document
from annotation.labels.models import finished_by
from annotation.projects.models import Member
from annotation.rounds.models import Place, Round


def is_blind_in(member: Member, round: Round) -> bool:
    return member.participations.at_work().filter(round=round).exists()


def blind_documents(member: Member) -> QuerySet[Document]:
    """The documents of the member's open rounds that they have yet to finish, so mustn't learn about."""
    rounds = list(member.participations.at_work().values_list("round", flat=True))
    if not rounds:
        return Document.objects.none()
    unfinished = Place.objects.filter(~finished_by(member), round__in=rounds, document=OuterRef("pk"))
    return member.project.documents.filter(Exists(unfinished))
