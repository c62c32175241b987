"""Joins each compiled operator to its PyTorch twin, and chooses between them."""

import functools
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import torch

from octis_atm import _C  # after torch, whose libraries it links to
from octis_atm.ops.gpu import TWINS, active_gpu_kernels

ENVIRONMENT_VARIABLE = "OCTIS_ATM_KERNELS"

Twin = TypeVar("Twin", bound=Callable[..., None])

_twins_forced = False


class _Recorder(threading.local):
    arguments: list[tuple[Any, ...]] | None = None  # of each call, while this thread records a tape


recorder = _Recorder()


def available_kernels() -> list[str]:
    """The CPU paths that this machine can run, slowest first."""
    return [TWINS, *_C.supported_variants()]


def active_kernels() -> str:
    """The CPU path in use."""
    return TWINS if _twins_forced else _C.active_variant()


def select_kernels(name: str) -> None:
    """Choose the CPU path for the whole process."""
    global _twins_forced
    if name not in available_kernels():
        raise ValueError(f"no kernels named {name!r} on this machine; it has {', '.join(available_kernels())}")
    _twins_forced = name == TWINS
    if not _twins_forced:
        _C.select_variant(name)


@contextmanager
def using_kernels(name: str) -> Iterator[None]:
    """Choose the CPU path for the length of a `with` block."""
    previous = active_kernels()
    select_kernels(name)
    try:
        yield
    finally:
        select_kernels(previous)


def require_one_device(*arguments: Any) -> None:
    devices = {str(argument.device) for argument in arguments if isinstance(argument, torch.Tensor)}
    if len(devices) > 1:
        raise RuntimeError(f"all tensors must be on one device, not on {' and '.join(sorted(devices))}")


def operator(twin: Twin) -> Twin:
    """Make `twin` the specification of the compiled operator of the same name.

    The result calls the kernel, or the twin on a device that has none. Operators write into their
    arguments, so that a training loop allocates its large arrays once. A `Batch` comes first, and
    the kernel receives its fields.
    """
    name = twin.__name__
    kernel = getattr(torch.ops.octis_atm, name).default
    first_type = next(iter(twin.__annotations__.values()))
    batch_fields = len(getattr(first_type, "_fields", ()))

    def run_twin(*arguments: Any) -> None:
        require_one_device(*arguments)
        if batch_fields:
            arguments = (first_type(*arguments[:batch_fields]), *arguments[batch_fields:])
        with torch.no_grad():
            twin(*arguments)

    torch.library.register_fake(f"octis_atm::{name}", require_one_device)
    torch.library.impl(f"octis_atm::{name}", "CompositeExplicitAutograd", run_twin)

    @functools.wraps(twin)
    def call(*arguments: Any) -> None:
        if batch_fields:
            arguments = (*arguments[0], *arguments[1:])
        if recorder.arguments is not None:
            recorder.arguments.append(arguments)
        uses_twin = _twins_forced if arguments[0].is_cpu else active_gpu_kernels() == TWINS
        (run_twin if uses_twin else kernel)(*arguments)

    return cast(Twin, call)


if os.environ.get(ENVIRONMENT_VARIABLE):
    select_kernels(os.environ[ENVIRONMENT_VARIABLE])
