"""Which gold labels modellers get, and the record of those that were handed out.

- A seal is on documents, so it holds for every question, gold version, split and copy of the text.
- Other labels are open once `GoldVersion.open_to_modellers` is true.
- Each label that goes to a modeller or into a release leaves a `HandOut`. Its document is then never sealed.
- Nor is a document that a practice round has, or whose gold an annotator was shown.
- Nor is one that has an assisted label, or is outside the blind share of a round with suggestions.
- Whether a follow-up has gold on a document tells its parent's label, and so is treated as a label.
"""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.documents.copies import text_hashes
from annotation.documents.models import Document
from annotation.errors import Forbidden
from annotation.files.writers import batched
from annotation.labels.models import Label
from annotation.projects.models import Member, Project
from annotation.projects.roles import Permission, Role, roles_with
from annotation.rounds.models import RoundGold, ShownGold, Suggestion
from evaluation.gold.models import GoldItem, GoldVersion, Omission
from evaluation.splits.models import TEST, Assignment, HandOut, Split

SEALED = "Some of these documents are in a sealed test part, so you see overall figures only."
NOT_OPEN = "No lead has drawn a split or handed this gold version out yet, so you see overall figures only."
DOCUMENTS_AT_ONCE = 900


def sealed_splits(project: Project) -> QuerySet[Split]:
    return project.splits.filter(sealed=True)


def seals_on(member: Member) -> QuerySet[Split]:
    """The splits whose test labels this member mustn't learn: none for those who see everyone's labels."""
    splits = sealed_splits(member.project)
    return splits.none() if member.may(Permission.REVIEW) else splits


def in_test_parts(splits: QuerySet[Split] | list[Split]) -> QuerySet[Document]:
    tests = Assignment.objects.filter(split__in=splits, part=TEST)
    return Document.with_staged.filter(pk__in=tests.values("document"))


def sealed_documents(project: Project) -> QuerySet[Document]:
    return Document.with_staged.filter(project=project, sealed=True)


def withheld_from(member: Member, version: GoldVersion) -> QuerySet[Document]:
    """The documents, in this gold or not, whose labels the member mustn't learn through this version."""
    if member.may(Permission.REVIEW):
        return Document.with_staged.none()
    if version.open_to_modellers:
        return sealed_documents(member.project)
    return Document.with_staged.filter(project=member.project)


def hand_out(
    member: Member, version: GoldVersion, items: QuerySet[GoldItem] | QuerySet[Omission]
) -> QuerySet[Document]:
    """Records that a modeller gets the open labels among these items. Returns the documents to withhold."""
    if member.may(Permission.REVIEW) or not version.open_to_modellers:
        return withheld_from(member, version)
    record_hand_out(member.project, items)
    # Going by the record leaves no gap for a seal that is made or lifted while the labels are read.
    return Document.with_staged.filter(Q(sealed=True) | ~_given_to_modellers(), project=member.project)


def hand_out_all(member: Member, version: GoldVersion, items: QuerySet[GoldItem]) -> None:
    """As `hand_out`, for what is shown whole or not at all: refuses if one of the labels is withheld."""
    if any_among(items, withheld_from(member, version)) or any_among(items, hand_out(member, version, items)):
        raise Forbidden(SEALED if version.open_to_modellers else NOT_OPEN)


def any_among(items: QuerySet[GoldItem], documents: QuerySet[Document]) -> bool:
    return items.filter(document__in=documents).exists()


def record_hand_out(project: Project, items: QuerySet[GoldItem] | QuerySet[Omission]) -> None:
    """Notes that modellers have these items' labels, except the sealed ones."""
    new = Document.with_staged.filter(~_given_to_modellers(), sealed=False)
    missing = list(new.filter(pk__in=items.values("document")).values_list("pk", flat=True))
    for chunk in batched(missing, DOCUMENTS_AT_ONCE):
        with transaction.atomic():
            project.lock()
            still_new = new.filter(pk__in=chunk).values_list("pk", flat=True)
            HandOut.objects.bulk_create(HandOut(document_id=pk) for pk in still_new)


def handed_out(project: Project) -> QuerySet[Document]:
    """The documents whose labels modellers have got, that a release holds, or that practice shows."""
    same = {"document": OuterRef("pk")}
    practice = RoundGold.objects.filter(round__practice=True, **same)
    return project.documents.filter(
        Exists(HandOut.objects.filter(**same)) | Exists(practice) | Exists(ShownGold.objects.filter(**same))
    )


def not_blind(project: Project) -> set[int]:
    """The documents that have assisted labels or may get some, with the others outside a blind share."""
    rounds = project.rounds.all()
    return {
        *Suggestion.objects.on_work()
        .filter(round__in=rounds, blind=False)
        .values_list("document", flat=True),
        *Label.objects.assisted().without_gold().filter(round__in=rounds).values_list("document", flat=True),
        *GoldItem.objects.filter(
            version__in=GoldVersion.with_staged.filter(project=project, assisted__gt=0), assisted=True
        ).values_list("document", flat=True),
    }


def exposed(split: Split) -> QuerySet[Document]:
    """The test documents whose labels were out while the split was sealed, for which it claims nothing.

    A release may have been asked to include them, and version 0.1.0 sealed labels that had been open.
    """
    if not split.was_sealed:
        return Document.with_staged.none()
    records = HandOut.objects.filter(document=OuterRef("pk"))
    if split.unsealed_at:
        records = records.filter(created_at__lt=split.unsealed_at)
    return in_test_parts([split]).filter(Exists(records))


def informed_modellers(split: Split) -> list[Member]:
    """The present and former modellers who could see test labels of the split in another role."""

    def could_see(member: Member) -> bool:
        roles = {member.role, *member.earlier_roles}
        return Role.MODELLER in roles and (
            not roles.isdisjoint(roles_with(Permission.REVIEW))
            or member.labels.filter(document__in=in_test_parts([split])).exists()
        )

    members = split.project.members.exclude(account=None, had_account=False).order_by("name")
    return list(filter(could_see, members)) if split.was_sealed else []


def apply_seals(project: Project) -> None:
    """Marks the test documents of the sealed splits. A split puts copies of a text in one part."""
    in_test_parts(sealed_splits(project)).filter(sealed=False).update(sealed=True)


def lift_seals(project: Project) -> None:
    """Unmarks the documents whose text is in no sealed test part any more, and hands their labels out."""
    kept = {text for _, text in text_hashes(in_test_parts(sealed_splits(project)))}
    opened = [pk for pk, text in text_hashes(sealed_documents(project)) if text not in kept]
    for chunk in batched(opened, DOCUMENTS_AT_ONCE):
        Document.with_staged.filter(pk__in=chunk).update(sealed=False)
        record_hand_out(project, GoldItem.objects.filter(document__in=chunk))


def _given_to_modellers() -> Exists:
    return Exists(HandOut.objects.filter(document=OuterRef("pk"), batch=None))
