"""Model and metric classes, ours and OCTIS's, by the names that results and configs use."""

import importlib
import importlib.util
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from octis_atm import metrics
from octis_atm.errors import InputError
from octis_atm.estimators.catalog import CLASSES, model_class
from octis_atm.plugin.hooks import require_octis
from octis_atm.settings import MODELS
from octis_atm.settings.base import unknown_name

OCTIS_PREFIX = "octis."
_OCTIS_MODELS = ("CTM", "ETM", "HDP", "LDA", "LDA_tomopy", "LSI", "NMF", "NMF_scikit", "NeuralLDA", "ProdLDA")
_OCTIS_METRIC_MODULES = ("diversity", "coherence", "classification", "topic_significance", "similarity")
_OUR_METRICS = {metric.__name__: metric for metric in (getattr(metrics, name) for name in metrics.__all__)}


def our_models() -> dict[str, Any]:
    """By class name, which is what OCTIS records."""
    return {model.__name__: model for model in CLASSES.values()}


def recorded_metric(name: str) -> Any:
    if name in _OUR_METRICS:
        return _OUR_METRICS[name]
    if not importlib.util.find_spec("octis"):
        raise unknown_name("metric (OCTIS, which has more, is not installed)", name, _OUR_METRICS)
    from octis.evaluation_metrics.metrics import AbstractMetric

    known = list(_OUR_METRICS)
    for module_name in _OCTIS_METRIC_MODULES:
        members = vars(importlib.import_module(f"octis.evaluation_metrics.{module_name}_metrics"))
        theirs = {n: m for n, m in members.items() if isinstance(m, type) and AbstractMetric in m.__mro__[1:]}
        if name in theirs:
            return theirs[name]
        known += theirs
    raise unknown_name("metric", name, known)


def find_metric(name: str) -> Any:
    """In a config, Coherence is ours and octis.Coherence is OCTIS's."""
    return recorded_metric("IndexedCoherence" if name == "Coherence" else name.removeprefix(OCTIS_PREFIX))


def find_model(name: str, others: Iterable[str] = ()) -> Any:
    """In a config, ETM is ours and octis.ETM is OCTIS's. `others` are more names that an error may suggest."""
    if name.lower() in MODELS:
        return model_class(name.lower())
    if name in our_models():
        return our_models()[name]
    theirs = {known.lower(): known for known in _OCTIS_MODELS}.get(name.lower().removeprefix(OCTIS_PREFIX))
    if theirs is None:
        raise unknown_name(
            "model", name, [*map(str.upper, MODELS), *others, *(OCTIS_PREFIX + n for n in _OCTIS_MODELS)]
        )
    require_octis()
    try:
        return getattr(importlib.import_module(f"octis.models.{theirs}"), theirs)
    except ImportError as error:
        raise InputError(f"OCTIS's {theirs} needs the package {error.name}") from error


def is_our_metric(metric: type) -> bool:
    return metric in _OUR_METRICS.values()


def make_metric(
    metric: Any, arguments: Mapping[str, Any], dataset: Callable[[], Any], texts: Callable[[], Any] | None = None
) -> Any:
    """Supplies the dataset and its texts where the constructor takes them, and makes them only then."""
    accepted = inspect.signature(metric).parameters
    for name in arguments:
        if name not in accepted:
            raise unknown_name(f"argument of {metric.__name__}", name, accepted)
    available = {"dataset": dataset, "texts": texts or (lambda: dataset().get_corpus())}
    return metric(**{name: make() for name, make in available.items() if name in accepted} | dict(arguments))
