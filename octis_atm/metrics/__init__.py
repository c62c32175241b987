"""Metrics for OCTIS experiments, which also work without OCTIS. See docs/metrics.md."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from octis_atm.metrics.coherence import Coherence, PalmettoCoherence, TopicQuality
    from octis_atm.metrics.perplexity import Perplexity

_HOMES = {
    "Coherence": "coherence",
    "PalmettoCoherence": "coherence",
    "TopicQuality": "coherence",
    "Perplexity": "perplexity",
}
__all__ = ["Coherence", "PalmettoCoherence", "Perplexity", "TopicQuality"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
