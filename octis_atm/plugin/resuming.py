"""Makes OCTIS's Optimizer run and resume our models and metrics."""

import ast
import functools
import inspect
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.gaussian_process import kernels

from octis_atm.errors import InputError
from octis_atm.estimators.octis import TopicModel
from octis_atm.metrics.coherence import IndexedMetric
from octis_atm.metrics.steadiness import Steadiness
from octis_atm.plugin import names
from octis_atm.plugin.datasets import READ_BY_US, load_dataset
from octis_atm.settings.base import plain
from octis_atm.text.tokens import Tokens


def _wrap(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Replace owner.name with a call of wrapper(original, ...)."""
    original = getattr(owner, name)
    setattr(owner, name, functools.wraps(original)(lambda *a, **k: wrapper(original, *a, **k)))


def _import_class(original: Any, class_name: str, *location: Any) -> Any:
    return names.our_models().get(class_name) or original(class_name, *location)


def _optimization_loop(original: Any, optimizer: Any, surrogate: Any) -> Any:
    unsaved = [
        m for m in (optimizer.metric, *optimizer.extra_metrics) if isinstance(m, IndexedMetric) and not m.reference
    ]
    if unsaved:
        dataset = Tokens.from_lists(optimizer.dataset.get_corpus())
        for metric in unsaved:
            metric.keep_corpus(dataset, Path(optimizer.save_path))
    optimizer._corpora = {}
    try:
        return original(optimizer, surrogate)
    finally:
        del optimizer._corpora


def _objective_function(original: Any, optimizer: Any, values: Any) -> Any:
    if not isinstance(optimizer.model, TopicModel):
        return original(optimizer, values)
    with optimizer.model.trial(getattr(optimizer, "_corpora", {})):
        return original(optimizer, values)


def _with_steadiness(original: Any, optimizer: Any, values: Any) -> Any:
    """Steadiness compares the runs of one trial, so its scores are known only after the last."""
    named = dict(zip(optimizer.extra_metric_names, optimizer.extra_metrics, strict=True))
    named[optimizer.name_optimized_metric] = optimizer.metric
    steadiness = {name: metric for name, metric in named.items() if isinstance(metric, Steadiness)}
    for metric in steadiness.values():
        metric.check_runs(optimizer.model_runs)
        metric.finish_runs()
    loss = original(optimizer, values)
    for name, metric in steadiness.items():
        scores = optimizer.dict_model_runs[name][f"iteration_{optimizer.current_call}"] = metric.finish_runs()
        if metric is optimizer.metric:
            loss = np.median(scores) * (-1 if optimizer.optimization_type == "Maximize" else 1)
    return loss


def _record(original: Any, evaluation: Any, optimizer: Any, *args: Any, **kwargs: Any) -> None:
    original(evaluation, optimizer, *args, **kwargs)
    if encoding := optimizer.dataset.get_metadata().get(READ_BY_US):
        evaluation.info[READ_BY_US] = encoding


def _load_metric(original: Any, optimizer: Any, recorded: dict[str, Any], dataset: Any) -> None:
    """OCTIS restores only seven of its metrics."""

    def restore(name: str, attributes: dict[str, Any]) -> Any:
        metric = names.recorded_metric(name)
        accepted = inspect.signature(metric).parameters
        if "word2vec_path" in accepted and "binary" not in attributes:
            raise InputError(f"the result does not say which word vectors its {name} used, so it cannot be resumed")
        attributes = {"normalize": attributes["norm"], **attributes} if "norm" in attributes else attributes
        return names.make_metric(
            metric, {key: attributes[key] for key in attributes if key in accepted}, lambda: dataset
        )

    optimizer.name_optimized_metric = recorded["metric_name"]
    optimizer.metric = restore(recorded["metric_name"], recorded["metric_attributes"])
    optimizer.extra_metric_names = recorded["extra_metric_names"]
    optimizer.extra_metrics = [
        restore(name.partition("_")[2], recorded["extra_metric_attributes"][name])
        for name in optimizer.extra_metric_names
    ]


def _check_kernel(source: str) -> None:
    """OCTIS passes this field of a result file to eval."""
    harmless = (ast.Expression, ast.Call, ast.keyword, ast.Constant, ast.BinOp, ast.UnaryOp, ast.List, ast.Tuple)
    for node in ast.walk(ast.parse(source, mode="eval")):
        is_kernel = isinstance(node, ast.Name) and hasattr(getattr(kernels, node.id, None), "clone_with_theta")
        if not (is_kernel or isinstance(node, (*harmless, ast.operator, ast.unaryop, ast.Load))):
            raise InputError(f"the result file's kernel is not a scikit-learn kernel: {source!r}")


def _restore_parameters(optimizer_module: Any, original: Any, optimizer: Any, path: str) -> Any:
    recorded = json.loads(Path(path).read_text(encoding="utf-8"))
    _check_kernel(recorded["kernel"])
    if READ_BY_US not in recorded:
        return original(optimizer, path)
    dataset = load_dataset(recorded["dataset_path"], recorded[READ_BY_US])
    dataset.load_custom_dataset_from_folder = lambda _: None
    octis_class, optimizer_module.Dataset = optimizer_module.Dataset, lambda: dataset
    try:
        return original(optimizer, path)
    finally:
        optimizer_module.Dataset = octis_class
        del dataset.load_custom_dataset_from_folder


def _keep_arguments(original: Any, metric: Any, *args: Any, **kwargs: Any) -> None:
    original(metric, *args, **kwargs)
    given = inspect.signature(original).bind(metric, *args, **kwargs)
    given.apply_defaults()
    vars(metric).update({name: plain(value) for name, value in given.arguments.items() if name != "self"})
    if metric.word2vec_path is not None:
        metric.word2vec_path = str(Path(metric.word2vec_path).absolute())


def record_word_vector_arguments(module: Any) -> None:
    """OCTIS records a metric's attributes, and these metrics keep their arguments under other names or not at all."""
    for metric in vars(module).values():
        is_own_class = isinstance(metric, type) and metric.__module__ == module.__name__
        if is_own_class and "word2vec_path" in inspect.signature(metric).parameters:
            _wrap(metric, "__init__", _keep_arguments)


def record_our_reader(module: Any) -> None:
    _wrap(module.OptimizerEvaluation, "__init__", _record)


def find_our_models(module: Any) -> None:
    _wrap(module, "importClass", _import_class)


def extend_optimizer(module: Any) -> None:
    _wrap(module.Optimizer, "_optimization_loop", _optimization_loop)
    _wrap(module.Optimizer, "_objective_function", _objective_function)
    _wrap(module.Optimizer, "_objective_function", _with_steadiness)
    _wrap(module.Optimizer, "_load_metric", _load_metric)
    _wrap(module.Optimizer, "_restore_parameters", functools.partial(_restore_parameters, module))
