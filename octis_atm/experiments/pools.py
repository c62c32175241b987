"""Workers that run one job on many tasks: local processes, or a Ray cluster.

A job is any function or callable object that can be pickled. It is sent to each worker once, and a
task is its arguments. This module imports little, so that it starts early.
"""

import logging
import multiprocessing
import multiprocessing.forkserver
import multiprocessing.resource_tracker
import os
import signal
import sys
import types
import uuid
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any, Protocol

import cloudpickle

from octis_atm.errors import InputError
from octis_atm.experiments.worker import VISIBLE_GPUS, run_on_ray, run_task, start_locally

Job = Callable[..., Any]
_PRELOADED = ["octis_atm.experiments.preloading"]
# A run settles and scores on the CPU, so several share a GPU; but each holds its own copy of CUDA there.
_WORKERS_ON_A_GPU = 4


class Pool(Protocol):
    size: int  # runs at once
    deaths: tuple[type[BaseException], ...]  # what a run's future raises if its worker died

    def submit(self, *task: Any) -> Future[Any]: ...
    def close(self) -> None: ...


def warm_up() -> None:
    """Start the process that workers fork from, so that it imports torch while this one does."""
    multiprocessing.set_forkserver_preload(_PRELOADED)
    multiprocessing.resource_tracker.ensure_running()  # first, since it unblocks Ctrl-C
    # The server inherits the block. Otherwise Ctrl-C would end its imports with a traceback.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        multiprocessing.forkserver.ensure_running()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _without_main_script() -> Iterator[None]:
    """A new worker would run the user's script again. What it needs from there is in the pickled job."""
    main, sys.modules["__main__"] = sys.modules["__main__"], types.ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def gpu_numbers(wanted: Collection[str]) -> list[int]:
    """The GPUs that these devices name. "cuda" names them all."""
    import torch

    if "cuda" in wanted:
        return list(range(torch.cuda.device_count()))
    return sorted(torch.device(device).index for device in wanted)


def share_out(
    cores: int, gpus: list[int], most_runs: int, workers: int | None, threads: int | None = None
) -> list[tuple[int, int | None]]:
    """Each worker's threads and GPU."""
    usual = max(1, cores // (threads or 1))
    size = min(most_runs, workers or (min(usual, _WORKERS_ON_A_GPU * len(gpus)) if gpus else usual))
    return [(threads or max(1, cores // size), gpus[worker % len(gpus)] if gpus else None) for worker in range(size)]


class LocalPool:
    """One executor for each worker, so that a worker's death costs only its own run."""

    deaths: tuple[type[BaseException], ...] = (BrokenProcessPool,)

    def __init__(
        self, job: Job, most_runs: int, workers: int | None, gpus: Collection[str], threads: int | None = None
    ) -> None:
        import torch

        self._shares = share_out(torch.get_num_threads(), gpu_numbers(gpus), most_runs, workers, threads)
        self.size = len(self._shares)
        self._job = cloudpickle.dumps(job)
        self._executors: dict[int, ProcessPoolExecutor] = {}
        self._latest: dict[int, Future[Any]] = {}

    def submit(self, *task: Any) -> Future[Any]:
        worker = next(w for w in range(self.size) if w not in self._latest or self._latest[w].done())
        if worker not in self._executors:
            setup = self._job, *self._shares[worker], os.environ.get(VISIBLE_GPUS)
            context = multiprocessing.get_context("forkserver")
            self._executors[worker] = ProcessPoolExecutor(1, context, start_locally, setup)
        try:
            with _without_main_script():
                self._latest[worker] = self._executors[worker].submit(run_task, *task)
        except BrokenProcessPool:
            self._executors.pop(worker).shutdown()
            return self.submit(*task)
        except BrokenPipeError:
            self._executors.pop(worker).shutdown()
            self._latest[worker] = Future()
            self._latest[worker].set_exception(BrokenProcessPool("it ended while it was starting"))
        return self._latest[worker]

    def close(self) -> None:
        for executor in self._executors.values():
            for process in list(executor._processes.values()):  # shutdown alone waits for the run
                process.kill()
            executor.shutdown()


class RayPool:
    def __init__(
        self, job: Job, most_runs: int, workers: int | None, gpus: Collection[str], address: str, threads: int | None
    ) -> None:
        try:
            import ray
        except ImportError:
            raise InputError("--ray needs Ray; install it with: pip install ray") from None
        import numpy as np

        self._was_connected = ray.is_initialized()
        try:
            if not self._was_connected:
                ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, ValueError) as error:
            raise InputError(f"cannot reach Ray at {address}: {error}") from None
        self._ray = ray
        self.deaths: tuple[type[BaseException], ...] = (ray.exceptions.RayError,)
        resources = ray.cluster_resources()
        gpu_share = 1 / _WORKERS_ON_A_GPU if gpus and resources.get("GPU", 0) >= 1 else 0
        cores = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
        # Runs beyond the cluster's size wait in Ray's queue, where an autoscaler sees them.
        self.size = min(most_runs, workers or most_runs)
        threads = threads or max(1, min(sum(cores) // self.size, min(filter(None, cores), default=1)))
        self._task = ray.remote(num_cpus=threads, num_gpus=gpu_share, max_retries=0, max_calls=0)(run_on_ray)
        # As an array, which workers map from the object store instead of copying for each run.
        self._setup = uuid.uuid4().hex, ray.put(np.frombuffer(cloudpickle.dumps(job), dtype=np.uint8)), threads

    def submit(self, *task: Any) -> Future[Any]:
        return self._task.remote(*self._setup, *task).future()

    def close(self) -> None:
        if not self._was_connected:
            self._ray.shutdown()


def open_pool(
    job: Job,
    most_runs: int,
    workers: int | None,
    gpus: Collection[str],
    ray_address: str | None = None,
    threads: int | None = None,
) -> Pool:
    """`most_runs` is how many tasks can be waiting at once, beyond which workers would idle.

    Each worker has `threads` threads, or else its share of the cores. `gpus` are the devices that the job will ask for.
    """
    if ray_address is None:
        warm_up()
        return LocalPool(job, most_runs, workers, gpus, threads)
    return RayPool(job, most_runs, workers, gpus, ray_address, threads)
