"""Starting weights in the subspace where the corpus varies. They hold no topics yet."""

import numpy as np
from torch import Tensor

from octis_atm.models.atm.critic import Critic
from octis_atm.models.atm.generator import Generator
from octis_atm.models.atm.reals import RealDocuments
from octis_atm.models.layers import normal
from octis_atm.ops import dense

_LOGIT_SPREAD = 0.3
_CRITIC_UNIT_NORM = 2.0
# Large beside Adam's steps and mostly above the kink, so that BatchNorm meets no dying unit.
_CODE_SPREAD, _CODE_OFFSET = 0.5, 0.75


def spectral_start(generator: Generator, critic: Critic, reals: RealDocuments, rng: np.random.Generator) -> None:
    g, d = generator.parameters, critic.parameters
    num_topics, size = g["topics.weight"].shape
    mean = reals.mean
    directions = reals.directions(int(np.clip(num_topics, 8, 256)), rng)

    def mixtures(count: int) -> Tensor:
        return dense.product(directions, normal(rng, directions.shape[1], count).to(mean.device))

    def column_norms(matrix: Tensor) -> Tensor:
        return dense.product(matrix.T, matrix).diagonal().sqrt()

    # A change in a word's probability, divided by that probability, is the change in its logit.
    embeddings = mixtures(size) / (mean[:, None] + 1 / len(mean))
    g["embeddings"].copy_(embeddings * (_LOGIT_SPREAD * len(mean) ** 0.5 / column_norms(embeddings).norm()))
    g["word_bias"].copy_((mean + 1e-9).log())
    g["topics.weight"].copy_(_CODE_SPREAD * normal(rng, num_topics, size))
    g["topics.bias"].fill_(_CODE_OFFSET)

    units = mixtures(len(d["score"]))
    d["0.weight"].copy_(units * (_CRITIC_UNIT_NORM / column_norms(units)))
    d["0.bias"].zero_()
