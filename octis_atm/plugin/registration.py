"""Makes our models and metrics count as OCTIS's, without deriving from its classes."""

from types import ModuleType

from octis_atm.estimators.octis import TopicModel
from octis_atm.metrics.base import Metric


def register_models(module: ModuleType) -> None:
    if hasattr(module, "AbstractModel"):
        module.AbstractModel.register(TopicModel)


def register_metrics(module: ModuleType) -> None:
    if hasattr(module, "AbstractMetric"):
        module.AbstractMetric.register(Metric)
