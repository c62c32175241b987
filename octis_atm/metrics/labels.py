"""How well the topics agree with a dataset's labels."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from octis_atm.corpus.encoded import TEST
from octis_atm.counts import Counts
from octis_atm.errors import InputError
from octis_atm.formats.reading import as_documents
from octis_atm.metrics.documents import DocumentMetric, as_proportions, counted

MIXTURES_KEY = "mixture-topic-document-matrix"
_NO_CLASS = -1
_PAIRS_DRAWN = 1000


class Unlabelled(InputError):
    """The dataset lacks the labels that a metric needs."""


class _Labelled(NamedTuple):
    theta: np.ndarray
    classes: np.ndarray
    lengths: np.ndarray


def _only_label(label: Any) -> str:
    if isinstance(label, list | tuple):
        return str(label[0]) if len(label) == 1 else ""
    return str(label)


class LabelMetric(DocumentMetric):
    """It leaves out a document with no label, with several, or with the label `unlabelled`."""

    def __init__(self, dataset: Any, unlabelled: str = "") -> None:
        documents = as_documents(dataset)
        super().__init__(documents)
        self.unlabelled = str(unlabelled)
        labels = list(map(_only_label, documents.labels or []))
        numbers = {label: number for number, label in enumerate(sorted(set(labels) - {"", self.unlabelled}))}
        if len(numbers) < 2:
            raise Unlabelled(f"{type(self).__name__} needs a dataset with at least two different labels")
        self._classes, self._num_classes = np.array([numbers.get(label, _NO_CLASS) for label in labels]), len(numbers)


class LabelAgreement(LabelMetric):
    """The normalised mutual information of each document's strongest topic and its label."""

    def score(self, model_output: Mapping[str, Any]) -> float:
        from sklearn.metrics import normalized_mutual_info_score

        rows, theta = self._found(model_output)
        labelled = self._classes[rows] != _NO_CLASS
        return float(normalized_mutual_info_score(self._classes[rows][labelled], theta.argmax(axis=1)[labelled]))


class HeldOutLabelMetric(LabelMetric):
    """It learns what the topics mean from the training partition, and is scored on the test partition."""

    def __init__(self, dataset: Any, unlabelled: str = "") -> None:
        super().__init__(dataset, unlabelled)
        self._testable = (self._partitions == TEST) & (self._classes != _NO_CLASS) & (self._lengths > 0)
        if not self._testable.any():
            raise Unlabelled(f"{type(self).__name__} needs labelled documents in a test partition")

    def _train_and_test(self, model_output: Mapping[str, Any]) -> tuple[_Labelled, _Labelled]:
        rows, theta = self._found(model_output)
        classes, in_test = self._classes[rows], self._testable[rows]
        if not in_test.any():
            raise InputError(f"{type(self).__name__} needs the model's test-topic-document-matrix")
        train, test = (
            _Labelled(theta[part], classes[part], self._lengths[rows][part])
            for part in (~in_test & (classes != _NO_CLASS), in_test)
        )
        return train, test

    def _by_class(self, classes: np.ndarray, amounts: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(classes, amounts, self._num_classes)

    def _stands_for(self, train: _Labelled) -> np.ndarray:
        """The class that holds most of each topic."""
        return np.array([self._by_class(train.classes, topic).argmax() for topic in train.theta.T])


class LabelAccuracy(HeldOutLabelMetric):
    """The test accuracy of a linear SVM on the standardised square roots of the proportions."""

    def score(self, model_output: Mapping[str, Any]) -> float:
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler
        from sklearn.svm import LinearSVC

        train, test = self._train_and_test(model_output)
        classifier = make_pipeline(StandardScaler(), LinearSVC(dual=False)).fit(np.sqrt(train.theta), train.classes)
        return float(classifier.score(np.sqrt(test.theta), test.classes))


class ShareError(HeldOutLabelMetric):
    """The part of the test partition's words that the topics' shares put in the wrong class. Lower is better.

    Each topic stands for the class that holds most of it in the training partition.
    """

    lower_is_better = True

    def score(self, model_output: Mapping[str, Any]) -> float:
        train, test = self._train_and_test(model_output)
        claimed = self._by_class(self._stands_for(train), test.lengths @ test.theta)
        return float(np.abs(claimed - self._by_class(test.classes, test.lengths)).sum() / 2 / test.lengths.sum())


class MixError(HeldOutLabelMetric):
    """ShareError for single texts, each made of two test documents of different classes. Lower is better.

    The model must be asked about those texts, which a comparison does and a search does not. By hand, add
    `model.transform(metric.mixtures()).T` to the output as "mixture-topic-document-matrix".
    """

    lower_is_better = True

    def __init__(self, dataset: Any, unlabelled: str = "") -> None:
        documents = as_documents(dataset)
        super().__init__(documents, unlabelled)
        long = np.flatnonzero(self._testable & (self._lengths >= np.median(self._lengths)))
        if len(set(self._classes[long])) < 2:
            raise Unlabelled("MixError needs test documents of at least median length from two classes")
        pairs = np.random.default_rng(1).choice(long, (2, _PAIRS_DRAWN)).T
        self._pairs = pairs[self._classes[pairs[:, 0]] != self._classes[pairs[:, 1]]]
        counts = counted(documents)[0]
        self._mixtures = counts[self._pairs[:, 0]] + counts[self._pairs[:, 1]]

    def mixtures(self) -> Counts:
        """The joined texts, as counts over the dataset's vocabulary."""
        return self._mixtures

    def score(self, model_output: Mapping[str, Any]) -> float:
        if MIXTURES_KEY not in model_output:
            raise InputError(f"MixError needs the output's {MIXTURES_KEY}, which only a comparison adds")
        stands_for = self._stands_for(self._train_and_test(model_output)[0])
        claimed = [self._by_class(stands_for, theta) for theta in as_proportions(model_output[MIXTURES_KEY])]
        true = [
            self._by_class(self._classes[pair], self._lengths[pair] / self._lengths[pair].sum()) for pair in self._pairs
        ]
        return float(np.abs(np.subtract(claimed, true)).sum(axis=1).mean() / 2)
