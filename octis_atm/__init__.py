"""Adversarial and embedded topic models for OCTIS, scikit-learn and the command line."""

import functools
import importlib
import importlib.util
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from octis_atm import metrics, ops
    from octis_atm.corpus.documents import Documents
    from octis_atm.corpus.reading import read
    from octis_atm.errors import InputError, TrainingWarning
    from octis_atm.events.extractor import EventExtractor
    from octis_atm.models.atm.model import ATM
    from octis_atm.models.catalog import load
    from octis_atm.models.etm.model import ETM
    from octis_atm.models.lem.model import LEM
    from octis_atm.models.nvdm.model import NVDM
    from octis_atm.plugin.datasets import load_dataset
    from octis_atm.report.page import write_report

# Imported on first use, since torch and OCTIS take seconds to load.
_HOMES = {
    "ATM": "models.atm.model",
    "ETM": "models.etm.model",
    "LEM": "models.lem.model",
    "write_report": "report.page",
    "NVDM": "models.nvdm.model",
    "EventExtractor": "events.extractor",
    "load_dataset": "plugin.datasets",
    "load": "models.catalog",
    "read": "corpus.reading",
    "Documents": "corpus.documents",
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
    "load",
    "load_dataset",
    "metrics",
    "ops",
    "read",
    "write_report",
]


@functools.cache
def _join_octis() -> None:
    if importlib.util.find_spec("octis"):
        importlib.import_module("octis_atm.plugin.registration").register()


def require_octis() -> None:
    if not importlib.util.find_spec("octis"):
        raise ImportError("this needs OCTIS; install it with: pip install --no-deps octis==1.14.0", name="octis")


def __getattr__(name: str) -> Any:
    if name in ("metrics", "ops"):
        return importlib.import_module(f"octis_atm.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'octis_atm' has no attribute {name!r}")
    if _HOMES[name].startswith("plugin"):
        require_octis()
    if _HOMES[name].startswith(("models", "plugin")):
        _join_octis()
    return getattr(importlib.import_module(f"octis_atm.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
