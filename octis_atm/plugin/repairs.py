"""What OCTIS 1.14 needs in order to run on current libraries. Its files are never changed.

Each repair is given the module that hooks.py lists for it.
"""

import copy
import functools
import json
import types
from typing import Any

import numpy as np

from octis_atm.counts import fingerprint
from octis_atm.files import write_text
from octis_atm.fitted.ranking import largest
from octis_atm.settings.base import plain


def supply_infinity(pytorchtools: Any) -> None:
    """Its ETM, ProdLDA and NeuralLDA stop early with np.Inf, which numpy 2 dropped."""
    numpy_for_that_module = types.ModuleType("numpy")
    vars(numpy_for_that_module).update(vars(np), Inf=np.inf)
    pytorchtools.np = numpy_for_that_module


def give_hdp_the_test_partition(module: Any) -> None:
    """HDP takes the second partition for the test one, so its test matrix is of the validation documents."""
    train_model = module.HDP.train_model

    @functools.wraps(train_model)
    def without_validation(self: Any, dataset: Any, *arguments: Any, **options: Any) -> Any:
        dataset = copy.copy(dataset)
        dataset.get_partitioned_corpus = functools.partial(dataset.get_partitioned_corpus, use_validation=False)
        return train_model(self, dataset, *arguments, **options)

    module.HDP.train_model = without_validation


def update_nmf(module: Any) -> None:
    """NMF_scikit passes arguments that scikit-learn dropped in 1.2, and lists each topic's least likely words."""

    class NMF(module.NMF):
        alpha_W: float
        alpha_H: float

        def fit_transform(self, X: Any, *arguments: Any, **options: Any) -> Any:
            # scikit-learn now multiplies each penalty by the size of the other factor.
            self.alpha_W, self.alpha_H = self.alpha_W / X.shape[1], self.alpha_H / X.shape[0]
            return super().fit_transform(X, *arguments, **options)

    def with_old_arguments(alpha: float, regularization: str | None, **options: Any) -> NMF:
        on_documents, on_words = (regularization in ("both", part) for part in ("transformation", "components"))
        return NMF(alpha_W=alpha * on_documents, alpha_H=alpha * on_words, **options)

    def get_topics(self: Any, topics: np.ndarray, top_words: int) -> list[list[str]]:
        return [[self.id2word[column] for column in largest(topic, top_words)] for topic in topics]

    module.NMF, module.NMF_scikit.get_topics = with_old_arguments, get_topics


def update_preprocessing(module: Any) -> None:
    """Preprocessing gives its vectorizer arguments that it refuses, and with several processes cleans no text."""
    vectorizer, preprocessing = module.TfidfVectorizer, module.Preprocessing
    preprocess_dataset = preprocessing.preprocess_dataset

    def with_old_arguments(stop_words: Any, df_max_freq: Any = None, df_min_freq: Any = None, **options: Any) -> Any:
        return vectorizer(stop_words=list(stop_words), **options)  # a given vocabulary has no use for frequencies

    @functools.wraps(preprocess_dataset)
    def in_one_process(self: Any, *arguments: Any, **options: Any) -> Any:
        self.num_processes = None
        return preprocess_dataset(self, *arguments, **options)

    module.TfidfVectorizer, preprocessing.preprocess_dataset = with_old_arguments, in_one_process


def allow_random_search(_: Any) -> None:
    """For the RS surrogate skopt calls is_regressor(None), which scikit-learn now refuses."""
    from skopt.optimizer import optimizer

    is_regressor = optimizer.is_regressor
    optimizer.is_regressor = lambda estimator: estimator is not None and is_regressor(estimator)


def save_results_whole(module: Any) -> None:
    """It writes result.json in place, so a numpy bool or a kill leaves half a file."""

    def save(self: Any, name_file: str) -> None:
        self.name_json = name_file
        write_text(name_file, json.dumps(self.info, default=plain))

    module.OptimizerEvaluation.save = save


def refresh_classification_scores(module: Any) -> None:
    """It reuses a classifier's predictions whenever two outputs print alike, and numpy abbreviates."""
    compute, last_seen = module.compute_SVM_output, None

    def compute_afresh(model_output: Any, metric: Any, super_metric: Any) -> Any:
        nonlocal last_seen
        matrices = (np.asarray(model_output[name]) for name in ("topic-document-matrix", "test-topic-document-matrix"))
        seen = fingerprint(*matrices, repr(metric._labels))
        if seen != last_seen:
            module.stored_model_output_hash, last_seen = None, seen
        return compute(model_output, metric, super_metric)

    module.compute_SVM_output = compute_afresh
