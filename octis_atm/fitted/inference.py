"""What each kind of model needs in order to find a document's topics."""

from dataclasses import dataclass

import numpy as np

from octis_atm.fitted.axes import Record, array


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WordVotes(Record):
    votes: np.ndarray = array("word", "other")
    tf_power: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Encoder(Record):
    """A variational model's network. Weights are (inputs, outputs)."""

    input_weight: np.ndarray = array("word", "other")
    input_bias: np.ndarray = array("other")
    hidden_weight: np.ndarray = array("other", "other")
    hidden_bias: np.ndarray = array("other")
    gaussian_weight: np.ndarray = array("other", "other")
    gaussian_bias: np.ndarray = array("other")
    activation: str
    bow_norm: bool


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EventMixture(Record):
    """A document is wholly one event."""

    words: np.ndarray = array("other", "word")
    sizes: np.ndarray = array("other")


Inference = WordVotes | Encoder | EventMixture
