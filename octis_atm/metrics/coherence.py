"""The coherence metrics."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from octis_atm.corpus.documents import Documents
from octis_atm.errors import InputError
from octis_atm.files import PathLike, write_text
from octis_atm.fitted.ranking import diversity
from octis_atm.formats.reading import as_documents, read
from octis_atm.metrics import measures
from octis_atm.metrics.base import Metric, top_words
from octis_atm.metrics.index import CoherenceIndex
from octis_atm.settings.base import unknown_name
from octis_atm.text.pipeline import TextPipeline
from octis_atm.text.tokens import Tokens


def index_of(texts: Any, pipeline: TextPipeline | None = None) -> CoherenceIndex:
    """From token lists, raw strings, an OCTIS dataset, `octis_atm.read`'s result or a path.

    With a model's pipeline, raw text is read as the model reads it, and windows close over the words
    that it lacks, as in a preprocessed corpus.
    """
    if isinstance(texts, CoherenceIndex):
        return texts
    documents: Documents = read(texts) if isinstance(texts, str) else as_documents(texts)
    if not len(documents):
        raise InputError("the corpus for coherence has no documents")
    if documents.counts is not None:
        return CoherenceIndex.from_counts(documents.counts, documents.vocabulary or [])
    tokens = documents.tokenized(pipeline)
    return CoherenceIndex(tokens if pipeline is None else tokens.restricted_to(pipeline.vocabulary))


class IndexedMetric(Metric):
    """A metric of the topics' top words, counted in `reference` if that is given and else in `texts`."""

    def __init__(self, texts: Any, topk: int, reference: PathLike | None) -> None:
        if int(topk) < 2:
            raise InputError(f"topk must be at least 2, not {topk}")
        if texts is None and reference is None:
            raise InputError("give the corpus to count in: texts=dataset.get_corpus(), or reference=PATH")
        self.topk = int(topk)
        self.reference = None if reference is None else str(Path(reference).expanduser().absolute())
        self._index = index_of(texts if self.reference is None else self.reference)

    def per_topic(self, model_output: Mapping[str, Any]) -> np.ndarray:
        raise NotImplementedError

    def score(self, model_output: Mapping[str, Any]) -> float:
        if model_output["topics"] is None:  # how OCTIS's models report a failure
            return -1.0
        return self._overall(self.per_topic(model_output))

    def _overall(self, scores: np.ndarray) -> float:
        return float(scores.mean())

    def check_corpus(self) -> None:
        """Raise now, and not after training, if the measure cannot be counted in this corpus."""
        self.per_topic({"topics": [[word for word in self._index.tokens.words if word in self._index][: self.topk]]})

    def keep_corpus(self, dataset: Tokens, folder: Path) -> None:
        """A resumed search gets only its dataset back, so save any other corpus and record its path."""
        tokens = self._index.tokens
        if self.reference is None and not tokens.same_as(dataset):
            self.reference = str((folder / f"reference-{tokens.fingerprint()[:12]}.jsonl").absolute())
            write_text(self.reference, "".join(json.dumps({"text": words}) + "\n" for words in tokens))


class IndexedCoherence(IndexedMetric):
    """OCTIS's Coherence, with the same values. `processes` is accepted and not needed."""

    def __init__(
        self,
        texts: Any = None,
        topk: int = 10,
        processes: int = 1,
        measure: str = "c_npmi",
        reference: PathLike | None = None,
    ) -> None:
        if measure not in measures.GENSIM:
            raise unknown_name("measure", measure, measures.GENSIM)
        super().__init__(texts, topk, reference)
        self.processes, self.measure = processes, measure

    def per_topic(self, model_output: Mapping[str, Any]) -> np.ndarray:
        return measures.GENSIM[self.measure].per_topic(self._index, top_words(model_output, self.topk), self.topk)


# OCTIS records a metric's class name, and under "Coherence" would resume with its own.
Coherence = IndexedCoherence


class PalmettoCoherence(IndexedMetric):
    """The ATM paper's measures C_P, C_A, NPMI, UCI and UMass, and C_V, counted exactly.

    `gamma` is the power of NPMI in C_A's and C_V's vectors. Counts under `min_count` are taken as 0.
    With `best_share=0.5`, the score is the mean of the better half of the topics, as in the paper's plots.
    """

    def __init__(
        self,
        texts: Any = None,
        topk: int = 10,
        measure: str = "NPMI",
        gamma: int = 1,
        min_count: int = 0,
        reference: PathLike | None = None,
        best_share: float = 1.0,
    ) -> None:
        names = {name.lower(): name for name in measures.PALMETTO}
        if measure.lower() not in names:
            raise unknown_name("measure", measure, measures.PALMETTO)
        if gamma != int(gamma) or gamma < 1:
            raise InputError(f"gamma must be a whole number from 1, not {gamma}")
        if not 0 < best_share <= 1:
            raise InputError(f"best_share must be above 0 and at most 1, not {best_share}")
        super().__init__(texts, topk, reference)
        self.measure, self.gamma, self.min_count = names[measure.lower()], int(gamma), int(min_count)
        self.best_share = float(best_share)

    def info(self) -> dict[str, str]:
        return {"name": self.measure}

    def per_topic(self, model_output: Mapping[str, Any]) -> np.ndarray:
        topics = top_words(model_output, self.topk)
        return measures.PALMETTO[self.measure].per_topic(self._index, topics, self.topk, self.gamma, self.min_count)

    def _overall(self, scores: np.ndarray) -> float:
        return float(np.sort(scores)[-max(1, round(len(scores) * self.best_share)) :].mean())


class TopicQuality(IndexedCoherence):
    """c_npmi × diversity: an objective that, unlike coherence alone, does not reward repeated topics.

    The ETM paper takes diversity over the top 25 words: pass `diversity_topk=25`.
    """

    def __init__(
        self, texts: Any = None, topk: int = 10, diversity_topk: int | None = None, reference: PathLike | None = None
    ) -> None:
        super().__init__(texts, topk, reference=reference)
        self.diversity_topk = int(diversity_topk or topk)

    def get_params(self) -> list[str]:
        return ["topk", "diversity_topk", "reference"]

    def score(self, model_output: Mapping[str, Any]) -> float:
        if model_output["topics"] is None:
            return -2.0
        distinct = diversity(top_words(model_output, self.diversity_topk), self.diversity_topk)
        return measures.quality(super().score(model_output), distinct)
