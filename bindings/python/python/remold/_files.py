"""Reading JSON Lines in parts, and writing a file whole or not at all."""

import codecs
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

PART_BYTES = 1 << 20


class Reader(Protocol):
    def read(self, size: int, /) -> bytes: ...
    def readline(self, size: int, /) -> bytes: ...


class Writer(Protocol):
    def write(self, data: bytes, /) -> object: ...


def parts(file: Reader, record_bytes: int) -> Iterator[bytes]:
    """Runs of whole lines. Of a line that is past the limit, only enough is kept for it to be refused."""
    mark = codecs.BOM_UTF8
    while part := file.read(PART_BYTES):
        if not isinstance(part, bytes):
            raise TypeError("a file must be opened in binary mode")
        rest = file.readline(record_bytes + 1)
        yield (part + rest).removeprefix(mark)
        mark = b""
        while rest and not rest.endswith(b"\n"):
            rest = file.readline(PART_BYTES)


@contextmanager
def reading(source: str | os.PathLike[str] | Reader) -> Iterator[Reader]:
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as file:
            yield file
    else:
        yield source


@contextmanager
def writing(destination: str | os.PathLike[str] | Writer) -> Iterator[Writer]:
    """A regular file is replaced only if the block succeeds."""
    if not isinstance(destination, str | os.PathLike):
        yield destination
    elif os.path.exists(destination) and not os.path.isfile(destination):
        with open(destination, "wb") as file:
            yield file
    else:
        path = Path(destination).resolve()
        temporary = path.with_name(f".remold-{os.urandom(8).hex()}")
        try:
            with temporary.open("xb") as file:
                if path.exists():
                    shutil.copymode(path, temporary)
                yield file
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
