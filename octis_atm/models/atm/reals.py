"""Real documents: their word weights, and which of them are drawn."""

from functools import cached_property

import numpy as np
import torch

from octis_atm.counts import Counts
from octis_atm.errors import InputError
from octis_atm.models.spectral import UnitDocuments
from octis_atm.ops.batch import Batch, SparseCounts
from octis_atm.ops.sparse import word_totals
from octis_atm.settings import ATMSettings

# Up to this many distinct words, a document counts by its pairs of words; beyond, by its words.
_FEW_WORDS = 20


class RealDocuments:
    def __init__(self, counts: Counts, settings: ATMSettings, rng: np.random.Generator, device: torch.device) -> None:
        on_device = SparseCounts.from_matrix(counts, device)
        idf = on_device.idf()
        self.word_weights = torch.where(idf > 0, idf**settings.idf_power, float(settings.idf_power == 0))
        self.counts = on_device.raised(settings.tf_power)
        self.unit = UnitDocuments(self.counts, self.word_weights)

        chances = (self.unit.scales[:, 0] > 0).cpu().numpy().astype(np.float64)
        if not chances.any():
            raise InputError("ATM needs documents that differ: every word is in every one, so none has any TF-IDF")
        if settings.sampling == "informative":
            lengths = np.diff(counts.indptr)
            chances *= lengths * np.minimum(lengths, _FEW_WORDS)
            if settings.focus:
                rank = int(np.clip(2 * settings.num_topics, 32, 256))
                chances *= (self.unit.leverages(self.unit.directions(rank, rng)) + 1e-12) ** settings.focus
        self.chances = chances / chances.sum()
        self.bounds = torch.from_numpy(np.cumsum(self.chances)).to(device)
        self._directions: torch.Tensor | None = None

    def batch(self, rows: torch.Tensor) -> Batch:
        return self.counts.batch(rows, self.word_weights, True)

    def directions(self, rank: int, rng: np.random.Generator) -> torch.Tensor:
        """Those in which drawn documents differ most, (V, rank). Runs share them."""
        if self._directions is None:
            self._directions = self.unit.directions(rank, rng, self.chances).words
        return self._directions

    @cached_property
    def mean(self) -> torch.Tensor:
        """The expected real document, (V,)."""
        return word_totals(self.batch(self.unit.all_rows), self.word_weights.new_tensor(self.chances)[:, None])[:, 0]
