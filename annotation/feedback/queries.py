from django.db.models import Prefetch, QuerySet
from django.http import Http404

from annotation.feedback.models import Reply, Thread
from annotation.projects.models import Member
from annotation.projects.roles import Permission


def threads_for(member: Member) -> QuerySet[Thread]:
    """The threads that the member may see, with all that is shown of them."""
    threads = Thread.objects.visible_to(member).select_related(
        "project", "author", "round", "document", "revision"
    )
    return threads.prefetch_related(Prefetch("replies", Reply.objects.select_related("author")))


def get_thread(member: Member, pk: int) -> Thread:
    try:
        return threads_for(member).get(pk=pk)
    except Thread.DoesNotExist:
        raise Http404("There is no such question, or you may not see it.") from None


def clarifications_for(member: Member) -> QuerySet[Reply]:
    """Those of the member's rounds, newest first. Leads and experts get every round's."""
    replies = Reply.objects.filter(clarifies=True, thread__project=member.project_id)
    if not member.may(Permission.REVIEW):
        replies = replies.filter(thread__round__participants__member=member)
    return replies.select_related("author", "thread__round").order_by("-pk")
