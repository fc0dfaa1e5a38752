"""Records kept on disk between checking a file and storing it."""

import weakref
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import Generic, TypeVar

import msgspec

T = TypeVar("T")

IN_MEMORY = 1 << 22


class Spool(Generic[T]):
    """A list that can only be extended and iterated, and takes no memory to speak of."""

    def __init__(self, kind: type[T]) -> None:
        self._decode = msgspec.json.Decoder(list[kind]).decode  # type: ignore[valid-type]
        self._file = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        self._batches: list[tuple[int, int]] = []
        self._length = 0
        weakref.finalize(self, self._file.close)

    def extend(self, batch: list[T]) -> None:
        if batch:
            self._batches.append((self._file.seek(0, 2), self._file.write(msgspec.json.encode(batch))))
            self._length += len(batch)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        for start, size in self._batches:
            self._file.seek(start)
            yield from self._decode(self._file.read(size))
