"""The part of an estimator that holds a trained model, and shows it."""

import copy
from collections.abc import Iterable, Mapping
from html import escape
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from sklearn.exceptions import NotFittedError

from octis_atm.analysis import edits, frames
from octis_atm.analysis.embeddings import nearest_words
from octis_atm.analysis.hierarchy import hierarchy
from octis_atm.analysis.prevalence import Prevalence, prevalence
from octis_atm.corpus.documents import Documents
from octis_atm.corpus.vectors import with_embeddings
from octis_atm.counts import Counts
from octis_atm.errors import InputError
from octis_atm.estimators.hyperparameters import Configured
from octis_atm.files import PathLike
from octis_atm.fitted import storage
from octis_atm.fitted.model import Fitted
from octis_atm.formats.reading import as_documents
from octis_atm.progress import notify

if TYPE_CHECKING:
    import pandas as pd

Self = TypeVar("Self", bound="Trained")


class Trained(Configured):
    _fitted: Fitted | None = None
    document_topics_: np.ndarray  # only after a fit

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
    def topic_names_(self) -> list[str]:
        """A short name for each topic, no two alike: the one that you gave, or else some of its top words."""
        return list(self.fitted.names)

    @property
    def topic_shares_(self) -> np.ndarray:
        """Each topic's share of the words that the model was fitted on. With `no_topic_share_` they sum to 1."""
        return self.fitted.shares

    @property
    def no_topic_share_(self) -> float:
        """The share of those words that are in documents with no topic, or in dropped topics."""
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
        return self._read(documents).count(self.fitted.text)

    def _read(self, documents: Any, embeddings: Any = None) -> Documents:
        return with_embeddings(as_documents(documents, self.fitted.text_columns), embeddings)

    def topics_frame(self, count: int = 10) -> "pd.DataFrame":
        """One row a topic: its name, share, documents and top words, and for ATM its steadiness, from 0 to 1."""
        return frames.topics_frame(self.fitted, count)

    def documents_frame(self, documents: Any, *, embeddings: Any = None) -> "pd.DataFrame":
        """The input's own table, with each document's known words, main topic, its name, fit and every proportion.

        A document whose `fit` is below 0 has no topic. An input column that has the name of one of ours
        gets the ending `_input`.
        """
        return frames.documents_frame(self.fitted, self._read(documents, embeddings))

    def topic_documents(self, documents: Any, topic: int | str, *, embeddings: Any = None) -> "pd.DataFrame":
        """All the rows of `documents_frame` that have this main topic, those that show it best first."""
        return frames.topic_documents(self.fitted, self._read(documents, embeddings), topic)

    def typical_documents(
        self, documents: Any, topic: int | str | None = None, count: int = 5, *, embeddings: Any = None
    ) -> "pd.DataFrame":
        """The documents that best show one topic, or each, without near-copies."""
        return frames.typical_documents(self.fitted, self._read(documents, embeddings), topic, count)

    def prevalence(self, documents: Any, by: Any = None, over: Any = None, **options: Any) -> "pd.DataFrame":
        """Each topic's share in each group, or period, or both, with its 95% interval from `low` to `high`.

        `by` and `over` each name a column, or hold a value for each document. `documents` in the result
        is the size of the group or period. The options are those of `compare_topics`.
        """
        return self.compare_topics(documents, by, over, **options).table

    def findings(self, documents: Any, by: Any = None, over: Any = None, **options: Any) -> "pd.DataFrame":
        """The differences in `prevalence` that are beyond chance, largest first, each with a plain sentence."""
        return self.compare_topics(documents, by, over, **options).findings_frame()

    def compare_topics(
        self,
        documents: Any,
        by: Any = None,
        over: Any = None,
        *,
        period: str | None = None,
        day_first: bool | None = None,
        ignore: Iterable[str] | None = None,
        embeddings: Any = None,
    ) -> Prevalence:
        """The `table` of `prevalence`, its `findings` and its `notes` together, as `plots.prevalence` takes them.

        `period` is day, week, month, quarter, year or decade; by default it suits the dates. `day_first`
        says how to read 03/04/2021. `ignore` lists words not to count, in place of the groups' own names.
        """
        read = self._read(documents, embeddings)
        result = prevalence(self.fitted, read, by, over, period, day_first=day_first, ignore=ignore)
        for note in result.notes + result.advice:
            notify(note)
        return result

    def hierarchy(self) -> np.ndarray:
        """How the topics group, as scipy's linkage matrix: each row joins two topics or groups, most alike first."""
        return hierarchy(self.fitted)

    def rename_topics(
        self: Self, names: Mapping[Any, str] | Iterable[str] | edits.Namer, documents: Any = None
    ) -> Self:
        """A new model with these names: `{topic: name}`, a list of all, or a function of (top words, typical texts).

        The function gets texts only if you pass `documents`. Where it returns None, the name stays.
        """
        if callable(names):
            return self._edited(
                edits.rename_with(self.fitted, names, None if documents is None else self._read(documents))
            )
        return self._edited(edits.rename(self.fitted, names))

    def merge_topics(self: Self, topics: Iterable[Any]) -> Self:
        """A new model in which these topics are one, in the first one's place. `[[9, 11], [2, 5]]` merges two pairs."""
        return self._edited(edits.merge(self.fitted, topics))

    def drop_topics(self: Self, topics: Iterable[int | str] | int | str) -> Self:
        """A new model without these topics. Their documents have no topic, and the other topics keep their shares."""
        return self._edited(edits.drop(self.fitted, topics))

    def reduce_topics(self: Self, count: int) -> Self:
        """A new model with this many topics, merged along the hierarchy."""
        return self._edited(edits.reduce(self.fitted, count))

    def _edited(self: Self, fitted: Fitted) -> Self:
        model = copy.copy(self)
        model.hyperparameters, model._fitted = dict(self.hyperparameters), fitted
        if hasattr(self, "document_topics_"):
            members = np.equal.outer(edits.new_numbers(self.fitted, fitted), np.arange(fitted.num_topics))
            kept = self.document_topics_ @ members
            model.document_topics_ = kept / kept.sum(axis=1, keepdims=True)
        return model

    def nearest_words(self, word_or_topic: str | int, count: int = 10) -> list[tuple[str, float]]:
        """The words whose embeddings are nearest to a word's or a topic's, with their cosines."""
        return nearest_words(self.fitted, word_or_topic, count)

    def _repr_html_(self) -> str:
        heading = f"<code>{escape(repr(self))}</code>"
        if self._fitted is None:
            return f"<p>{heading} is not trained yet.</p>"
        table = self.topics_frame().sort_values("share", ascending=False)
        left = ' style="text-align:left"'
        rows = "".join(
            f"<tr><th>{row.Index}</th><td{left}>{escape(row.name)}</td><td>{row.share:.1%}</td>"
            f"<td{left}>{escape(row.words)}</td></tr>"
            for row in table.itertuples()
        )
        return (
            f"<p>{heading}: {len(table)} topics over {len(self.fitted.vocabulary):,} words</p><table>"
            f"<tr><th>Topic</th><th{left}>Name</th><th>Share</th><th{left}>Words</th></tr>{rows}</table>"
        )

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}
