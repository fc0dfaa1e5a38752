from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404
from django.utils import timezone

from annotation.accounts.models import Account
from annotation.crowd.models import CrowdLink, CrowdMember, Outcome
from annotation.errors import Conflict, quote
from annotation.projects.models import Member
from annotation.rounds import places
from annotation.rounds.models import Participant, Place, Round

TIME_OUT = timedelta(hours=1)
"""After so long away, a participant gives way to a newcomer who would find the link full."""


def get_link(round: Round) -> CrowdLink:
    try:
        return round.crowd_link
    except CrowdLink.DoesNotExist:
        raise Http404(f"Round {round.number} has no link for a crowd.") from None


def link_with(secret: str) -> CrowdLink | None:
    """A project that is being deleted has no members left."""
    has_members = Exists(Member.objects.active().filter(project=OuterRef("round__project")))
    return CrowdLink.objects.filter(has_members, secret=secret).select_related("round__project").first()


def person_with(account: Account) -> CrowdMember | None:
    people = CrowdMember.objects.select_related("member__project", "link__round__project", "consent")
    return people.filter(member__account=account).first()


def get_person(link: CrowdLink, name: str) -> CrowdMember:
    people = link.people.select_related("member__account")
    if "\0" in name or not (person := people.filter(member__name=name).first()):
        raise Http404(f"Nobody named {quote(name)} has come by this link.")
    return person


def practice_round(round: Round) -> Round | None:
    return round.project.rounds.filter(number=round.requires).first() if round.requires else None


def share_of(round: Round) -> int:
    """How many documents earn the completion code."""
    return min(round.cap or round.size, round.size)


@dataclass(frozen=True)
class Standing:
    """A participant's part in the practice, if there is one, and in the round itself, once they reach it."""

    person: CrowdMember
    practice: Participant | None
    work: Participant | None

    @property
    def practising(self) -> bool:
        return self.practice is not None and self.practice.passed is None

    @property
    def documents(self) -> int:
        """How many they have labelled, with checks and void labels."""
        return self.work.labels + self.work.void if self.work else 0

    @property
    def outcome(self) -> Outcome | None:
        """What they have ended with, or will as soon as they go on."""
        if self.person.outcome:
            return Outcome(self.person.outcome)
        if self.practice and self.practice.passed is False:
            return Outcome.FAILED_PRACTICE
        if self.person.member.removed_at or ((last := self.work or self.practice) and last.left_at):
            return Outcome.TAKEN_OUT
        return Outcome.COMPLETED if self.documents >= share_of(self.person.link.round) else None


def standings(link: CrowdLink, people: list[CrowdMember] | QuerySet[CrowdMember]) -> list[Standing]:
    """A participant is in no other rounds than the link's and its practice."""
    members = people.values("member") if isinstance(people, QuerySet) else [each.member_id for each in people]
    parts = Participant.objects.filter(member__in=members)
    found = {(part.member_id, part.round_id == link.round_id): part for part in parts}
    return [
        Standing(each, found.get((each.member_id, False)), found.get((each.member_id, True)))
        for each in people
    ]


def standing_of(person: CrowdMember) -> Standing:
    return standings(person.link, [person])[0]


def taken(link: CrowdLink) -> int:
    """How many count against the limit: those who have completed, and those who still may."""
    out = Participant.objects.filter(Q(left_at__isnull=False) | Q(passed=False), member=OuterRef("member"))
    unfinished = Q(outcome="", member__removed_at=None) & ~Exists(out)
    return link.people.filter(Q(outcome=Outcome.COMPLETED) | unfinished).count()


def away(link: CrowdLink) -> QuerySet[CrowdMember]:
    """Those who haven't finished, and have neither labelled nor had a document open for `TIME_OUT`."""
    since = timezone.now() - TIME_OUT
    active = Participant.objects.filter(Q(joined_at__gt=since) | Q(last_label_at__gt=since))
    held = Place.objects.filter(round=link.round_id, filled=False, expires_at__gt=since)
    return link.people.filter(
        ~Exists(active.filter(member=OuterRef("member"))),
        ~Exists(held.filter(holder=OuterRef("member"))),
        outcome="",
    ).select_related("member")


def why_shut(link: CrowdLink) -> Conflict | None:
    """Why nobody can join now, if that is so."""
    round, practice = link.round, practice_round(link.round)
    if not link.open or not round.is_open or round.project.archived_at or (practice and not practice.is_open):
        return Conflict("This study is closed.", code="link_closed")
    if (excess := taken(link) - link.most_participants) >= 0:
        leaving = [each for each in standings(link, away(link)) if each.outcome is None]
        if len(leaving) <= excess:
            return Conflict("This study has all the participants that it needs.", code="link_full")
    if not places.for_a_newcomer(round, 1):
        return Conflict("All the work of this study is done, or given out.", code="no_work")
    return None
