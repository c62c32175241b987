"""Whole fits on a stand-in for a GPU, whose tensors may not meet the CPU's or be read as numpy arrays."""

import numpy as np
import pytest
import torch
from corpora import QUICK, planted
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

import octis_atm
from octis_atm import ops
from octis_atm.training import loop

ELSEWHERE = torch.device("meta")
# As with CUDA, these take indices from the CPU, or copy between devices.
MAY_MIX = {"index", "index_put_", "copy_"}


class FarTensor(torch.Tensor):
    """It claims to be on another device, and keeps its values in `near`."""

    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, near):
        far = cls._make_wrapper_subclass(cls, near.shape, near.stride(), dtype=near.dtype, device=ELSEWHERE)
        far.near = near
        return far

    @classmethod
    def __torch_dispatch__(cls, function, types, arguments=(), options=None):
        options, given = dict(options or {}), list(filter(torch.is_tensor, tree_leaves([arguments, options])))
        is_far = any(isinstance(tensor, cls) for tensor in given)
        if is_far and function.overloadpacket.__name__ not in MAY_MIX:
            assert all(isinstance(tensor, cls) or not tensor.dim() for tensor in given), f"{function} mixes devices"
        if options.get("device"):
            is_far, options["device"] = options["device"] == ELSEWHERE, torch.device("cpu")
        arguments, options = tree_map_only(cls, lambda far: far.near, (arguments, options))
        result = function(*arguments, **options)
        return tree_map_only(torch.Tensor, cls, result) if is_far else result


class Factories(TorchDispatchMode):
    def __torch_dispatch__(self, *call, **named):
        return FarTensor.__torch_dispatch__(*call, **named)


class Literals(TorchFunctionMode):
    """torch would drop their values on the way to the meta device."""

    def __torch_function__(self, function, types, arguments=(), options=None):
        options = options or {}
        if function is torch.tensor and options.get("device") == ELSEWHERE:
            return FarTensor(function(*arguments, **options | {"device": "cpu"}))
        if function is torch.Tensor.new_tensor and isinstance(arguments[0], FarTensor):
            return FarTensor(function(arguments[0].near, *arguments[1:], **options))
        return function(*arguments, **options)


@pytest.mark.filterwarnings("ignore::octis_atm.TrainingWarning")
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        *((kind, {}) for kind in QUICK),
        ("atm", {"critic_layers": 2, "num_iterations": 1}),  # more would magnify rounding
        ("atm", {"preset": "paper", "num_iterations": 3}),
        ("etm", {"clip": 1.0, "dropout": 0.2}),
    ],
    ids=str,
)
def test_a_fit_keeps_the_devices_apart_and_equals_the_cpus(kind, options, monkeypatch):
    def fit():
        return getattr(octis_atm, kind.upper())(num_topics=4, seed=0, **QUICK[kind] | options).fit(planted()[0])

    with ops.using_kernels("torch"):
        expected = fit().components_
    monkeypatch.setattr(loop, "resolve_device", lambda _: ELSEWHERE)
    with Literals(), Factories():
        np.testing.assert_allclose(fit().components_, expected, atol=1e-4)
