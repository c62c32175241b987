"""A step that is all operators, recorded once and then played without Python."""

from collections.abc import Callable, Sequence
from typing import Any

from torch import Tensor

from octis_atm.ops.backend import _C, recorder


class Tape:
    """Runs the step, on the CPU kernels. Playing repeats only its operators, on the same memory."""

    def __init__(self, step: Callable[[], Tensor]) -> None:
        self.calls = _C.Tape()
        self._kept_alive: list[tuple[Any, ...]] = []
        recorder.arguments = self._kept_alive
        _C.record_to(self.calls)
        try:
            step()
        finally:
            _C.record_to(None)
            recorder.arguments = None


def play(tapes: Sequence[Tape]) -> None:
    """Independent steps, at once."""
    _C.play_together([tape.calls for tape in tapes])
