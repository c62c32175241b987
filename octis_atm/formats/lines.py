"""Files as bytes, and as text that is decoded strictly."""

import bz2
import codecs
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from octis_atm.errors import InputError
from octis_atm.files import STANDARD_STREAM

COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
LONGEST_LINE = 2**28
_BLOCK = 2**20

# Text holds no NUL, so one search finds both bytes that do not decode and UTF-16 that was read as something else.
_AS_NUL = "octis_atm.nul"
codecs.register_error(_AS_NUL, lambda error: ("\0", error.end))  # type: ignore[attr-defined]


def ending(name: str) -> str:
    """The ending that says what a file holds: .csv for a.CSV.gz."""
    path = Path(name.lower())
    return Path(path.stem).suffix if path.suffix in COMPRESSED else path.suffix


def check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}") from None


@dataclass(frozen=True)
class Source:
    """A file that can be read many times. Errors call it by `name`."""

    name: str
    content: Path | bytes
    encoding: str = "utf-8"

    @classmethod
    def at(cls, path: Path, encoding: str = "utf-8") -> "Source":
        if path == STANDARD_STREAM:
            with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
                return cls("standard input", stream.read(), encoding)
        source = cls(str(path), path.absolute(), encoding)
        return source if path.is_file() else cls(source.name, source.read_bytes(), encoding)  # a pipe is read once

    @classmethod
    def of_open_file(cls, file: IO[Any], encoding: str = "utf-8") -> "Source":
        name = str(getattr(file, "name", "")) or "the open file"
        try:
            content = file.read()
            return cls(name, content.encode()) if isinstance(content, str) else cls(name, content, encoding)
        except UnicodeError as error:
            raise InputError(f"{name} was opened with the wrong encoding ({error})") from None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if isinstance(self.content, bytes):
            yield io.BytesIO(self.content)
            return
        try:
            with COMPRESSED.get(self.content.suffix.lower(), open)(self.content, "rb") as file:
                yield file
        except EOFError:
            raise InputError(f"{self.name} is cut short") from None
        except (OSError, zlib.error, lzma.LZMAError) as error:
            if isinstance(error, OSError) and error.errno:
                raise OSError(error.errno, error.strerror, self.name) from None
            raise InputError(f"{self.name} is damaged, or is not what its name says ({error})") from None

    def read_bytes(self, size: int = -1) -> bytes:
        with self.open() as file:
            return file.read(size)

    def blocks(self) -> Iterator[str]:
        """The text, many whole lines at a time, with plain line feeds and without a byte order mark."""
        advice = "if it is text, name its encoding with --encoding, such as cp1252 or utf-16"
        line = 1
        with self.open() as file, io.TextIOWrapper(file, self.encoding, _AS_NUL) as text:
            try:
                while block := text.read(_BLOCK):
                    if "\0" not in block:
                        block += text.readline(LONGEST_LINE)
                    if (fault := block.find("\0")) >= 0:
                        line += block.count("\n", 0, fault)
                        raise InputError(f"{self.name}, line {line}: not {self.encoding} text; {advice}")
                    is_first, line = line == 1, line + block.count("\n")
                    if len(block) == _BLOCK + LONGEST_LINE:
                        raise InputError(f"{self.name}, line {line}: longer than {LONGEST_LINE:,} characters")
                    yield block.removeprefix("\ufeff") if is_first else block
            except UnicodeError as error:
                raise InputError(f"{self.name} is not {self.encoding} text ({error}); {advice}") from None

    def text(self) -> str:
        return "".join(self.blocks())

    def lines(self) -> Iterator[str]:
        for block in filter(None, self.blocks()):
            yield from block.removesuffix("\n").split("\n")


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    return Source.at(path, encoding).lines()


class LineFile:
    """One document a line, read anew on each pass so that it need not fit in memory."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.version = self._version()

    def _version(self) -> tuple[int, int] | None:
        if isinstance(self.source.content, bytes):
            return None
        status = self.source.content.stat()
        return status.st_size, status.st_mtime_ns

    def _check_unchanged(self) -> None:
        if self._version() != self.version:
            raise InputError(f"{self.source.name} has changed since it was read; read it again")

    def __iter__(self) -> Iterator[str]:
        self._check_unchanged()
        yield from self.source.lines()
        self._check_unchanged()
