"""The hyperparameters of the variational models. Those that OCTIS's ETM has keep its meaning."""

from typing import Literal

from pydantic import model_validator

from octis_atm.settings.base import setting
from octis_atm.settings.common import LARGEST_BATCH, WIDEST_LAYER, ModelSettings
from octis_atm.settings.meaning import MeaningSettings
from octis_atm.settings.settling import SettlingSettings

Activation = Literal["relu", "tanh", "sigmoid", "softplus", "rrelu", "leakyrelu", "elu", "selu", "glu"]
Optimizer = Literal["adam", "adagrad", "adadelta", "rmsprop", "asgd", "sgd"]
EmbeddingsType = Literal["auto", "word2vec", "glove", "fasttext", "model", "keyedvectors", "pickle"]


# fmt: off
class VariationalSettings(ModelSettings):
    num_epochs: int = setting(
        20, "Most passes over the training documents. Auto: by corpus size.", adaptive=True, ge=1, le=100_000)
    t_hidden_size: int = setting(128, "Width of the encoder's two hidden layers.", ge=1, le=WIDEST_LAYER)
    activation: Activation = setting("tanh", "The encoder's activation.", search=["relu", "tanh", "elu"])
    dropout: float = setting(0.0, "Dropout on the encoder's last hidden layer.", search=(0.0, 0.3), ge=0, lt=1)
    lr: float = setting(0.005, "Learning rate.", search=(0.001, 0.02, "log"), gt=0, le=1e6)
    optimizer: Optimizer = setting("adam", "The optimiser. Only adam is fused.")
    batch_size: int = setting(128, "Documents in a step.", ge=1, le=LARGEST_BATCH)
    clip: float = setting(0.0, "Largest norm of the gradient; 0 for no limit.", ge=0)
    wdecay: float = setting(1.2e-6, "Weight decay, added to the gradient.", ge=0, le=1e6)
    bow_norm: bool = setting(True, "Divide the encoder's input by the document's length.")
    kl_warmup: float = setting(
        0.6, "The share of training over which the KL term's weight rises from 0 to 1.", ge=0, le=1)
    patience: int = setting(5, "Stop after this many epochs without a better validation loss.", ge=1)


class NVDMSettings(VariationalSettings):
    KIND = "nvdm"


class ETMSettings(VariationalSettings, SettlingSettings, MeaningSettings):
    KIND = "etm"

    rho_size: int = setting(
        64, "Width of embeddings that are not read from a file. Auto: by K.", adaptive=True, ge=1, le=WIDEST_LAYER)
    embedding_size: int = setting(
        128, "Width of given embeddings. It always comes from the file.", adaptive=True, ge=1, le=WIDEST_LAYER)
    train_embeddings: bool = setting(
        True, "Let training change the word embeddings. Auto: unless they are given.", adaptive=True)
    embeddings_path: str | None = setting(None, "A file of word vectors, or a saved model, to take embeddings from.")
    supplement_embeddings: bool = setting(
        False, "Add the corpus's own embeddings to the given ones. Auto: if those cannot tell its themes apart.",
        adaptive=True)
    embeddings_type: EmbeddingsType = setting(
        "auto", "That file's format. keyedvectors and pickle can run code, so auto never reads them.")
    binary_embeddings: bool = setting(True, "Whether a word2vec file is binary. Auto: from the file.", adaptive=True)
    headerless_embeddings: bool = setting(
        False, "Whether a text file lacks the line of sizes, as GloVe's do. Auto: from the file.", adaptive=True)
    overlap_penalty: float = setting(
        1.5, "Cost, for each token, of the mean cosine between topics. 0 is the paper's loss.",
        adaptive=True, search=(0.5, 5.0, "log"), ge=0, le=1e6)
    start: Literal["corpus", "random"] = setting(
        "corpus", "Start the topics, the encoder and any embeddings not given from the corpus, or at random.")

    # So that a call written for OCTIS's ETM means the same here.
    POSITIONAL = (
        "num_topics", "num_epochs", "t_hidden_size", "rho_size", "embedding_size", "activation", "dropout", "lr",
        "optimizer", "batch_size", "clip", "wdecay", "bow_norm", "device", "train_embeddings", "embeddings_path",
        "embeddings_type", "binary_embeddings", "headerless_embeddings", "use_partitions",
    )

    @model_validator(mode="after")
    def _has_one_source_of_embeddings(self) -> "ETMSettings":
        if self.encoder is not None and self.embeddings_path is not None:
            raise ValueError("give either encoder or embeddings_path, not both")
        return self
# fmt: on
