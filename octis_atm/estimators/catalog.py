"""Our models, by name."""

from octis_atm.errors import InputError
from octis_atm.estimators.models import ATM, ETM, LEM, NVDM
from octis_atm.estimators.octis import TopicModel
from octis_atm.files import PathLike
from octis_atm.fitted import storage

CLASSES: dict[str, type[TopicModel]] = {model.Settings.KIND: model for model in (ATM, ETM, NVDM, LEM)}


def model_class(kind: str) -> type[TopicModel]:
    if kind not in CLASSES:
        raise InputError(f"this octis_atm has no model {kind!r}; it has {', '.join(CLASSES)}")
    return CLASSES[kind]


def load(path: PathLike) -> TopicModel:
    """Open a saved model of any kind. No code in the file is ever run."""
    fitted = storage.load(path)
    return model_class(fitted.kind).from_fitted(fitted)
