"""Starts a comparison from Python. This module imports little, so that the workers start early."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from octis_atm.experiments.comparison.config import read_config
from octis_atm.experiments.pools import warm_up
from octis_atm.files import PathLike, expanded

if TYPE_CHECKING:
    from octis_atm.experiments.comparison.results import Comparison


def compare(
    config: PathLike | Mapping[str, Any] | None = None,
    *,
    workers: int | None = None,
    ray: str | None = None,
    **keys: Any,
) -> "Comparison":
    """Train every model on every dataset, at each number of topics and seed, and score them alike.

    `config` is a file or a mapping, as [comparisons](compare.md) describes, and `keys` add to it or change it.
    Datasets and models may also be Python objects. With `output`, the tables and plots are written to that
    folder, and the same call resumes.
    """
    source = config or {}
    checked = read_config(source if isinstance(source, Mapping) else expanded(source), keys)
    if ray is None:
        warm_up()
    from octis_atm.experiments.comparison.run import run_comparison

    return run_comparison(checked, workers, ray)
