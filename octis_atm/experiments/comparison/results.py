"""A comparison's results, and who wins."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from octis_atm.experiments.comparison import markup
from octis_atm.experiments.evidence import SIGNIFICANCE, chance_of_lead, deviation

CELL = ["dataset", "K", "model"]
_FEWEST_SEEDS_FOR_A_WIN = 3


def winner(scores: Mapping[str, Sequence[float]], lower_is_better: bool) -> str | None:
    """The model whose lead over every other is beyond both their deviations, and unlikely to be luck."""
    gains = {model: np.multiply(values, -1 if lower_is_better else 1) for model, values in scores.items()}
    if len(gains) < 2 or min(map(len, gains.values())) < _FEWEST_SEEDS_FOR_A_WIN:
        return None
    best = max(gains, key=lambda model: gains[model].mean())
    ahead = gains.pop(best)
    is_clear = all(
        ahead.mean() - behind.mean() > deviation(ahead) + deviation(behind)
        and chance_of_lead(ahead, behind) < SIGNIFICANCE / 2
        for behind in gains.values()
    )
    return best if is_clear else None


class Score(NamedTuple):
    mean: float
    deviation: float
    wins: bool


@dataclass(repr=False)
class Comparison:
    """What `octis_atm.compare` returns. Printing it shows its tables.

    `runs` has a row for each dataset, K, model and seed, and `topics` one for each of their topics.
    """

    runs: pd.DataFrame
    topics: pd.DataFrame
    lower_is_better: dict[str, bool]  # by column of scores, the seconds included

    def _scores(self, runs: pd.DataFrame) -> dict[str, dict[str, Score]]:
        """By model and then by column, from a row for each model and seed. A column with a gap has no winner."""
        by_model = dict(iter(runs.groupby("model", sort=False)))
        table: dict[str, dict[str, Score]] = {model: {} for model in by_model}
        for column, lower_is_better in self.lower_is_better.items():
            values = {model: rows[column].dropna().tolist() for model, rows in by_model.items()}
            best = winner(values, lower_is_better) if np.isfinite(runs[column]).all() else None
            for model, scores in values.items():
                table[model][column] = Score(np.mean(scores) if scores else math.nan, deviation(scores), model == best)
        return table

    def _cells(self) -> Iterator[tuple[str, int, str, dict[str, Score]]]:
        for (dataset, num_topics), runs in self.runs.groupby(CELL[:2], sort=False):
            for model, scores in self._scores(runs).items():
                yield dataset, num_topics, model, scores

    def _overall(self) -> dict[str, dict[str, Score]]:
        """Each seed's mean over the datasets and K where a column applies. A failed run leaves its seed out."""
        means = {}
        for column in self.lower_is_better:
            applies = self.runs.groupby(CELL[:2])[column].transform("count") > 0
            values = self.runs[column].where(applies, 0).groupby([self.runs["model"], self.runs["seed"]], sort=False)
            settings = len(self.runs[applies].drop_duplicates(CELL[:2]))
            means[column] = values.agg(lambda scores: scores.sum(skipna=False)) / (settings or math.nan)
        return self._scores(pd.DataFrame(means).reset_index())

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each dataset, K and model: every column's mean and standard deviation, and the columns it wins."""
        seeds = self.runs.groupby(CELL, sort=False)["seconds"].count()
        rows = [dict(zip(CELL, cell, strict=True), seeds=seeds[tuple(cell)]) | _flat(s) for *cell, s in self._cells()]
        return pd.DataFrame(rows)

    @property
    def means(self) -> pd.DataFrame:
        """The same for each model, over all the datasets and K."""
        return pd.DataFrame([{"model": model} | _flat(scores) for model, scores in self._overall().items()])

    def _tables(self) -> list[markup.Table]:
        headings = [f"{column} {'↓' if lower else '↑'}" for column, lower in self.lower_is_better.items()]
        tables: dict[str, markup.Table] = {}
        for dataset, num_topics, model, scores in self._cells():
            table = tables.setdefault(dataset, markup.Table(dataset, ["K", "Model"], headings, []))
            table.rows.append(([str(num_topics), model], _entries(scores)))
        count = len(self.runs.drop_duplicates(CELL[:2]))
        rows = [([model], _entries(scores)) for model, scores in self._overall().items()]
        overall = markup.Table(f"Means over all {count} choices of dataset and K", ["Model"], headings, rows)
        return [*[overall] * (count > 1), *tables.values()]

    def _note(self) -> str:
        seeds, failed = self.runs["seed"].nunique(), self.runs["error"].count()
        note = f"Means and standard deviations over {seeds} seeds. " if seeds > 1 else "One seed. "
        if seeds < _FEWEST_SEEDS_FOR_A_WIN:
            note += f"No winner is marked with fewer than {_FEWEST_SEEDS_FOR_A_WIN}."
        else:
            note += "Bold marks a lead over every other model that is beyond the seeds' spread."
        return note + (f" Runs that failed are left out: {failed} of {len(self.runs)}." if failed else "")

    def markdown(self) -> str:
        """The tables of means, deviations and winners."""
        return markup.markdown(self._tables(), self._note())

    def latex(self) -> str:
        """The same tables, for the booktabs package."""
        return markup.latex(self._tables(), self._note())

    __repr__ = _repr_markdown_ = markdown


def _flat(scores: Mapping[str, Score]) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for column, score in scores.items():
        row |= {column: score.mean, f"{column}_sd": score.deviation}
    return row | {"wins": "; ".join(column for column, score in scores.items() if score.wins)}


def _entries(scores: Mapping[str, Score]) -> list[markup.Entry]:
    def entry(column: str, score: Score) -> markup.Entry:
        digits = 0 if abs(score.mean) >= 100 else 2 if column == "seconds" else 3
        mean, spread = ("" if math.isnan(value) else f"{value:.{digits}f}" for value in (score.mean, score.deviation))
        return markup.Entry(mean, spread, score.wins)

    return [entry(column, score) for column, score in scores.items()]
