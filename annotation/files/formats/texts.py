"""Plain text: a document per file, or per passage."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, count, groupby, islice, repeat

from annotation.errors import Ambiguous, Reading, quote
from annotation.files.column_names import TEXTS
from annotation.files.findings import Findings
from annotation.files.formats.chapters import chapter_starts
from annotation.files.limits import MAX_TEXT
from annotation.files.source import Source
from annotation.files.table import Row, Table, Unstorable, is_storable
from annotation.names import fold, natural_order

LINES_SAMPLED = 20
SUFFIXES = {".txt", ".text", ".md"}
PAGE = 1_500
"""A page ends with the first paragraph that takes it past so many characters."""


def read_texts(sources: Sequence[Source]) -> Table:
    header = _header_line(sources[0]) if len(sources) == 1 else 0
    passages = "lines" if header else sources[0].options.passages
    in_folders = any("/" in source.name for source in sources)

    def rows(all_findings: Findings) -> Iterator[Row]:
        for source in sorted(sources, key=lambda source: natural_order(source.name)):
            folder = [source.name.rpartition("/")[0]] if in_folders else []
            findings = all_findings.within(source.name) if len(sources) > 1 else all_findings
            name, line = source.name[: len(source.name) - len(source.suffix)], 0
            pieces = (piece for piece in _pieces(source, passages) if piece[0] > header)
            for place, (line, text) in enumerate(pieces, 1):
                if not is_storable(text):
                    findings.refuse(line, Unstorable())
                elif passages:
                    yield findings.offset + line, (f"{name}-{place}", text, source.name, place, line, *folder)
                else:
                    yield findings.offset + line, (name, text, source.name, *folder)
            if not line:
                findings.tally(1, "Files left out because they are empty")
            elif passages == "chapters" and place == 1:
                findings.tally(1, "Files kept whole, since no heading divides them")

    columns = ["id", "text", "file", "passage", "line"] if passages else ["id", "text", "file"]
    if in_folders:
        columns.append("folder")
    notes = [f"Line {header} was taken as a header, and each line below it as a document."] if header else []
    return Table(format="Text", columns=columns, rows=rows, notes=notes, divisible=True)


def _header_line(source: Source) -> int:
    """The number of the line that names a single column of texts, or 0 if there is none."""
    options = source.options
    top = list(islice(_pieces(source, "lines"), LINES_SAMPLED))
    if options.header_row is not None or options.passages not in (None, "lines") or len(top) < 2:
        return options.header_row or 0
    (number, first), below = top[0], top[1:]
    if fold(first) in (TEXTS if options.passages else ["text"]):
        return number
    if options.passages and first.isidentifier() and all(len(text.split()) > 2 for _, text in below):
        readings = Reading(number, "A header"), Reading(0, "A document like the others")
        raise Ambiguous(f"What is the first line, {quote(first)}?", "header_row", *readings)
    return 0


def _boundaries(source: Source, passages: str | None) -> Iterator[int]:
    """For each line, a value that changes from one passage to the next."""
    match passages:
        case "lines":
            return count()
        case "paragraphs":
            return map(str.isspace, source.lines())
        case "pages":
            return _pages(source)
        case "chapters":
            starts = chapter_starts(source.lines())
            return accumulate(int(number in starts) for number in count(1))
    return repeat(0)


def _pages(source: Source) -> Iterator[int]:
    """Each line's page. A chapter starts a new one. Where blank lines are lacking, any line may end one."""
    starts = chapter_starts(source.lines())
    page, size, after_blank = 0, 0, False
    for number, line in enumerate(source.lines(), 1):
        full = size > (PAGE if after_blank else 3 * PAGE) and not line.isspace()
        if full or number in starts:
            page, size = page + 1, 0
        size, after_blank = size + len(line), line.isspace()
        yield page


def _pieces(source: Source, passages: str | None) -> Iterator[tuple[int, str]]:
    """Each with its first line's number. One that is too long is cut off past the limit, to be refused."""
    marked = zip(_boundaries(source, passages), enumerate(source.lines(), 1), strict=False)
    for _, group in groupby(marked, key=lambda line: line[0]):
        first, lines, size = 0, [], 0
        for _, (number, line) in group:
            first = first or (number if line.strip() else 0)
            lines.append(line.rstrip())
            if (size := size + len(lines[-1]) + 1) > 2 * MAX_TEXT:
                yield first, "\n".join(lines)
                return
        if text := "\n".join(lines).strip():
            yield first, text
