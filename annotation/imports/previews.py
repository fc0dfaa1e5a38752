"""What an import would do, worked out without storing anything, for the page on which it is confirmed."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from itertools import islice
from typing import Any

from annotation.documents.queries import never_context
from annotation.errors import Choice, Problem, Reading
from annotation.files.documents import ChangedValue, read_documents
from annotation.files.findings import Findings, row_in_its_file
from annotation.files.labels import read_labels
from annotation.files.options import Options
from annotation.files.proposal import (
    propose_document_columns,
    propose_gold_columns,
    propose_label_columns,
    propose_reply_columns,
)
from annotation.files.replies import read_replies
from annotation.files.sampled_columns import sample
from annotation.files.stored import StoredDocuments
from annotation.files.survey import Design, Seen, count_values, design_questions, list_values, with_missing
from annotation.files.table import Row, Table
from annotation.files.values import read_gold
from annotation.files.writers import as_text
from annotation.imports.additions import additions_to
from annotation.imports.queries import namesake_notes
from annotation.projects.models import Project
from annotation.question_types import Question, dump_questions
from annotation.question_types.preference import Preference
from annotation.rounds.models import Round

ROWS_SHOWN = 5
CHARACTERS_SHOWN = 120
VALUES_SHOWN = 60
NAMES_SHOWN = 8
ROWS_CHECKED = 20_000
"""Of a long file, so that each change on the page is answered quickly."""
FIRST_PREFERENCE = Preference(key="better", prompt="Which reply is better?")
"""The question of a project that starts from a file of replies."""


class ImportKind(StrEnum):
    """What a file is read as."""

    DOCUMENTS = auto()
    LABELS = auto()
    PROJECT = auto()
    """Labels, from whose values the questions are made."""
    GOLD = auto()
    """One answer for each document."""
    REPLIES = auto()
    """Systems' replies to prompts, of which pairs are made."""

    @property
    def has_annotators(self) -> bool:
        return self in (ImportKind.LABELS, ImportKind.PROJECT)


@dataclass(frozen=True)
class Destination:
    """What a file is imported into. A new project has no questions and no documents."""

    questions: Sequence[Question]
    stored: StoredDocuments
    project: Project | None
    round: Round | None
    """The imported round that the file is added to."""


@dataclass(frozen=True)
class Decision:
    """The reading that a person picked where the file was ambiguous."""

    question: str
    reading: Reading


@dataclass(frozen=True)
class ImportSettings:
    """All that the page lets a person decide."""

    options: Options = field(default_factory=Options)
    propose: bool = True
    """Whether the columns have yet to be guessed."""
    wide: bool | None = None
    designs: dict[str, Design] = field(default_factory=dict)
    name: str = ""
    whole: bool = False
    decisions: dict[str, Decision] = field(default_factory=dict)
    """By the option that each sets."""


@dataclass(frozen=True)
class FirstRows:
    """The top of a file as it was read, with the ways in which its reading can be changed."""

    format: str = ""
    columns: list[str] = field(default_factory=list)
    rows: list[tuple[int, list[str]]] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    sheet: str | None = None
    has_header: bool = True
    divisible: bool = False
    numbered_tags: bool = False


@dataclass(frozen=True)
class QuestionValues:
    """A question, and the values that the file has for it."""

    question: dict[str, Any]
    seen: list[Seen]
    unlisted: int


@dataclass(frozen=True)
class ImportSummary:
    """What confirming the import would do."""

    documents: int
    notes: list[str]
    unchanged: int = 0
    updated: int = 0
    labels: int = 0
    skips: int = 0
    annotators: int = 0
    names: list[str] = field(default_factory=list)


@dataclass
class Preview:
    """Filled in step by step, so that a refusal leaves all that is needed to mend it."""

    choices: ImportSettings
    top: FirstRows = field(default_factory=FirstRows)
    values: list[QuestionValues] = field(default_factory=list)
    summary: ImportSummary | None = None
    changes: list[ChangedValue] = field(default_factory=list)
    """The first of the stored metadata values that the file contradicts."""
    problems: list[Problem] = field(default_factory=list)
    partial: bool = False
    """Whether the file goes on beyond the rows that were checked."""

    @property
    def open_choices(self) -> list[Choice]:
        return [problem.choice for problem in self.problems if problem.choice]

    @property
    def undecided(self) -> list[str]:
        return [s.value for values in self.values for s in values.seen if not (s.category or s.missing)]

    @property
    def missing(self) -> list[str]:
        return sorted({seen.value for values in self.values for seen in values.seen if seen.missing})

    def show(self, kind: ImportKind, table: Table, destination: Destination) -> None:
        if kind.has_annotators:
            self._show_labels(table, destination)
        elif kind is ImportKind.GOLD:
            self._show_gold(table, destination.questions[0], destination.stored)
        elif kind is ImportKind.REPLIES:
            self._show_replies(table, [*destination.questions, FIRST_PREFERENCE][0], destination.stored)
        else:
            self._show_documents(table, destination)

    def _show_documents(self, table: Table, destination: Destination) -> None:
        table, options = self._look_at(table)
        if self.choices.propose:
            options = propose_document_columns(table, sample(table), options)
        self.choices = replace(self.choices, options=options, propose=False)
        replies = never_context(destination.project) if destination.project else []
        file = read_documents(table, options, destination.stored, self.changes, replies=replies)
        self.summary = ImportSummary(len(file.documents), file.notes, file.unchanged, len(file.updates))

    def _show_replies(self, table: Table, question: Question, stored: StoredDocuments) -> None:
        """The whole file is read, since a prompt's replies may lie far apart."""
        _, options = self._look_at(table)
        if self.choices.propose:
            options = propose_reply_columns(table, options, wide=True)
        self.choices = replace(self.choices, options=options, propose=False)
        file = read_replies(table, options, question, stored)
        self.summary = ImportSummary(len(file.documents), file.notes, file.unchanged, len(file.updates))

    def _show_gold(self, table: Table, question: Question, stored: StoredDocuments) -> None:
        table, options = self._look_at(table)
        if self.choices.propose:
            options = propose_gold_columns(table, options, question)
        counts = count_values(table, options)
        options = with_missing(options, counts, [question])
        self.choices = replace(self.choices, options=options, propose=False)
        self._list_values([question], counts)
        file = read_gold(table, options, question, stored)
        self.summary = ImportSummary(len(file.documents), file.notes, labels=len(file.values))

    def _show_labels(self, whole_table: Table, destination: Destination) -> None:
        """A new project's questions are made from the whole file."""
        table, options = self._look_at(whole_table)
        questions, wide = destination.questions, self.choices.wide
        if self.choices.propose:
            options = propose_label_columns(table, options, questions, wide=wide)
            wide = bool(options.annotators) if wide is None else wide
        self.choices = replace(self.choices, options=options, propose=False, wide=wide)
        counts = count_values(table if questions else whole_table, options)
        options = with_missing(options, counts, questions)
        if not questions:
            questions, options = design_questions(counts, options, self.choices.designs, table)
            # Agreement needs no texts, so a new project's documents can make do with their ids.
            options = replace(options, text=options.text or options.id)
        self.choices = replace(self.choices, options=options)
        self._list_values(questions, counts)
        file = read_labels(table, options, questions, destination.stored, adding=bool(destination.round))
        if destination.round:
            file = additions_to(destination.round, file, options)
        names = list(file.annotators)
        self.summary = ImportSummary(
            len(file.documents),
            [*file.notes, *namesake_notes(destination.project, names)],
            labels=file.answered,
            skips=file.skips,
            annotators=len(names),
            names=names[:NAMES_SHOWN],
        )

    def _list_values(self, questions: Sequence[Question], counts: Mapping[str, Counter[str]]) -> None:
        for question, dumped in zip(questions, dump_questions(questions), strict=True):
            if question.key in counts:
                seen = list_values(question, counts[question.key], self.choices.options)
                self.values.append(QuestionValues(dumped, seen[:VALUES_SHOWN], len(seen[VALUES_SHOWN:])))

    def _look_at(self, table: Table) -> tuple[Table, Options]:
        """Keeps the table's first rows. Returns the part of it to check, and options that fix its layout."""
        self.top = FirstRows(
            format=table.format,
            columns=list(table.columns),
            sheets=list(table.sheets),
            sheet=table.sheet,
            has_header=table.has_header,
            divisible=table.divisible,
            numbered_tags=table.numbered_tags,
        )
        for number, cells in islice(table.rows(Findings()), ROWS_SHOWN):
            shown = [as_text(cell)[:CHARACTERS_SHOWN] for cell in cells]
            self.top.rows.append((row_in_its_file(number), shown))

        def first_rows(findings: Findings) -> Iterator[Row]:
            rows = table.rows(findings)
            yield from islice(rows, ROWS_CHECKED)
            self.partial = next(rows, None) is not None

        given, found = (
            self.choices.options,
            {key: list(names) for key, names in table.category_columns.items()},
        )
        options = replace(
            given, annotator_rows=table.annotator_rows, category_columns=given.category_columns | found
        )
        return table if self.choices.whole else replace(table, rows=first_rows), options
