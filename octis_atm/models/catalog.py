"""Our models, by name."""

import importlib
from typing import TYPE_CHECKING

from octis_atm.errors import InputError
from octis_atm.files import PathLike
from octis_atm.models.fitted import Fitted
from octis_atm.settings import MODELS

if TYPE_CHECKING:
    from octis_atm.models.estimator import TopicModel


def model_class(kind: str) -> "type[TopicModel]":
    if kind not in MODELS:
        raise InputError(f"this octis_atm has no model {kind!r}; it has {', '.join(MODELS)}")
    return getattr(importlib.import_module(f"octis_atm.models.{kind}.model"), kind.upper())


def load(path: PathLike) -> "TopicModel":
    """Open a saved model of any kind. No code in the file is ever run."""
    fitted = Fitted.load(path)
    return model_class(fitted.kind).from_fitted(fitted)
