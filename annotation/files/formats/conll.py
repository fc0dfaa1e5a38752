"""CoNLL: a token per line with its tags after it, and a blank line after each sentence.

Lines such as `# id = 7` before a sentence give it other columns. Without one, sentences are numbered from 1.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, groupby, islice, pairwise
from tempfile import TemporaryFile

import msgspec

from annotation.errors import Conflict, Invalid, quote
from annotation.files.findings import Findings
from annotation.files.formats.json_rows import Record, tabulate
from annotation.files.formats.tokens import OPENED_INSIDE, spans_on
from annotation.files.limits import MAX_TEXT
from annotation.files.source import Source
from annotation.files.table import Table, Unstorable, is_storable
from annotation.files.writers import MarkedText, drain
from annotation.question_types.tags import OUTSIDE, split_tag

SUFFIXES = {".conll", ".bio", ".iob", ".iob2"}
COMMENT = re.compile(r"# (\w[\w ]*) = (.*)")
HEADER = re.compile(r"(?i)(token|word)s?(\s+\w+){0,5}\s+(\w+_)?(tag|label|ner)s?\s*")
TOKEN = re.compile(r"\S+")
LINES_SAMPLED = 200
ALL_TAGS = "all tags"
LABEL_STUDIO_FILLER = " -X- _ "
"""What follows it is one tag, whose category may have spaces."""


def looks_like_conll(source: Source) -> bool:
    lines = [line for line in source.read(4096).split("\n")[:-1] if line.strip() and not _is_remark(line)]
    rows = list(map(_cells, lines))
    tagged = len(rows) > 1 and all(len(cells) > 1 and split_tag(cells[-1]) for cells in rows)
    return tagged and any(cells[-1] in OUTSIDE or "-" in cells[-1] for cells in rows)


def read_conll(source: Source) -> Table:
    sample = list(islice(_token_lines(source), LINES_SAMPLED))
    token_at = 1 if _numbers_its_tokens(sample) else 0
    layers = _tag_columns(source, sample, token_at)
    bare = sum(split_tag(cells[-1]) is None for cells in sample) > sum("-" in cells[-1] for cells in sample)
    union = [ALL_TAGS] if len(layers) > 1 and source.questions else []
    has_ids = False

    def records(findings: Findings) -> Iterator[tuple[int, Record]]:
        nonlocal has_ids
        count = 0
        unmarked = (line.removeprefix("\ufeff") for line in source.lines())  # Joined files have several.
        for blank, group in groupby(enumerate(unmarked, 1), key=lambda line: not line[1].strip()):
            sentence = dropwhile(lambda line: line[1].startswith("-DOCSTART-"), group)
            lines = [] if blank else list(islice(sentence, MAX_TEXT))  # Any longer, it is refused anyway.
            if record := _sentence(lines, token_at, layers, bare, findings):
                count += 1
                has_ids |= "id" in record
                everything = {
                    name: [span for layer in layers for span in record[layer] or ()] for name in union
                }
                yield lines[0][0], {"id": str(count)} | record | everything

    table = tabulate("CoNLL", records)  # It reads all the records once.
    return replace(table, answer_columns=[*layers, *union], no_other_answers=True, foreign_ids=not has_ids)


def _is_remark(line: str) -> bool:
    """Whether the line is a comment, or names the columns."""
    if line.startswith("#"):
        return bool(COMMENT.match(line)) or not split_tag(line.split()[-1])
    return bool(HEADER.fullmatch(line))


def _token_lines(source: Source) -> Iterator[list[str]]:
    rows = (_cells(line) for line in source.lines() if line.strip() and not _is_remark(line))
    return (cells for cells in rows if cells[0] != "-DOCSTART-")


def _numbers_its_tokens(sample: list[list[str]]) -> bool:
    """Whether the first column counts each sentence's tokens, which are then in the second."""
    firsts = [cells[0] if len(cells) > 2 else "" for cells in sample]
    if len(set(firsts)) < 2 or not all(first.isdecimal() and len(first) < 7 for first in firsts):
        return False
    return all(after in (0, 1, before + 1) for before, after in pairwise(map(int, firsts)))


def _tag_columns(source: Source, sample: list[list[str]], token_at: int) -> dict[str, int]:
    """A name for each column of tags that marks anything, with its place counted from the right."""
    width = min(map(len, sample), default=0)
    places = [at for at in range(token_at + 1 - width, -1) if all(split_tag(cells[at]) for cells in sample)]
    if places:
        marking = {at for cells in _token_lines(source) for at in (*places, -1) if _marks(cells, at)}
        places = sorted(marking)
    if len(places) < 2:
        return {"label": places[0] if places else -1}
    return {f"tags in column {width + at + 1}": at for at in places}


def _marks(cells: list[str], place: int) -> bool:
    return len(cells) > -place and cells[place] not in OUTSIDE


def _cells(line: str) -> list[str]:
    """A non-breaking space is part of its token, as in French numbers, unless nothing else separates."""
    line = line.strip()
    if "\t" in line:
        return [cell.strip() for cell in line.split("\t")]
    token, filler, tag = line.partition(LABEL_STUDIO_FILLER)
    if filler:
        return [token, *filler.split(), tag]
    if line.isascii() or " " not in line:
        return line.split()
    return [cell.strip() for cell in line.split(" ") if cell.strip()]


def _sentence(
    lines: list[tuple[int, str]], token_at: int, layers: dict[str, int], bare: bool, findings: Findings
) -> Record | None:
    """With `bare` tags, a category needs no prefix."""
    named: Record = {}
    rows: list[list[str]] = []
    numbers = []
    for number, line in lines:
        cells = _cells(line)
        if not is_storable(line):
            findings.refuse(number, Unstorable())
        elif not rows and (comment := COMMENT.match(line)):
            named[comment[1]] = comment[2].strip()
        elif not rows and _is_remark(line):
            findings.tally(number, "Comments and headings, which were left out")
        elif (
            len(cells) > token_at - min(layers.values())
            and cells[token_at]
            and all(cells[at] and (bare or split_tag(cells[at])) for at in layers.values())
        ):
            rows.append(cells)
            numbers.append(number)
        else:
            message = f"{quote(line.strip())} is not a token and a tag such as O, B-X or I-X."
            findings.refuse(number, Invalid(message, code="not_conll"))
    if not rows:
        return None
    tokens, record = [cells[token_at] for cells in rows], named
    for name, at in layers.items():
        text, spans, inside = spans_on(
            tokens, [cells[at] for cells in rows], _original(named.get("text", ""))
        )
        record = record | {"text": text, name: spans}
        for place in inside:
            findings.tally(numbers[place], OPENED_INSIDE)
    if record.get("withheld") == "true" and not record.get("label"):  # Sealed: it doesn't say there are none.
        del record["withheld"]
        record["label"] = None
    return record


def _original(comment: str) -> str:
    try:
        return msgspec.json.decode(comment, type=str).replace("\0", "")
    except (msgspec.DecodeError, UnicodeError):
        return comment


def write_conll(texts: Iterable[MarkedText]) -> Iterator[bytes]:
    """Refuses when called, if at all.

    Tokens end at spaces and at the edges of spans. The text goes along where they alone wouldn't restore it.
    """
    file = TemporaryFile()  # noqa: SIM115
    for fields, text, spans, _ in texts:
        if any(first["end"] > second["start"] for first, second in pairwise(spans or ())):
            file.close()
            raise Conflict(
                f"Spans overlap in the document {quote(fields['id'])}, and CoNLL has one tag per token. "
                "Download them as JSON Lines or for brat."
            )
        tagged = list(_tagged(text, spans or ()))
        lines = [f"# {name} = {value}" for name, value in fields.items()]
        if " ".join(token for token, _ in tagged) != text:
            lines.append(f"# text = {msgspec.json.encode(text).decode()}")
        file.write("\n".join([*lines, *map("\t".join, tagged), "\n"]).encode())
    return drain(file)


def _tagged(text: str, spans: Sequence[Record]) -> Iterator[tuple[str, str]]:
    done = 0
    for span in spans:
        yield from ((token, "O") for token in TOKEN.findall(text, done, span["start"]))
        for place, token in enumerate(TOKEN.findall(text, span["start"], span["end"])):
            yield token, f"{'I' if place else 'B'}-{span['category']}"
        done = span["end"]
    yield from ((token, "O") for token in TOKEN.findall(text, done))
