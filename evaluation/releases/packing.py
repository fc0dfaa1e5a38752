"""Writes a release's zip."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, count, product
from tempfile import TemporaryFile
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.db.models import Q, QuerySet
from django.utils.functional import cached_property

from annotation.documents.copies import folded_text, text_hashes
from annotation.documents.models import Document
from annotation.files.writers import write_jsonl
from annotation.guidelines.models import Revision
from annotation.jobs.uploads import CHUNK_BYTES
from annotation.labels.models import has_assistance
from annotation.rounds.models import Round
from evaluation.gold.models import GoldVersion
from evaluation.releases import annotations, learner_runs, model_runs
from evaluation.releases.annotations import RoundFacts
from evaluation.releases.card import PREFERENCES, DataFile
from evaluation.splits.exports import GoldExport
from evaluation.splits.models import DEV, TRAIN, Split
from evaluation.splits.parquet import Feature, copied_to_parquet, features_of, with_typed_messages
from evaluation.splits.preferences import PreferenceExport
from evaluation.splits.wide_table import GoldTable

READABLE_BY_ALL = 0o100644 << 16


class Package:
    """A zip that is being written, with each file's checksum and a description of its data files."""

    def __init__(self, archive: ZipFile, version: GoldVersion, sealed: QuerySet[Document]) -> None:
        """Of several versions, give the one with the newest revision."""
        self.archive, self.version, self.sealed = archive, version, sealed
        gone = Q(withdrawn_at__isnull=False)
        self.left_out = self.version.project.documents.filter(Q(pk__in=self.sealed) | gone)
        """The documents of which no annotator's label and no example goes out."""
        self.files: list[DataFile] = []
        self._checksums: list[str] = []

    @property
    def digest(self) -> str:
        """A digest of the files added so far."""
        return hashlib.sha256("".join(self._checksums).encode()).hexdigest()

    def add_gold(self, gold: GoldExport | GoldTable, split: Split | None) -> None:
        for part, name in _parts(split):
            export = replace(gold, split=split, part=part)
            sealed = self.sealed.filter(pk__in=export.documents).count()
            self._add_rows("default", name, f"data/{name}.jsonl", export.features, export.rows(), sealed)

    def add_preferences(self, versions: Sequence[GoldVersion], split: Split | None) -> None:
        """For each version that compares replies, its gold as `prompt`, `chosen` and `rejected`."""
        comparing = [version for version in versions if version.question.reply_fields]
        for version, (part, name) in product(comparing, _parts(split)):
            config = PREFERENCES if len(comparing) == 1 else f"{PREFERENCES}_{version.question_key}"
            export = PreferenceExport(version, self.sealed, split, part, without_withdrawn=True)
            self._add_rows(config, name, f"{config}/{name}.jsonl", export.features, export.rows())

    def add_annotations(self, rounds: Sequence[RoundFacts]) -> None:
        names = annotations.pseudonyms(annotator for facts in rounds for annotator in facts.annotators)
        marked = any(facts.blind_only for facts in rounds)
        features = features_of(self.version, annotations.COLUMNS + ([annotations.ASSISTED] if marked else []))
        for facts in rounds:
            labels = self.version.labels_in(facts.round)
            labels = labels.exclude(document__in=self.left_out)
            rows = annotations.label_rows(labels, self.version.question_key, names, marked=marked)
            name = f"round_{facts.round.number}"
            self._add_rows("annotations", name, f"annotations/{name}.jsonl", features, rows)

    def add_all_annotations(self, rounds: Mapping[Round, GoldVersion], annotators: set[int]) -> None:
        """The answers to every question, in each of these rounds as its version had them."""
        questions = {key: one for round in rounds for key, one in round.revision.questions.items()}
        names, marked = annotations.pseudonyms(annotators), has_assistance(rounds)
        features = annotations.features_of_all(questions, marked=marked)
        for round, version in rounds.items():
            labels = version.labels_in(round).exclude(document__in=self.left_out)
            rows = annotations.all_label_rows(labels, list(questions), names, marked=marked)
            name = f"round_{round.number}"
            self._add_rows("annotations", name, f"annotations/{name}.jsonl", features, rows)

    def add_guidelines(self) -> None:
        keys, texts = self._left_out_examples
        for revision in self.version.project.revisions.filter(number__lte=self.version.revision.number):
            stem = f"guidelines/revision_{revision.number}"
            details = {"summary": revision.summary, "questions": _without_examples(revision, keys, texts)}
            self.add_text(f"{stem}.md", revision.guideline)
            self.add_text(f"{stem}.json", json.dumps(details, ensure_ascii=False, indent=2))

    def add_model_runs(self, versions: Sequence[GoldVersion]) -> str:
        """Describes the runs that were made here, and returns the card's sections on them."""
        runs = model_runs.runs_on(versions)
        for run in runs:
            whole = json.dumps(run.revision.questions_json)
            fit = json.dumps(_without_examples(run.revision, *self._left_out_examples)) == whole
            described = json.dumps(model_runs.description(run, with_prompt=fit), ensure_ascii=False, indent=2)
            self.add_text(f"{model_runs.FOLDER}/run_{run.pk}.json", described)
        return model_runs.card_section(runs) + learner_runs.card_section(versions)

    @cached_property
    def _left_out_examples(self) -> tuple[set[str], set[int]]:
        keys = set(self.left_out.values_list("key", flat=True))
        return keys, {text for _, text in text_hashes(self.left_out)}

    def add_text(self, path: str, text: str) -> None:
        self.add(path, [text.encode()])

    def add_checksums(self) -> None:
        self.add_text("SHA256SUMS", "".join(self._checksums))

    def _add_rows(
        self,
        config: str,
        split: str,
        path: str,
        features: list[Feature],
        rows: Iterator[Sequence[object]],
        sealed: int = 0,
    ) -> None:
        rows, features = with_typed_messages(self.version.project, rows, features)
        if (first := next(rows, None)) is None:
            return  # `datasets` refuses an empty file.
        counter, columns = count(), [feature["name"] for feature in features]
        counted = (row for row, _ in zip(chain([first], rows), counter, strict=False))
        with TemporaryFile() as copy:
            self.add(path, write_jsonl(columns, copied_to_parquet(counted, features, copy)))
            file = DataFile(config, split, path, features, next(counter), sealed)
            copy.seek(0)
            self.add(file.parquet_path, iter(partial(copy.read, CHUNK_BYTES), b""))
        self.files.append(file)

    def add(self, path: str, content: Iterable[bytes]) -> None:
        digest = hashlib.sha256()
        entry = ZipInfo(path, self.version.created_at.timetuple()[:6])
        entry.compress_type, entry.external_attr = ZIP_DEFLATED, READABLE_BY_ALL
        with self.archive.open(entry, "w", force_zip64=True) as file:
            for chunk in content:
                file.write(chunk)
                digest.update(chunk)
        self._checksums.append(f"{digest.hexdigest()}  {path}\n")


def _parts(split: Split | None) -> list[tuple[str, str]]:
    """Each part, with its name as `datasets` wants it."""
    parts = split.part_names if split else [TRAIN]
    return [(part, "validation" if part == DEV else part.replace("-", "_")) for part in parts]


def _without_examples(revision: Revision, keys: set[str], texts: set[int]) -> list[dict[str, Any]]:
    """The questions, without examples from documents with these ids or these `text_hashes`."""
    questions: list[dict[str, Any]] = revision.questions_json
    for category in (category for question in questions for category in question["categories"]):
        category["examples"] = [
            one
            for one in category["examples"]
            if one["document"] not in keys and hash(folded_text(one["text"])) not in texts
        ]
    return questions
