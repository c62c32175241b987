"""What a few seeds' scores show."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import stdtr

Scores = Sequence[float] | np.ndarray

SIGNIFICANCE = 0.05


def deviation(scores: Scores) -> float:
    """The sample standard deviation, which one score does not have."""
    return float(np.std(scores, ddof=1)) if len(scores) > 1 else math.nan


def standard_error(scores: Scores) -> float:
    return deviation(scores) / math.sqrt(len(scores))


def chance_of_lead(ahead: Scores, behind: Scores) -> float:
    """Welch's one-sided test: how often luck alone would put the first mean this far above the second."""
    lead = np.mean(ahead) - np.mean(behind)
    variances = np.square([standard_error(ahead), standard_error(behind)])
    if math.isclose(np.mean(ahead), np.mean(behind)):  # or rounding would part two models that never vary
        return 0.5
    if not variances.any():
        return float(lead < 0)
    freedom = variances.sum() ** 2 / (variances**2 / [len(ahead) - 1, len(behind) - 1]).sum()
    return float(stdtr(freedom, -lead / math.sqrt(variances.sum())))
