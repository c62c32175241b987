"""Drives any model's trainer from a corpus to its arrays."""

import os
import secrets
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from octis_atm.corpus.counts import Corpus, column_totals, compacted
from octis_atm.errors import InputError
from octis_atm.models.checkpoint import Checkpoint
from octis_atm.models.devices import resolve_device
from octis_atm.models.sharing import sharing_cores
from octis_atm.models.trainer import Arrays, Trainer
from octis_atm.ops.backend import active_kernels
from octis_atm.ops.gpu import TWINS, active_gpu_kernels, describe_gpu_path
from octis_atm.progress import notify, progress
from octis_atm.settings import ModelSettings

_SMALLER = "reduce the vocabulary (max_words), num_topics, the layer sizes or batch_size"


class Result(NamedTuple):
    settings: ModelSettings
    arrays: Arrays
    history: Arrays
    interrupted: bool


def seen_in_training(corpus: Corpus) -> tuple[Corpus, np.ndarray]:
    """The corpus without empty documents or words that training never sees, and every word's count."""
    if "seen" not in corpus.derived:
        word_counts = column_totals(corpus.train)
        columns = np.flatnonzero(word_counts)
        if len(columns) < 2:
            raise InputError(
                f"nothing to learn from: the {corpus.train.shape[0]:,} training documents hold "
                f"{len(columns)} of the vocabulary's words"
            )
        validation = None if corpus.validation is None else compacted(corpus.validation, columns)
        seen = Corpus([corpus.vocabulary[c] for c in columns], compacted(corpus.train, columns), validation)
        corpus.derived["seen"] = seen, word_counts
    return corpus.derived["seen"]


def _check_memory(needed: int, device: torch.device) -> None:
    if device.type == "cuda":
        available = torch.cuda.get_device_properties(device).total_memory
    else:
        available = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    if needed > available:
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


def _run(trainer: Trainer, task: str, checkpoint: Checkpoint | None) -> bool:
    """Returns whether Ctrl-C stopped it."""
    if checkpoint:
        checkpoint.restore(trainer)
    with (
        _deferred_interrupt() as interrupted,
        progress(task, trainer.total_steps) as report,
        sharing_cores(trainer.same_on_any_threads() and active_kernels() != TWINS) as share_cores,
    ):
        while trainer.steps_taken < trainer.total_steps and not (trainer.finished or interrupted.is_set()):
            trainer.step()
            trainer.steps_taken += 1
            report(trainer.steps_taken)
            share_cores()
            if checkpoint:
                checkpoint.save_if_due(trainer)
        if checkpoint:
            checkpoint.save(trainer)
    return interrupted.is_set()


def train(
    make_trainer: type[Trainer], corpus: Corpus, settings: ModelSettings, name: str, checkpoint_path: Path | None = None
) -> Result:
    device = resolve_device(settings.device)
    if device.type == "cuda" and active_gpu_kernels() == TWINS:
        notify(f"Training on {device} with the {describe_gpu_path()}")
    seen, word_counts = seen_in_training(corpus)
    _check_memory(make_trainer.memory_needed(len(seen.vocabulary), settings), device)
    checkpoint = Checkpoint(checkpoint_path, corpus) if checkpoint_path else None
    resumed = checkpoint.manifest.get("fit", {}) if checkpoint else {}
    settings = settings.adapted(seed=resumed.get("seed", secrets.randbits(32)))
    try:
        trainer = make_trainer(seen, settings, device)
        interrupted = _run(trainer, f"Training {name}", checkpoint)
    except torch.OutOfMemoryError as error:
        raise InputError(f"{device} ran out of memory; {_SMALLER}") from error

    arrays, history = trainer.result()
    for key in trainer.WORD_ARRAYS if len(seen.vocabulary) < len(word_counts) else ():
        whole = np.zeros((len(word_counts), *arrays[key].shape[1:]), dtype=arrays[key].dtype)
        whole[word_counts > 0] = arrays[key]
        arrays[key] = whole
    arrays |= {"topics": np.ascontiguousarray(arrays["topics"].T), "word_counts": word_counts}
    return Result(trainer.settings, arrays, history, interrupted)
