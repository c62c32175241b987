"""The part of an estimator that holds a trained model, and shows it."""

from html import escape
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from sklearn.exceptions import NotFittedError

from octis_atm.analysis import embeddings, frames
from octis_atm.counts import Counts
from octis_atm.errors import InputError
from octis_atm.estimators.hyperparameters import Configured
from octis_atm.files import PathLike
from octis_atm.fitted import storage
from octis_atm.fitted.model import Fitted
from octis_atm.formats.reading import as_documents

if TYPE_CHECKING:
    import pandas as pd

Self = TypeVar("Self", bound="Trained")


class Trained(Configured):
    _fitted: Fitted | None = None

    @property
    def fitted(self) -> Fitted:
        if self._fitted is None:
            raise NotFittedError(f"this {self.Settings.KIND.upper()} is not trained yet: call fit or train_model")
        return self._fitted

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted is not None

    def save(self, path: PathLike) -> None:
        """Write one file, which `octis_atm.load` reads. It holds no document and no code."""
        storage.save(self.fitted, path)

    @classmethod
    def load(cls: type[Self], path: PathLike) -> Self:
        """Open a saved model of this kind."""
        return cls.from_fitted(storage.load(path))

    @classmethod
    def from_fitted(cls: type[Self], fitted: Fitted) -> Self:
        if fitted.kind != cls.Settings.KIND:
            raise InputError(f"the model is an {fitted.kind.upper()}, not an {cls.Settings.KIND.upper()}")
        # The device belongs to the machine, not to the model. Another release's settings stay in `settings_`.
        known = cls().get_params().keys() - {"device"}
        model = cls(**{name: value for name, value in fitted.hyperparameters.items() if name in known})
        model._fitted = fitted
        return model

    @property
    def vocabulary_(self) -> list[str]:
        """The model's words, in the order of the columns of `components_`."""
        return list(self.fitted.vocabulary)

    @property
    def components_(self) -> np.ndarray:
        """The topic-word matrix, (topics, words): each row is a distribution. It is read-only."""
        return self.fitted.topic_words

    @property
    def word_embeddings_(self) -> np.ndarray:
        """A vector for each word, (words, width). A word that training never saw has zeros."""
        return self.fitted.word_embeddings

    @property
    def topic_embeddings_(self) -> np.ndarray:
        """A vector for each topic, (topics, width), in the space of the word embeddings."""
        return self.fitted.topic_embeddings

    @property
    def topic_shares_(self) -> np.ndarray:
        """Each topic's share of the words that the model was fitted on. With `no_topic_share_` they sum to 1."""
        return self.fitted.shares

    @property
    def no_topic_share_(self) -> float:
        """The share of those words that are in documents with no topic."""
        return self.fitted.unexplained_share

    @property
    def history_(self) -> dict[str, np.ndarray]:
        """The losses during training, by name."""
        return dict(self.fitted.history)

    @property
    def settings_(self) -> dict[str, Any]:
        """The hyperparameters that training used, with every "auto" decided."""
        return dict(self.fitted.settings)

    def top_words(self, count: int = 10) -> list[list[str]]:
        """Each topic's first words, which are the top of its row in `components_`."""
        return self.fitted.top_words(count)

    def count(self, documents: Any) -> Counts:
        """The documents as counts over the model's vocabulary."""
        return as_documents(documents).count(self.fitted.text)

    def topics_frame(self, count: int = 10) -> "pd.DataFrame":
        """One row a topic: its share, its top words, and for ATM its steadiness, from 0 to 1."""
        return frames.topics_frame(self.fitted, count)

    def documents_frame(self, documents: Any) -> "pd.DataFrame":
        """One row a document, in order: id, label, known words, strongest topic, fit and every proportion.

        A document whose `fit` is below 0 has no topic.
        """
        return frames.documents_frame(self.fitted, as_documents(documents))

    def typical_documents(self, documents: Any, topic: int | None = None, count: int = 5) -> "pd.DataFrame":
        """The documents that best show one topic, or each, without near-copies."""
        return frames.typical_documents(self.fitted, as_documents(documents), topic, count)

    def nearest_words(self, word_or_topic: str | int, count: int = 10) -> list[tuple[str, float]]:
        """The words whose embeddings are nearest to a word's or a topic's, with their cosines."""
        return embeddings.nearest_words(self.fitted, word_or_topic, count)

    def _repr_html_(self) -> str:
        heading = f"<code>{escape(repr(self))}</code>"
        if self._fitted is None:
            return f"<p>{heading} is not trained yet.</p>"
        table = self.topics_frame().sort_values("share", ascending=False)
        rows = "".join(
            f'<tr><th>{row.Index}</th><td>{row.share:.1%}</td><td style="text-align:left">{escape(row.words)}</td></tr>'
            for row in table.itertuples()
        )
        return (
            f"<p>{heading}: {len(table)} topics over {len(self.fitted.vocabulary):,} words</p><table>"
            f'<tr><th>Topic</th><th>Share</th><th style="text-align:left">Words</th></tr>{rows}</table>'
        )

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}
