"""What OCTIS 1.14 needs in order to run on current libraries. Its files are never changed.

Each repair is given the module that hooks.py lists for it.
"""

import json
import types
from typing import Any

import numpy as np

from octis_atm.counts import fingerprint
from octis_atm.files import write_text
from octis_atm.settings.base import plain


def supply_infinity(pytorchtools: Any) -> None:
    """Its ETM, ProdLDA and NeuralLDA stop early with np.Inf, which numpy 2 dropped."""
    numpy_for_that_module = types.ModuleType("numpy")
    vars(numpy_for_that_module).update(vars(np), Inf=np.inf)
    pytorchtools.np = numpy_for_that_module


def allow_random_search(_: Any) -> None:
    """For the RS surrogate skopt calls is_regressor(None), which scikit-learn now refuses."""
    from skopt.optimizer import optimizer

    is_regressor = optimizer.is_regressor
    optimizer.is_regressor = lambda estimator: estimator is not None and is_regressor(estimator)


def save_results_whole(module: Any) -> None:
    """It writes result.json in place, so a numpy bool or a kill leaves half a file."""

    def save(self: Any, name_file: str) -> None:
        self.name_json = name_file
        write_text(name_file, json.dumps(self.info, default=plain))

    module.OptimizerEvaluation.save = save


def refresh_classification_scores(module: Any) -> None:
    """It reuses a classifier's predictions whenever two outputs print alike, and numpy abbreviates."""
    compute, last_seen = module.compute_SVM_output, None

    def compute_afresh(model_output: Any, metric: Any, super_metric: Any) -> Any:
        nonlocal last_seen
        matrices = (np.asarray(model_output[name]) for name in ("topic-document-matrix", "test-topic-document-matrix"))
        seen = fingerprint(*matrices, repr(metric._labels))
        if seen != last_seen:
            module.stored_model_output_hash, last_seen = None, seen
        return compute(model_output, metric, super_metric)

    module.compute_SVM_output = compute_afresh
