"""ATM's hyperparameters. docs/models.md gives the reason for each default."""

from typing import Literal

from octis_atm.settings.base import setting
from octis_atm.settings.common import LARGEST_BATCH, MOST_STEPS, WIDEST_LAYER
from octis_atm.settings.meaning import MeaningSettings
from octis_atm.settings.settling import EVERY, SettlingSettings


# fmt: off
class ATMSettings(SettlingSettings, MeaningSettings):
    KIND = "atm"

    preset: Literal["default", "paper"] = setting(
        "default", "Which values auto stands for: the measured recipe, or the published algorithm.")
    runs: int = setting(
        4, "Adversarial runs whose topics are pooled. More gives steadier topics. Auto: from 1 to 4.",
        adaptive=True, paper=1, ge=1, le=64)
    oversampling: float = setting(
        1.8, "Topics that a run trains for each one wanted. Merging them gives topics their unequal sizes. "
        "Auto: 1.8, or 2 under ten topics.", adaptive=True, paper=1.0, ge=1, le=10)
    core_words: int = setting(
        2500, "The runs use only this many words, the most widespread. Auto: more for more topics.",
        adaptive=True, paper=EVERY, ge=2)

    num_iterations: int = setting(100, "Generator steps in a run.", paper=5000, ge=1, le=MOST_STEPS)
    alpha: float = setting(
        0.01, "Concentration of the Dirichlet prior on a fake document's topics. Auto: 0.5/topics, less for titles.",
        adaptive=True, ge=1e-8, le=1e4)

    tf_power: float = setting(
        0.5, "A word weighs count^tf_power × IDF^idf_power.", adaptive=True, paper=1.0, ge=0, le=1)
    idf_power: float = setting(
        1.5, "Higher gives rarer, more specific topic words.",
        adaptive=True, paper=1.0, search=(1.0, 2.2), ge=0, le=8)
    sampling: Literal["informative", "uniform"] = setting(
        "informative", "How real documents are drawn: favouring long and thematic ones, or all alike.",
        paper="uniform")
    focus: float = setting(
        0.7, "How much informative sampling favours documents with a clear theme. Higher gives narrower topics.",
        adaptive=True, search=(0.0, 1.5), ge=0, le=4)

    batch_size: int = setting(64, "Fake documents in a step.", adaptive=True, paper=512, ge=2, le=LARGEST_BATCH)
    real_batch_size: int = setting(
        512, "Real documents in a step. Auto: by K; in the paper, batch_size.",
        adaptive=True, ge=1, le=LARGEST_BATCH)
    fakes: Literal["balanced", "independent"] = setting(
        "balanced", "One fake batch an iteration, its main topics taking turns, or a new one for every step.",
        paper="independent")
    critic_steps: int = setting(2, "Critic steps for each generator step.", paper=5, ge=1, le=1000)
    gradient_penalty: float = setting(
        0.02, "λ, the weight of the gradient penalty.", paper=10.0, ge=0, le=1e6)

    generator_size: int = setting(
        96, "S, the width of the generator and of word embeddings.", adaptive=True, paper=100, ge=1, le=WIDEST_LAYER)
    critic_size: int = setting(
        128, "H, the width of the critic.", adaptive=True, paper=100, ge=1, le=WIDEST_LAYER)
    critic_layers: int = setting(1, "The critic's hidden layers. Above 1 is several times slower.", ge=1, le=16)
    leak: float = setting(0.01, "LeakyReLU's slope below zero.", paper=0.2, ge=0, le=1)
    start: Literal["spectral", "random"] = setting(
        "spectral", "Starting weights: random mixtures of the corpus's main directions, or torch's defaults.",
        paper="random")

    generator_lr: float = setting(
        3e-3, "The generator's first learning rate.", paper=1e-4, search=(1e-3, 5e-3, "log"), gt=0, le=1e6)
    critic_lr: float = setting(
        8e-3, "The critic's learning rate.", paper=1e-4, gt=0, le=1e6)
    lr_decay: float = setting(
        0.9, "The share of generator_lr that is gone by the last iteration.", paper=0.0, ge=0, le=1)
    beta1: float = setting(0.5, "Adam's first decay rate.", paper=0.0, ge=0, lt=1)
    beta2: float = setting(0.999, "Adam's second decay rate.", paper=0.9, ge=0, lt=1)
    generator_epsilon: float = setting(5e-7, "Adam's epsilon in the generator.", paper=1e-8, ge=1e-20, le=1)
    critic_decay: float = setting(
        1.0, "Decoupled weight decay on the critic's first layer. Auto: by the number of documents.",
        adaptive=True, paper=0.0, search=(0.3, 10.0, "log"), ge=0, le=1e6)
    averaging: float = setting(
        0.15, "Topics are the generator's, averaged over about this last share of training.", paper=0.0, ge=0, le=1)

    @property
    def trained_topics(self) -> int:
        return round(self.oversampling * self.num_topics)
# fmt: on
