"""Plain text: a document per file, or per passage."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from annotation.files.findings import Findings
from annotation.files.limits import MAX_TEXT
from annotation.files.source import Source
from annotation.files.table import UNSTORABLE, Row, Table, is_storable

SUFFIXES = {".txt", ".text", ".md"}


def read_texts(sources: Sequence[Source], *, passages: bool) -> Table:
    def rows(findings: Findings) -> Iterator[Row]:
        offset = 0
        for source in sources:
            if len(sources) > 1:
                findings.enter(source.name, offset)
            name, line = source.name[: -len(source.suffix)], 0
            for place, (line, text) in enumerate(_pieces(source, passages), 1):
                if not is_storable(text):
                    findings.problem(offset + line, UNSTORABLE)
                elif passages:
                    yield offset + line, (f"{name}-{place}", text, source.name, place, line)
                else:
                    yield offset + line, (name, text, source.name)
            if not line:
                findings.tally(offset + 1, "Files left out because they are empty")
            offset += line + 1

    columns = ["id", "text", "file", "passage", "line"] if passages else ["id", "text", "file"]
    return Table(format="Text", columns=columns, rows=rows, divisible=True)


def _pieces(source: Source, passages: bool) -> Iterator[tuple[int, str]]:
    """Each with its first line's number. One that is too long is cut off past the limit, to be refused."""
    numbered = enumerate(source.lines(), 1)
    for _, group in groupby(numbered, key=lambda line: passages and line[1].isspace()):
        first, lines, size = 0, [], 0
        for number, line in group:
            first = first or number
            lines.append(line.rstrip())
            if (size := size + len(lines[-1]) + 1) > 2 * MAX_TEXT:
                yield first, "\n".join(lines)
                return
        if text := "\n".join(lines).strip():
            yield first, text
