"""Text files, decoded strictly."""

import codecs
import itertools
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from smart_open import open as open_compressed

from octis_atm.errors import InputError

STANDARD_INPUT = Path("-")
COMPRESSED = (".gz", ".bz2", ".xz")


@contextmanager
def open_lines(path: Path, encoding: str) -> Iterator[Iterator[str]]:
    """The file's lines, each ending in a plain line feed, without a byte order mark."""
    name = "standard input" if path == STANDARD_INPUT else path
    advice = "name its encoding with --encoding, such as cp1252 or utf-16"

    def checked(file: IO[str]) -> Iterator[str]:
        first = file.readline().removeprefix("\ufeff")
        for number, line in enumerate(itertools.chain([first] if first else [], file), 1):
            if "\0" in line:  # as UTF-16 looks when read as anything else
                raise InputError(f"{name}, line {number}: not {encoding} text; if it is text, {advice}")
            yield line

    try:
        codecs.lookup(encoding)
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}") from None
    try:
        if path == STANDARD_INPUT:
            with open(sys.stdin.fileno(), encoding=encoding, closefd=False) as file:
                yield checked(file)
        else:
            with open_compressed(path.absolute(), encoding=encoding) as decompressed:
                yield checked(decompressed)
    except UnicodeError as error:
        raise InputError(f"{name} is not {encoding} text ({getattr(error, 'reason', error)}); {advice}") from None
    except EOFError:
        raise InputError(f"{name} is cut short") from None


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    with open_lines(path, encoding) as lines:
        for line in lines:
            yield line.removesuffix("\n")


class LineFile:
    """One document a line, read anew on each pass so that it need not fit in memory."""

    def __init__(self, path: Path, encoding: str) -> None:
        self.path, self.encoding = path, encoding

    def __iter__(self) -> Iterator[str]:
        return read_lines(self.path, self.encoding)
