"""Where runs execute: local processes, or a Ray cluster. Imports little, so that it starts early."""

import logging
import multiprocessing
import multiprocessing.forkserver
import os
import pickle
import signal
import threading
import uuid
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, Protocol

from octis_atm.errors import InputError

_RUNS_MODULE = "octis_atm.plugin.search.runs"


class Pool(Protocol):
    size: int  # runs at once
    deaths: tuple[type[BaseException], ...]  # what a run's future raises if its worker died

    def submit(self, hyperparameters: dict[str, Any], repeat: int) -> Future[Any]: ...
    def close(self) -> None: ...


def warm_up() -> None:
    """Start the process that workers fork from, so that it imports torch while this one does."""
    multiprocessing.set_forkserver_preload([_RUNS_MODULE])
    multiprocessing.forkserver.ensure_running()


def _start_worker(pickled_job: bytes, threads: int, gpu: str | None) -> None:
    from octis_atm.plugin.search import runs

    def die_with_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    threading.Thread(target=die_with_parent, daemon=True).start()
    if gpu is not None:
        os.environ["CUDA_VISIBLE_DEVICES"] = gpu
    runs.take_job("local", pickled_job, threads)


def _run_locally(hyperparameters: dict[str, Any], repeat: int) -> Any:
    from octis_atm.plugin.search import runs

    return runs.run_current(hyperparameters, repeat)


def share_out(cores: int, gpus: list[str], most_runs: int, workers: int | None) -> list[tuple[int, str | None]]:
    """Each worker's threads and GPU."""
    size = min(most_runs, workers or len(gpus) or cores)
    return [(max(1, cores // size), gpus[worker % len(gpus)] if gpus else None) for worker in range(size)]


class LocalPool:
    """One executor for each worker, so that a worker's death costs only its own run."""

    deaths: tuple[type[BaseException], ...] = (BrokenProcessPool,)

    def __init__(self, job: Any, most_runs: int, workers: int | None) -> None:
        import torch

        count = 0 if job.fixed.get("device") == "cpu" else torch.cuda.device_count()
        visible = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")
        gpus = visible[:count] if any(visible) else list(map(str, range(count)))
        self._shares = share_out(torch.get_num_threads(), gpus, most_runs, workers)
        self.size = len(self._shares)
        self._job = pickle.dumps(job)
        self._executors: dict[int, ProcessPoolExecutor] = {}
        self._latest: dict[int, Future[Any]] = {}

    def submit(self, hyperparameters: dict[str, Any], repeat: int) -> Future[Any]:
        worker = next(w for w in range(self.size) if w not in self._latest or self._latest[w].done())
        if worker not in self._executors:
            context, setup = multiprocessing.get_context("forkserver"), (self._job, *self._shares[worker])
            self._executors[worker] = ProcessPoolExecutor(1, context, _start_worker, setup)
        try:
            self._latest[worker] = self._executors[worker].submit(_run_locally, hyperparameters, repeat)
        except BrokenProcessPool:
            self._executors.pop(worker).shutdown()
            return self.submit(hyperparameters, repeat)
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


def _run_on_ray(name: str, pickled_job: Any, threads: int, hyperparameters: dict[str, Any], repeat: int) -> Any:
    from octis_atm.plugin.search import runs

    runs.take_job(name, pickled_job, threads)
    return runs.run_current(hyperparameters, repeat)


class RayPool:
    def __init__(self, job: Any, most_runs: int, workers: int | None, address: str) -> None:
        try:
            import ray
        except ImportError:
            raise InputError("--ray needs Ray; install it with: pip install ray") from None
        import numpy as np

        try:
            ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, ValueError) as error:
            raise InputError(f"cannot reach Ray at {address}: {error}") from None
        self._ray = ray
        self.deaths: tuple[type[BaseException], ...] = (ray.exceptions.RayError,)
        resources = ray.cluster_resources()
        use_gpus = resources.get("GPU", 0) >= 1 and job.fixed.get("device") != "cpu"
        cores = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
        # Runs beyond the cluster's size wait in Ray's queue, where an autoscaler sees them.
        self.size = min(most_runs, workers or most_runs)
        threads = max(1, min(sum(cores) // self.size, min(filter(None, cores), default=1)))
        self._task = ray.remote(num_cpus=threads, num_gpus=int(use_gpus), max_retries=0, max_calls=0)(_run_on_ray)
        # As an array, which workers map from the object store instead of copying for each run.
        self._setup = uuid.uuid4().hex, ray.put(np.frombuffer(pickle.dumps(job), dtype=np.uint8)), threads

    def submit(self, hyperparameters: dict[str, Any], repeat: int) -> Future[Any]:
        return self._task.remote(*self._setup, hyperparameters, repeat).future()

    def close(self) -> None:
        self._ray.shutdown()
