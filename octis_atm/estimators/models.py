"""The models. models.pyi spells out their constructors for editors; `make generate` writes it."""

from octis_atm.estimators.embedded import WithGivenEmbeddings
from octis_atm.estimators.octis import TopicModel
from octis_atm.settings import ATMSettings, ETMSettings, LEMSettings, NVDMSettings


class ATM(TopicModel):
    """Wang, Zhou and He, ATM: Adversarial-neural Topic Model, Information Processing & Management 2019.

    `preset="paper"` is the published algorithm.
    """

    Settings = ATMSettings


class EmbeddedTopicModel(WithGivenEmbeddings):
    """Dieng, Ruiz and Blei, Topic Modeling in Embedding Spaces, TACL 2020.

    It takes every argument of OCTIS's ETM.
    """

    Settings = ETMSettings


class NVDM(TopicModel):
    """Miao, Yu and Blunsom, Neural Variational Inference for Text Processing, ICML 2016.

    Its latent vector is not a mixture; `transform` gives the softmax of its mean.
    """

    Settings = NVDMSettings


class LEM(TopicModel):
    """Zhou, Chen and He, A Simple Bayesian Modelling Approach to Event Extraction from Twitter, ACL 2014.

    A word's set is its prefix, as in "loc:Paris". Untagged words form one set.
    """

    Settings = LEMSettings


# OCTIS resumes a search by class name, and under "ETM" would load its own.
ETM = EmbeddedTopicModel
