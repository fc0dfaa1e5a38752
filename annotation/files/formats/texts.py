"""Plain text: a document per file, or per passage."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from annotation.files.findings import Findings
from annotation.files.limits import MAX_TEXT
from annotation.files.source import Source
from annotation.files.table import UNSTORABLE, Row, Table, is_storable

SUFFIXES = {".txt", ".text", ".md"}
BOUNDARIES: dict[str | None, Callable[[tuple[int, str]], int]] = {
    None: lambda line: 0,
    "paragraphs": lambda line: line[1].isspace(),
    "lines": lambda line: line[0],
}
"""For each way to cut a file, what changes from one passage to the next, given a line and its number."""


def read_texts(sources: Sequence[Source]) -> Table:
    passages = sources[0].options.passages

    def rows(findings: Findings) -> Iterator[Row]:
        offset = 0
        for source in sources:
            if len(sources) > 1:
                findings.enter(source.name, offset)
            name, line = source.name[: -len(source.suffix)], 0
            for place, (line, text) in enumerate(_pieces(source), 1):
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


def _pieces(source: Source) -> Iterator[tuple[int, str]]:
    """Each with its first line's number. One that is too long is cut off past the limit, to be refused."""
    for _, group in groupby(enumerate(source.lines(), 1), key=BOUNDARIES[source.options.passages]):
        first, lines, size = 0, [], 0
        for number, line in group:
            first = first or number
            lines.append(line.rstrip())
            if (size := size + len(lines[-1]) + 1) > 2 * MAX_TEXT:
                yield first, "\n".join(lines)
                return
        if text := "\n".join(lines).strip():
            yield first, text
