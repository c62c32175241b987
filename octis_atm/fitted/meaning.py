"""How a document's vector points to a model's topics. Only totals over the training documents are kept."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from octis_atm.corpus.documents import Documents
from octis_atm.corpus.encoders import EncoderIdentity, reopen_encoder
from octis_atm.errors import InputError
from octis_atm.fitted.axes import Record, array
from octis_atm.fitted.encoder import softmax
from octis_atm.fitted.ranking import unit_rows

_SHRINKAGE = 0.3  # of the covariance, towards a sphere
_TEMPERATURE = 5.0  # the discriminant takes every dimension as fresh evidence, and so is too sure
_LEAST_WORD_SHARE = 0.05
# A vector shows a text's main topic. The more words it has, the more they count in showing the others.
_LENGTHS, _WEIGHTS_OF_WORDS = (10, 60), (0.0, 0.5)
# How many interquartile ranges below the usual cosine a document may lie, by the fit of its words.
_FITS_OF_WORDS, _TOLERANCES = (0.0, 0.3), (1.2, 3.5)
_DOCUMENTS_FOR_OWN_LIMITS = 10
_LEAST_RANGE = 0.2  # of the usual distance, for documents that are all equally typical


def memberships(groups: np.ndarray, count: int | None = None) -> np.ndarray:
    """(documents, groups), with a 1 in each row."""
    return np.equal.outer(groups, np.arange(count or groups.max() + 1)).astype(np.float32)


def _limits(vectors: np.ndarray, groups: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """For each group, the median and the interquartile range of the cosines with its centre.

    They are those of all documents, or the group's own where those are more lenient.
    """
    cosines = (vectors * unit_rows(sums[groups] - vectors)).sum(axis=1)  # each is left out, as a new one would be
    by_group = (cosines[groups == group] for group in range(len(sums)))
    samples = [cosines, *(own if len(own) >= _DOCUMENTS_FOR_OWN_LIMITS else cosines for own in by_group)]
    low, median, high = np.transpose([np.quantile(sample, [0.25, 0.5, 0.75]) for sample in samples])
    ranges = np.maximum(high - low, _LEAST_RANGE * (1 - median)).clip(1e-4)
    return np.column_stack([np.minimum(median[0], median[1:]), np.maximum(ranges[0], ranges[1:])])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Meaning(Record):
    """A linear discriminant on unit vectors. Like the mixture, it keeps the topics as they were trained."""

    sums: np.ndarray = array("other", "other")  # (parts, width): of each part's documents' vectors
    sizes: np.ndarray = array("other")  # each part's documents
    covariance: np.ndarray = array("other", "other")  # within a part
    limits: np.ndarray = array("other", "other")  # (parts, 2), from `_limits`
    encoder: str | None = None  # its name or folder; None if the user gave the vectors
    probe: np.ndarray | None = array("other", optional=True)  # what tells that encoder from any other

    @classmethod
    def of(cls, vectors: np.ndarray, groups: np.ndarray, encoder: EncoderIdentity | None) -> "Meaning":
        """From documents' vectors and their parts. Every part must have a document."""
        vectors, members = unit_rows(vectors), memberships(groups)
        sums, sizes = members.T @ vectors, members.sum(axis=0)
        residuals = vectors - (sums / sizes[:, None])[groups]
        covariance = residuals.T @ residuals / len(vectors)
        variance = max(covariance.diagonal().mean(), 1e-3 * vectors.var(axis=0).mean(), 1e-12)
        covariance = (1 - _SHRINKAGE) * covariance + _SHRINKAGE * variance * np.eye(len(covariance), dtype=np.float32)
        meaning = cls(sums=sums, sizes=sizes, covariance=covariance, limits=_limits(vectors, groups, sums))
        return meaning if encoder is None else replace(meaning, encoder=encoder.name, probe=encoder.probe)

    def plus(self, vectors: np.ndarray, groups: np.ndarray) -> "Meaning":
        """With more documents, which may bring new parts after the old ones. Each of those must have a document."""
        old = len(self.sizes)
        vectors, members = unit_rows(vectors), memberships(groups, max(old, groups.max() + 1))
        sums, sizes = members.T @ vectors, members.sum(axis=0)
        sums[:old] += self.sums
        sizes[:old] += self.sizes
        limits = np.vstack([self.limits, _limits(vectors, groups, sums)[old:]])
        return replace(self, sums=sums, sizes=sizes, limits=limits)

    def vectors_of(self, documents: Documents) -> np.ndarray:
        """Those that came with the documents, or else the encoder's."""
        if (vectors := documents.vectors) is not None:
            if vectors.shape[1] != (width := self.sums.shape[1]):
                raise InputError(f"the embeddings have {vectors.shape[1]:,} columns, and the model's have {width:,}")
            return vectors
        if self.encoder is None or self.probe is None:
            raise InputError("the model was fitted with embeddings, so give these documents' embeddings too")
        if (texts := documents.prose) is None:
            raise InputError("the model's encoder needs the documents' text, which a count matrix has lost")
        return reopen_encoder(EncoderIdentity(self.encoder, self.probe)).encode(texts)

    @cached_property
    def _discriminant(self) -> tuple[np.ndarray, np.ndarray]:
        """Slopes, (width, parts), and intercepts."""
        means = self.sums.astype(np.float64) / self.sizes[:, None]
        slopes = np.linalg.solve(self.covariance.astype(np.float64), means.T)
        return slopes, np.log(self.sizes) - (means * slopes.T).sum(axis=1) / 2

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        """(documents, parts): the log odds that a vector belongs to each."""
        slopes, intercepts = self._discriminant
        return (unit_rows(vectors) @ slopes + intercepts) / _TEMPERATURE

    def proportions(self, vectors: np.ndarray, by_words: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """(documents, parts), from the vectors and from the proportions that the words alone give."""
        main = softmax(self.scores(vectors) + np.log(by_words + _LEAST_WORD_SHARE))
        weight_of_words = np.where(vectors.any(axis=1), np.interp(lengths, _LENGTHS, _WEIGHTS_OF_WORDS), 1)[:, None]
        return (1 - weight_of_words) * main + weight_of_words * by_words

    def fit(self, vectors: np.ndarray, fit_of_words: np.ndarray) -> np.ndarray:
        """Below 0 for a document that is unusually far from every topic. Words that fit well allow it more room."""
        cosines = unit_rows(vectors) @ unit_rows(self.sums.astype(np.float64)).T
        usual, usual_range = self.limits[cosines.argmax(axis=1)].T
        fit = (cosines.max(axis=1) - usual) / usual_range + np.interp(fit_of_words, _FITS_OF_WORDS, _TOLERANCES)
        return np.where(vectors.any(axis=1), fit, fit_of_words)
