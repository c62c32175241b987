"""What a worker process does, on this machine or on a Ray node."""

import gc
import multiprocessing
import os
import pickle
import signal
import threading
from typing import Any

VISIBLE_GPUS = "CUDA_VISIBLE_DEVICES"

_current: tuple[str, Any] | None = None


def take_job(name: str, pickled_job: bytes, threads: int) -> None:
    """Set up this process, unless it has the job already."""
    global _current
    if _current is None or _current[0] != name:
        import torch
        from threadpoolctl import threadpool_limits

        _current = name, pickle.loads(pickled_job)
        threadpool_limits(threads)
        torch.set_num_threads(threads)
        gc.freeze()  # or every full collection walks all of torch again


def run_task(*task: Any) -> Any:
    assert _current is not None
    return _current[1](*task)


def start_locally(pickled_job: bytes, threads: int, gpu: int | None, visible_gpus: str | None) -> None:
    """The worker numbers the GPUs as its parent does, and "cuda" means `gpu`."""

    def die_with_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    threading.Thread(target=die_with_parent, daemon=True).start()
    if visible_gpus is not None:  # the parent may have set it after it started the server that forks the workers
        os.environ[VISIBLE_GPUS] = visible_gpus
    if gpu is not None:
        import torch

        torch.cuda.set_device(gpu)
    take_job("local", pickled_job, threads)


def run_on_ray(name: str, pickled_job: Any, threads: int, *task: Any) -> Any:
    take_job(name, pickled_job, threads)
    return run_task(*task)
