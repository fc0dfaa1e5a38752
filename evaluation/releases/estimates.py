"""A corpus estimate in a release, with the predictions behind it. The other documents' texts stay out."""

import csv
import io
import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from zipfile import ZipFile

from django.db.models import QuerySet

from annotation.documents.models import Document
from annotation.documents.queries import never_context
from annotation.errors import Conflict, Invalid, quote
from annotation.files.formulas import guard
from annotation.files.writers import write_csv, write_jsonl
from annotation.labels.models import Label
from evaluation.corpus import sentences, tables
from evaluation.corpus.exports import load_run
from evaluation.corpus.parameters import CorpusScope
from evaluation.corpus.results import CorpusEstimate
from evaluation.gold.models import GoldVersion
from evaluation.gold.queries import decided_since, labelled_since, voidings_in
from evaluation.releases.card import plain
from evaluation.releases.packing import Package
from evaluation.reports.formatting import numbered
from evaluation.runs.stored_predictions import RunPredictions

OVERALL, GROUPS, PREDICTIONS = "corpus/estimate.csv", "corpus/groups.csv", "corpus/predictions.jsonl"


def check_estimate(
    scope: CorpusScope, versions: Sequence[GoldVersion], sealed: QuerySet[Document], *, one_question: bool
) -> None:
    """Refuses an estimate unless the release has all the labels that it counts, and may name its groups."""
    scope.check_sample()
    if scope.order.field in never_context(scope.project):
        message = f"{quote(scope.order.field)} has replies or their writers, which a release can’t group by."
        raise Invalid(message, field="corpus", code="hidden_field")
    if one_question and scope.question.ask_if:
        message = "A follow-up’s estimate also counts the answers that lead to it. Release all questions."
        raise Invalid(message, field="gold", code="follow_up")
    version = next((one for one in versions if one.question_key == scope.order.question), None)
    if version is None or not set(scope.rounds) <= set(version.rounds):
        raise Invalid(
            f"The estimate counts the labels of {numbered('round', scope.order.rounds)}. "
            "Release a gold version of its question that was built from them.",
            field="gold",
            code="other_rounds",
        )
    voided_since = set(voidings_in(version.rounds)) != set(version.voidings)
    if labelled_since(version) or decided_since(version) or voided_since:
        message = f"Labels or decisions have changed since gold version {version.number}. Build gold again."
        raise Conflict(message, field="gold", code="outdated_gold")
    if Label.objects.counted().filter(round__in=scope.rounds, document__in=sealed).exists():
        raise Conflict(
            "The estimate counts sealed test labels, and would give their shares away. "
            "Include the sealed labels, or leave the estimate out.",
            field="include_sealed",
            code="sealed",
        )


def add_estimate(package: Package, scope: CorpusScope, result: CorpusEstimate) -> str:
    """Adds its files, and returns the card's section on it."""
    package.add(OVERALL, write_csv(*tables.overall(result)))
    files = [f"`{OVERALL}` has the figures, with 95% intervals."]
    if result.field:
        package.add(GROUPS, write_csv(*tables.groups(result)))
        files.append(f"`{GROUPS}` has them by {plain(result.field)}.")
    if scope.run:
        rows = _predictions(load_run(scope.run, scope.revision), package)
        package.add(PREDICTIONS, write_jsonl(("id", "label"), rows))
        files.append(f"`{PREDICTIONS}` has what run {scope.run.pk} predicts for each document, or null.")
    notes = [note.message for note in result.notes if note.code != "undated"]  # It quotes metadata.
    prose = [sentences.findings(scope, result), *notes, result.methods]
    return "\n\n".join(["\n## What the corpus contains", *map(plain, prose), "\n".join(files)]) + "\n"


def singles_out(archive: ZipFile, ids: Collection[str], metadata: Iterable[dict[str, str]]) -> bool:
    """Whether a release predicts one of these ids, or has a group of only documents with this metadata."""
    if ids and PREDICTIONS in archive.namelist():
        with archive.open(PREDICTIONS) as lines:
            if any(json.loads(line)["id"] in ids for line in lines):
                return True
    if GROUPS not in archive.namelist():
        return False
    having = Counter(guard(value) for own in metadata for value in set(own.values()) if value)
    groups = csv.DictReader(io.StringIO(archive.read(GROUPS).decode("utf-8-sig"), newline=""))
    return any(int(row["documents"]) <= having[row["group"]] for row in groups if row["documents"])


def _predictions(run: RunPredictions, package: Package) -> Iterator[tuple[str, object]]:
    predicted = dict(zip(run.documents.tolist(), run.predictions.labels, strict=True))
    documents = package.version.project.documents.exclude(pk__in=package.left_out).order_by("pk")
    return (
        (key, predicted[pk]) for pk, key in documents.values_list("pk", "key").iterator() if pk in predicted
    )
