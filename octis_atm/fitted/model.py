"""A trained model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from octis_atm.errors import InputError
from octis_atm.fitted.axes import Merge, Record, array, read_only
from octis_atm.fitted.census import Census
from octis_atm.fitted.documents import DocumentTopics
from octis_atm.fitted.encoder import Encoder
from octis_atm.fitted.events import EventMixture
from octis_atm.fitted.meaning import Meaning
from octis_atm.fitted.mixture import BACKGROUND, Mixture
from octis_atm.fitted.names import CANDIDATE_WORDS, checked_names, names_for, regrouped_names
from octis_atm.fitted.ranking import diversity, floored, largest
from octis_atm.text.pipeline import TextPipeline
from octis_atm.text.tokens import Vocabulary, fold

DROPPED = -1


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Learned(Record):
    """What a trainer finds."""

    topics: np.ndarray = array("topic", "word")
    word_embeddings: np.ndarray = array("word", "other")
    topic_embeddings: np.ndarray = array("topic", "other")
    mixture: Mixture
    inference: Encoder | EventMixture | None = None  # if the mixture does not give the proportions
    meaning: Meaning | None = None  # if the documents had vectors
    steadiness: np.ndarray | None = array("topic", optional=True)
    history: Mapping[str, np.ndarray] = field(default_factory=dict)
    word_bias: np.ndarray | None = array("word", optional=True)  # NVDM's
    coverage: np.ndarray | None = array("other", optional=True)  # of words and tokens, by ETM's given embeddings


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fitted(Learned):
    """All that is saved of a model.

    Inference keeps the topics as they were trained, its parts, and `topic_of_part` says where each
    one's proportion goes. That is why any model's topics can be merged, dropped or reordered.
    """

    kind: str  # a key of settings.MODELS
    hyperparameters: Mapping[str, Any]  # as the user gave them
    settings: Mapping[str, Any]  # the values used
    text: TextPipeline
    text_columns: Sequence[str] = ()  # of the table that it was fitted on
    unknown_share: float = 0.0  # of the training documents' words, stop words aside, outside the vocabulary
    word_counts: np.ndarray = array("word")
    shares: np.ndarray = array("topic", merge="sum")  # of the words; the rest are in documents with no topic
    topic_of_part: np.ndarray = array("other")
    given_names: Mapping[int, str] = field(default_factory=dict)  # the other topics are named from their words
    why_num_topics: str | None = None  # if the documents decided it
    census: Census | None = None  # a model of format 1 has none

    @property
    def vocabulary(self) -> Vocabulary:
        return self.text.vocabulary

    @property
    def num_topics(self) -> int:
        return len(self.topics)

    @property
    def topic_columns(self) -> list[str]:
        """The headings of the topics' columns in a table."""
        return [f"topic_{topic}" for topic in range(self.num_topics)]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """A short name for each topic, no two alike."""
        return tuple(names_for(self.top_words(min(CANDIDATE_WORDS, int(self.seen.sum()))), self.given_names))

    @property
    def document_counts(self) -> np.ndarray | None:
        """How many of the documents that the model was fitted on have each topic as their main one."""
        return None if self.census is None else self.census.counts

    def named(self, names: Mapping[Any, str]) -> "Fitted":
        """The model with these names for some of its topics."""
        numbered = {self.check_topic(topic): name for topic, name in names.items()}
        return replace(self, given_names=checked_names({**self.given_names, **numbered}))

    def measured_on(self, found: DocumentTopics) -> "Fitted":
        """The model with the shares and the census of these documents."""
        return replace(self, shares=found.shares(), census=Census.of(found))

    @cached_property
    def seen(self) -> np.ndarray:
        """Which of the vocabulary's words occurred in training."""
        return read_only(self.word_counts > 0)

    @cached_property
    def topic_words(self) -> np.ndarray:
        return read_only(floored(self.topics, self.seen))

    def word_probabilities(self) -> np.ndarray:
        """(K, V): how often each topic uses each word. The topic-word matrix also weighs how distinctive it is."""
        mixture = self.mixture
        # A model with an inference of its own has the common words in its topics.
        parts = (
            (mixture.lifts - BACKGROUND).clip(0).T * mixture.frequencies if self.inference else mixture.used_words().T
        )
        members = np.equal.outer(np.arange(self.num_topics), self.topic_of_part) * (mixture.sizes + 1e-30)
        return floored(members @ (parts / parts.sum(axis=1, keepdims=True)), self.seen)

    @property
    def unexplained_share(self) -> float:
        return unexplained(self.shares)

    def top_columns(self, count: int) -> np.ndarray:
        return np.stack([largest(topic, count) for topic in self.topic_words])

    def top_words(self, count: int = 10) -> list[list[str]]:
        return [[self.vocabulary[column] for column in topic] for topic in self.top_columns(count)]

    def was_seen(self, words: list[str]) -> np.ndarray:
        """Which of the words occurred in training, in any letter case."""
        seen = {fold(self.vocabulary[column]) for column in np.flatnonzero(self.seen)}
        return np.array([fold(word) in seen for word in words], dtype=bool)

    @property
    def diversity(self) -> float:
        return diversity(self.top_words())

    @property
    def collapsed(self) -> bool:
        """Whether the topics have under a quarter of the distinct top words that they could have."""
        top = self.top_columns(10)
        possible = min(top.size, np.count_nonzero(self.seen)) - top.shape[1]
        return bool(possible >= top.shape[1] and len(np.unique(top)) - top.shape[1] < possible / 4)

    def check_topic(self, topic: int | str) -> int:
        """The number of a topic that a user gave by its number or its name."""
        if isinstance(topic, str):
            if fold(topic) not in (names := list(map(fold, self.names))):
                raise InputError(f"there is no topic named {topic!r}")
            return names.index(fold(topic))
        if not (isinstance(topic, Integral) and 0 <= topic < self.num_topics):
            raise InputError(f"there is no topic {topic}; they run from 0 to {self.num_topics - 1}")
        return int(topic)

    def regrouped(self, new_numbers: Sequence[int] | np.ndarray) -> "Fitted":
        """The model with topic k renumbered as new_numbers[k]. Topics with one number merge, and DROPPED ones go."""
        numbers = np.asarray(new_numbers)
        members = numbers == np.arange(numbers.max() + 1)[:, None]
        if len(numbers) != self.num_topics or not len(members) or not members.any(axis=1).all():
            raise InputError("give each topic a new number, use every number from 0 up, and keep at least one topic")
        weights = np.maximum(self.shares, 1e-300) * members
        mixing = {"sum": members, "mean": weights / weights.sum(axis=1, keepdims=True)}

        def merged(values: np.ndarray, merge: Merge) -> np.ndarray:
            return sparse.csr_matrix(mixing[merge]) @ values.astype(np.float64)

        model = self.along("topic", merged)
        return replace(
            model,
            topic_of_part=np.append(numbers, DROPPED)[self.topic_of_part],
            given_names=regrouped_names(self.given_names, members, self.shares),
            census=self.census and model.census and model.census.recounted(self.census, members),
        )


class HasFitted(Protocol):
    @property
    def fitted(self) -> Fitted: ...


Model = Fitted | HasFitted


def unexplained(shares: np.ndarray) -> float:
    return max(0.0, round(1 - float(shares.sum()), 12))


def as_fitted(model: Model) -> Fitted:
    """So that a public function takes an estimator, and a command need not import one."""
    return model if isinstance(model, Fitted) else model.fitted
