"""Who or what is to be erased, and which revisions, gold versions, releases and backups that touches."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from tempfile import TemporaryFile
from typing import Any
from zipfile import ZipFile

from django.db.models import Exists, Min, OuterRef, Q, QuerySet, Sum
from django.utils import timezone
from django.utils.functional import cached_property

from annotation.accounts.models import Account
from annotation.crowd.models import CrowdMember
from annotation.documents.copies import copies_among, folded_text
from annotation.documents.models import Document
from annotation.documents.queries import reply_fields
from annotation.errors import Conflict, Invalid, quote
from annotation.guidelines.queries import published_questions
from annotation.installation.backups import backups_since
from annotation.labels.models import Label
from annotation.mail.models import Mail
from annotation.names import fold
from annotation.projects.events import Event
from annotation.projects.models import Member, Project
from annotation.projects.roles import Permission
from annotation.rounds.design import Filter, Sample, SampleSource
from annotation.rounds.models import Participant
from annotation.rounds.selection import check_selection, selected
from annotation.sign_on.models import Identity
from evaluation.erasure.redaction import PROSE_KEYS, Mentions, Quotations, Redact, in_json, without_examples
from evaluation.erasure.results import (
    AccountErasure,
    DocumentErasure,
    PersonChoices,
    PersonErasure,
    PersonInProject,
    Touched,
    TouchedBackups,
)
from evaluation.gold.blindness import gold_is_withheld
from evaluation.gold.models import GoldVersion
from evaluation.gold.queries import source_documents
from evaluation.releases.estimates import singles_out
from evaluation.releases.models import Release

MOST_DOCUMENTS = 10_000
DERIVED_ID = re.compile(r"\b(?:pair-)?(?=\d*[a-f])[0-9a-f]{16}\b")
"""The ids that an import makes where a file has none. They are digests of the text."""
SHORTEST_TEXT_AS_ID = 20


@dataclass(frozen=True)
class Person:
    """One person's members in a project. Someone who has joined two crowds has two."""

    members: Sequence[Member]
    choices: PersonChoices

    @property
    def project(self) -> Project:
        return self.members[0].project

    @cached_property
    def others(self) -> list[str]:
        own = [member.pk for member in self.members]
        return list(self.project.members.exclude(pk__in=own).values_list("name", flat=True))

    @cached_property
    def pseudonyms(self) -> dict[Member, str]:
        taken = set(map(fold, self.others))

        def free(member: Member) -> str:
            names = (f"erased-{member.pk}" + (f"-{n}" if n > 1 else "") for n in count(1))
            return member.name if member.erased_at else next(name for name in names if name not in taken)

        return {member: free(member) for member in self.members}

    @property
    def pseudonym(self) -> str:
        return self.pseudonyms[self.members[0]]

    @cached_property
    def usernames(self) -> set[str]:
        """A member who came with a moved project has no account, but the log still has its name."""
        moved = [member.name for member in self.members if member.had_account]
        links = self.project.activities.filter(kind=Event.MEMBER_LINKED.name) if moved else ()
        return {
            *(member.account.username for member in self.members if member.account),
            *moved,
            *(link.fields["name"] for link in links if link.fields["imported_name"] in moved),
        }

    @cached_property
    def names(self) -> dict[str, str]:
        """All that they are called in the project and no other member is, each with its pseudonym."""
        joinings = self.project.activities.filter(member__in=self.members, kind=Event.INVITEE_JOINED.name)
        in_crowds = CrowdMember.objects.filter(member__in=self.members)
        aliases = {
            *self.usernames,
            *(one for member in self.members if member.account for one in addresses_of(member.account)),
            *Identity.objects.filter(account__memberships__in=self.members).values_list("name", flat=True),
            *(joining.fields["note"] for joining in joinings),
            *(id for ids in in_crowds.values_list("prolific_pid", "session_id") for id in ids),
        }
        taken = {"", *map(fold, self.others)}
        names = {alias: self.pseudonym for alias in aliases if fold(alias) not in taken}
        return names | {member.name: pseudonym for member, pseudonym in self.pseudonyms.items()}

    @cached_property
    def redact(self) -> Redact:
        return Mentions(self.names if self.choices.mentions else (), self.others, self.pseudonym)

    @property
    def participations(self) -> QuerySet[Participant]:
        return Participant.objects.filter(member__in=self.members)

    @property
    def rounds(self) -> list[int]:
        """The numbers of those in which they have saved anything."""
        labels = Label.objects.filter(round=OuterRef("round"), annotator=OuterRef("member"))
        working = self.participations.filter(Exists(labels), round__number__isnull=False)
        return sorted({number for number in working.values_list("round__number", flat=True) if number})

    @property
    def gold_versions(self) -> list[GoldVersion]:
        """Those that were built on a round of theirs, whatever they answered."""
        rounds, versions = set(self.rounds), self.project.gold_versions.all()
        return [one for one in versions if one.recipe and rounds.intersection(one.recipe.rounds)]

    def reach(self) -> PersonInProject:
        versions = [] if self.choices.keeps_labels else [one.number or 0 for one in self.gold_versions]
        touched = Touched(
            _revisions_with(self.project, self.redact),
            versions,
            _releases_with(self.project, self.redact, lambda release, version: version.number in versions),
        )
        labels = self.participations.aggregate(labels=Sum("labels", default=0))["labels"]
        return PersonInProject(self.project.slug, self.pseudonym, labels, self.rounds, touched)

    def erasure(self) -> PersonErasure:
        return PersonErasure(self.choices.keeps_labels, self.reach(), _backups(self.first_named))

    @property
    def first_named(self) -> datetime:
        """When they joined or, before that, were invited."""
        names = set(map(fold, self.names))
        invitations = self.project.activities.filter(kind=Event.MEMBER_INVITED.name)
        invited = (one.created_at for one in invitations if fold(one.fields["name"]) in names)
        return min(*(member.created_at for member in self.members), *invited, timezone.now())


def addresses_of(account: Account) -> set[str]:
    """The present one, one that awaits confirming, and earlier ones that the outbox still has."""
    own_mail = account.mails.exclude(kind=Mail.Kind.TEST)  # An operator may send a test to anyone.
    return {account.email, account.pending_email, *own_mail.values_list("address", flat=True)} - {""}


def find_person(lead: Member, name: str) -> list[Member]:
    """The members behind a name or a Prolific id, whether they are present, removed or imported."""
    members = lead.project.members.select_related("account", "project").order_by("pk")
    named = [pk for pk, own in members.values_list("pk", "name") if fold(own) == fold(name)]
    ids = members.filter(pk__in=named).values_list("crowd_member__prolific_pid", flat=True)
    same_id = Q(crowd_member__prolific_pid__iexact=next(iter(ids), name) or None) & ~Q(crowd_member=None)
    if not (found := list(members.filter(Q(pk__in=named) | same_id))):
        raise Invalid(f"This project has nobody named {quote(name)}.", field="name", code="unknown_member")
    if lead in found:
        raise Conflict("You can't erase yourself. Ask another lead.", field="name", code="own_account")
    return _with_former(found)


def _with_former(members: list[Member]) -> list[Member]:
    """Adds the removed member that an account left behind when it took over an imported name."""
    usernames = [member.account.username for member in members if member.account]
    named = members[0].project.members.filter(account=None, removed_at__isnull=False, name__in=usernames)
    # One who was in a round, or came with a moved project, may be somebody else.
    return [*members, *named.filter(participations=None, had_account=False)]


def people_of(account: Account, choices: PersonChoices) -> list[Person]:
    members = account.memberships.select_related("account", "project").order_by("project")
    return [Person(_with_former([member]), choices) for member in members]


def only_lead_of(account: Account) -> list[Project]:
    """The projects that would be left without a lead."""
    own = Member.objects.allowed_to(Permission.MANAGE).filter(account=account).order_by("project")
    return [one.project for one in own if one.project.members.allowed_to(Permission.MANAGE).count() == 1]


def account_erasure(account: Account, choices: PersonChoices) -> AccountErasure:
    people = people_of(account, choices)
    return AccountErasure(
        choices.keeps_labels,
        [person.reach() for person in people],
        [project.slug for project in only_lead_of(account)],
        _backups(min([account.created_at, *(person.first_named for person in people)])),
    )


@dataclass(frozen=True)
class Texts:
    """The documents to erase. What is derived from their texts is read once, while they are still there."""

    project: Project
    chosen: Sequence[int]
    copies: Sequence[int]

    @property
    def documents(self) -> QuerySet[Document]:
        return self.project.documents.filter(pk__in=[*self.chosen, *self.copies])

    @cached_property
    def quotations(self) -> Quotations:
        replies, rows = reply_fields(self.project), self.documents.values_list("text", "metadata")
        return Quotations(
            each
            for text, metadata in rows.iterator(100)
            for each in (text, *(metadata.get(name, "") for name in replies))
        )

    @cached_property
    def new_ids(self) -> dict[str, str]:
        """By their old ones, where those would give the text away or confirm a guess at it."""
        return {
            key: f"erased-document-{pk}"
            for pk, key, text in self.documents.values_list("pk", "key", "text").iterator(100)
            if DERIVED_ID.fullmatch(key)
            or fold(key) == fold(text)
            or (len(key) >= SHORTEST_TEXT_AS_ID and (key in text or self.quotations(key) != key))
        }

    @cached_property
    def _keys_and_texts(self) -> tuple[set[str], set[int]]:
        rows = [(key, hash(folded_text(text))) for key, text in self.documents.values_list("key", "text")]
        return {key for key, _ in rows}, {text for _, text in rows}

    def has_example(self, example: dict[str, Any]) -> bool:
        (keys, texts), text = self._keys_and_texts, example["text"]
        return (
            example.get("document") in keys or hash(folded_text(text)) in texts or self.redact(text) != text
        )

    def redact(self, text: str) -> str:
        return DERIVED_ID.sub(lambda id: self.new_ids.get(id[0], id[0]), self.quotations(text))

    def erasure(self) -> DocumentErasure:
        def held(version: GoldVersion) -> QuerySet[Document]:
            return source_documents(version).filter(pk__in=[*self.chosen, *self.copies])

        def in_release(release: Release, version: GoldVersion) -> bool:
            return held(version).exclude(withdrawn_at__lt=release.created_at).exists()

        def in_estimate(archive: ZipFile) -> bool:
            return singles_out(archive, self.new_ids, self.documents.values_list("metadata", flat=True))

        touched = Touched(
            _revisions_with(self.project, self.redact, self.has_example),
            [version.number or 0 for version in self.project.gold_versions.all() if held(version).exists()],
            _releases_with(self.project, self.redact, in_release, self.has_example, in_estimate),
        )
        since = self.documents.aggregate(first=Min("batch__created_at", default=timezone.now()))["first"]
        return DocumentErasure(
            len(self.chosen), len(self.copies), len(self.new_ids), touched, _backups(since)
        )


def find_texts(
    lead: Member, *, ids: list[str] | None = None, filter: Filter | None = None, copies: bool = True
) -> Texts:
    sample, documents = Sample(SampleSource.SELECTION, ids=ids, filter=filter), lead.project.documents
    check_selection(sample)
    if not (chosen := selected(lead, sample)):
        raise Invalid("No document matches this filter.", field="filter", code="unknown_document")
    _check_number(len(chosen))
    texts = documents.filter(pk__in=chosen).values_list("text", flat=True).iterator(100)
    further = sorted(set(copies_among(documents.all(), texts)).difference(chosen)) if copies else []
    _check_number(len(chosen) + len(further))
    return Texts(lead.project, chosen, further)


def _check_number(documents: int) -> None:
    if documents > MOST_DOCUMENTS:
        message = f"These are {documents:,} documents. One erasure takes {MOST_DOCUMENTS:,} at most."
        raise Invalid(message, code="too_many_documents")


def as_seen_by(lead: Member, touched: Touched) -> Touched:
    """Without what is known of gold, if the lead is blind to it."""
    return replace(touched, gold_versions=None, releases=None) if gold_is_withheld(lead) else touched


def person_as_seen_by(lead: Member, found: PersonErasure) -> PersonErasure:
    touched = as_seen_by(lead, found.person.touched)
    return replace(found, person=replace(found.person, touched=touched))


def _keys_with_own_words(project: Project) -> set[str]:
    return {key for key, question in published_questions(project).items() if question.own_words}


IsErased = Callable[[dict[str, Any]], bool]


def _no_example(example: dict[str, Any]) -> bool:
    return False


def _changes(questions: list[Any], redact: Redact, is_erased: IsErased) -> bool:
    return bool(in_json(without_examples(questions, is_erased), redact, PROSE_KEYS) != questions)


def _revisions_with(project: Project, redact: Redact, is_erased: IsErased = _no_example) -> list[int]:
    return [
        one.number
        for one in project.revisions.all()
        if _any_redacted([one.guideline, one.summary], redact)
        or _changes(one.questions_json, redact, is_erased)
    ]


def _any_redacted(texts: Iterable[str], redact: Redact) -> bool:
    return any(redact(text) != text for text in texts)


def _releases_with(
    project: Project,
    redact: Redact,
    is_made_of: Callable[[Release, GoldVersion], bool],
    is_erased: IsErased = _no_example,
    tells_of_it: Callable[[ZipFile], bool] = lambda archive: False,
) -> list[int]:
    """The releases that are made of what is erased, or that have it in their prose, examples or estimate."""
    own_words = _keys_with_own_words(project)

    def holds(release: Release) -> bool:
        versions = project.gold_versions.filter(Q(pk=release.gold_id) | Q(number__in=release.versions))
        if any(is_made_of(release, version) for version in versions):
            return True
        with TemporaryFile() as file:
            file.writelines(release.content())
            with ZipFile(file) as archive:
                names = (name for name in archive.namelist() if re.fullmatch(r"guidelines/.*\.json", name))
                if any(_changes(json.loads(archive.read(n))["questions"], redact, is_erased) for n in names):
                    return True
                return tells_of_it(archive) or _any_redacted(_prose_in(archive, own_words), redact)

    return [release.number or 0 for release in Release.objects.filter(project=project) if holds(release)]


def _prose_in(archive: ZipFile, own_words: Collection[str]) -> Iterator[str]:
    """A release's card, guidelines, prompts and free-text answers. It has no comments."""
    for name in archive.namelist():
        if name.endswith(".md"):
            yield archive.read(name).decode()
        elif name.endswith(".json"):
            described = json.loads(archive.read(name))
            yield from (described.get(key) or "" for key in ("summary", "name", "instructions", "prompt"))
        elif own_words and re.fullmatch(r"annotations/.*\.jsonl", name):
            with archive.open(name) as lines:
                yield from (row.get(key) or "" for row in map(json.loads, lines) for key in own_words)


def _backups(since: datetime) -> TouchedBackups:
    return TouchedBackups(since, timezone.now(), backups_since(since))
