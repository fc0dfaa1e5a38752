"""A link as the API gives it, and the table by which its participants are paid."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Literal, cast

from django.db.models import Q, QuerySet, Sum

from annotation.crowd import queries
from annotation.crowd.models import PARAMETERS, CrowdLink, CrowdMember, Outcome
from annotation.labels.models import Label
from annotation.labels.scores import Score, scores

Status = Literal["practising", "working", "completed", "failed_practice", "no_work", "timed_out", "taken_out"]


@dataclass(frozen=True)
class ConsentWording:
    number: int
    text: str
    created_at: datetime


@dataclass(frozen=True)
class LinkDetails:
    """A round's link for a crowd."""

    url: str
    prolific_url: str
    """With the placeholders that Prolific fills in."""
    open: bool
    most_participants: int
    participants: int
    """Those who count against the limit: they have completed, or still may."""
    documents_each: int | None
    """The round's cap."""
    consent: str
    consent_wordings: list[ConsentWording]
    completion_code: str
    completion_url: str
    failed_practice_code: str
    failed_practice_url: str
    no_work_code: str
    no_work_url: str


def link_details(link: CrowdLink, url: str) -> LinkDetails:
    wordings = [ConsentWording(each.number, each.text, each.created_at) for each in link.consents.all()]
    return LinkDetails(
        url=url,
        prolific_url=url + "?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS.values()),
        open=link.open,
        most_participants=link.most_participants,
        participants=queries.taken(link),
        documents_each=link.round.cap,
        consent=wordings[-1].text,
        consent_wordings=wordings,
        completion_code=link.completion_code,
        completion_url=link.completion_url,
        failed_practice_code=link.failed_practice_code,
        failed_practice_url=link.failed_practice_url,
        no_work_code=link.no_work_code,
        no_work_url=link.no_work_url,
    )


@dataclass(frozen=True)
class Payment:
    """How much one participant did, how long it took, and how they scored."""

    annotator: str
    """Their name in labels and exports."""
    prolific_pid: str
    study_id: str
    session_id: str
    status: Status
    code: str
    """The one that they were shown."""
    documents: int
    """Labelled in the round, with checks and void labels."""
    skips: int
    late: int
    void: int
    minutes: float
    """From their consent to their last label, breaks included."""
    active_minutes: float
    """On the documents that they labelled, in practice too."""
    practice_documents: int
    practice_score: float | None
    checks: int
    check_score: float | None
    """With void checks, since these are often the reason for voiding."""
    consent: int
    """The number of the wording that they agreed to."""
    consented_at: datetime
    finished_at: datetime | None

    @property
    def status_in_words(self) -> str:
        return Outcome(self.status).label if self.status in Outcome.values else self.status.capitalize()


COLUMNS = [field.name for field in fields(Payment)]


def people_of(link: CrowdLink, q: str = "") -> QuerySet[CrowdMember]:
    """In the order in which they came. `q` is a part of a name or of an id."""
    people = link.people.select_related("member", "consent").order_by("pk")
    matching = Q(member__name__icontains=q) | Q(prolific_pid__icontains=q) | Q(session_id__icontains=q)
    return people.filter(matching) if q else people


def payments(link: CrowdLink, people: list[CrowdMember]) -> list[Payment]:
    standings, practice = queries.standings(link, people), queries.practice_round(link.round)
    practised = scores(practice, [each.practice for each in standings if each.practice]) if practice else {}
    working = [each.work for each in standings if each.work]
    checked = scores(link.round, working, with_void=True) if link.round.has_checks else {}
    members = [each.person.member_id for each in standings]
    void = Label.objects.filter(annotator__in=members).answered_but_void().values_list("annotator")
    void_seconds = dict(void.annotate(total=Sum("seconds", default=0)))
    return [
        _payment(each, practised.get(member), checked.get(member), void_seconds.get(member, 0))
        for each, member in zip(standings, members, strict=True)
    ]


def _payment(
    standing: queries.Standing, practice: Score | None, checks: Score | None, void_seconds: float
) -> Payment:
    person, work = standing.person, standing.work
    parts = [part for part in (standing.practice, work) if part]
    last = max((part.last_label_at for part in parts if part.last_label_at), default=person.consented_at)
    status = (
        standing.outcome.value if standing.outcome else "practising" if standing.practising else "working"
    )
    return Payment(
        annotator=person.member.name,
        prolific_pid=person.prolific_pid,
        study_id=person.study_id,
        session_id=person.session_id,
        status=cast(Status, status),
        code=person.link.ending(person.outcome).code,
        documents=standing.documents,
        skips=work.skips if work else 0,
        late=work.late if work else 0,
        void=work.void if work else 0,
        minutes=round((last - person.consented_at).total_seconds() / 60, 2),
        active_minutes=round((sum(part.seconds for part in parts) + void_seconds) / 60, 2),
        practice_documents=practice.documents if practice else 0,
        practice_score=practice.value if practice else None,
        checks=checks.documents if checks else 0,
        check_score=checks.value if checks else None,
        consent=person.consent.number,
        consented_at=person.consented_at,
        finished_at=person.finished_at,
    )
