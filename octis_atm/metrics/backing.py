"""Whether the documents that a topic claims use its words."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from octis_atm.errors import InputError
from octis_atm.files import PathLike
from octis_atm.fitted.ranking import diversity
from octis_atm.formats.reading import as_documents
from octis_atm.metrics.base import top_words
from octis_atm.metrics.coherence import TopicQuality
from octis_atm.metrics.documents import DocumentMetric, counted
from octis_atm.metrics.measures import quality
from octis_atm.text.tokens import Tokens

_WORDS_THAT_BACK_A_TOPIC = 2


class Backing(DocumentMetric):
    """The part of the topics' shares that lies in documents which use two or more of that topic's top words.

    With `quantile=0.1`, the score is that of the topic at the tenth percentile: one of the weakest.
    """

    def __init__(self, dataset: Any, topk: int = 10, quantile: float | None = None) -> None:
        if int(topk) < _WORDS_THAT_BACK_A_TOPIC:
            raise InputError(f"topk must be at least {_WORDS_THAT_BACK_A_TOPIC}, not {topk}")
        if quantile is not None and not 0 <= quantile <= 1:
            raise InputError(f"quantile must be from 0 to 1, not {quantile}")
        documents = as_documents(dataset)
        super().__init__(documents)
        counts, self._vocabulary = counted(documents)
        if len(self._vocabulary) != counts.shape[1]:
            raise InputError("Backing needs the words of the count matrix's columns")
        self.topk, self.quantile = int(topk), quantile
        self._holders = sparse.csr_matrix(counts.T > 0)  # (words, documents)

    def shares_and_backing(self, model_output: Mapping[str, Any]) -> tuple[np.ndarray, np.ndarray]:
        # Each topic's share of the words, and the part of that share which is backed.
        rows, theta = self._found(model_output)
        topics = [set(topic[: self.topk]) for topic in top_words(model_output, self.topk)]
        if len(topics) != theta.shape[1]:
            raise InputError(f"the output lists {len(topics)} topics, and its matrices have {theta.shape[1]}")
        words_used = Tokens.from_lists(topics).count(self._vocabulary) @ self._holders
        backs = (words_used >= _WORDS_THAT_BACK_A_TOPIC).toarray().T[rows]
        claimed = self._lengths[rows, None] * theta
        sizes = claimed.sum(axis=0)
        return sizes / sizes.sum(), (claimed * backs).sum(axis=0) / sizes

    def per_topic(self, model_output: Mapping[str, Any]) -> np.ndarray:
        return self.shares_and_backing(model_output)[1]

    def score(self, model_output: Mapping[str, Any]) -> float:
        if model_output["topics"] is None:
            return 0.0
        shares, backing = self.shares_and_backing(model_output)
        return float(shares @ backing if self.quantile is None else np.quantile(backing, self.quantile))


class BackedQuality(TopicQuality):
    """TopicQuality in which each topic counts by its backed share of the corpus. It is a search's default objective.

    A niche topic earns its high coherence only for the documents that use its words, however large it
    claims to be. Coherence is counted in the dataset, unless `texts` or `reference` is given.
    """

    def __init__(self, dataset: Any, topk: int = 10, texts: Any = None, reference: PathLike | None = None) -> None:
        super().__init__(dataset if texts is None else texts, topk, reference=reference)
        self._backing = Backing(dataset, topk)

    def get_params(self) -> list[str]:
        return ["topk", "reference"]

    def score(self, model_output: Mapping[str, Any]) -> float:
        if model_output["topics"] is None:
            return -4.0
        shares, backing = self._backing.shares_and_backing(model_output)
        earned = list(map(quality, self.per_topic(model_output), backing))
        return quality(float(shares @ earned), diversity(model_output["topics"], self.topk))
