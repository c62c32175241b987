"""An experiment's output folder."""

import fcntl
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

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


@contextmanager
def locked(folder: Path, experiment: str) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("a") as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise InputError(f"another {experiment} is running in {folder}") from None
        yield
