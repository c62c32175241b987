"""Adversarial and embedded topic models for OCTIS, scikit-learn and the command line."""

import importlib
from typing import TYPE_CHECKING, Any

from octis_atm._version import __version__
from octis_atm.plugin import hooks

if TYPE_CHECKING:
    from octis_atm import metrics, ops
    from octis_atm.corpus.documents import Documents
    from octis_atm.errors import InputError, TrainingWarning
    from octis_atm.estimators.catalog import load
    from octis_atm.estimators.models import ATM, ETM, LEM, NVDM
    from octis_atm.events.extractor import EventExtractor
    from octis_atm.experiments.comparison.start import compare
    from octis_atm.formats.reading import read
    from octis_atm.plugin.datasets import load_dataset
    from octis_atm.report.page import write_report

# Imported on first use, since their libraries take seconds to load.
_HOMES = {
    **dict.fromkeys(["ATM", "ETM", "LEM", "NVDM"], "estimators.models"),
    "load": "estimators.catalog",
    "read": "formats.reading",
    "Documents": "corpus.documents",
    "write_report": "report.page",
    "EventExtractor": "events.extractor",
    "compare": "experiments.comparison.start",
    "load_dataset": "plugin.datasets",
    "InputError": "errors",
    "TrainingWarning": "errors",
}
__all__ = [
    "ATM",
    "ETM",
    "LEM",
    "NVDM",
    "Documents",
    "EventExtractor",
    "InputError",
    "TrainingWarning",
    "__version__",
    "compare",
    "load",
    "load_dataset",
    "metrics",
    "ops",
    "read",
    "write_report",
]


def __getattr__(name: str) -> Any:
    if name in ("metrics", "ops"):
        return importlib.import_module(f"octis_atm.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'octis_atm' has no attribute {name!r}")
    return getattr(importlib.import_module(f"octis_atm.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


hooks.watch_for_octis()
