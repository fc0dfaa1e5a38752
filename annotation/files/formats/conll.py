"""CoNLL: a token per line with its tag in the last column, and a blank line after each sentence.

Lines such as `# id = 7` before a sentence give it other columns. Without one, sentences are numbered from 1.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import dropwhile, groupby, islice, pairwise
from tempfile import TemporaryFile
from typing import Any

import msgspec

from annotation.errors import Conflict, quote
from annotation.files.findings import Findings
from annotation.files.formats.json_rows import Record, Records
from annotation.files.limits import MAX_TEXT
from annotation.files.source import Source
from annotation.files.table import UNSTORABLE, is_storable
from annotation.files.writers import drain

SUFFIXES = {".conll", ".bio", ".iob", ".iob2"}
TAG = re.compile(r"O|([BIESLU])-(.+)")
COMMENT = re.compile(r"# (\w[\w ]*) = (.*)")
TOKEN = re.compile(r"\S+")
LINES_SAMPLED = 200


def looks_like_conll(source: Source) -> bool:
    lines = [line for line in source.read(4096).split("\n")[:-1] if line.strip() and not COMMENT.match(line)]
    return len(lines) > 1 and all(len(cells) > 1 and TAG.fullmatch(cells[-1]) for cells in map(_cells, lines))


def read_conll(source: Source) -> Records:
    def records(findings: Findings) -> Iterator[tuple[int, Record]]:
        count, column = 0, int(_numbers_its_tokens(source))
        unmarked = (line.removeprefix("\ufeff") for line in source.lines())  # Joined files have several.
        for blank, group in groupby(enumerate(unmarked, 1), key=lambda line: not line[1].strip()):
            sentence = dropwhile(lambda line: line[1].startswith("-DOCSTART-"), group)
            lines = [] if blank else list(islice(sentence, MAX_TEXT))  # Any longer, it is refused anyway.
            if record := _sentence(lines, column, findings):
                count += 1
                yield lines[0][0], {"id": str(count)} | record

    return records


def _numbers_its_tokens(source: Source) -> bool:
    """Whether the first column counts each sentence's tokens, which are then in the second."""
    rows = (_cells(line) for line in islice(source.lines(), LINES_SAMPLED) if not COMMENT.match(line))
    firsts = [cells[0] if len(cells) > 2 else "" for cells in rows if cells and cells[0] != "-DOCSTART-"]
    if len(set(firsts)) < 2 or not all(first.isdecimal() and len(first) < 7 for first in firsts):
        return False
    return all(after in (0, 1, before + 1) for before, after in pairwise(map(int, firsts)))


def _cells(line: str) -> list[str]:
    """A non-breaking space is part of its token, as in French numbers, unless nothing else separates."""
    line = line.strip()
    if "\t" in line:
        return [cell.strip() for cell in line.split("\t")]
    if line.isascii() or " " not in line:
        return line.split()
    return [cell.strip() for cell in line.split(" ") if cell.strip()]


def _sentence(lines: list[tuple[int, str]], column: int, findings: Findings) -> Record | None:
    named: Record = {}
    tokens: list[str] = []
    spans: list[Record] = []
    start, open_category = 0, None
    for number, line in lines:
        if not is_storable(line):
            findings.problem(number, UNSTORABLE)
            continue
        if not tokens and (comment := COMMENT.match(line)):
            named[comment[1]] = comment[2].strip()
            continue
        cells = _cells(line)
        tag = TAG.fullmatch(cells[-1]) if len(cells) > column + 1 and cells[column] else None
        if tag is None:
            findings.problem(number, f"{quote(line.strip())} is not a token and a tag such as O, B-X or I-X.")
            continue
        prefix, category = tag.groups()
        end = start + len(cells[column])
        continues = prefix in ("I", "E", "L")
        if continues and category == open_category:
            spans[-1]["end"] = end
        elif category:
            spans.append({"start": start, "end": end, "category": category})
            if continues:
                findings.tally(number, "Entities that start with I- instead of B-")
        open_category = category if prefix in ("B", "I") else None
        tokens.append(cells[column])
        start = end + 1
    if not tokens:
        return None
    record = named | {"text": " ".join(tokens), "label": spans}
    original = _original(named.get("text", ""))
    if (moved := realign(spans, record["text"], original)) is not None:
        record |= {"text": original, "label": moved}
    if record.get("withheld") == "true" and not spans:  # Sealed: its tags don't say that it has no spans.
        del record["withheld"]
        record["label"] = None
    return record


def _original(comment: str) -> str:
    try:
        return msgspec.json.decode(comment, type=str)
    except msgspec.DecodeError:
        return comment


def realign(spans: Sequence[Record], tokenised: str, text: str) -> list[Record] | None:
    """Spans on tokens, moved onto a text that differs only in its spacing. `None` if it differs in more.

    >>> realign([{"start": 5, "end": 9, "category": "PER"}], "Hi , Anna !", "Hi, Anna!")
    [{'start': 4, 'end': 8, 'category': 'PER'}]
    """
    if tokenised == text:
        return list(spans)
    if "".join(tokenised.split()) != "".join(text.split()):
        return None
    old, new = ([at for at, letter in enumerate(each) if not letter.isspace()] for each in (tokenised, text))
    moved = dict(zip(old, new, strict=True))
    return [span | {"start": moved[span["start"]], "end": moved[span["end"] - 1] + 1} for span in spans]


def write_conll(sentences: Iterable[tuple[Mapping[str, str], str, Sequence[Any]]]) -> Iterator[bytes]:
    """Takes each text's comments (its id, at least), the text and its spans. Refuses when called, if at all.

    Tokens end at spaces and at the edges of spans. The text goes along where they alone wouldn't restore it.
    """
    file = TemporaryFile()  # noqa: SIM115
    for comments, text, spans in sentences:
        if any(first["end"] > second["start"] for first, second in pairwise(spans)):
            file.close()
            raise Conflict(
                f"Spans overlap in the document {quote(comments['id'])}, and CoNLL has one tag per token. "
                "Download them as JSON Lines."
            )
        tagged = list(_tagged(text, spans))
        lines = [f"# {name} = {value}" for name, value in comments.items()]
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
