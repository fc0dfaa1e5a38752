"""A file of prompts and systems' replies, as documents that each hold two of the replies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import comb
from random import Random
from typing import Any

from annotation.errors import Invalid, TooLarge, quote
from annotation.files.chat_cells import chat_in
from annotation.files.chats import Turns, messages_in
from annotation.files.documents import DocumentsFile, read_documents
from annotation.files.findings import Findings
from annotation.files.ids import derived_id, name_in, normalized
from annotation.files.limits import MAX_BYTES, MAX_SYSTEMS, MAX_TEXT
from annotation.files.options import Options
from annotation.files.pairing import Pairing
from annotation.files.proposal import propose_reply_columns
from annotation.files.row_texts import TextReader
from annotation.files.rows import ROWS_IN_A_BATCH, EmptyText, refuse_row
from annotation.files.spool import Spool
from annotation.files.stored import StoredDocuments
from annotation.files.table import Row, Table, listed
from annotation.files.writers import as_text, batched
from annotation.names import fold
from annotation.question_types import Question

MAX_PAIRS = 1_000_000


@dataclass(frozen=True, slots=True)
class Reply:
    row: int
    place: int
    """In the spool of texts."""
    length: int
    digest: str


@dataclass(frozen=True)
class Prompt:
    text: str
    turns: Turns | None
    others: list[str]
    """Its first row's cells in the further columns."""
    replies: dict[str, Reply] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class ReplyPair:
    prompt: Prompt
    systems: tuple[str, str]

    @property
    def replies(self) -> list[Reply]:
        return [self.prompt.replies[name] for name in self.systems]

    @property
    def id(self) -> str:
        """It tells nothing of the systems, and is the same in either order and in a later import."""
        return "pair-" + derived_id("".join(sorted(reply.digest for reply in self.replies)))


class Replies:
    """A file's replies by prompt and system. It has a row for each reply, or a column for each system."""

    def __init__(self, table: Table, options: Options) -> None:
        self.table, self.findings, self.texts = table, Findings(), Spool(str)
        self.reader, self.system = TextReader(table, options), table.choose(options.system, "system")
        self.columns = [table.require(name, "replies") for name in options.replies]
        if self.reader.column is None or not self.columns:
            raise table.lacks("“prompt”" if self.reader.column is None else "“reply”")
        if (self.system is None) != (len(self.columns) > 1):
            message = (
                "Choose one column of replies and one of systems, or a column of replies for each system."
            )
            raise Invalid(message, field="options", code="missing_column")
        taken = {self.reader.column, self.reader.beside, self.system, *self.columns}
        self.others = [place for place in range(len(table.columns)) if place not in taken]
        self.varying: set[int] = set()
        """The further columns that differ between a prompt's replies, and so might tell who wrote one."""
        self.prompts: dict[str, Prompt] = {}
        self._systems: dict[str, str] = {}
        for number, cells in table.rows(self.findings):
            try:
                self._read(number, cells)
            except Invalid as error:
                refuse_row(number, error, options, self.findings)
        self.findings.check()

    def _read(self, number: int, cells: Sequence[Any]) -> None:
        text, turns = self.reader.read(cells, number, self.findings)
        if text is None:
            raise EmptyText("The prompt is empty.")
        others, plain = [as_text(cells[place]) for place in self.others], normalized(text)
        prompt = self.prompts.setdefault(plain, Prompt(text, turns, others))
        self.varying.update(
            at for at, *two in zip(self.others, others, prompt.others, strict=True) if len({*two}) > 1
        )
        for place in self.columns:
            named = self.table.columns[place] if self.system is None else cells[self.system]
            system, reply = self._system(named, number), _reply_in(cells[place])
            digest = derived_id(f"{plain}\0{system}\0{reply}")
            if (earlier := prompt.replies.get(system)) is None:
                prompt.replies[system] = Reply(number, len(self.texts), len(reply), digest)
                self.texts.extend([reply])
                if not reply:
                    self.findings.tally(number, "Empty replies, which are compared like any other")
            elif earlier.digest == digest:
                self.findings.tally(number, "Replies that repeat an earlier one, and count once")
            else:
                where = self.findings.place(earlier.row)
                message = f"{quote(system)} has another reply to this prompt in {where}. Keep only one."
                raise Invalid(message, code="conflicting_rows")

    def _system(self, cell: object, number: int) -> str:
        """Its name as it was first spelled."""
        name = name_in(cell, "system")
        if (first := self._systems.setdefault(fold(name), name)) != name:
            self.findings.tally(number, "Other spellings of a name, taken to be the same system")
        return first


def _reply_in(cell: object) -> str:
    """Of a chat, the last turn."""
    messages = chat_in(cell)
    reply = (messages[-1]["content"] if messages else as_text(cell)).strip()
    if len(reply) > MAX_TEXT:
        raise Invalid(f"The reply is longer than {MAX_TEXT:,} characters.", code="wrong_text")
    return reply


def read_replies(
    table: Table, options: Options, question: Question, stored: StoredDocuments
) -> DocumentsFile:
    """Checks the whole file, and makes its pairs. Those that the project has already count as unchanged."""
    if not question.system_fields:
        message = f"In the guideline, give {quote(question.name)} two fields that say who wrote the replies."
        raise Invalid(message, field="question", code="no_systems")
    replies = Replies(table, propose_reply_columns(table, options))
    pairs, notes = _pair_up(list(replies.prompts.values()), options.pairs_per_prompt)
    own = ["id", "text", *question.reply_fields, *question.system_fields]
    kept = {
        at: f"prompt_{name}" if fold(name) in map(fold, own) else name
        for at, place in enumerate(replies.others)
        if place not in replies.varying and (name := table.columns[place])
    }
    if left_out := [table.columns[place] for place in sorted(replies.varying)]:
        notes.append(f"Columns that were left out, as they might tell who wrote a reply: {listed(left_out)}.")
    if telling := [name for name in options.context if table.require(name, "context") in replies.varying]:
        message = f"{quote(telling[0])} differs between the replies to one prompt, so it can’t be context."
        raise Invalid(message, field="options", code="not_context")

    def rows(findings: Findings) -> Iterator[Row]:
        for batch in batched(pairs, ROWS_IN_A_BATCH):
            known = stored.known([pair.id for pair in batch])
            for pair in batch:
                prompt, id_ = pair.prompt, pair.id
                text = messages_in(prompt.text, prompt.turns) if prompt.turns else prompt.text
                cells = [*(replies.texts[reply.place] for reply in pair.replies), *pair.systems]
                # The stored pair may have its replies in the other order.
                cells = [""] * len(cells) if id_ in known else cells
                yield pair.replies[0].row, [id_, text, *cells, *(prompt.others[at] for at in kept)]

    made = Table(format=table.format, columns=[*own, *kept.values()], rows=rows, only_documents=True)
    file = read_documents(made, Options(context=options.context, metadata=options.metadata), stored)
    return replace(file, notes=[*notes, *table.notes, *replies.findings.notes, *file.notes])


def _pair_up(prompts: list[Prompt], most: int | None) -> tuple[list[ReplyPair], list[str]]:
    """The pairs, and notes on them. They are shuffled, so that their order tells nothing either."""
    shared = [prompt for prompt in prompts if len(prompt.replies) > 1]
    systems = sorted({name for prompt in shared for name in prompt.replies}, key=derived_id)
    if not shared:
        raise Invalid("No prompt has replies from two systems.", field="file", code="no_pairs")
    if len(systems) > MAX_SYSTEMS:
        message = f"The file names {len(systems):,} systems, and a study can have {MAX_SYSTEMS} at most."
        raise TooLarge(message, field="file", code="too_many_systems")
    too_many = TooLarge("That makes too many pairs. Ask for fewer for each prompt.", field="options")
    if sum(min(comb(len(prompt.replies), 2), most or MAX_PAIRS) for prompt in shared) > MAX_PAIRS:
        raise too_many
    pairing, numbers = Pairing(len(systems)), {name: number for number, name in enumerate(systems)}
    pairs = [
        ReplyPair(prompt, (systems[first], systems[second]))
        for prompt in shared
        for first, second in pairing.pairs([numbers[name] for name in prompt.replies], most)
    ]
    if sum(len(pair.prompt.text) + sum(one.length for one in pair.replies) for pair in pairs) > MAX_BYTES:
        raise too_many
    Random(0).shuffle(pairs)

    meetings = pairing.meetings.values()
    fewest, oftenest = min(meetings) if len(meetings) == comb(len(systems), 2) else 0, max(meetings)
    often = f"{oftenest:,}" if fewest == oftenest else f"{fewest:,} to {oftenest:,}"
    notes = [f"Prompts: {len(shared):,}. Systems: {len(systems):,}. Pairs for each two systems: {often}."]
    if alone := len(prompts) - len(shared):
        notes.append(f"Prompts that were left out because only one system replied: {alone:,}.")
    return pairs, notes
