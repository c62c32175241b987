"""Each model's trainer, by the keys of settings.MODELS."""

from octis_atm.models.atm.trainer import ATMTrainer
from octis_atm.models.etm.trainer import ETMTrainer
from octis_atm.models.lem.trainer import LEMTrainer
from octis_atm.models.nvdm.trainer import NVDMTrainer
from octis_atm.training.trainer import Trainer

TRAINERS: dict[str, type[Trainer]] = {"atm": ATMTrainer, "etm": ETMTrainer, "nvdm": NVDMTrainer, "lem": LEMTrainer}
