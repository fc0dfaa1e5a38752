import secrets
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from annotation.accounts.models import Account, AccountLink
from annotation.crowd import queries, shares
from annotation.crowd.models import CrowdLink, CrowdMember, Outcome
from annotation.errors import Conflict
from annotation.projects.events import Event
from annotation.projects.models import Member, Project
from annotation.rounds import places
from annotation.rounds.models import Participant, Round
from annotation.rounds.services import update_round

RETURN_LINK_LIFETIME = timedelta(days=7)


@transaction.atomic
def create_link(
    lead: Member, round: Round, *, consent: str, documents_each: int, **settings: Any
) -> CrowdLink:
    if not round.lock():
        raise Conflict(f"Round {round.number} is closed.")
    if round.practice:
        raise Conflict("A crowd comes to a practice round by the link of a round that requires it.")
    if CrowdLink.objects.filter(round=round).exists():
        raise Conflict(f"Round {round.number} has its link already.")
    link = CrowdLink.objects.create(round=round, **settings)
    link.consents.create(number=1, text=consent)
    _set_cap(lead, round, documents_each)
    round.crowd = True
    round.save(update_fields=["crowd"])
    round.places.filter(filled=False, holder=None).update(planned_for=None)
    lead.record(Event.CROWD_LINK_MADE, round=round.number)
    return link


@transaction.atomic
def update_link(
    lead: Member, link: CrowdLink, *, consent: str = "", documents_each: int | None = None, **settings: Any
) -> None:
    link.round.lock()
    if consent and consent != (last := link.consent).text:
        link.consents.create(number=last.number + 1, text=consent)
    if documents_each:
        _set_cap(lead, link.round, documents_each)
    if settings.get("open", link.open) == link.open:
        lead.record(Event.CROWD_LINK_CHANGED, round=link.round.number)
    else:
        lead.record(
            Event.CROWD_LINK_CLOSED if link.open else Event.CROWD_LINK_REOPENED, round=link.round.number
        )
    for name, value in settings.items():
        setattr(link, name, value)
    link.save(update_fields=list(settings))


def _set_cap(lead: Member, round: Round, cap: int) -> None:
    if cap != round.cap:
        update_round(lead, round, name=round.name, cap=cap)


@transaction.atomic
def join(link: CrowdLink, *, consent: int, **ids: str) -> Account:
    """Records consent to the wording with this number, and makes the participant's account."""
    practice = _lock(link)
    if ids["prolific_pid"] and link.people.filter(prolific_pid__iexact=ids["prolific_pid"]).exists():
        raise Conflict(
            "Someone has joined with this participant id already. If that was you, go on in the browser in "
            "which you began, or ask the researcher for a link that lets you back in.",
            code="known_id",
        )
    if refusal := queries.why_shut(link):
        raise refusal
    if (wording := link.consent).number != consent:
        raise Conflict("The text has been changed meanwhile. Please read it again.", code="consent_changed")
    _make_room(link)
    account = _new_account(link.round.project)
    member = link.round.project.members.create(account=account, name=account.username)
    link.people.create(member=member, consent=wording, **ids)
    if practice:
        practice.participants.create(member=member)
    else:
        _start_work(link.round, member)
    return account


@transaction.atomic
def go_on(person: CrowdMember) -> Round | None:
    """The round in which the participant has something to label. If there is none, their part ends."""
    link, round = person.link, person.link.round
    practice = _lock(link)
    person.refresh_from_db(fields=["outcome"])
    standing = queries.standing_of(person)
    if not standing.outcome and round.is_open and not round.project.archived_at:
        if standing.practising:
            if practice and practice.is_open:
                return practice
        else:
            participant = standing.work or _start_work(round, person.member)
            participant.round = round
            if places.claim(participant, 1):
                return round
    if not person.outcome:
        _finish(person, standing.outcome or Outcome.NO_WORK)
    return None


@transaction.atomic
def issue_return_link(lead: Member, person: CrowdMember) -> str:
    """The path of a link that signs the participant in once. An earlier one stops working."""
    if person.member.account is None:  # The project was moved here.
        person.member.account = _new_account(lead.project)
        person.member.save(update_fields=["account"])
    AccountLink.objects.filter(account=person.member.account).delete()
    link = AccountLink(purpose=AccountLink.Purpose.RETURN, account=person.member.account)
    lead.record(Event.CROWD_RETURN_LINK_MADE, name=person.member.name)
    return reverse("crowd:return", args=[link.issue(RETURN_LINK_LIFETIME)])


@transaction.atomic
def come_back(link: AccountLink, account: Account) -> None:
    """Uses the link up. A new unusable password signs the participant's other browsers out."""
    link.use()
    account.set_unusable_password()
    account.save(update_fields=["password"])


def _lock(link: CrowdLink) -> Round | None:
    """Locks the link's rounds, the earlier first, and reads them anew. Returns the practice round."""
    if practice := queries.practice_round(link.round):
        practice.lock()
    round = link.round
    round.lock()
    round.refresh_from_db(fields=["closed_at", "cap"])
    try:
        link.refresh_from_db(fields=["open", "most_participants"])
    except CrowdLink.DoesNotExist:
        raise Conflict("This study is closed.", code="link_closed") from None
    return practice


def _new_account(project: Project) -> Account:
    """Its name says nothing of the person, as it goes into exports and releases."""
    while True:
        name = f"crowd-{secrets.token_hex(4)}"
        if not (Account.objects.filter(username=name).exists() or project.members.filter(name=name).exists()):
            account = Account(username=name, in_crowd=True)
            account.set_unusable_password()
            account.save()
            return account


def _start_work(round: Round, member: Member) -> Participant:
    participant = round.participants.create(member=member, passed=True if round.requires else None)
    shares.set_aside(participant)
    return participant


def _make_room(link: CrowdLink) -> None:
    """If the link is full, times out as few as will do of those who are away, the earliest first."""
    if (excess := queries.taken(link) - link.most_participants) >= 0:
        away = queries.standings(link, queries.away(link).order_by("pk"))
        for standing in [each for each in away if each.outcome is None][: excess + 1]:
            _finish(standing.person, Outcome.TIMED_OUT)


def _finish(person: CrowdMember, outcome: Outcome) -> None:
    """From now on their labels stay as they are: a change would be late."""
    person.outcome, person.finished_at = outcome, timezone.now()
    person.save(update_fields=["outcome", "finished_at"])
    present = Participant.objects.filter(member=person.member_id, left_at=None)
    for participant in present.select_related("round"):
        shares.give_back(participant)
    present.update(left_at=person.finished_at)
