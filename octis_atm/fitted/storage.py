"""The model file. docs/file-format.md describes it."""

import json
from typing import Any, get_args

import numpy as np

from octis_atm._version import __version__
from octis_atm.errors import InputError
from octis_atm.files import PathLike
from octis_atm.fitted.inference import Inference
from octis_atm.fitted.migrations import from_format_1
from octis_atm.fitted.model import Fitted
from octis_atm.formats.container import json_array, read_arrays, stored_vocabulary, write_arrays
from octis_atm.settings import MODELS
from octis_atm.text.pipeline import TextPipeline

_INFERENCES = {kind.__name__: kind for kind in get_args(Inference)}


def save(fitted: Fitted, path: PathLike) -> None:
    inference = fitted.inference
    options = {name: value for name, value in inference.values().items() if name not in inference.arrays()}
    manifest = {
        "written_by": __version__,
        "kind": fitted.kind,
        "hyperparameters": dict(fitted.hyperparameters),
        "settings": dict(fitted.settings),
        "text_columns": list(fitted.text_columns),
        "inference": {"name": type(inference).__name__, **options},
    }
    arrays = {
        **fitted.arrays(),
        **{f"inference.{name}": values for name, values in inference.arrays().items()},
        **{f"history.{name}": values for name, values in fitted.history.items()},
        "vocabulary": json_array(fitted.vocabulary),
        "text": json_array(fitted.text.to_json()),
    }
    write_arrays(path, "model", manifest, arrays)


def load(path: PathLike) -> Fitted:
    manifest, arrays = read_arrays(path, "model")
    if manifest["kind"] not in MODELS:
        raise InputError(f"this octis_atm has no model {manifest['kind']!r}; it has {', '.join(MODELS)}")
    if manifest["format_version"] == 1:
        manifest, arrays = from_format_1(manifest, arrays)

    def take(prefix: str) -> dict[str, np.ndarray]:
        return {name.removeprefix(prefix): arrays.pop(name) for name in list(arrays) if name.startswith(prefix)}

    options: dict[str, Any] = manifest["inference"]
    inference = _INFERENCES[options.pop("name")](**options, **take("inference."))
    text = TextPipeline.from_json(json.loads(arrays.pop("text").tobytes()), stored_vocabulary(arrays))
    history = take("history.")
    del arrays["vocabulary"]
    about: dict[str, Any] = {name: manifest[name] for name in ("kind", "hyperparameters", "settings", "text_columns")}
    about.update(arrays)
    return Fitted(**about, text=text, inference=inference, history=history)
