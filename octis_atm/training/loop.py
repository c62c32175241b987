"""Runs any model's trainer, with progress, Ctrl-C and checkpoints."""

import secrets
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from octis_atm.corpus.encoded import Corpus
from octis_atm.errors import InputError
from octis_atm.files import expanded
from octis_atm.fitted.model import Learned
from octis_atm.formats.container import read_arrays
from octis_atm.ops.backend import active_kernels
from octis_atm.ops.gpu import TWINS, active_gpu_kernels, describe_gpu_path
from octis_atm.progress import notify, progress
from octis_atm.settings import ModelSettings
from octis_atm.training.checkpoint import Checkpoint
from octis_atm.training.devices import available_memory, resolve_device
from octis_atm.training.sharing import sharing_cores
from octis_atm.training.trainer import Trainer

_SMALLER = "reduce the vocabulary (max_words), num_topics, the layer sizes or batch_size"


class Training(NamedTuple):
    learned: Learned
    settings: ModelSettings  # with every "auto" decided
    interrupted: bool  # by Ctrl-C


def _check_memory(needed: int, device: torch.device) -> None:
    if needed > (available := available_memory(device)):
        raise InputError(
            f"this model needs about {needed / 1e9:,.0f} GB, and the {device.type} has "
            f"{available / 1e9:,.0f}; {_SMALLER}"
        )


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Turn the first Ctrl-C into a flag, so that it never lands in the middle of a step."""
    pressed = threading.Event()
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield pressed
        return

    def on_interrupt(*_: object) -> None:
        pressed.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, on_interrupt)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def take_steps(trainer: Trainer, after_step: Callable[[int], None], stop: Callable[[], bool] = lambda: False) -> None:
    """To the end of training, or until `stop`. `after_step` is given the number of steps taken."""
    with sharing_cores(trainer.same_on_any_threads() and active_kernels() != TWINS) as share_cores:
        while trainer.steps_taken < trainer.total_steps and not (trainer.finished or stop()):
            trainer.step()
            trainer.steps_taken += 1
            share_cores()
            after_step(trainer.steps_taken)


def _run(trainer: Trainer, task: str, checkpoint: Checkpoint | None) -> Training:
    if checkpoint:
        checkpoint.restore(trainer)
    with _deferred_interrupt() as interrupted, progress(task, trainer.total_steps) as report:

        def after_step(steps: int) -> None:
            report(steps)
            if checkpoint:
                checkpoint.save_if_due(trainer)

        take_steps(trainer, after_step, interrupted.is_set)
        if checkpoint:
            checkpoint.save(trainer)
        learned = trainer.result()
    return Training(learned, trainer.settings, interrupted.is_set())


def _given(make_trainer: type[Trainer], corpus: Corpus, settings: ModelSettings) -> list[np.ndarray]:
    """The arrays that the user gave beside the counts: the documents' vectors, and whatever is read from files."""
    bare = replace(corpus, derived={})
    make_trainer.read_files(bare, settings)
    from_files = [array for arrays in bare.derived.values() for array in arrays]
    return from_files if corpus.vectors is None else [*from_files, corpus.vectors]


def seed_for(checkpoint_path: Path | None) -> int:
    """For a fit that was given none: that of the fit to resume, or else a new one."""
    if checkpoint_path and expanded(checkpoint_path).exists():
        return read_arrays(checkpoint_path, "checkpoint")[0]["fit"]["seed"]
    return secrets.randbits(32)


def train(
    make_trainer: type[Trainer], corpus: Corpus, settings: ModelSettings, checkpoint_path: Path | None = None
) -> Training:
    device = resolve_device(settings.device)
    if device.type == "cuda" and active_gpu_kernels() == TWINS:
        notify(f"Training on {device} with the {describe_gpu_path()}")
    seen = corpus.for_training
    _check_memory(make_trainer.memory_needed(len(seen.vocabulary), settings), device)
    checkpoint = Checkpoint(checkpoint_path, corpus, _given(make_trainer, seen, settings)) if checkpoint_path else None
    settings = (checkpoint.continued(settings, make_trainer) if checkpoint else settings).adapted(
        seed=seed_for(checkpoint_path)
    )
    try:
        return _run(make_trainer(seen, settings, device), f"Training {settings.KIND.upper()}", checkpoint)
    except torch.OutOfMemoryError as error:
        raise InputError(f"{device} ran out of memory; {_SMALLER}") from error
