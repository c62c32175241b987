"""Work in threads, for compiled code that lets go of Python's lock."""

import itertools
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_PIECES_AT_ONCE = 8  # each takes memory, and Python's own part of the work cannot be shared
_this_thread = threading.local()


def threads() -> int:
    """As many as torch has, if it is loaded. A search's worker, or a piece of `in_threads`, has only its share."""
    if hasattr(_this_thread, "share"):
        return _this_thread.share
    if "torch" in sys.modules:
        return sys.modules["torch"].get_num_threads()
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(function: Callable[[Item], Result], pieces: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. Only a few pieces are in hand at a time, so that memory stays small and Ctrl-C is heard soon."""
    pieces = iter(pieces)
    first = list(itertools.islice(pieces, min(threads(), _MOST_PIECES_AT_ONCE)))
    if (count := len(first)) < 2:
        yield from map(function, itertools.chain(first, pieces))
        return
    with ThreadPoolExecutor(count, initializer=setattr, initargs=(_this_thread, "share", threads() // count)) as pool:
        waiting = deque(pool.submit(function, first.pop(0)) for _ in range(count))
        for piece in pieces:
            waiting.append(pool.submit(function, piece))
            yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
