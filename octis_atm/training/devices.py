"""Where a model runs."""

import os
from contextlib import suppress
from pathlib import Path

import joblib
import torch

from octis_atm.errors import InputError

# A child forked after OpenMP has started its threads hangs when it next uses more than one.
os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
# In a container torch counts the host's cores, and threads beyond the quota only wait for each other.
if torch.get_num_threads() > (_cores := joblib.cpu_count()):
    torch.set_num_threads(_cores)

# A container's limit, under cgroup v2 and v1.
_MEMORY_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def available_memory(device: torch.device) -> int:
    """In bytes."""
    if device.type == "cuda":
        return torch.cuda.get_device_properties(device).total_memory
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for file in _MEMORY_LIMITS:
        with suppress(OSError, ValueError):  # there is no such file, or it says "max"
            limits.append(int(file.read_text()))
    return min(limits)


def resolve_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cpu")  # until the GPU path has passed its tests and been measured as faster
    try:
        device = torch.device(name.lower())
    except RuntimeError:
        device = None
    if device is None or device.type not in ("cpu", "cuda"):
        raise InputError(f"device: {name!r} is not auto, cpu, cuda or cuda:N")
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InputError(f"device: {name!r} was asked for, but torch finds {torch.cuda.device_count()} CUDA GPUs")
    return device
