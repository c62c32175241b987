"""Documents' topic proportions under a trained model."""

from collections.abc import Callable

import numpy as np
import torch
from scipy.sparse import csr_matrix
from torch import Tensor

from octis_atm.counts import Counts, row_totals
from octis_atm.fitted.documents import DocumentTopics
from octis_atm.fitted.inference import Encoder, EventMixture, WordVotes
from octis_atm.fitted.model import Fitted, floored
from octis_atm.models.atm.votes import document_weights
from octis_atm.models.encoder import encode
from octis_atm.ops import sparse
from octis_atm.ops.batch import SparseCounts
from octis_atm.progress import tracked

# (counts, rows) to (rows, parts) weights. A row's result must not depend on the other rows.
Weights = Callable[[SparseCounts, Tensor], Tensor]

_DOCUMENTS_AT_ONCE = 2048
# OCTIS rounds to seven decimals, and its classifiers can take logarithms.
_LEAST_PROPORTION = 1e-7


def _by_votes(inference: WordVotes, seen: Tensor) -> Weights:
    votes = torch.tensor(inference.votes)
    return lambda counts, rows: document_weights(counts.raised(inference.tf_power).batch(rows, seen, True), votes)


def _by_encoder(encoder: Encoder, seen: Tensor) -> Weights:
    """The softmax of the posterior's mean."""
    parameters = {name.replace("_", "."): torch.tensor(values) for name, values in encoder.arrays().items()}

    def weights(counts: SparseCounts, rows: Tensor) -> Tensor:
        batch = counts.batch(rows, seen, encoder.bow_norm)
        known_words = seen.new_empty(len(rows), 1)
        sparse.sparse_linear(batch, seen[:, None], known_words)
        return encode(parameters, batch, encoder.activation).mean.softmax(1) * (known_words > 0)

    return weights


def _by_events(events: EventMixture, seen: Tensor) -> Weights:
    logs = torch.tensor(np.log(floored(events.words, seen.numpy() > 0)).T, dtype=torch.float32).contiguous()
    log_sizes = torch.tensor(np.log(events.sizes))

    def weights(counts: SparseCounts, rows: Tensor) -> Tensor:
        likelihood = logs.new_empty(len(rows), logs.shape[1])
        sparse.sparse_linear(counts.batch(rows, seen, False), logs, likelihood)
        return (likelihood + log_sizes).softmax(1) * (likelihood[:, :1] < 0)

    return weights


_METHODS: dict[type, Callable[..., Weights]] = {WordVotes: _by_votes, Encoder: _by_encoder, EventMixture: _by_events}


@torch.no_grad()
def infer(fitted: Fitted, counts: Counts) -> DocumentTopics:
    """A document with no known word gets even proportions."""
    weights = _METHODS[type(fitted.inference)](fitted.inference, torch.tensor(fitted.seen).float())
    topic_of_part = csr_matrix(np.equal.outer(fitted.topic_of_part, np.arange(fitted.num_topics)))
    theta = np.empty((counts.shape[0], fitted.num_topics))
    for start in tracked(range(0, len(theta), _DOCUMENTS_AT_ONCE), "Inferring (batches)", every=16):
        block = theta[start : start + _DOCUMENTS_AT_ONCE]
        part = SparseCounts.from_matrix(counts[start : start + len(block)])
        block[:] = weights(part, torch.arange(len(block))).numpy() @ topic_of_part
        block += _LEAST_PROPORTION
        block /= block.sum(axis=1, keepdims=True)
    return DocumentTopics(theta, row_totals(counts))
