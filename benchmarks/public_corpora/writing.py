"""Writes text files that have the same bytes on every system."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Record = dict[str, Any]


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def write_records(path: Path, records: list[Record]) -> int:
    write_lines(path, map(json.dumps, records))
    return len(records)
