"""LEM's inference, where a document is wholly one event."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from octis_atm.counts import Counts
from octis_atm.fitted.axes import Record, array
from octis_atm.fitted.encoder import softmax
from octis_atm.fitted.ranking import floored


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EventMixture(Record):
    words: np.ndarray = array("other", "word")
    sizes: np.ndarray = array("other")

    @cached_property
    def _logs(self) -> np.ndarray:
        return np.ascontiguousarray(np.log(floored(self.words, self.words.sum(axis=0) > 0)).T)

    def weights(self, counts: Counts) -> np.ndarray:
        return softmax(counts @ self._logs + np.log(self.sizes))
