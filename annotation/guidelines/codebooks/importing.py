"""Taking questions from a table, or a whole guideline from another project."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from django.core.files import File

from annotation.accounts.models import Account
from annotation.documents.copies import folded_text
from annotation.errors import Invalid, TooLarge, quote
from annotation.files.findings import Findings
from annotation.files.options import Options
from annotation.files.reader import read_table
from annotation.files.table import Table
from annotation.guidelines.codebooks.columns import expected_names
from annotation.guidelines.codebooks.matching import Matcher
from annotation.guidelines.codebooks.reading import Listing
from annotation.guidelines.codebooks.writing import COLUMNS, codebook_rows
from annotation.guidelines.content import DraftContent, DraftQuestion, read_draft_questions, wording
from annotation.guidelines.models import Revision
from annotation.guidelines.queries import draft_content, examples_of, question_histories
from annotation.guidelines.references import handle
from annotation.guidelines.services import save_draft
from annotation.projects.models import Member, Project
from annotation.projects.queries import memberships
from annotation.question_types.columns import Conventions

MAX_BYTES = 5 * 10**6
"""A codebook is read while its request waits."""


@dataclass(frozen=True)
class Source:
    """A `file`, a pasted `text`, or the address of a `project`."""

    file: "File[Any] | None" = None
    text: str = ""
    options: Options = field(default_factory=Options)
    project: str = ""
    revision: int | None = None
    keep_others: bool = False


@dataclass(frozen=True)
class ImportedCodebook:
    guideline: str
    questions: list[dict[str, Any]]
    notes: list[str]
    """All that wasn't taken as it stood."""
    dropped: list[str]
    """The questions and categories of the draft that it no longer has."""


def read_codebook(
    account: Account, source: Source, current: DraftContent, project: Project | None = None
) -> ImportedCodebook:
    """What the `current` draft of a `project`, or of a new one, would become. Saves nothing."""
    if bool(source.file) + bool(source.text.strip()) + bool(source.project) != 1:
        raise Invalid("Give one of these: a file, a pasted table or a project.")
    copied = _revision_to_copy(account, source) if source.project else None
    try:
        if copied:
            questions, notes = _questions_in(_as_table(copied), source, current, project)
        else:
            questions, notes = _questions_in_a_file(source, current, project)
    except Invalid as refusal:
        raise Invalid(replace(p, row=None if copied else p.row) for p in refusal.problems) from None
    notes += _place_examples(questions, copied, project)
    keeps_text = not copied or (source.keep_others and current.guideline.strip())
    guideline = copied.guideline if copied and not keeps_text else current.guideline
    return ImportedCodebook(guideline, questions, notes, _dropped(current.questions, questions))


def import_codebook(lead: Member, source: Source, *, preview: bool = False) -> ImportedCodebook:
    """Puts a codebook into the draft. Raises `Conflict` if someone changes that while the table is read."""
    assert lead.account
    current = draft_content(lead.project)
    codebook = read_codebook(lead.account, source, current, lead.project)
    if not preview:
        save_draft(lead, DraftContent(codebook.guideline, codebook.questions), version=current.version)
    return codebook


def _revision_to_copy(account: Account, source: Source) -> Revision:
    """Every member may read a guideline, and so may copy it."""
    member = memberships(account).filter(project__slug=source.project).first()
    if member is None:
        raise Invalid(f"You are in no project with the address {quote(source.project)}.", field="project")
    revisions = member.project.revisions
    if revision := (revisions.filter(number=source.revision) if source.revision else revisions).last():
        return revision
    raise Invalid(f"That guideline has no revision {source.revision}.", field="revision")


def _as_table(revision: Revision) -> Table:
    """A copy goes the way of a table, which has neither merges nor the ids of the examples' documents."""
    rows = list(codebook_rows(list(revision.questions.values())))
    points = Conventions(decimal=".")
    return Table(format="", columns=COLUMNS, rows=lambda findings: enumerate(rows, 2), conventions=points)


def _questions_in_a_file(
    source: Source, current: DraftContent, project: Project | None
) -> tuple[list[DraftQuestion], list[str]]:
    content = source.file.read(MAX_BYTES + 1) if source.file else source.text.encode(errors="replace")
    if len(content) > MAX_BYTES:
        raise TooLarge(f"A codebook can have {MAX_BYTES // 10**6} MB at most.", field="file")
    options = replace(source.options, context=expected_names())
    if not source.file:  # Copying from a spreadsheet can lose the empty cells at a row's end.
        options = replace(options, encoding="utf-8", pad_rows=True)
    with NamedTemporaryFile(prefix="goldsmith-") as file:
        file.write(content)
        file.flush()
        name = str(source.file.name) if source.file else "pasted.tsv"
        table = read_table(Path(file.name), name, options, for_answers=False)
        if list(table.columns) == COLUMNS:  # Our own download has no totals, but may have a category "Total".
            table = read_table(Path(file.name), name, replace(options, totals=False), for_answers=False)
        return _questions_in(table, source, current, project)


def _questions_in(
    table: Table, source: Source, current: DraftContent, project: Project | None
) -> tuple[list[DraftQuestion], list[str]]:
    findings = Findings()
    listing = Listing(table, source.options, findings)
    histories = question_histories(project) if project else []
    matcher = Matcher(listing, current.questions, histories, source.keep_others)
    findings.check()
    return read_draft_questions(matcher.questions), [*listing.notes, *findings.notes, *matcher.notes]


def _place_examples(
    questions: list[DraftQuestion], copied: Revision | None, project: Project | None
) -> list[str]:
    """Ties each new example to this project's copy of its document, and drops it if that is sealed."""
    published = {example.text for example in examples_of(project, with_draft=False)} if project else set()
    wholes = _whole_texts(copied) if copied else {}
    categories = [category for question in questions for category in question["categories"]]
    new = [e for c in categories for e in c["examples"] if not e["document"] and e["text"] not in published]
    texts = {e["text"]: {folded_text(e["text"]), folded_text(wholes.get(e["text"], e["text"]))} for e in new}
    keys, sealed = _copies(project, set().union(*texts.values())) if project and new else ({}, set())
    withheld = {text for text, forms in texts.items() if forms & sealed}
    for example in new:
        example["document"] = next(
            (keys[form] for form in sorted(texts[example["text"]]) if form in keys), None
        )
    for category in categories:
        category["examples"] = [
            example for example in category["examples"] if example["text"] not in withheld
        ]
    loose = {e["text"] for e in new if e["text"] in wholes and not e["document"]} - withheld
    counts = {
        "Examples that were left out, since their text is in a sealed test part here": len(withheld),
        "Examples whose document isn't here, and won't be left out of samples if you add it": len(loose),
    }
    return [f"{what}: {count:,}." for what, count in counts.items() if count]


def _whole_texts(revision: Revision) -> dict[str, str]:
    """For the text of each example that was cut from a document: that document's."""
    categories = (
        category for question in revision.questions.values() for category in question.all_categories
    )
    ids = {e.text: e.document for category in categories for e in category.examples if e.document}
    texts = dict(revision.project.documents.filter(key__in=ids.values()).values_list("key", "text"))
    return {text: texts[key] for text, key in ids.items() if key in texts}


def _copies(project: Project, texts: Collection[str]) -> tuple[dict[str, str], set[str]]:
    """Of these folded texts: the id of a document that has each, and those that a sealed document has."""
    keys: dict[str, str] = {}
    sealed = set()
    for key, text, is_sealed in project.documents.values_list("key", "text", "sealed").iterator(2_000):
        if (folded := folded_text(text)) in texts:
            keys.setdefault(folded, key)
            if is_sealed:
                sealed.add(folded)
    return keys, sealed


def _dropped(before: list[DraftQuestion], after: list[DraftQuestion]) -> list[str]:
    kept = {handle(question): set(map(handle, question["categories"])) for question in after}
    dropped = []
    for question in before:
        if handle(question) not in kept:
            dropped.append(wording(question))
            continue
        gone = (wording(c) for c in question["categories"] if handle(c) not in kept[handle(question)])
        dropped += (f"{wording(question)}: {name}" for name in gone if name)
    return list(filter(None, dropped))
