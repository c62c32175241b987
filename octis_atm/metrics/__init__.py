"""Metrics for OCTIS experiments, which also work without OCTIS. See docs/metrics.md."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from octis_atm.metrics.backing import BackedQuality, Backing
    from octis_atm.metrics.coherence import Coherence, PalmettoCoherence, TopicQuality
    from octis_atm.metrics.labels import LabelAccuracy, LabelAgreement, MixError, ShareError
    from octis_atm.metrics.perplexity import Perplexity
    from octis_atm.metrics.steadiness import Steadiness

_HOMES = {
    **dict.fromkeys(["Coherence", "PalmettoCoherence", "TopicQuality"], "coherence"),
    **dict.fromkeys(["Backing", "BackedQuality"], "backing"),
    **dict.fromkeys(["LabelAgreement", "LabelAccuracy", "ShareError", "MixError"], "labels"),
    "Steadiness": "steadiness",
    "Perplexity": "perplexity",
}
__all__ = [
    "BackedQuality",
    "Backing",
    "Coherence",
    "LabelAccuracy",
    "LabelAgreement",
    "MixError",
    "PalmettoCoherence",
    "Perplexity",
    "ShareError",
    "Steadiness",
    "TopicQuality",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
