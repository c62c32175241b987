"""An experiment's output folder."""

import fcntl
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from octis_atm.errors import InputError


def check_unused(folder: Path, names: Iterable[str], experiment: str) -> None:
    """Before the first experiment in a folder, anything under the names that it writes is someone's own."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"output: {folder} is not a folder")
    if taken := [name for name in names if os.path.lexists(folder / name)]:
        raise InputError(
            f"output: {folder} holds {', '.join(taken)}, which no {experiment} made and this one would overwrite; "
            "choose another output folder"
        )


def damaged(path: Path, problem: object) -> InputError:
    return InputError(f"{path} is damaged ({problem}); restore it from a copy, or choose another output folder")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except (ValueError, RecursionError) as error:
        raise damaged(path, error) from None


@contextmanager
def locked(folder: Path, experiment: str) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("a") as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise InputError(f"another {experiment} is running in {folder}") from None
        yield
