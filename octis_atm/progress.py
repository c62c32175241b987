"""Progress on standard error: a bar in a terminal or notebook, an occasional line in a log."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

SECONDS_BETWEEN_LOG_LINES = 5.0

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_silenced = ContextVar("progress_silenced", default=False)


@contextmanager
def silenced(silent: bool = True) -> Iterator[None]:
    token = _silenced.set(silent or _silenced.get())
    try:
        yield
    finally:
        _silenced.reset(token)


@contextmanager
def progress(task: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes the amount done so far. Tasks inside this one stay quiet."""
    if _silenced.get() or sys.stderr is None:
        yield lambda done: None
    elif sys.stderr.isatty() or "ipykernel" in sys.modules:
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
        with bar, silenced():
            line = bar.add_task(task, total=total)
            yield lambda done: bar.update(line, completed=done)
    else:
        with silenced():
            yield _log_lines(task, total)


def printable(line: str) -> str:
    """Users' text and file names must not steer the terminal."""
    return _CONTROL_CHARACTERS.sub(" ", line)


def notify(message: str) -> None:
    if not _silenced.get():
        print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)


def _log_lines(task: str, total: int | None) -> Callable[[int], None]:
    due = time.monotonic() + SECONDS_BETWEEN_LOG_LINES

    def report(done: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + SECONDS_BETWEEN_LOG_LINES
            print(f"{task}: {done:,}" + (f" of {total:,}" if total else ""), file=sys.stderr, flush=True)

    return report


def tracked(items: Iterable[Item], task: str, every: int = 1) -> Iterator[Item]:
    """The items, with progress. Nothing is shown until `every` of them have passed."""
    total = len(items) if isinstance(items, Sized) else None
    remaining = iter(items)
    for _, item in zip(range(every), remaining, strict=False):
        yield item
    if total is not None and total <= every:
        return
    with progress(task, total) as report:
        for done, item in enumerate(remaining, every):
            if done % every == 0:
                report(done)
            yield item
