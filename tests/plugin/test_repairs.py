"""Each fault is shown in a new process, first without its repair and then with it."""

import textwrap

import numpy as np
import pytest
import sklearn
from corpora import python
from packaging.version import Version

pytest.importorskip("octis")

FAULTS = {
    "supply_infinity": """
        from octis.models.early_stopping.pytorchtools import EarlyStopping
        def works():
            import numpy
            return EarlyStopping().val_loss_min > 1e300 and "Inf" not in vars(numpy)
    """,
    "give_hdp_the_test_partition": """
        from octis.dataset.dataset import Dataset
        from octis.models.HDP import HDP
        def works():
            dataset = Dataset([["ant", "bee"]] * 9, metadata={"last-training-doc": 4, "last-validation-doc": 6})
            return HDP(T=4, K=2).train_model(dataset, {}, 2)["test-topic-document-matrix"].shape == (4, 3)
    """,
    "update_nmf": """
        from octis.dataset.dataset import Dataset
        from octis.models.NMF_scikit import NMF_scikit
        def works():
            dataset = Dataset([["ant", "ant", "bee"], ["cat", "cat", "dog"]] * 9, ["ant", "bee", "cat", "dog"])
            plain, penalised = (
                NMF_scikit(2, alpha=alpha, l1_ratio=1, use_partitions=False).train_model(dataset, top_words=2)
                for alpha in (0, 0.5)
            )
            sizes = [output["topic-word-matrix"].sum() for output in (penalised, plain)]
            return sorted(plain["topics"]) == [["ant", "bee"], ["cat", "dog"]] and 0 < sizes[0] != sizes[1]
    """,
    "allow_random_search": """
        import octis.optimization.optimizer, skopt
        def works():
            return len(skopt.Optimizer([(0, 9)], "dummy").ask()) == 1
    """,
    "save_results_whole": """
        import json, numpy
        from octis.optimization.optimizer_evaluation import OptimizerEvaluation
        def works():
            evaluation = object.__new__(OptimizerEvaluation)
            evaluation.info = {"x_iters": [numpy.True_]}
            evaluation.save("result.json")
            return json.load(open("result.json")) == {"x_iters": [True]}
    """,
    "refresh_classification_scores": """
        import numpy
        from octis.dataset.dataset import Dataset
        from octis.evaluation_metrics.classification_metrics import F1Score
        def works():
            right = numpy.tile(numpy.eye(2), 400)
            wrong = numpy.concatenate([right[:, :4], right[::-1, 4:-4], right[:, -4:]], axis=1)
            metric = F1Score(Dataset(labels=["a", "b"] * 800))
            outputs = [{"topic-document-matrix": right, "test-topic-document-matrix": m} for m in (right, wrong)]
            scores = list(map(metric.score, outputs))
            return scores[1] < scores[0]
    """,
}
ONLY_ON_NEWER = {
    "supply_infinity": Version(np.__version__).major < 2,
    "allow_random_search": Version(sklearn.__version__) < Version("1.8"),
}


@pytest.mark.parametrize("repair", FAULTS)
def test_it_fails_until_we_are_imported(repair):
    if ONLY_ON_NEWER.get(repair):
        pytest.skip("these older libraries do not have the fault")
    attempts = """
        try:
            print(works())
        except (AttributeError, TypeError):
            print(False)
        import octis_atm
        print(works())
    """
    assert python(FAULTS[repair] + attempts).stdout.split() == ["False", "True"]


def test_we_may_be_imported_first():
    assert python(
        "import octis_atm\n" + "".join(textwrap.dedent(f) + "print(works())" for f in FAULTS.values())
    ).stdout.split() == ["True"] * len(FAULTS)


def test_its_preprocessing():
    pytest.importorskip("spacy")
    python("""
        import pathlib
        import octis_atm
        from octis.preprocessing.preprocessing import Preprocessing
        pathlib.Path("texts.txt").write_text("The Ant and the Bee!\\nA cat, and a dog.\\n" * 10)
        for options in {}, {"num_processes": 2}, {"vocabulary": ["ant", "bee", "cat", "dog"]}, {"max_features": 9}:
            preprocessing = Preprocessing(lemmatize=False, stopword_list=["the", "and", "a"], **options)
            dataset = preprocessing.preprocess_dataset("texts.txt")
            assert set(map(tuple, dataset.get_corpus())) == {("ant", "bee"), ("cat", "dog")}, options
        topics = octis_atm.ETM(2, seed=0).train_model(dataset, top_words=2)["topics"]
        assert sorted(map(sorted, topics)) == [["ant", "bee"], ["cat", "dog"]]
    """)


def test_whoever_never_imports_octis_gets_none_of_it():
    python("""
        import sys
        from octis_atm import ATM
        from octis_atm.metrics import Coherence
        texts = [["a", "b"], ["c", "d"]] * 9
        Coherence(texts, topk=2).score({"topics": ATM(2, num_iterations=2).fit(texts).top_words()})
        assert not {"octis", "skopt"} & set(sys.modules)
    """)


def test_another_version_is_left_alone_with_one_warning():
    done = python("""
        import octis, octis_atm
        octis.__version__ = "2.0.0"
        from octis.models.model import AbstractModel
        from octis.optimization.optimizer import Optimizer
        assert isinstance(octis_atm.ATM(), AbstractModel)
        assert not hasattr(Optimizer._load_metric, "__wrapped__")
    """)
    assert done.stderr.count("leaves OCTIS 2.0.0 unpatched") == 1
