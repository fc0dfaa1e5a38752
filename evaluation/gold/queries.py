from collections.abc import Collection, Iterable, Iterator, Sequence

import msgspec
from django.db.models import Exists, Max, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.http import Http404

from annotation.documents.models import Document
from annotation.errors import Invalid
from annotation.guidelines.models import Revision
from annotation.guidelines.queries import prerequisites
from annotation.labels.models import Label, Voiding, has_assistance
from annotation.projects.models import Project
from annotation.question_types import Value
from annotation.rounds.models import Round
from evaluation.adjudication.latest_answers import withdrawn
from evaluation.gold.models import GoldItem, GoldVersion
from evaluation.scoring.answers import Answers
from evaluation.scoring.consensus.results import Outcome, Strategy


def versions_of(project: Project) -> QuerySet[GoldVersion]:
    """The project's versions, newest first."""
    versions = project.gold_versions.prefetch_related("revision").select_related("author")
    return versions.order_by("-number")


def newest_versions(project: Project) -> list[GoldVersion]:
    """Each question's newest version, in the order of the questions."""
    newest = project.gold_versions.order_by().values("question_key").annotate(last=Max("number"))
    return _in_order(project, versions_of(project).filter(number__in=newest.values("last")))


def find_versions(project: Project, numbers: Sequence[int] = ()) -> list[GoldVersion]:
    """The versions that a request names, in the order of their questions. By default, the newest."""
    if not numbers:
        if versions := newest_versions(project):
            return versions
        raise Invalid("This project has no gold yet.", field="versions")
    versions = _in_order(project, versions_of(project).filter(number__in=numbers))
    if absent := set(numbers).difference(version.number for version in versions):
        raise Invalid(f"This project has no gold version {min(absent)}.", field="versions")
    if len({version.question_key for version in versions}) < len(versions):
        raise Invalid("Choose at most one version of each question.", field="versions")
    return versions


def _in_order(project: Project, versions: QuerySet[GoldVersion]) -> list[GoldVersion]:
    revisions = project.revisions.order_by("-number").values_list("questions_json", flat=True)
    keys = [question["key"] for questions in revisions for question in questions]
    return sorted(versions, key=lambda version: keys.index(version.question_key))


def get_version(project: Project, number: int) -> GoldVersion:
    try:
        return project.gold_versions.select_related("revision").get(number=number)
    except GoldVersion.DoesNotExist:
        raise Http404(f"This project has no gold version {number}.") from None


def other_versions(version: GoldVersion) -> QuerySet[GoldVersion]:
    """The other versions of its question, newest first."""
    return versions_of(version.project).filter(question_key=version.question_key).exclude(pk=version.pk)


def version_to_compare(version: GoldVersion, number: int | None) -> GoldVersion:
    """The version to compare with: by default the one before or, for the first, the one after."""
    others = other_versions(version)
    if number is None:
        found = others.filter(number__lt=version.number).first() or others.last()
    else:
        found = others.filter(number=number).first()
    if found is None:
        raise Invalid(f"Compare version {version.number} with another one of its question.", field="against")
    return found


def decided_since(version: GoldVersion) -> int:
    """The number of its rounds' documents on which a decision was made or undone after it was built."""
    if not version.recipe or version.recipe.strategy is Strategy.DISCARD:
        return 0
    labels = Label.objects.without_gold().filter(
        document=OuterRef("document"), round__number__in=version.recipe.rounds
    )
    changed = version.project.adjudications.changed_since(version.created_at)
    keys = [question.key for question in prerequisites(version.revision, version.question_key)]
    late = changed.filter(Exists(labels), question_key__in=keys)
    return late.values("document").distinct().count()


def labelled_since(version: GoldVersion) -> bool:
    """Whether one of its rounds has got a label since it was built."""
    return Label.objects.without_gold().filter(round__in=version.rounds, pk__gt=version.last_label).exists()


def voidings_in(rounds: Iterable[Round]) -> list[int]:
    return list(Voiding.objects.in_force().filter(round__in=rounds).values_list("pk", flat=True))


def assisted_in(rounds: Collection[Round]) -> tuple[set[int], set[int]]:
    """The documents that have an assisted label in these rounds, and those that have any but blind ones.

    A sealed document gets no suggestion, and so is blind whether or not it was drawn for that.
    """
    if not has_assistance(rounds):
        return set(), set()
    labels = Label.objects.counted().filter(round__in=rounds)
    assisted = set(labels.assisted().values_list("document", flat=True))
    others = labels.filter(document__sealed=False).exclude(pk__in=labels.blind(rounds).values("pk"))
    return assisted, assisted.union(others.values_list("document", flat=True))


def on_void_labels(version: GoldVersion) -> set[int]:
    """Its documents whose gold was made from a label that has been voided since."""
    documents = set()
    since = Voiding.objects.in_force().filter(round__in=version.rounds).exclude(pk__in=version.voidings)
    for voiding in since.select_related("round"):
        void = version.labels_in(voiding.round).filter(voiding.covers).void()
        items = version.items.filter(document__in=void.values("document"))
        for document, labels in _decoded(items, "labels"):
            if any(annotator == voiding.annotator_id for annotator, _ in labels):
                documents.add(document)
    return documents


def withdrawn_since(version: GoldVersion) -> int:
    return version.items.filter(document__in=withdrawn(version.project)).count()


def source_documents(version: GoldVersion) -> QuerySet[Document]:
    """The version's documents, and the others that were labelled in its rounds."""
    labels = Label.objects.without_gold().filter(round__in=version.rounds)
    own = Q(pk__in=version.items.values("document")) | Q(pk__in=version.omissions.values("document"))
    labelled = Q(pk__in=labels.values("document"))
    return Document.with_staged.filter(own | labelled, project=version.project_id)


def document_count(project: Project) -> int:
    """The number of documents, with withdrawn and staged ones, so that an index alone answers it."""
    return Document.with_staged.filter(project=project).count()


def revision_with(project: Project, question_key: str) -> Revision:
    """The newest revision that has the question."""
    return next(r for r in project.revisions.order_by("-number") if question_key in r.questions)


def gold_values(items: QuerySet[GoldItem]) -> dict[int, Value]:
    """The items' values by their document's primary key, in ascending order."""
    return dict(_decoded(items, "value"))


def experts_reasons(version: GoldVersion, documents: Sequence[int]) -> dict[int, str]:
    """The reasons of the decisions that gave these documents their gold, even if they were changed since."""
    decided = version.items.filter(document__in=documents, source=Outcome.EXPERT).values("document")
    decisions = version.project.adjudications.filter(
        question_key=version.question_key, document__in=decided, created_at__lte=version.created_at
    )
    standing = decisions.exclude(undone_at__lte=version.created_at).order_by("pk")
    return dict(standing.values_list("document", "reason"))


def gold_answers(items: QuerySet[GoldItem]) -> Answers:
    """The labels that these items were made from, as they stood then, in the version's categories."""
    return Answers.of(
        (document, annotator, value)
        for document, labels in _decoded(items, "labels")
        for annotator, value in labels
    )


def _decoded(items: QuerySet[GoldItem], column: str) -> Iterator[tuple[int, Value]]:
    rows = items.order_by("document").values_list("document", Cast(column, TextField()))
    return ((document, msgspec.json.decode(text)) for document, text in rows.iterator(10_000))
