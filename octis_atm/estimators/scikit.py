"""scikit-learn's interface: fit and transform."""

import copy
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.metaestimators import available_if

from octis_atm.corpus.documents import Documents
from octis_atm.corpus.encoded import Corpus
from octis_atm.corpus.values import with_vocabulary
from octis_atm.corpus.vectors import with_embeddings
from octis_atm.counts import Counts
from octis_atm.estimators.trained import Trained
from octis_atm.files import PathLike
from octis_atm.fitted.inference import proportions, vectors_of
from octis_atm.formats.reading import as_documents
from octis_atm.metrics.perplexity import completion_gain
from octis_atm.progress import silenced
from octis_atm.settings import ModelSettings
from octis_atm.settings.base import plain
from octis_atm.training.format_1 import as_checkpoint_read

Self = TypeVar("Self", bound="Transformer")


def _settles(model: Trained) -> bool:
    return "settle" in model.Settings.model_fields


class Transformer(TransformerMixin, Trained):
    def fit(
        self: Self,
        X: Any,
        y: Any = None,
        *,
        vocabulary: Iterable[str] | None = None,
        seed_words: Mapping[str, str | Iterable[str]] | None = None,
        embeddings: Any = None,
        checkpoint: PathLike | None = None,
    ) -> Self:
        """Train on strings, token lists, a count matrix, an OCTIS dataset or `octis_atm.read`'s result.

        `vocabulary` names a count matrix's columns, or fixes the words to use. `y` is ignored.
        `seed_words`, such as {"sugar": ["sugar", "beet"]}, gives each of those themes a topic with that name.
        `embeddings` gives ATM a vector for each document's meaning, as an array or an .npy file.
        With `checkpoint`, the state is saved to that file every minute, and a fit that finds it
        there carries on to the same result. Ctrl-C leaves the model as trained so far.
        """
        settings = self._parse({})
        with silenced(not settings.progress):
            documents = with_embeddings(with_vocabulary(as_documents(X), vocabulary), embeddings)
            path = Path(checkpoint) if checkpoint else None
            corpus = as_checkpoint_read(documents, settings, path).encode(settings, self.use_partitions)
            self._train(corpus, settings, {}, path, seed_words)
        return self

    @available_if(_settles)
    def partial_fit(self: Self, X: Any, y: Any = None, *, embeddings: Any = None) -> Self:
        """Learn from new documents, without the old ones. A model that is not trained yet is simply fitted.

        Topics keep their numbers and names, shares count old and new documents together, and a theme that
        no topic covers becomes a new topic. `document_topics_` is then that of the new documents.
        """
        if self._fitted is None:
            return self.fit(X, embeddings=embeddings)
        from octis_atm.models.updating import update

        with self._progress():
            self._fitted, found = update(self.fitted, self._read(X, embeddings), self._parse({}))
        self.document_topics_, self.document_lengths_ = found.proportions, found.lengths
        return self

    def transform(self, X: Any, *, embeddings: Any = None) -> np.ndarray:
        """Each document's topic proportions, (documents, topics). One with no known word gets even proportions."""
        with self._progress():
            documents = self._read(X, embeddings)
            return proportions(self.fitted, documents.count(self.fitted.text), vectors_of(self.fitted, documents))

    def fit_transform(self, X: Any, y: Any = None, **options: Any) -> np.ndarray:
        """Fit, and return the documents' topic proportions."""
        return self.fit(X, **options).document_topics_

    def score(self, X: Any, y: Any = None) -> float:
        """How much better than word frequencies alone the model predicts half of each document from the other half.

        It is the mean gain in log-likelihood for a document, so higher is better, and `GridSearchCV` needs no
        scorer. A word that the model lacks gains nothing, so models with different vocabularies compare fairly.
        """
        with self._progress():
            return completion_gain(self.fitted, self.count(X))

    def with_vocabulary(self: Self, words: Any) -> Self:
        """A copy of a model of counts that knows its columns' words, from a list or from a fitted vectorizer.

        After a CountVectorizer in a Pipeline: `pipeline[-1].with_vocabulary(pipeline[:-1]).top_words()`.
        """
        words = words.get_feature_names_out() if hasattr(words, "get_feature_names_out") else words
        documents = with_vocabulary(Documents(counts=Counts((0, self.n_features_in_))), words)
        named = copy.copy(self)
        named.hyperparameters = dict(self.hyperparameters)
        named._fitted = replace(self.fitted, text=documents.fit_pipeline(self.Settings()))
        return named

    @property
    def n_features_in_(self) -> int:
        """The columns that a count matrix must have: one for each word of the vocabulary."""
        return len(self.fitted.vocabulary)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.string = tags.input_tags.positive_only = True
        return tags

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the columns that `transform` gives."""
        return np.array(self.fitted.topic_columns, dtype=object)

    def _progress(self) -> AbstractContextManager[None]:
        return silenced(not self.Settings.parse(self.hyperparameters).progress)

    def _seeded(self) -> dict[str, Any]:
        """The hyperparameters, with any `random_state` as the seed."""
        state = self.random_state
        seed = state.randint(2**31) if isinstance(state, np.random.RandomState) else state
        return self.hyperparameters | ({} if seed is None else {"seed": seed})

    def _parse(self, overrides: Mapping[str, Any]) -> ModelSettings:
        return self.Settings.parse({**self._seeded(), **overrides})

    def _train(
        self,
        corpus: Corpus,
        settings: ModelSettings,
        overrides: Mapping[str, Any],
        checkpoint: Path | None = None,
        seed_words: Any = None,
    ) -> None:
        from octis_atm.models.fitting import Interrupted, fit  # only training needs torch

        given = {name: plain(value) for name, value in {**self.get_params(), **overrides}.items()}
        given["device"] = str(given["device"])
        # With the seed that was used, so that the saved hyperparameters give this model again.
        del given["random_state"]
        given |= settings.model_dump(include={"seed"}, exclude_unset=True)
        try:
            model, documents = fit(corpus, settings, checkpoint, seed_words)
        except Interrupted as interruption:
            self._fitted = replace(interruption.model, hyperparameters=given)
            self.__dict__.pop("document_topics_", None)
            raise KeyboardInterrupt from None
        self._fitted = replace(model, hyperparameters=given)
        self.document_topics_, self.document_lengths_ = documents.proportions, documents.lengths
        self.num_training_documents_ = corpus.train.shape[0]
