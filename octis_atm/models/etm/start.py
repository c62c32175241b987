"""Where ETM starts. From random weights its topics all drift to the commonest words and stay."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from octis_atm.corpus.encoded import Corpus
from octis_atm.models.layers import normal, uniform
from octis_atm.models.spectral import UnitDocuments, whitening
from octis_atm.ops import dense
from octis_atm.ops.batch import SparseCounts
from octis_atm.ops.sparse import word_totals
from octis_atm.training.adam import Adam

_MOST_DIRECTIONS = 512
EMBEDDING_LENGTH = 4.0
_ENCODER_INPUT_SPREAD = 3.0
_DOCUMENTS_TO_CLUSTER = 20_000
_CLUSTERING_STEPS = 10
_FITTING_STEPS, _FITTING_RATE = 40, 0.1


class CorpusStart:
    """The corpus's main directions, which are the same for every seed and so are found once."""

    def __init__(self, counts: SparseCounts, rank: int) -> None:
        self.counts, self.ones = counts, counts.counts.new_ones(counts.num_words)
        self.unit = UnitDocuments(counts.raised(0.5), counts.idf() + 0.01)
        lengths = counts.indptr.diff().cpu().numpy().astype(np.float64)
        self.chances = lengths / lengths.sum()
        self.directions = self.unit.directions(rank, np.random.default_rng(0), self.chances)
        every_document = counts.batch(self.unit.all_rows, self.ones, False)
        self.frequencies = word_totals(every_document, self.ones.new_ones(counts.num_documents, 1))

    @classmethod
    def of(cls, corpus: Corpus, counts: SparseCounts, rank: int) -> "CorpusStart":
        key = counts.counts.device, min(rank, _MOST_DIRECTIONS)
        if corpus.derived.get(cls, [None])[0] != key:
            corpus.derived[cls] = key, cls(counts, key[1])
        return corpus.derived[cls][1]

    def _meanings(self, width: int) -> Tensor:
        return normalize((self.directions.words * self.directions.strengths.sqrt())[:, :width], dim=1)

    def embeddings(self, width: int, rng: np.random.Generator) -> Tensor:
        """A word's direction, and its log frequency, which every topic needs and ETM has no bias for."""
        meanings, frequency = EMBEDDING_LENGTH * self._meanings(width - 1), self.frequencies.log()
        spare = uniform(rng, width, len(meanings), width - 1 - meanings.shape[1]).to(meanings.device)
        return torch.cat([meanings, spare, frequency - frequency.median()], dim=1)

    def encoder_input(self, width: int, normalized: bool, rng: np.random.Generator) -> Tensor:
        """A first layer that already tells documents apart, or the topics blur while it learns to."""
        words = self._meanings(_MOST_DIRECTIONS) * self.unit.word_weights[:, None]
        length = 1.0 if normalized else float(dense.column_sums(self.frequencies)) / self.counts.num_documents
        scale = _ENCODER_INPUT_SPREAD / float(self.unit.word_weights.median().clamp_min(1)) / length
        return dense.product(words, normal(rng, words.shape[1], width).to(words.device) * scale)

    def clusters(self, count: int, rng: np.random.Generator) -> Tensor:
        """(V, count): the distinctive words of groups of like documents, found by spherical k-means."""
        size = min(_DOCUMENTS_TO_CLUSTER, 4 * len(self.chances))
        chosen, times = np.unique(rng.choice(len(self.chances), size, p=self.chances), return_counts=True)
        rows, weights = torch.from_numpy(chosen).to(self.ones.device), self.ones.new_tensor(times)[:, None]
        points = normalize(self.unit.project(rows, self.directions.words[:, : max(16, 3 * count // 2)]), dim=1)
        centers = _spread_out(points, times, count, rng)
        for _ in range(_CLUSTERING_STEPS):
            nearest = dense.product(points, centers.T).argmax(1, keepdim=True)
            members = points.new_zeros(len(points), count).scatter_(1, nearest, 1.0)
            centers = normalize(dense.product((members * weights).T, points) + 1e-6 * centers, dim=1)
        totals = word_totals(self.counts.batch(rows, self.ones, False), members) + 1e-4 * self.frequencies
        totals *= totals / self.frequencies
        return totals / dense.column_sums(totals)


def _spread_out(points: Tensor, weights: np.ndarray, count: int, rng: np.random.Generator) -> Tensor:
    """Greedy k-means++ on the unit sphere."""
    distances, chosen = np.full(len(points), 2.0), []
    for _ in range(count):
        chances = weights * distances + 1e-12
        candidates = rng.choice(len(points), 8, p=chances / chances.sum())
        to_candidates = 1 - dense.product(points, points[candidates].T).cpu().numpy()
        options = np.minimum(distances[:, None], to_candidates.clip(0))
        best = np.einsum("d,dc->c", weights, options).argmin()
        distances = options[:, best]
        chosen.append(candidates[best])
    return points[np.array(chosen)]


def fit_topic_embeddings(embeddings: Tensor, topics: Tensor) -> Tensor:
    """(K, L) embeddings whose topics are nearest to the given (V, K), whatever the words' scale."""
    centered = embeddings - dense.column_sums(embeddings) / len(embeddings)
    transform = whitening(centered)[0] * len(embeddings) ** 0.5
    white = dense.product(centered, transform)
    codes, target = topics.new_zeros(topics.shape[1], white.shape[1]), dense.product(topics.T, white)
    adam = Adam({"codes": codes}, _FITTING_RATE, (0.7, 0.95))
    fitted, no_bias = topics.new_empty(topics.shape), topics.new_zeros(len(topics))
    for step in range(_FITTING_STEPS):
        dense.word_softmax(codes, white, no_bias, fitted)
        adam.rate_factor.fill_(1 - step / _FITTING_STEPS)
        adam.step({"codes": dense.product(fitted.T, white) - target})
    return dense.product(codes, transform.T)
