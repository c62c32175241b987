"""The adversarial topic model."""

import torch

from octis_atm.models.atm.documents import document_weights
from octis_atm.models.atm.trainer import ATMTrainer
from octis_atm.models.estimator import TopicModel
from octis_atm.models.inference import Inference
from octis_atm.ops.batch import SparseCounts
from octis_atm.settings import ATMSettings


class ATM(TopicModel):
    """Wang, Zhou and He, ATM: Adversarial-neural Topic Model, Information Processing & Management 2019.

    `hyperparameters_info()` lists the arguments; `preset="paper"` is the published algorithm.
    """

    kind = "atm"
    Settings = ATMSettings
    trainer = ATMTrainer

    def _make_inference(self, device: torch.device) -> Inference:
        arrays, settings = self.fitted.arrays, self.fitted.settings
        votes = torch.tensor(arrays["word_votes"], device=device)
        seen = torch.tensor(arrays["word_counts"] > 0, device=device).float()

        def inference(counts: SparseCounts, rows: torch.Tensor) -> torch.Tensor:
            return document_weights(counts.raised(settings["tf_power"]).batch(rows, seen, True), votes)

        return inference
