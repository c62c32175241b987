"""A training step as a CUDA graph, so that one call launches its hundreds of small kernels."""

import threading
from collections.abc import Callable, Hashable

import torch
from torch import Tensor

from octis_atm.ops.gpu import TWINS, active_gpu_kernels, step_precision

_one_capture_at_a_time = threading.Lock()


class Replay:
    """Runs a step that reads and writes only tensors which outlive it, and never waits for the host.

    The twins wait on a very large batch, so without the CUDA kernels the step is simply called.
    """

    def __init__(self, device: torch.device, allowed: bool) -> None:
        self._on_cuda_kernels = device.type == "cuda" and active_gpu_kernels() != TWINS
        self._stream = torch.cuda.Stream(device) if allowed and self._on_cuda_kernels else None
        self._warm: set[Hashable] = set()
        self._graphs: dict[Hashable, tuple[torch.cuda.CUDAGraph, Tensor]] = {}

    def __call__(self, step: Callable[[], Tensor], shape: Hashable = None) -> Tensor:
        """Steps with one `shape` launch the same kernels. The next call may overwrite the result."""
        if self._on_cuda_kernels:
            step = step_precision()(step)
        if self._stream is None:
            return step()
        with torch.cuda.device(self._stream.device):
            if shape not in self._warm:
                self._warm.add(shape)
                return self._warm_up(step, self._stream)
            if shape not in self._graphs:
                graph = torch.cuda.CUDAGraph()
                capture = torch.cuda.graph(graph, stream=self._stream, capture_error_mode="thread_local")
                with _one_capture_at_a_time, capture:
                    self._graphs[shape] = graph, step()
            graph, result = self._graphs[shape]
            graph.replay()
            return result

    @staticmethod
    def _warm_up(step: Callable[[], Tensor], stream: torch.cuda.Stream) -> Tensor:
        """cuBLAS sets up a stream on first use, which cannot be captured."""
        stream.wait_stream(torch.cuda.current_stream())
        with _one_capture_at_a_time, torch.cuda.stream(stream):
            result = step()
        torch.cuda.current_stream().wait_stream(stream)
        return result
