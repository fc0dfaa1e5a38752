import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from tempfile import TemporaryFile
from zipfile import ZipFile

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.documents.models import Document
from annotation.documents.passages import released_fields
from annotation.errors import Conflict, Invalid
from annotation.jobs.attempts import Attempt
from annotation.jobs.bulk import insert_rows, purge
from annotation.jobs.disk import check_room
from annotation.jobs.uploads import CHUNK_BYTES
from annotation.projects.events import Event
from annotation.projects.models import Member, Project
from evaluation.corpus.parameters import CorpusScope
from evaluation.corpus.results import CorpusEstimate, EstimateOrder
from evaluation.gold.models import GoldVersion
from evaluation.gold.queries import find_versions, source_documents, withdrawn_since
from evaluation.releases.annotations import round_facts
from evaluation.releases.card import version_card, with_header
from evaluation.releases.codebook_release import CodebookRelease
from evaluation.releases.estimates import add_estimate, check_estimate
from evaluation.releases.methods import methods_paragraph
from evaluation.releases.models import Release
from evaluation.releases.packing import Package
from evaluation.splits.exports import GoldExport
from evaluation.splits.models import HandOut, Split
from evaluation.splits.queries import find_split
from evaluation.splits.seal import sealed_documents
from evaluation.splits.wide_table import GoldTable


@dataclass(frozen=True, kw_only=True)
class ReleasePlan:
    gold: int | None = None
    """One version. Without it, the `versions`."""
    versions: Sequence[int] = ()
    """By default, each question's newest."""
    split: int | None = None
    licence: str = ""
    include_sealed: bool = False
    corpus: EstimateOrder | None = None

    def sealed(self, project: Project) -> QuerySet[Document]:
        """The documents whose labels it withholds."""
        return Document.objects.none() if self.include_sealed else sealed_documents(project)


def check_plan(lead: Member, plan: ReleasePlan) -> tuple[list[GoldVersion], Split | None]:
    project = lead.project
    if plan.gold and plan.versions:
        raise Invalid("Give either `gold` or `versions`.", field="versions")
    versions = (
        list(project.gold_versions.filter(number=plan.gold))
        if plan.gold
        else find_versions(project, plan.versions)
    )
    which = f"gold version {plan.gold}" if plan.gold else "gold"
    if not any(version.size for version in versions):
        raise Invalid(f"This project has no {which} with documents in it.", field="gold")
    if all(withdrawn_since(version) == version.size for version in versions):
        raise Invalid(f"All the documents of {which} have been withdrawn.", field="gold")
    if plan.corpus:
        scope = CorpusScope(project, plan.corpus)
        check_estimate(scope, versions, plan.sealed(project), one_question=bool(plan.gold))
    return versions, find_split(project, plan.split)


@dataclass(frozen=True)
class Packed:
    """The card, and what a `Release` records of its contents."""

    card: str
    methods: str
    withheld: int
    withdrawn: int


def _pack_version(attempt: Attempt, package: Package, split: Split | None, licence: str) -> Packed:
    version, sealed = package.version, package.sealed
    gold = GoldExport(
        version,
        sealed,
        votes=version.recipe is not None,
        without_withdrawn=True,
        fields=released_fields(version.project),
    )
    rounds, gone = round_facts(version), withdrawn_since(version)
    methods, withheld = methods_paragraph(gold, rounds, split), sealed.filter(pk__in=gold.documents).count()
    attempt.progress(0.3, "Packing the gold")
    package.add_gold(gold, split)
    package.add_preferences([version], split)
    attempt.progress(0.6, "Packing the annotators' labels")
    package.add_annotations(rounds)
    package.add_guidelines()
    models = package.add_model_runs([version])
    body = version_card(gold, licence, methods, package.files, rounds, withheld=withheld, withdrawn=gone)
    card = with_header(version.project, licence, package.files, package.digest, body)
    return Packed(card + models, methods, withheld, gone)


def _pack_codebook(
    attempt: Attempt, package: Package, versions: list[GoldVersion], split: Split | None, licence: str
) -> Packed:
    fields = released_fields(attempt.member.project)
    whole = GoldTable(versions, [package.sealed] * len(versions), fields)
    gold = replace(whole, without_withdrawn=True)
    if stale := gold.contradicted():
        raise Conflict(
            f"{stale[0].title} doesn't fit the gold of the question that it depends on. "
            "Build all questions again, or choose other versions."
        )
    release = CodebookRelease(gold, split)
    methods = release.methods
    attempt.progress(0.3, "Packing the gold")
    package.add_gold(gold, split)
    package.add_preferences(versions, split)
    attempt.progress(0.6, "Packing the annotators' labels")
    package.add_all_annotations(release.rounds, release.annotators)
    package.add_guidelines()
    models = package.add_model_runs(versions)
    card = release.card(licence, package.files, package.digest)
    return Packed(
        card + models, methods, release.withheld, whole.documents.exclude(withdrawn_at=None).count()
    )


def stage_release(attempt: Attempt, plan: ReleasePlan, estimate: CorpusEstimate | None) -> Release:
    project = attempt.member.project
    versions, split = check_plan(attempt.member, plan)
    sealed = plan.sealed(project)
    whole = not plan.gold and (len(versions) > 1 or len(versions[0].revision.questions) > 1)
    attempt.progress(0, "Measuring agreement")
    with TemporaryFile() as file:
        with ZipFile(file, "w") as archive:
            package = Package(archive, max(versions, key=lambda version: version.revision.number), sealed)
            if whole:
                packed = _pack_codebook(attempt, package, versions, split, plan.licence)
            else:
                packed = _pack_version(attempt, package, split, plan.licence)
            on_the_corpus = ""
            if plan.corpus and estimate:
                on_the_corpus = add_estimate(package, CorpusScope(project, plan.corpus), estimate)
            package.add_text("README.md", packed.card + on_the_corpus)
            package.add_checksums()
        size = file.tell()
        file.seek(0)
        release = Release.objects.create(
            project=project,
            batch=attempt.batch,
            gold=versions[0],
            versions=[version.number for version in versions] if whole else [],
            split=split,
            licence=plan.licence,
            methods=packed.methods,
            withheld=packed.withheld,
            withdrawn=packed.withdrawn,
            size=size,
            sha256=hashlib.file_digest(file, "sha256").hexdigest(),
            author=attempt.member,
        )
        file.seek(0)
        while data := file.read(CHUNK_BYTES):
            release.chunks.create(data=data)
            check_room()
    held = set[tuple[int]]()
    for version in versions:
        held.update(
            source_documents(version).filter(withdrawn_at=None).exclude(pk__in=sealed).values_list("pk")
        )
    insert_rows(HandOut(batch=attempt.batch), ["document"], sorted(held))
    return release


@transaction.atomic
def publish_release(lead: Member, release: Release, *, include_sealed: bool) -> None:
    release.number = lead.project.next_number(Release.with_staged.filter(project=lead.project))
    release.save(update_fields=["number"])
    if release.versions:
        of_all = Event.SEALED_CODEBOOK_RELEASED if include_sealed else Event.CODEBOOK_RELEASED
        lead.record(of_all, release=release.number, questions=len(release.versions))
    else:
        of_one = Event.SEALED_RELEASE_MADE if include_sealed else Event.RELEASE_MADE
        lead.record(of_one, release=release.number, gold=release.gold.number)


def download_release(release: Release) -> Iterator[bytes]:
    if not release.downloaded and not Release.objects.filter(pk=release.pk).update(downloaded=True):
        raise Conflict(f"Release {release.number} has just been deleted.")
    return release.content()


def delete_release(lead: Member, release: Release) -> None:
    with transaction.atomic():
        if Release.objects.filter(pk=release.pk).update(deleted_at=timezone.now()):
            lead.record(Event.RELEASE_DELETED, release=release.number)
    purge_release(release)


def purge_release(release: Release) -> None:
    """Clears a deleted release away. If nobody downloaded it, its labels no longer count as handed out."""
    purge(release.chunks.all())
    release.refresh_from_db()
    if not release.downloaded:
        purge(HandOut.objects.filter(batch=release.batch_id))
