"""Random numbers that depend only on a key (seed, step), a stream's number and their place in it.

There is no generator to advance, so a step draws the same on any device, after a checkpoint, and
when it is replayed as a CUDA graph. The bits are SplitMix64's.
"""

import math

import torch
from torch import Tensor

from octis_atm.ops.backend import operator

_GAMMA_TRIES = 4  # all fail for one draw in a million, which then keeps its last


def _shifted(bits: Tensor, places: int) -> Tensor:
    return (bits >> places) & ((1 << 64 - places) - 1)


def _mix(bits: Tensor) -> Tensor:
    bits = (bits ^ _shifted(bits, 30)) * (0xBF58476D1CE4E5B9 - 2**64)
    bits = (bits ^ _shifted(bits, 27)) * (0x94D049BB133111EB - 2**64)
    return bits ^ _shifted(bits, 31)


def _bits(key: Tensor, stream: int, size: int) -> Tensor:
    places = torch.arange(1, size + 1, device=key.device)
    return _mix(_mix(_mix(_mix(key[:1]) + key[1:]) + stream) + places * (0x9E3779B97F4A7C15 - 2**64))


def _uniform(bits: Tensor) -> Tensor:
    return ((bits & 0x7FFFFF).float() + 0.5) * 2.0**-23


def _normal(bits: Tensor) -> Tensor:
    return (-2 * _uniform(bits).log()).sqrt() * (math.tau * _uniform(bits >> 32)).cos()


@operator
def draw_uniform(key: Tensor, stream: int, out: Tensor) -> None:
    """Strictly between 0 and 1."""
    out.copy_(_uniform(_bits(key, stream, len(out))))


@operator
def draw_normal(key: Tensor, stream: int, out: Tensor) -> None:
    out.copy_(_normal(_bits(key, stream, len(out))))


@operator
def draw_choices(key: Tensor, stream: int, bounds: Tensor, out: Tensor) -> None:
    """Places in bounds, the float64 running total of their chances."""
    targets = _shifted(_bits(key, stream, len(out)), 12).double() * 2.0**-52 * bounds[-1]
    out.copy_(torch.searchsorted(bounds, targets, right=True))


@operator
def draw_dirichlet(key: Tensor, stream: int, alpha: float, balanced: bool, out: Tensor) -> None:
    """Rows of out (m, K), drawn in log space since Gamma(α) underflows for a small α.

    With `balanced`, the topics take turns at a row's largest share. The prior is symmetric, so that keeps it.
    """
    bits = _bits(key, stream, out.numel() * (2 * _GAMMA_TRIES + 1)).view(*out.shape, 2 * _GAMMA_TRIES + 1)
    # Marsaglia and Tsang's method gives Gamma(α + 1), and a uniform to the power 1/α turns it into Gamma(α).
    x, d = _normal(bits[..., :-1:2]), alpha + 2 / 3
    v = (1 + x / math.sqrt(9 * d)).clamp_min(1e-10) ** 3
    rejected = _uniform(bits[..., 1::2]).log() >= x * x / 2 + d * (1 - v + v.log())
    kept = rejected[..., :-1].cumprod(2).sum(2, keepdim=True)
    logs = v.gather(2, kept)[..., 0].log() + _uniform(bits[..., -1]).log() / alpha
    peak, largest = logs.max(1, keepdim=True)
    if balanced:
        turns = (key[1] * len(out) + torch.arange(len(out), device=key.device)[:, None]) % out.shape[1]
        logs.scatter_(1, largest, logs.gather(1, turns)).scatter_(1, turns, peak)
    out.copy_((logs - peak).clamp_min(-40).softmax(1))  # never denormal


class Draws:
    """The draws of one fit. Within a step, each call takes the next stream."""

    def __init__(self, seed: int, device: torch.device) -> None:
        self.key = torch.tensor([seed, 0], device=device)
        self._step, self._stream = self.key[1], 0

    def start_step(self, step: int) -> None:
        self._step.fill_(step)
        self._stream = 0

    def _next(self) -> tuple[Tensor, int]:
        self._stream += 1
        return self.key, self._stream

    def uniform(self, *shape: int) -> Tensor:
        out = self.key.new_empty(shape, dtype=torch.float32)
        draw_uniform(*self._next(), out.view(-1))
        return out

    def normal(self, *shape: int) -> Tensor:
        out = self.key.new_empty(shape, dtype=torch.float32)
        draw_normal(*self._next(), out.view(-1))
        return out

    def choices(self, bounds: Tensor, size: int) -> Tensor:
        out = self.key.new_empty(size)
        draw_choices(*self._next(), bounds, out)
        return out

    def dirichlet(self, alpha: float, size: int, num_topics: int, balanced: bool) -> Tensor:
        out = self.key.new_empty(size, num_topics, dtype=torch.float32)
        draw_dirichlet(*self._next(), alpha, balanced, out)
        return out
