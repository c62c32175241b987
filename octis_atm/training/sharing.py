"""Sharing the cores with other programs.

OpenMP's threads spin while they wait for each other, so two fits that each take every core run
many times slower than one after the other. A fit that finds itself waiting gives threads up.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch

_SECONDS_BETWEEN_CHECKS = 0.1
_SECONDS_BEFORE_TRYING_AGAIN = 3.0
_LEAST_SHARE_OF_A_CORE = 0.75


@contextmanager
def sharing_cores(allowed: bool) -> Iterator[Callable[[], None]]:
    """Yield a function to call between steps."""
    most = torch.get_num_threads()
    if not allowed or most == 1 or threading.current_thread() is not threading.main_thread():
        yield lambda: None
        return
    checked, worked, reduced = time.monotonic(), time.thread_time(), 0.0

    def adjust() -> None:
        nonlocal checked, worked, reduced
        now, threads = time.monotonic(), torch.get_num_threads()
        if now - checked < _SECONDS_BETWEEN_CHECKS:
            return
        if threads > 1 and time.thread_time() - worked < _LEAST_SHARE_OF_A_CORE * (now - checked):
            torch.set_num_threads(threads // 2)
            reduced = now
        elif threads < most and now - reduced > _SECONDS_BEFORE_TRYING_AGAIN:
            torch.set_num_threads(min(most, 2 * threads))
        checked, worked = now, time.thread_time()

    try:
        yield adjust
    finally:
        torch.set_num_threads(most)
