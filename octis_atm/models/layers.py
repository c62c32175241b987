"""Layers' sizes and starting weights."""

import math

import numpy as np
import torch
from torch import Tensor


def whole_vectors(size: float, least: int) -> int:
    """A width from `least` to 256 that is a multiple of 16, which wastes no lanes in the kernels."""
    return int(np.clip(16 * math.ceil(size / 16), least, 256))


def uniform(rng: np.random.Generator, inputs: int, *shape: int) -> Tensor:
    """torch's default for the weights and bias of a linear layer with this many inputs."""
    return torch.from_numpy(rng.random(shape, dtype=np.float32)).sub_(0.5).mul_(2 / math.sqrt(inputs))


def normal(rng: np.random.Generator, *shape: int) -> Tensor:
    return torch.from_numpy(rng.standard_normal(shape, dtype=np.float32))


def linear(rng: np.random.Generator, name: str, inputs: int, outputs: int) -> dict[str, Tensor]:
    """The weight is (inputs, outputs), so that a sparse input reads whole rows."""
    return {f"{name}.weight": uniform(rng, inputs, inputs, outputs), f"{name}.bias": uniform(rng, inputs, outputs)}
