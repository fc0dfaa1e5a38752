import time
from typing import Any

from django.http import HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from annotation.accounts.access import AccountRequest
from annotation.desk import practice, queries
from annotation.desk.serializers import OwnLabelFilterSerializer, OwnLabelSerializer
from annotation.feedback.models import Reply
from annotation.feedback.queries import threads_for, unread_clarifications
from annotation.feedback.services import mark_clarifications_read
from annotation.guidelines.diffs import compare
from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.queries import memberships
from annotation.projects.roles import Permission
from annotation.question_types import dump_for_widget
from annotation.rounds.models import Participant
from annotation.rounds.queries import get_participant
from annotation.web.api import validated
from annotation.web.pagination import paginate

THREADS_AT_THE_DESK = 20
LABELS_A_PAGE = 25


def projects(request: AccountRequest) -> HttpResponse:
    """The site's front page, from which an annotator's work is one click away."""
    rounds = queries.newest_open_rounds(request.user)
    rows = [(member, rounds.get(member.pk)) for member in memberships(request.user)]
    return render(request, "desk/projects.html", {"rows": rows, "has_work": bool(rounds)})


@never_cache
@project_page(Permission.LABEL)
def home(request: ProjectRequest) -> HttpResponse:
    member = request.member
    works = queries.work_of(member, list(queries.participations(member)))
    context = {
        "open": [work for work in works if work.open],
        "closed": [work for work in works if not work.open],
        "remaining": sum(work.remaining for work in works if not work.needs_practice),
        "unread": member.threads.filter(unread=True),
        "clarifications": unread_clarifications(member),
    }
    return render(request, "desk/home.html", context)


@never_cache
@project_page(Permission.LABEL)
def desk(request: ProjectRequest, number: int, label: int | None = None) -> HttpResponse:
    """The page on which annotators label. Given the id of one of their labels, it opens on that label."""
    participant = get_participant(request.member, number)
    revision, slug = participant.round.revision, request.project.slug
    live = _updates(participant)
    setup = {
        "storage": live["work"].storage_key,
        "account": str(request.member.account_id),
        "csrfToken": get_token(request),
        "now": int(time.time() * 1000),
        "round": number,
        "practice": participant.round.practice,
        "emptyTitle": _empty_title(live["work"]),
        "crowd": participant.round.crowd,
        "open": live["work"].open and not request.project.archived_at,
        "questions": list(map(dump_for_widget, revision.questions.values())),
        "urls": {
            "desk": reverse("desk:round", args=[slug, number]),
            "signIn": reverse("accounts:sign-in"),
            "updates": reverse("desk:updates", args=[slug, number]),
            "feedback": reverse("desk:feedback", args=[slug, number]),
            "next": reverse("api:next", args=[slug, number]),
            "labels": reverse("api:labels", args=[slug, number]),
            "ownLabels": reverse("api:own-labels", args=[slug, number]),
            "threads": reverse("api:threads", args=[slug]),
        },
    }
    if label is not None and not participant.round.practice:
        own = participant.round.labels.filter(annotator=request.member)
        # A list that was loaded a while ago may link to a label that has been replaced since.
        latest = own.filter(document=get_object_or_404(own, pk=label).document_id).latest("pk")
        setup["revisit"] = OwnLabelSerializer(latest).data
    context = {"setup": setup, "revision": revision, **live, **_guideline_changes(participant)}
    return render(request, "desk/desk.html", context)


def _empty_title(work: queries.Work) -> str:
    if work.needs_practice:
        return "This round needs a pass"
    return "Nothing more to practise" if work.practice else "Nothing more to label"


@never_cache
@project_page(Permission.LABEL)
def updates(request: ProjectRequest, number: int) -> HttpResponse:
    """The parts of the desk that change while it is open."""
    return render(request, "desk/updates.html", _updates(get_participant(request.member, number)))


@never_cache
@project_page(Permission.LABEL)
def feedback(request: ProjectRequest, number: int) -> HttpResponse:
    """The member's answer on a practice `document` beside the right one. Empty if they have given none."""
    participant = get_participant(request.member, number)
    round, key = participant.round, request.GET.get("document", "")
    if "\0" in key:
        return HttpResponse()
    own = round.labels.scored().filter(annotator=request.member, document__key=key)
    for label, answers in practice.compared_answers(participant, own).items():
        context = {
            "round": round,
            "label": label,
            "answers": answers,
            "with_spans": next((one for one in answers if one.marks_text), None),
            "second_set_begins": participant.practice_left == round.size,
        }
        return render(request, "desk/feedback.html", context)
    return HttpResponse()


def _updates(participant: Participant) -> dict[str, Any]:
    member, round = participant.member, participant.round
    clarifications = list(Reply.objects.clarifications().filter(thread__round=round))
    mark_clarifications_read(member, clarifications)
    return {
        "round": round,
        "work": queries.work_in(participant),
        "result": practice.practice_result(participant) if round.practice else None,
        "clarifications": clarifications,
        "threads": threads_for(member).filter(author=member, round=round)[:THREADS_AT_THE_DESK],
    }


def _guideline_changes(participant: Participant) -> dict[str, Any]:
    """The context of the dialog that shows what has changed since the annotator last labelled."""
    new = participant.round.revision
    if (old := queries.revision_last_used(participant)) is None:
        return {}
    since = participant.member.project.revisions.filter(number__gt=old.number, number__lte=new.number)
    return {
        "last_used": old,
        "revisions_since": since.only("number", "summary", "project"),
        "diff": compare(old, new),
    }


@never_cache
@project_page(Permission.LABEL)
def own_labels(request: ProjectRequest, number: int) -> HttpResponse:
    participant = get_participant(request.member, number)
    wanted = validated(OwnLabelFilterSerializer, request.GET)
    work = queries.work_in(participant)
    tabs = [
        ("current", "All", work.labels + work.skips),
        ("unsure", "Unsure", work.unsure),
        ("skipped", "Skipped", work.skips),
    ]
    if work.late:
        tabs.append(("late", "Late", work.late))
    if work.sent_back or wanted["show"] == "sent_back":
        tabs.append(("sent_back", "Sent back", work.sent_back))
    if work.void:
        tabs.append(("void", "Void", work.void))
    page = paginate(request, queries.own_labels(participant, **wanted), LABELS_A_PAGE)
    compared = practice.compared_answers(participant, page)
    context = {
        "round": participant.round,
        "work": work,
        "tabs": tabs,
        "page": page,
        "rows": [(label, compared.get(label)) for label in page],
        "result": practice.practice_result(participant) if work.practice else None,
    }
    return render(request, "desk/labels.html", context | wanted)
