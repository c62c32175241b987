"""Each fault is shown in a new process, first without its repair and then with it."""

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
    "allow_random_search": """
        import skopt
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
def test_it_fails_without_the_repair(repair):
    if ONLY_ON_NEWER.get(repair):
        pytest.skip("these older libraries do not have the fault")
    attempts = f"""
        from octis_atm.plugin import repairs
        assert repairs.{repair} in repairs.REPAIRS
        try:
            print(works())
        except (AttributeError, TypeError):
            print(False)
        repairs.{repair}()
        print(works())
    """
    assert python(FAULTS[repair] + attempts).stdout.split() == ["False", "True"]
