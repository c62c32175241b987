"""The model file. docs/file-format.md describes it."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from octis_atm._version import __version__
from octis_atm.errors import InputError
from octis_atm.files import PathLike
from octis_atm.fitted.census import Census
from octis_atm.fitted.encoder import Encoder
from octis_atm.fitted.events import EventMixture
from octis_atm.fitted.meaning import Meaning
from octis_atm.fitted.migrations import from_format_1
from octis_atm.fitted.mixture import Mixture
from octis_atm.fitted.model import Fitted
from octis_atm.formats.container import json_array, read_arrays, stored_vocabulary, write_arrays
from octis_atm.settings import MODELS
from octis_atm.settings.text import storable_stop_words
from octis_atm.text.pipeline import TextPipeline

_INFERENCES: dict[str, Any] = {kind.__name__: kind for kind in (Encoder, EventMixture)}


def _prefixed(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {f"{prefix}.{name}": values for name, values in arrays.items()}


def _storable(values: Mapping[str, Any]) -> dict[str, Any]:
    """Without the cache's path, so that opening a model and fitting it again writes to no file that it names."""
    kept = {name: None if name == "encoder_cache" else value for name, value in values.items()}
    return {name: storable_stop_words(value) if name == "stop_words" else value for name, value in kept.items()}


def save(fitted: Fitted, path: PathLike) -> None:
    inference = fitted.inference
    manifest = {
        "written_by": __version__,
        "kind": fitted.kind,
        "hyperparameters": _storable(fitted.hyperparameters),
        "settings": _storable(fitted.settings),
        "unknown_share": fitted.unknown_share,
        "text_columns": list(fitted.text_columns),
        "why_num_topics": fitted.why_num_topics,
        "names": list(fitted.given_names.items()),
        "inference": inference and {"name": type(inference).__name__, **inference.options()},
        "meaning": fitted.meaning and fitted.meaning.options(),
    }
    arrays = {
        **fitted.arrays(),
        **_prefixed("mixture", fitted.mixture.arrays()),
        **_prefixed("inference", inference.arrays() if inference else {}),
        **_prefixed("meaning", fitted.meaning.arrays() if fitted.meaning else {}),
        **_prefixed("census", fitted.census.arrays() if fitted.census else {}),
        **_prefixed("history", fitted.history),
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

    options: Any = manifest["inference"]
    inference = options and _INFERENCES[options.pop("name")](**options, **take("inference."))
    text = TextPipeline.from_json(json.loads(arrays.pop("text").tobytes()), stored_vocabulary(arrays))
    mixture, history = Mixture(**take("mixture.")), take("history.")
    census = Census(**stored) if (stored := take("census.")) else None
    meaning = Meaning(**manifest["meaning"] | stored) if (stored := take("meaning.")) else None
    del arrays["vocabulary"]
    about: dict[str, Any] = {
        name: manifest[name] for name in ("kind", "hyperparameters", "settings", "text_columns", "unknown_share")
    }
    about.update(
        arrays, given_names=dict(manifest["names"]), census=census, why_num_topics=manifest.get("why_num_topics")
    )
    return Fitted(**about, text=text, mixture=mixture, inference=inference, meaning=meaning, history=history)
