"""Erasing a person. Each step can be repeated, and the name goes last, so a second attempt finds all."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from axes.models import AccessAttempt, AccessFailureLog, AccessLog
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Model, Q
from django.utils import timezone

from annotation.accounts.models import Account
from annotation.crowd.models import CrowdMember
from annotation.feedback.models import Reply, Thread, ThreadState
from annotation.files.writers import batched
from annotation.jobs.bulk import let_others_write, purge
from annotation.jobs.models import Batch, Job
from annotation.labels.models import Label, Review, Voiding
from annotation.mail.models import Mail, ResetRequest
from annotation.names import fold
from annotation.projects.events import Event
from annotation.projects.models import Activity, Invitation, Member
from annotation.rounds.assignment import reassign
from annotation.rounds.models import Participant, Round
from evaluation.adjudication.latest_answers import basis_of
from evaluation.erasure import leftovers, prose
from evaluation.erasure.queries import Person, addresses_of
from evaluation.erasure.redaction import ERASED, Redact, in_json
from evaluation.gold.models import GoldVersion
from evaluation.runs.models import LONGEST_NAME
from evaluation.voiding.services import free_places

BY_USERNAME = [Event.MEMBER_ADDED.name, Event.MEMBER_LINKED.name]
"""The events whose `name` is an account's. In the others it is a member's, or an invitation's."""
CUT_AUTHORS = (LONGEST_NAME // 2, 80, None)
"""The lengths to which an author's name is cut in a model's."""
TYPED_NAMES: dict[type[Model], str] = {
    **dict.fromkeys([AccessAttempt, AccessFailureLog, AccessLog], "username"),
    ResetRequest: "name",
}
"""The columns that keep what someone typed to sign in, or to have a password reset."""


def lock_out(members: Collection[Member]) -> None:
    """Takes them out of the project and its open rounds."""
    for member in members:
        member.project.lock()
        Member.objects.filter(pk=member.pk, removed_at=None).update(removed_at=timezone.now())
        member.participations.at_work().leave()
        member.invitations.all().delete()


def erase(person: Person) -> None:
    project, rename = person.project, _renaming(person.names)
    if not person.choices.keeps_labels:
        _delete_labels(person)
    _erase_remarks(person.members)
    _rename_models(person)
    versions = GoldVersion.with_staged.filter(project=project)
    for rows, column, keys in (
        (versions, "recipe_json", ["leave_out"]),
        (versions, "reliability", ["annotator"]),
        (project.adjudications.all(), "labels", ["annotator"]),
        (Round.with_staged.filter(project=project), "sample_json", ["annotator"]),
    ):
        _rewrite_keys(rows, column, rename, keys)
    invitations = project.invitations.values_list("pk", "note", "email")
    named = [pk for pk, *names in invitations if any(rename(name) != name for name in names)]
    project.invitations.filter(Q(pk__in=named) | Q(member__in=person.members)).delete()
    # The log says what they were called in their invitation, so the prose goes before it.
    if person.choices.mentions:
        prose.redact_prose(project, person.redact)
    by_username = project.activities.filter(kind__in=BY_USERNAME)
    _rewrite_keys(
        by_username, "fields", _renaming(dict.fromkeys(person.usernames, person.pseudonym)), ["name"]
    )
    _rewrite_keys(by_username, "fields", rename, ["imported_name"])
    _rewrite_keys(project.activities.exclude(kind__in=BY_USERNAME), "fields", rename, ["name", "note"])
    with transaction.atomic():
        CrowdMember.objects.filter(member__in=person.members).delete()
        for member, pseudonym in person.pseudonyms.items():
            Member.objects.filter(pk=member.pk).update(
                name=pseudonym,
                account=None,
                had_account=member.had_account or bool(member.account_id),
                erased_at=member.erased_at or timezone.now(),
            )


def _renaming(names: Mapping[str, str]) -> Redact:
    """Replaces a text that is one of the names."""
    folded = {fold(name): pseudonym for name, pseudonym in names.items()}
    return lambda text: folded.get(fold(text), text)


def _rewrite_keys(rows: Any, column: str, redact: Redact, keys: Collection[str]) -> None:
    prose.rewrite(rows, column, lambda value: in_json(value, redact, keys))


def _erase_remarks(members: Collection[Member]) -> None:
    """What they wrote as an annotator, and why their labels were voided."""
    threads = Thread.objects.filter(author__in=members)
    Reply.objects.filter(thread__in=threads, author__in=members, clarifies=False).update(text=ERASED)
    threads.update(text=ERASED, state=ThreadState.RESOLVED, unread=False)
    labels = Label.objects.filter(round__in=Participant.objects.filter(member__in=members).values("round"))
    prose.rewrite(labels.filter(annotator__in=members).exclude(comment=""), "comment", lambda _: "")
    Review.objects.filter(label__annotator__in=members).update(reply="")
    Voiding.objects.filter(annotator__in=members).update(reason=ERASED)


def _rename_models(person: Person) -> None:
    """Where two authors chose one name, the later model is `NAME (AUTHOR)`. The name may also be typed."""
    project, names = person.project, {}
    for model, author in project.runs.values_list("model", "author").distinct():
        name = model
        for member, pseudonym in person.pseudonyms.items():
            for length in CUT_AUTHORS if member.pk == author else ():
                name = name.replace(f"({member.name[:length]})", f"({pseudonym})")
        names[model] = person.redact(name)[:LONGEST_NAME]

    def renamed(model: str) -> str:
        return names.get(model) or person.redact(model)

    _rewrite_keys(project.activities.all(), "fields", renamed, ["model"])
    _rewrite_keys(Round.with_staged.filter(project=project), "assistance_json", renamed, ["model"])
    prose.rewrite(project.runs.all(), "model", renamed)


def _delete_labels(person: Person) -> None:
    """From gold versions and decisions first, which are found by the labels."""
    own = {member.pk for member in person.members}
    names = {*(member.name for member in person.members), *person.pseudonyms.values()}
    labels = Label.objects.filter(round__in=person.participations.values("round"), annotator__in=own)
    for version in person.gold_versions:
        version.labels_erased = True
        version.reliability = [one for one in version.reliability if one["annotator"] not in names]
        version.save(update_fields=["labels_erased", "reliability"])
        items = version.items.filter(document__in=labels.values("document"))
        prose.rewrite(items, "labels", lambda pairs: [pair for pair in pairs if pair[0] not in own])
    members = dict(person.project.members.values_list("name", "pk"))
    decisions = person.project.adjudications.filter(document__in=labels.values("document"))
    for decision in decisions.prefetch_related("revision"):
        rest = [label for label in decision.labels if label["annotator"] not in names]
        if rest != decision.labels:  # It goes on counting, as a decision on the labels that remain.
            answers = {members.get(label["annotator"], 0): label["value"] for label in rest}
            decision.labels, decision.basis = rest, basis_of(decision.revision.number, answers)
            decision.save(update_fields=["labels", "basis"])
    for participant in person.participations.select_related("round"):
        _delete_participant(participant)


def _delete_participant(participant: Participant) -> None:
    """Deletes their labels in one round, and gives their places to others."""
    round, member = participant.round, participant.member_id
    labels = round.labels.filter(annotator=member)
    for some in batched(sorted(set(labels.values_list("document", flat=True))), prose.ROWS_AT_A_TIME):
        with transaction.atomic():
            round.lock(changing=True)
            free_places(participant, some)
            purge(labels.filter(document__in=some))
        let_others_write()
    with transaction.atomic():
        round.lock(changing=True)
        round.voidings.filter(annotator=member).delete()
        participant.delete()
        reassign(round)
        if round.imported:
            round.size = round.labels.values("document").distinct().count()
            round.save(update_fields=["size"])


def delete_account(account: Account, job: Job) -> None:
    """With its tokens, links, identities, mail, sessions and failed sign-ins. It must have no member left."""
    leftovers.stop(account.jobs.all())
    leftovers.forget(Q(account=account), job)
    purge(Batch.objects.filter(job__account=account, published=False))
    addresses = addresses_of(account)
    names = set(map(fold, [account.username, *addresses]))
    for model, column in TYPED_NAMES.items():
        tried = model._base_manager.values_list("pk", column)
        model._base_manager.filter(pk__in=[pk for pk, name in tried if fold(name or "") in names]).delete()
    sessions = Session.objects.iterator()
    own = [one.pk for one in sessions if one.get_decoded().get(SESSION_KEY) == str(account.pk)]
    Session.objects.filter(pk__in=own).delete()
    for address in addresses:
        _erase_address(address)
    purge(Account.objects.filter(pk=account.pk))


def _erase_address(address: str) -> None:
    """From the invitations to projects that they never joined."""
    Invitation.objects.filter(Q(note__iexact=address) | Q(email__iexact=address)).delete()
    whole = re.compile(rf"(?<![\w.+-]){re.escape(address)}(?!\.?[\w-])", re.IGNORECASE)
    errors = Mail.objects.filter(error__icontains=address).values_list("pk", "error")
    Mail.objects.filter(pk__in=[pk for pk, error in errors if whole.search(error)]).delete()
    invitations = Activity.objects.filter(kind__in=[Event.MEMBER_INVITED.name, Event.INVITATION_REVOKED.name])
    _rewrite_keys(invitations, "fields", _renaming({address: ""}), ["name"])
