"""A file, or a member of a zip, as text."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO

from annotation.errors import Invalid, TooLarge, quote
from annotation.files.limits import MAX_LINE
from annotation.files.options import ENCODINGS, Options


@dataclass(frozen=True)
class Source:
    name: str
    open: Callable[[], IO[bytes]]
    options: Options
    expected: frozenset[str] = frozenset()
    """Folded names that columns are likely to have. They tell a header from a title above it."""

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def first_bytes(self, count: int) -> bytes:
        with self.open() as file:
            return file.read(count)

    def read(self, most: int) -> str:
        with self._text(newline=None, lines_read=lambda: 0) as text:
            return text.read(most)

    def as_utf8(self) -> bytearray:
        """All of it. As a string, one emoji would make it take four times the memory."""
        content = bytearray()
        with self._text(newline=None, lines_read=lambda: content.count(b"\n")) as text:
            while block := text.read(1 << 13):
                content += block.encode()
        return content

    def lines(self) -> Iterator[str]:
        """Each line with the end that it has."""
        number = 0
        with self._text(newline="", lines_read=lambda: number) as text:
            while line := text.readline(MAX_LINE):
                number += 1
                if len(line) == MAX_LINE:
                    raise TooLarge(f"The line is longer than {MAX_LINE:,} characters.", row=number)
                yield line

    @contextmanager
    def _text(self, newline: str | None, lines_read: Callable[[], int]) -> Iterator[IO[str]]:
        encoding = "utf-8-sig" if self.options.encoding == "utf-8" else self.options.encoding
        try:
            with io.TextIOWrapper(self.open(), encoding, newline=newline) as text:
                yield text
        except UnicodeError as error:
            where = ""
            if isinstance(error, UnicodeDecodeError):
                line = lines_read() + error.object.count(b"\n", 0, error.start) + 1
                where = f" (see line {line})"
            title = ENCODINGS.get(self.options.encoding, self.options.encoding)
            raise Invalid(
                f"{quote(self.name)} is not text in {title}{where}. "
                "Choose the encoding that it was saved in, or save it again as UTF-8.",
                field="encoding",
            ) from None
