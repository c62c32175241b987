"""Work in threads, for compiled code that lets go of Python's lock."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_PIECES_AT_ONCE = 8  # each takes memory, and Python's own part of the work cannot be shared


def threads() -> int:
    """As many as torch has, if it is loaded: a search's worker has only its share."""
    if "torch" in sys.modules:
        return sys.modules["torch"].get_num_threads()
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(function: Callable[[Item], Result], pieces: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. Only a few pieces are in hand at a time, so that memory stays small and Ctrl-C is heard soon."""
    count = min(threads(), _MOST_PIECES_AT_ONCE)
    waiting: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(count) as pool:
        for piece in pieces:
            waiting.append(pool.submit(function, piece))
            if len(waiting) > count:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
