"""Ways to look at a trained model."""

from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from octis_atm.corpus.counts import Counts, row_totals
from octis_atm.corpus.reading import as_documents
from octis_atm.corpus.tokens import fold
from octis_atm.errors import InputError
from octis_atm.models.fitted import Fitted, largest

if TYPE_CHECKING:
    import pandas as pd


def typical_rows(theta: np.ndarray, lengths: np.ndarray, count: int) -> list[np.ndarray]:
    """For each topic, the documents that it fills most. A few words are weak evidence, so they count less."""
    present = np.flatnonzero(lengths)
    if not len(present):
        return [present] * theta.shape[1]
    evidence = lengths[present] / (lengths[present] + np.median(lengths[present]) / 4)
    return [present[largest(theta[present, topic] * evidence, count)] for topic in range(theta.shape[1])]


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


class Views:
    _fitted: Fitted | None

    if TYPE_CHECKING:

        @property
        def fitted(self) -> Fitted: ...
        def transform(self, documents: Any) -> np.ndarray: ...
        def _infer(self, counts: Counts) -> np.ndarray: ...

    @property
    def vocabulary_(self) -> list[str]:
        return list(self.fitted.vocabulary)

    @property
    def components_(self) -> np.ndarray:
        """The topic-word matrix, (topics, words): each row is a distribution."""
        return self.fitted.topic_words

    @property
    def word_embeddings_(self) -> np.ndarray:
        """(words, width). Zeros for a word that training never saw."""
        return self.fitted.arrays["word_embeddings"]

    @property
    def topic_shares_(self) -> np.ndarray:
        """Each topic's share of the words that the model was fitted on."""
        return self.fitted.arrays["topic_shares"]

    @property
    def history_(self) -> dict[str, np.ndarray]:
        """The losses during training, by name."""
        return self.fitted.history

    @property
    def settings_(self) -> dict[str, Any]:
        """The hyperparameters that training used, with every "auto" decided."""
        return dict(self.fitted.settings)

    def top_words(self, count: int = 10) -> list[list[str]]:
        return self.fitted.top_words(count)

    def count(self, documents: Any) -> Counts:
        """The documents as counts over the model's vocabulary."""
        return as_documents(documents).count(self.fitted.vocabulary, self.fitted.tokens)

    def topics_frame(self, count: int = 10) -> "pd.DataFrame":
        """One row a topic: its share and its top words."""
        import pandas as pd

        words = [" ".join(topic) for topic in self.top_words(count)]
        return pd.DataFrame({"share": self.topic_shares_, "words": words}).rename_axis("topic")

    def documents_frame(self, documents: Any) -> "pd.DataFrame":
        """One row a document, in order: id, label, known words, strongest topic and every proportion."""
        import pandas as pd

        documents = as_documents(documents)
        counts = self.count(documents)
        theta, lengths = self._infer(counts), row_totals(counts)
        about = pd.DataFrame({"id": documents.names()})
        if documents.labels is not None:
            about["label"] = documents.labels
        about["words"] = np.rint(lengths).astype(np.int64)
        about["empty"] = lengths == 0
        about["topic"] = pd.Series(theta.argmax(axis=1), dtype="Int64").mask(lengths == 0)
        names = [f"topic_{topic}" for topic in range(theta.shape[1])]
        return pd.concat([about, pd.DataFrame(theta, columns=names, copy=False)], axis=1)

    def typical_documents(self, documents: Any, topic: int | None = None, count: int = 5) -> "pd.DataFrame":
        """The documents that best show one topic, or each."""
        import pandas as pd

        topics = range(self.fitted.num_topics) if topic is None else [self._topic(topic)]
        documents = as_documents(documents)
        counts = self.count(documents)
        theta, names = self._infer(counts), documents.names()
        chosen = typical_rows(theta, row_totals(counts), count)
        texts = documents.texts_at(np.concatenate(chosen))
        rows = [(k, names[row], theta[row, k], texts[row]) for k in topics for row in chosen[k]]
        return pd.DataFrame(rows, columns=["topic", "id", "proportion", "text"])

    def nearest_words(self, word_or_topic: str | int, count: int = 10) -> list[tuple[str, float]]:
        """The words whose embeddings are nearest to a word's or a topic's, with their cosines."""
        vocabulary, embeddings = self.fitted.vocabulary, self.word_embeddings_
        candidates = self.fitted.arrays["word_counts"] > 0
        if isinstance(word_or_topic, str):
            place = vocabulary.places.get(word_or_topic, vocabulary.folded_places.get(fold(word_or_topic)))
            if place is None or not candidates[place]:
                raise InputError(f"the model was not trained on the word {word_or_topic!r}")
            target, candidates[place] = embeddings[place], False
        else:
            target = self.topic_embeddings_[self._topic(word_or_topic)]
        places = np.flatnonzero(candidates)
        cosines = unit_rows(embeddings[places]) @ unit_rows(target)
        return [(vocabulary[places[at]], float(cosines[at])) for at in largest(cosines, count)]

    @property
    def topic_embeddings_(self) -> np.ndarray:
        """(topics, width), in the space of the word embeddings."""
        return self.fitted.arrays["topic_embeddings"]

    def _topic(self, topic: int) -> int:
        if not 0 <= topic < self.fitted.num_topics:
            raise InputError(f"there is no topic {topic}; they run from 0 to {self.fitted.num_topics - 1}")
        return topic

    def _repr_html_(self) -> str:
        heading = f"<code>{escape(repr(self))}</code>"
        if self._fitted is None:
            return f"<p>{heading} is not trained yet.</p>"
        table = self.topics_frame().sort_values("share", ascending=False)
        rows = "".join(
            f'<tr><th>{topic}</th><td>{share:.1%}</td><td style="text-align:left">{escape(words)}</td></tr>'
            for topic, share, words in table.itertuples()
        )
        return (
            f"<p>{heading}: {len(table)} topics over {len(self.fitted.vocabulary):,} words</p><table>"
            f'<tr><th>Topic</th><th>Share</th><th style="text-align:left">Words</th></tr>{rows}</table>'
        )

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}
