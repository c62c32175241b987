"""The steps of independent runs, taken together in the quickest way that the device has."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from octis_atm.ops import tape
from octis_atm.ops.backend import active_kernels
from octis_atm.ops.gpu import TWINS
from octis_atm.training.replay import Replay


def replayed(steps: Sequence[Callable[[], Tensor]], device: torch.device, only_operators: bool) -> Callable[[], None]:
    """A function that takes each step once. Steps that call `only_operators` need Python only at first."""
    replay = Replay(device, only_operators)
    tapes: list[tape.Tape] = []

    def in_turn() -> None:
        for number, step in enumerate(steps):
            replay(step, number)

    def from_tapes() -> None:
        if tapes:
            tape.play(tapes)
        else:
            tapes.extend([tape.Tape(step) for step in steps])

    return from_tapes if only_operators and device.type == "cpu" and active_kernels() != TWINS else in_turn
