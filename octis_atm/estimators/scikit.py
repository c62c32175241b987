"""scikit-learn's interface: fit and transform."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from sklearn.base import TransformerMixin

from octis_atm.analysis.frames import topics_of
from octis_atm.corpus.encoded import Corpus
from octis_atm.corpus.values import with_vocabulary
from octis_atm.estimators.trained import Trained
from octis_atm.files import PathLike
from octis_atm.formats.reading import as_documents
from octis_atm.progress import silenced
from octis_atm.settings import ModelSettings
from octis_atm.settings.base import plain

Self = TypeVar("Self", bound="Transformer")


class Transformer(TransformerMixin, Trained):
    def fit(
        self: Self,
        documents: Any,
        y: Any = None,
        *,
        vocabulary: Iterable[str] | None = None,
        checkpoint: PathLike | None = None,
    ) -> Self:
        """Train on strings, token lists, a count matrix, an OCTIS dataset or `octis_atm.read`'s result.

        `vocabulary` names a count matrix's columns, or fixes the words to use. `y` is ignored.
        With `checkpoint`, the state is saved to that file every minute, and a fit that finds it
        there carries on to the same result. Ctrl-C leaves the model as trained so far.
        """
        settings = self._parse({})
        with silenced(not settings.progress):
            corpus = with_vocabulary(as_documents(documents), vocabulary).encode(settings, self.use_partitions)
            self._train(corpus, settings, {}, None if checkpoint is None else Path(checkpoint))
        return self

    def transform(self, documents: Any) -> np.ndarray:
        """Each document's topic proportions, (documents, topics). One with no known word gets even proportions."""
        with silenced(not self._parse({}).progress):
            return topics_of(self.fitted, as_documents(documents)).proportions

    def fit_transform(self, documents: Any, y: Any = None, **options: Any) -> np.ndarray:
        """Fit, and return the documents' topic proportions."""
        return self.fit(documents, **options).document_topics_

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the columns that `transform` gives."""
        return np.array(self.fitted.topic_columns, dtype=object)

    def _parse(self, overrides: Mapping[str, Any]) -> ModelSettings:
        return self.Settings.parse({**self.hyperparameters, **overrides})

    def _train(
        self, corpus: Corpus, settings: ModelSettings, overrides: Mapping[str, Any], checkpoint: Path | None = None
    ) -> None:
        from octis_atm.models.fitting import Interrupted, fit  # only training needs torch

        given = {name: plain(value) for name, value in {**self.get_params(), **overrides}.items()}
        given["device"] = str(given["device"])
        try:
            model, documents = fit(corpus, settings, checkpoint)
        except Interrupted as interruption:
            self._fitted = replace(interruption.model, hyperparameters=given)
            self.__dict__.pop("document_topics_", None)
            raise KeyboardInterrupt from None
        self._fitted = replace(model, hyperparameters=given)
        self.document_topics_, self.document_lengths_ = documents.proportions, documents.lengths
        self.num_training_documents_ = corpus.train.shape[0]
