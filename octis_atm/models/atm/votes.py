"""A document's topics, which the paper leaves open.

After training, each word gets a vote: the topics of the training documents that use it. A
document's proportions are its words' mean vote, less the level that unrelated topics reach.
"""

import math

import torch
from torch import Tensor

from octis_atm.ops import dense, sparse
from octis_atm.ops.batch import Batch, SparseCounts

_EM_STEPS = 3
_ENTRIES_THAT_VOTE = 3_000_000  # a larger corpus is sampled, so that Ctrl-C ends quickly
_WEIGHT_OF_THE_TOPICS = 1e-3  # decides for a word that the sample missed
_BACKGROUND_RANK = 0.4


def word_votes(counts: SparseCounts, topics: Tensor, prior: float) -> Tensor:
    """(V, K). A row sums to 1, less for a word that few documents can vouch for."""
    stride = math.ceil(len(counts.indices) / _ENTRIES_THAT_VOTE)
    rows = torch.arange(0, counts.num_documents, stride, device=topics.device)
    batch = counts.batch(rows, topics.new_ones(len(topics)), True)
    topics = topics + 1e-9
    votes = (
        sparse.word_totals(batch, sparse.expectation_maximization(batch, topics, _EM_STEPS))
        + _WEIGHT_OF_THE_TOPICS * topics
    )
    # The root keeps a word's lesser uses audible beside its main one.
    votes = (votes / dense.column_sums(votes)).sqrt()
    holders = 1 + counts.holders()[:, None]
    trust = holders / (holders + prior)
    return votes * trust / dense.product(votes, votes.new_ones(votes.shape[1], 1))


def document_weights(batch: Batch, votes: Tensor) -> Tensor:
    mean_vote = votes.new_empty(len(batch.rows), num_topics := votes.shape[1])
    sparse.sparse_linear(batch, votes, mean_vote)
    background = mean_vote.kthvalue(1 + int(_BACKGROUND_RANK * (num_topics - 1)), dim=1, keepdim=True).values
    # Not quite all of it, or of two topics one would always get nothing.
    return (mean_vote - background * (1 - 0.25 / num_topics)).clamp_min(0)
