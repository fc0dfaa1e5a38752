from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from django.db.models import QuerySet, prefetch_related_objects
from django.http import Http404

from annotation.errors import Forbidden, Invalid, quote
from annotation.files.table import listed
from annotation.guidelines.queries import remembered_questions
from annotation.projects.models import Member, Project
from annotation.projects.roles import Permission
from annotation.results import Omittable
from annotation.rounds.blindness import check_rounds
from annotation.rounds.by_run import check_run
from annotation.rounds.design import Assessment, Assistance, Order, RoundDesign, Sample, SampleSource
from annotation.rounds.models import Participant, Round
from annotation.rounds.selection import check_selection, visible_filter
from annotation.rounds.suggestions import read_runs
from annotation.sql import select
from annotation.web.schema import LARGEST_INTEGER

LARGEST_CROWD_OVERLAP = 100
PARTICIPANT = """
    SELECT participant.*, round.*, revision.id, revision.project_id, revision.number, revision.created_at
    FROM annotation_participant AS participant
    JOIN annotation_round AS round ON round.id = participant.round_id
    JOIN annotation_revision AS revision ON revision.id = round.revision_id
    WHERE participant.member_id = %s AND round.number = %s
"""


@dataclass(frozen=True)
class RoundDetails:
    """A round as the API gives it."""

    number: int | None
    name: str
    state: Literal["open", "closed"]
    revision: int
    documents: int
    annotators: list[str]
    overlap: int | None
    """How many annotators label a shared document."""
    overlap_share: float
    """Of the documents; the others get one label."""
    cap: int | None
    """The most documents that one annotator gets."""
    sample: Sample
    order: Order
    """In which its documents are given."""
    imported: bool
    """Its labels were made elsewhere."""
    crowd: bool
    """Its annotators come by a link."""
    opened_at: datetime
    closed_at: datetime | None
    practice: Omittable[Assessment | None]
    requires: Omittable[int | None]
    """The practice round that its annotators must pass first."""
    checks: Omittable[Assessment | None]
    """Only leads and experts get it."""
    suggestions: Omittable[Assistance | None]
    """Only leads and experts get it."""


def round_details(member: Member, round: Round) -> RoundDetails:
    prefetch_related_objects([round], "participants__member")
    return RoundDetails(
        number=round.number,
        name=round.name,
        state=round.state,
        revision=round.revision.number,
        documents=round.size,
        annotators=sorted(each.member.name for each in round.participants.all() if not each.left_at),
        overlap=round.overlap,
        overlap_share=round.overlap_share,
        cap=round.cap,
        sample=replace(round.sample, filter=visible_filter(member, round)),
        order=Order(round.order),
        imported=round.imported,
        crowd=round.crowd,
        opened_at=round.opened_at,
        closed_at=round.closed_at,
        practice=round.assessment if round.practice else None,
        requires=round.requires,
        checks=round.assessment if round.has_checks and member.may(Permission.REVIEW) else None,
        suggestions=round.assistance if member.may(Permission.REVIEW) else None,
    )


def get_round(project: Project, number: int) -> Round:
    if not (round := project.rounds.select_related("revision").filter(number=number).first()):
        if project.deleted_rounds.filter(number=number).exists():
            raise Http404(f"Round {number} has been deleted.")
        raise Http404(f"This project has no round {number}.")
    return round


def get_participant(member: Member, number: int) -> Participant:
    """The member as an annotator of that round, now or earlier."""
    found = []
    if number <= LARGEST_INTEGER:
        found = select(Participant, PARTICIPANT, [member.pk, number], related=["round", "revision"])
    if not found:
        get_round(member.project, number)
        raise Forbidden(f"You aren't one of the annotators of round {number}.")
    participant = found[0]
    participant.member, participant.round.project = member, member.project
    revision = participant.round.revision
    revision.questions = remembered_questions(revision.pk, revision.created_at)
    return participant


def get_annotator(round: Round, name: str) -> Participant:
    named = round.participants.select_related("member").filter(member__name=name)
    if "\0" in name or not (participant := named.first()):
        raise Http404(f"Round {round.number} has no annotator {quote(name)}.")
    return participant


def participants_by_name(round: Round) -> QuerySet[Participant]:
    return round.participants.select_related("member").order_by("member__name")


def able_to_label(project: Project, *, with_crowds: bool = False) -> QuerySet[Member]:
    """The members whose role lets them label, and whose account isn't switched off."""
    able = project.members.allowed_to(Permission.LABEL).filter(account__is_active=True)
    return able if with_crowds else able.filter(account__in_crowd=False)


def annotators_named(project: Project, names: Sequence[str]) -> list[Member]:
    """The members with these names or usernames. The two differ for someone linked to an imported name."""
    able = list(able_to_label(project).select_related("account"))
    known = {m.account.username: m for m in able if m.account} | {m.name: m for m in able}
    if unknown := [name for name in names if name not in known]:
        names_in_quotes = ", ".join(map(quote, unknown))
        raise Invalid(f"Not among the members who can label: {names_in_quotes}.", field="annotators")
    return list(dict.fromkeys(known[name] for name in names))


def required_practice(project: Project, number: int) -> Round:
    if not (round := project.rounds.filter(number=number, practice=True).first()):
        raise Invalid(f"This project has no practice round {number}.", field="requires")
    return round


def check_design(lead: Member, design: RoundDesign) -> list[Member]:
    """Refuses a design that can't work. Returns its annotators."""
    check_selection(design.sample)
    check_run(lead.project, design.sample)
    _check_replies(lead.project)
    if design.order == Order.READING and not lead.project.passages:
        message = "For reading order, first say how the documents make up longer texts."
        raise Invalid(message, field="order", code="no_passages")
    if design.sample.source == SampleSource.DISPUTED:
        check_rounds(lead, [design.sample.round])
    annotators = annotators_named(lead.project, design.annotators)
    if not annotators and not design.crowd:
        raise Invalid("Choose at least one annotator.", field="annotators")
    _check_gold(lead.project, design)
    if design.suggestions:
        read_runs(lead.project.revisions.latest(), design.suggestions.runs)
    if design.crowd:
        if design.overlap > LARGEST_CROWD_OVERLAP:
            raise Invalid(f"A crowd's overlap can be {LARGEST_CROWD_OVERLAP} at most.", field="overlap")
    elif design.overlap > len(annotators) and not design.practice:
        raise Invalid(f"An overlap of {design.overlap} needs at least that many annotators.", field="overlap")
    return annotators


def _check_replies(project: Project) -> None:
    """Refuses a round in which annotators would compare two empty replies throughout."""
    for question in project.revisions.latest().with_replies if project.reply_fields else ():
        if not project.metadata_fields.filter(name__in=question.reply_fields).exists():
            raise Invalid(
                f"{quote(question.name)} compares the fields {listed(question.reply_fields)}, which no "
                "document has. Import the replies, or name their fields in the guideline.",
                code="no_replies",
            )


def _check_gold(project: Project, design: RoundDesign) -> None:
    if design.practice:
        for name in ("requires", "checks", "cap", "suggestions"):
            if getattr(design, name):
                raise Invalid(f"A practice round can't have `{name}`.", field=name)
        if design.sample.by_run or design.sample.least_sure_of:
            raise Invalid("A practice round's documents are drawn from gold, not by a run.", field="practice")
    if design.checks and design.checks.pass_mark >= 1:
        raise Invalid(
            "The pass mark of checks must be below 100%, or any slip raises an alert.", field="checks"
        )
    if design.requires:
        required_practice(project, design.requires)
    if (design.checks or design.practice) and design.order not in (None, Order.SHUFFLED):
        raise Invalid("Practice and hidden checks need a shuffled order.", field="order")
