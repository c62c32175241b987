"""Which hyperparameters to try next."""

import itertools
import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from skopt import Space, acquisition
from skopt.utils import cook_estimator, normalize_dimensions

from octis_atm.experiments.search.config import Config
from octis_atm.models.spectral import one_blas_thread
from octis_atm.settings.base import plain
from octis_atm.settings.search_space import Values, dimension

Point = tuple[Any, ...]  # a value for each dimension, with a choice given by its place in the list

_CANDIDATES = 1000


def _every_value(values: Values) -> range | None:
    """None for a range of real numbers."""
    if isinstance(values, list):
        return range(len(values))
    return range(values[0], values[1] + 1) if all(isinstance(end, int) for end in values[:2]) else None


class Proposer:
    """Trial n is proposed from the results of the trials up to n − parallel_trials, whatever else has finished.

    The search is then the same on any number of workers, and after any interruption.
    """

    def __init__(self, space: Mapping[str, Values], config: Config) -> None:
        self._space, self._config = space, config
        self._grid: list[Any] = list(map(_every_value, space.values()))
        self.size = math.inf if None in self._grid else math.prod(map(len, self._grid))

    def results_needed(self, number: int) -> int:
        if number < self._config.random_trials or self._config.surrogate == "RS":
            return 0
        return max(1, number - self._config.parallel_trials + 1)

    def propose(self, earlier: Sequence[Mapping[str, Any]], losses: list[float]) -> dict[str, Any] | None:
        """Something that no earlier trial had, or None if there is nothing. The first trials have the losses."""
        seed = int(np.random.default_rng([self._config.seed, len(earlier)]).integers(2**31))
        tried = list(map(self._as_point, earlier))
        candidates = self._untried(set(tried), seed)
        if not candidates:
            return None
        point = candidates[self._most_promising(candidates, tried, losses, seed) if losses else 0]
        return {
            name: values[value] if isinstance(values, list) else value
            for (name, values), value in zip(self._space.items(), point, strict=True)
        }

    def _as_point(self, hyperparameters: Mapping[str, Any]) -> Point:
        return tuple(
            values.index(hyperparameters[name]) if isinstance(values, list) else hyperparameters[name]
            for name, values in self._space.items()
        )

    def _dimensions(self) -> list[Any]:
        """New ones each time, since scikit-optimize changes them."""
        return [dimension(list(range(len(v))) if isinstance(v, list) else v) for v in self._space.values()]

    def _untried(self, tried: set[Point], seed: int) -> list[Point]:
        drawn = (tuple(map(plain, point)) for point in Space(self._dimensions()).rvs(_CANDIDATES, seed))
        candidates = [point for point in dict.fromkeys(drawn) if point not in tried]
        if candidates or self.size == math.inf:
            return candidates
        left = (point for point in itertools.product(*self._grid) if point not in tried)
        return list(itertools.islice(left, _CANDIDATES))

    def _most_promising(self, candidates: list[Point], tried: list[Point], losses: list[float], seed: int) -> int:
        is_gaussian = self._config.surrogate == "GP"
        space = normalize_dimensions(self._dimensions()) if is_gaussian else Space(self._dimensions())
        one_fit = {"n_restarts_optimizer": 0} if is_gaussian else {}
        surrogate = cook_estimator(self._config.surrogate, space, random_state=seed, **one_fit)
        # Trials in flight count as average, which sends the proposal elsewhere.
        in_flight = [float(np.mean(losses))] * (len(tried) - len(losses))
        with warnings.catch_warnings(), one_blas_thread():
            warnings.simplefilter("ignore")
            surrogate.fit(space.transform(tried), losses + in_flight)
            places = space.transform(candidates)
            if self._config.acquisition == "LCB":
                return int(np.argmin(acquisition.gaussian_lcb(places, surrogate)))
            gain = acquisition.gaussian_ei if self._config.acquisition == "EI" else acquisition.gaussian_pi
            return int(np.argmax(gain(places, surrogate, min(losses))))
