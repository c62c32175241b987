"""Document-completion perplexity."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from octis_atm.corpus.encoded import PARTITIONS
from octis_atm.counts import Counts, as_counts
from octis_atm.errors import InputError
from octis_atm.fitted.inference import proportions
from octis_atm.fitted.model import Fitted
from octis_atm.formats.reading import as_documents
from octis_atm.metrics.base import Metric
from octis_atm.settings.base import unknown_name
from octis_atm.text.tokens import Tokens

# An output may list the words of its topic-word matrix's columns under this key.
COLUMNS_KEY = "topic-word-columns"
# Our topic-word matrix favours distinctive words. This one says how often each topic uses each word.
PROBABILITIES_KEY = "word-probability-matrix"
_EM_STEPS = 50
_PRIOR_WORDS = 5.0  # spread over the topics, so that no topic is ruled out by half a document


def halves(tokens: Tokens, rows: np.ndarray, vocabulary: list[str]) -> tuple[Counts, Counts]:
    """Counts of the first and second half of each chosen document."""
    tokens = tokens.restricted_to(vocabulary)
    bounds = np.repeat(tokens.offsets, 2)[:-1]
    bounds[1::2] = (tokens.offsets[:-1] + tokens.offsets[1:]) // 2
    counts = Tokens(tokens.ids, bounds, vocabulary).count()
    return counts[2 * rows], counts[2 * rows + 1]


def log_likelihood(counts: Counts, theta: np.ndarray, topic_words: np.ndarray) -> float:
    total = 0.0
    for row in range(counts.shape[0]):
        entries = slice(*counts.indptr[row : row + 2])
        probabilities = theta[row] @ topic_words[:, counts.indices[entries]]
        total += counts.data[entries] @ np.log(probabilities + 1e-12)
    return float(total)


def perplexity(counts: Counts, theta: np.ndarray, topic_words: np.ndarray) -> float:
    return float(np.exp(-log_likelihood(counts, theta, topic_words) / counts.data.sum(dtype=np.float64)))


def completion_gain(fitted: Fitted, counts: Counts) -> float:
    """The mean log-likelihood of half of a document given the rest, less that under the training words' frequencies.

    Counts have no order, so the halves are dealt at random, and alike on every call.
    """
    if not counts.shape[0]:
        raise InputError("there are no documents to score")
    tokens = np.ceil(counts.data).astype(np.int64)
    hidden = counts.copy()
    hidden.data *= np.random.default_rng(0).binomial(tokens, 0.5) / tokens * fitted.seen[counts.indices]
    frequencies = np.where(fitted.seen, fitted.word_counts / fitted.word_counts.sum(), 1)
    theta = proportions(fitted, as_counts(counts - hidden))
    return log_likelihood(hidden, theta, fitted.word_probabilities() / frequencies) / counts.shape[0]


class Perplexity(Metric):
    """How well a held-out document's first half predicts its second. Lower is better.

    Proportions come from EM under the model's word probabilities, so that all models are scored
    alike. A search should use partition="val", and leave the test partition for the final figure.
    """

    lower_is_better = True

    def __init__(self, dataset: Any, partition: str = "test") -> None:
        if partition not in PARTITIONS:
            raise unknown_name("partition", partition, PARTITIONS)
        self.partition = partition
        documents = as_documents(dataset)
        rows = np.flatnonzero(documents.partitions == PARTITIONS.index(partition))
        self._vocabulary = documents.vocabulary or sorted(documents.tokenized().words)
        self._first, self._second = halves(documents.tokenized(), rows, self._vocabulary)
        if not self._second.nnz:
            raise InputError(f"perplexity needs documents in the dataset's {partition} partition")

    def score(self, model_output: Mapping[str, Any]) -> float:
        import torch

        from octis_atm.ops import SparseCounts
        from octis_atm.ops.sparse import expectation_maximization

        topic_words = self._in_vocabulary_order(model_output)
        first, topics = SparseCounts.from_matrix(self._first), torch.from_numpy(topic_words.T).float().contiguous()
        batch = first.batch(torch.arange(first.num_documents), torch.ones(first.num_words), False)
        theta = expectation_maximization(batch, topics, _EM_STEPS, _PRIOR_WORDS / len(topic_words)).double().numpy()
        return perplexity(self._second, theta / theta.sum(axis=1, keepdims=True), topic_words)

    def _in_vocabulary_order(self, model_output: Mapping[str, Any]) -> np.ndarray:
        matrix, topics = np.asarray(model_output["topic-word-matrix"], dtype=np.float64), model_output.get("topics")
        if PROBABILITIES_KEY in model_output:
            matrix, topics = np.asarray(model_output[PROBABILITIES_KEY], dtype=np.float64), None
        if COLUMNS_KEY in model_output:
            in_our_order = Tokens.from_lists([word] for word in model_output[COLUMNS_KEY]).count(self._vocabulary)
            matrix, topics = matrix @ in_our_order, None
        in_order = matrix.shape[1] == len(self._vocabulary) and (
            topics is None
            or all(
                row[self._vocabulary.index(words[0])] == row.max() for row, words in zip(matrix, topics, strict=True)
            )
        )
        if not in_order or matrix.min() < 0:
            raise InputError(
                "perplexity needs a topic-word-matrix of probabilities with its columns in the dataset's "
                "vocabulary order, which OCTIS's gensim models and ProdLDA do not give"
            )
        return matrix / matrix.sum(axis=1, keepdims=True)
