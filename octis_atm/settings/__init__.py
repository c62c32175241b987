"""Every hyperparameter, declared once. Imports no torch or numpy, so that --help is quick."""

from octis_atm.settings.atm import ATMSettings
from octis_atm.settings.base import AUTO, Settings
from octis_atm.settings.common import ModelSettings
from octis_atm.settings.lem import LEMSettings
from octis_atm.settings.text import TextSettings
from octis_atm.settings.variational import ETMSettings, NVDMSettings, VariationalSettings

MODELS: dict[str, type[ModelSettings]] = {
    settings.KIND: settings for settings in (ATMSettings, ETMSettings, NVDMSettings, LEMSettings)
}

__all__ = [
    "AUTO",
    "MODELS",
    "ATMSettings",
    "ETMSettings",
    "LEMSettings",
    "ModelSettings",
    "NVDMSettings",
    "Settings",
    "TextSettings",
    "VariationalSettings",
]
