"""A config's hyperparameters, for one of our models or of OCTIS's."""

import inspect
from contextlib import suppress
from typing import Any

from octis_atm.errors import InputError
from octis_atm.estimators.octis import TopicModel
from octis_atm.settings.base import unknown_name
from octis_atm.training.devices import resolve_device

SEED_NAMES = ("seed", "random_state")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def typed(value: Any) -> Any:
    """The dashboard stores choices as strings."""
    if not isinstance(value, str):
        return value
    for kind in (int, float):
        with suppress(ValueError):
            return kind(value)
    return _BOOLEANS.get(value.lower(), value)


def checked(model_class: Any, values: dict[str, Any]) -> dict[str, Any]:
    """The values in their proper types. For our models, those that are "auto" are left out."""
    if issubclass(model_class, TopicModel):
        parsed = model_class.Settings.parse(values)
        return {name: getattr(parsed, name) for name in values if name in parsed.model_fields_set}
    known = {*inspect.signature(model_class).parameters, *model_class().hyperparameters}
    for name in values.keys() - known:
        raise unknown_name("hyperparameter", name, sorted(known))
    return {name: typed(value) for name, value in values.items()}


def reseeded(values: dict[str, Any], seed: int) -> dict[str, Any]:
    """With this seed in place of any that the values fix, or else every run would be the same."""
    return values | {name: seed for name in SEED_NAMES if values.get(name) is not None}


def make_model(model_class: Any, values: dict[str, Any], use_partitions: bool = True) -> Any:
    accepted = inspect.signature(model_class).parameters
    model = model_class(**{name: value for name, value in values.items() if name in accepted})
    # A new dictionary, since some of OCTIS's models share one among all their instances.
    model.hyperparameters = model.hyperparameters | {name: values[name] for name in values.keys() - accepted.keys()}
    model.use_partitions = use_partitions
    return model


def is_network(model: Any) -> bool:
    """Of OCTIS's models, whether it is one of the neural ones."""
    return "num_epochs" in model.hyperparameters


def gpus_wanted(model: Any, local: bool) -> set[str]:
    """Nothing, "cuda:N", or "cuda" for any GPU. Our models must ask, and OCTIS's networks take any that they see."""
    if not isinstance(model, TopicModel):
        return {"cuda"} if is_network(model) else set()
    device = str(model.hyperparameters["device"]).lower()
    if local:
        resolve_device(device)
    elif device.startswith("cuda") and device not in ("cuda", "cuda:0"):
        raise InputError("device: Ray chooses each run's GPU, so give cuda without a number")
    return {device} if device.startswith("cuda") else set()
