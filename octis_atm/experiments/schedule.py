"""Keeps a pool's workers busy, and tries a run again if its worker dies."""

from collections import Counter, deque
from collections.abc import Hashable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, Generic, TypeVar

from octis_atm.experiments.pools import Pool
from octis_atm.experiments.runs import Run

Key = TypeVar("Key", bound=Hashable)

_TRIES_AFTER_A_DEATH = 2


class Schedule(Generic[Key]):
    """Tasks go in as groups, each under a key, and a group's runs come out together."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._tasks: dict[Key, Sequence[tuple[Any, ...]]] = {}
        self._runs: dict[Key, dict[int, Run]] = {}
        self._waiting: deque[tuple[Key, int]] = deque()
        self._running: dict[Future[Run], tuple[Key, int]] = {}
        self._deaths: Counter[tuple[Key, int]] = Counter()

    @property
    def is_busy(self) -> bool:
        return bool(self._running)

    @property
    def wants_more(self) -> bool:
        """Whether the next worker to finish would have nothing to do."""
        return not self._waiting

    def add(self, key: Key, tasks: Sequence[tuple[Any, ...]]) -> None:
        self._tasks[key], self._runs[key] = tasks, {}
        self._waiting.extend((key, place) for place in range(len(tasks)))
        self._start()

    def _start(self) -> None:
        while self._waiting and len(self._running) < self._pool.size:
            key, place = self._waiting.popleft()
            self._running[self._pool.submit(*self._tasks[key][place])] = key, place

    def collect(self) -> dict[Key, list[Run]]:
        """Wait for a run to end, and return any groups that are then whole."""
        whole = {}
        for future in wait(self._running, return_when=FIRST_COMPLETED).done:
            key, place = task = self._running.pop(future)
            try:
                self._runs[key][place] = future.result()
            except self._pool.deaths as error:
                self._deaths[task] += 1
                if self._deaths[task] <= _TRIES_AFTER_A_DEATH:
                    self._waiting.appendleft(task)
                else:
                    self._runs[key][place] = Run(error=f"its worker died {self._deaths[task]} times: {error}")
            if len(self._runs[key]) == len(self._tasks[key]):
                del self._tasks[key]
                whole[key] = [run for _, run in sorted(self._runs.pop(key).items())]
        self._start()
        return whole
