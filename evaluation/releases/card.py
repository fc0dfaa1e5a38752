"""The dataset card: a README whose header tells the Hugging Face `datasets` library what the files hold."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from annotation.documents.passages import OF_A_CUT_FILE, place_fields
from annotation.documents.queries import annotators_fields
from annotation.projects.models import Project
from annotation.question_types import Question
from annotation.web.components import counted
from evaluation.gold.queries import gold_values
from evaluation.gold.services import fingerprint
from evaluation.releases.annotations import RoundFacts
from evaluation.releases.models import LICENCES
from evaluation.reports.formatting import in_prose, listed
from evaluation.scoring.agreement.measures import MEASURES
from evaluation.splits.exports import GoldExport
from evaluation.splits.parquet import MESSAGES, Feature

MARKUP = re.compile(r"[\\`*_\[\]<>|#&~$]")
USAGE = """```python
from datasets import load_dataset

gold = load_dataset("path/to/this/folder")
```"""
FIELDS = {
    "id": "The document's id",
    "text": "Its text",
    "label": "The gold answer or, beside an `annotator`, theirs",
    "source": "How the gold answer was settled: `unanimous`, `single` (from one label), `majority`, "
    "`dawid_skene`, `expert` or `imported`",
    "votes": "Each answer that was given, with the `count` of those who gave it",
    "annotator": "A pseudonym, the same in every round",
    "assisted": "Whether the label, or one behind the gold answer, was given after seeing a suggestion",
}
PREFERENCES = "preferences"
"""The configuration of the files that have the gold as `prompt`, `chosen` and `rejected`."""
CHOSEN = """\
The `preferences` have the gold as a `prompt`, the `chosen` reply and the `rejected` one, as lists of \
messages if there are chats. They leave out ties, and documents whose labels are withheld."""
CONTEXT = "Shown to annotators beside the text"
PLACE = "Where the passage stands in its longer text"
FROM_A_LINE = """\
`line` is the line of the `file` at which a passage starts, counted from 1. Its `text` has the file's \
lines from there, without white space at their ends, or before the first."""
CHAT = "`{}` has a chat's turns, each with its `role` and `content`. Its `text` is their transcript."
CONTENTS = """\
`parquet/` has the same rows, and `load_dataset` reads those.
`guidelines/` has each revision's text and questions. A round's labels are in the categories of its revision.
`sha256sum -c SHA256SUMS` checks every file."""


@dataclass(frozen=True)
class DataFile:
    config: str
    split: str
    path: str
    features: list[Feature]
    rows: int
    sealed: int
    """How many of the rows lack their label."""

    @property
    def parquet_path(self) -> str:
        return (
            f"parquet/{self.config}_{self.split}.parquet"
            if self.of_preferences
            else f"parquet/{self.split}.parquet"
        )

    @property
    def of_preferences(self) -> bool:
        return self.config.startswith(PREFERENCES)


def version_card(
    gold: GoldExport,
    licence: str,
    methods: str,
    files: Sequence[DataFile],
    rounds: Sequence[RoundFacts],
    *,
    withheld: int,
    withdrawn: int,
) -> Iterator[str]:
    """The paragraphs of the card of one gold version."""
    version, question = gold.version, gold.version.question
    values = gold_values(gold.items)
    about = f"{counted(len(values), 'document')} with a gold answer to: {plain(question.name)}"
    yield from opening(version.project, about, methods)
    if rounds:
        yield _rounds_table(rounds)
    yield "## Labels"
    yield question.description
    yield version.consensus.value_note
    yield categories_table(question)
    if withheld:
        yield withheld_note("`label`", withheld)
    else:
        balance = version.consensus.balance(values.values())
        yield table(["Answer", "Documents"], [(c["name"], c["documents"]) for c in balance])
    columns = dict.fromkeys(feature["name"] for feature in _described(files) if not _is_chat(feature))
    shown = annotators_fields(version.project)
    meanings = FIELDS | {column: CONTEXT if name in shown else PLACE for column, name in gold.context.items()}
    fields = "\n".join(f"- **{plain(column)}**: {meanings.get(column, CONTEXT)}." for column in columns)
    yield from files_section(version.project, files, fields)
    yield "## Version and licence"
    less = f", less {counted(withdrawn, 'withdrawn document')}" if withdrawn else ""
    digest = fingerprint(version.project, values) if withdrawn else version.fingerprint
    # Guesses at the sealed labels could be checked against it.
    cited = "" if withheld else f", with the fingerprint `{digest}`"
    yield (
        f"This is gold version {version.number} of {version.created_at:%Y-%m-%d}{less}{cited}. "
        f"Licence: {LICENCES[licence]}."
    )


def _rounds_table(rounds: Sequence[RoundFacts]) -> str:
    headline = rounds[0].agreement.headline
    columns = ["Round", "Revision", "Annotators", "Documents", "Labels", MEASURES[headline].name]
    rows = []
    for facts in rounds:
        sizes = len(facts.annotators), facts.documents, facts.labels
        agreement = in_prose(facts.agreement.figures[headline])
        rows.append((facts.round.number, facts.round.revision.number, *sizes, agreement))
    return table(columns, rows)


def with_header(
    project: Project, licence: str, files: Sequence[DataFile], digest: str, body: Iterable[str]
) -> str:
    """A card from its paragraphs. The YAML header's values are written as JSON, which is also YAML."""
    configs, info = [], []
    for name, features in {file.config: file.features for file in files}.items():
        paths = [{"split": f.split, "path": f.parquet_path} for f in files if f.config == name]
        # Without its own description, `datasets` would give another release's rows from its cache.
        description = f"The files with the digest {digest}"
        configs.append({"config_name": name, "description": description, "data_files": paths})
        info.append({"config_name": name, "features": features})
    licensed = {"license": licence} if licence else {}
    keys = {"pretty_name": project.name, **licensed, "configs": configs, "dataset_info": info}
    header = "\n".join(f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in keys.items())
    return f"---\n{header}\n---\n\n" + "\n\n".join(filter(None, body)) + "\n"


def opening(project: Project, about: str, methods: str) -> Iterator[str]:
    yield from (f"# {plain(project.name)}", plain(project.description), about)
    if project.simulated:
        yield "**The annotators are simulated: these labels come from a program, not from people.**"
    yield from (USAGE, "## Methods", plain(methods))


def categories_table(question: Question) -> str:
    """In a tree, a category's name is its path from the top."""
    rows = [
        (one.key, " › ".join(above.name for above in question.paths[one.key]), one.definition)
        for one in question.all_categories
    ]
    return table(["Key", "Name", "Definition"], rows) if rows else ""


def withheld_note(what: str, documents: int) -> str:
    return (
        f"{what} is null in {counted(documents, 'document')} whose test labels are withheld. "
        "Their annotators' labels are left out too."
    )


def files_section(project: Project, files: Sequence[DataFile], columns: str) -> Iterator[str]:
    rows = [(f.path, f.config, f.split, f.rows, f.sealed) for f in files]
    chats = dict.fromkeys(feature["name"] for feature in _described(files) if _is_chat(feature))
    yield from (
        "## Files",
        table(["File", "Configuration", "Split", "Rows", "Sealed"], rows),
        columns,
        _places_note(project),
        *(CHAT.format(name) for name in chats),
        CHOSEN if any(file.of_preferences for file in files) else "",
        CONTENTS,
    )


def _places_note(project: Project) -> str:
    if not (names := place_fields(project)):
        return ""
    note = f"The documents are passages of longer texts, placed by {plain(listed(names))}."
    return f"{note} {FROM_A_LINE}" if set(OF_A_CUT_FILE) <= set(names) else note


def _described(files: Sequence[DataFile]) -> list[Feature]:
    """The columns that the card explains one by one."""
    return [feature for file in files if not file.of_preferences for feature in file.features]


def _is_chat(feature: Feature) -> bool:
    return feature.get("list") == MESSAGES["list"]


def plain(text: str) -> str:
    r"""Escapes users' text, so that Markdown shows it as it is.

    >>> print(plain("a|b\n<i>"))
    a\|b \<i\>
    """
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join(f"| {' | '.join(plain(str(cell)) for cell in line)} |" for line in lines)
