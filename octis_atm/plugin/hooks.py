"""Patches each of OCTIS's modules when someone imports it, before or after us. It imports no OCTIS itself."""

import functools
import importlib
import importlib.util
import sys
import warnings
from types import ModuleType

KNOWN_VERSION = "1.14.0"
INSTALL_OCTIS = f"pip install --no-deps octis=={KNOWN_VERSION}"

# These use only OCTIS's public base classes, so they suit any version.
_REGISTRATIONS = {
    "octis.models.model": "registration.register_models",
    "octis.evaluation_metrics.metrics": "registration.register_metrics",
}
_PATCHES = [
    ("octis.models.early_stopping.pytorchtools", "repairs.supply_infinity"),
    ("octis.evaluation_metrics.classification_metrics", "repairs.refresh_classification_scores"),
    ("octis.models.HDP", "repairs.give_hdp_the_test_partition"),
    ("octis.models.NMF_scikit", "repairs.update_nmf"),
    ("octis.preprocessing.preprocessing", "repairs.update_preprocessing"),
    *(
        (f"octis.evaluation_metrics.{kind}_metrics", "resuming.record_word_vector_arguments")
        for kind in ("coherence", "diversity", "similarity")
    ),
    ("octis.optimization.optimizer_evaluation", "repairs.save_results_whole"),
    ("octis.optimization.optimizer", "repairs.allow_random_search"),
    ("octis.optimization.optimizer_evaluation", "resuming.record_our_reader"),
    ("octis.optimization.optimizer_tool", "resuming.find_our_models"),
    ("octis.optimization.optimizer", "resuming.extend_optimizer"),
]


def require_octis() -> None:
    if not importlib.util.find_spec("octis"):
        raise ImportError(f"this needs OCTIS; install it with: {INSTALL_OCTIS}", name="octis")


@functools.cache
def _is_known_version() -> bool:
    version = getattr(sys.modules["octis"], "__version__", "of an unknown version")
    if version != KNOWN_VERSION:
        warnings.warn(
            f"octis_atm knows OCTIS {KNOWN_VERSION}, and leaves OCTIS {version} unpatched: our models train, "
            f"but its Optimizer may fail or be unable to resume them. For the known version: {INSTALL_OCTIS}",
            stacklevel=2,
        )
    return version == KNOWN_VERSION


def _apply(change: str, module: ModuleType) -> None:
    home, function = change.split(".")
    getattr(importlib.import_module(f"octis_atm.plugin.{home}"), function)(module)


def _apply_if_known(change: str, module: ModuleType) -> None:
    if _is_known_version():
        _apply(change, module)


@functools.cache
def _register_hooks() -> None:
    from wrapt import register_post_import_hook

    for name, change in _REGISTRATIONS.items():
        register_post_import_hook(functools.partial(_apply, change), name)
    for name, change in _PATCHES:
        register_post_import_hook(functools.partial(_apply_if_known, change), name)


class _Watcher:
    """Finds nothing. It only notices OCTIS, so that those who never import it do not wait for wrapt."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name == "octis":
            _register_hooks()


def watch_for_octis() -> None:
    if sys.modules.get("octis"):
        _register_hooks()
    else:
        sys.meta_path.insert(0, _Watcher())
