"""Ranges of hyperparameters, as the declarations and config files write them."""

from typing import Any

from octis_atm.settings.base import Settings

Values = tuple[Any, ...] | list[Any]  # (low, high), (low, high, "log") or a list of choices


def default_space(settings: type[Settings]) -> dict[str, Values]:
    return {name: values for name in settings.model_fields if (values := settings.usage(name).search)}


def dimension(values: Values) -> Any:
    """The values as a scikit-optimize dimension."""
    from skopt.space import Categorical, Integer, Real

    if isinstance(values, list):
        return Categorical(values)
    low, high, *scale = values
    kind = Integer if isinstance(low, int) and isinstance(high, int) else Real
    return kind(low, high, prior="log-uniform" if scale else "uniform")
