"""A comparison's scores against the number of topics."""

import itertools
import math
from typing import Any

from matplotlib.figure import Figure

from octis_atm.experiments.comparison.results import Comparison
from octis_atm.report.plot_style import COLOURS

_MARKERS = "osD^vPX"  # so that a print in grey still tells the models apart
_MOST_PANELS_ACROSS = 3


def against_k(comparison: Comparison) -> Figure | None:
    """A panel for each score of each dataset that has several K, with bars of one standard deviation."""
    summary = comparison.summary
    panels = [
        (dataset, column, rows)
        for dataset, rows in summary.groupby("dataset", sort=False)
        for column in comparison.lower_is_better
        if rows["K"].nunique() > 1 and rows[column].count()
    ]
    if not panels:
        return None
    across = min(_MOST_PANELS_ACROSS, len(panels))
    down = math.ceil(len(panels) / across)
    figure = Figure((3.8 * across, 0.5 + 2.8 * down), dpi=130, layout="constrained")
    styles = dict(
        zip(summary["model"].unique(), zip(itertools.cycle(COLOURS), itertools.cycle(_MARKERS)), strict=False)
    )
    for place, (dataset, column, rows) in enumerate(panels, 1):
        axes = figure.add_subplot(down, across, place)
        lines: list[Any] = []
        for model, (colour, marker) in styles.items():
            points = rows[rows["model"] == model].sort_values("K")
            style: dict[str, Any] = {"color": colour, "marker": marker, "markersize": 4, "capsize": 2, "linewidth": 1.2}
            lines.append(axes.errorbar(points["K"], points[column], points[f"{column}_sd"], **style))
        axes.set_title(f"{dataset}: {column}", fontsize=10, parse_math=False)
        axes.set(xlabel="K", xticks=sorted(set(rows["K"])), yscale="log" if column == "seconds" else "linear")
        axes.spines[["top", "right"]].set_visible(False)
    legend = figure.legend(lines, list(styles), loc="outside lower center", ncols=2 * across, frameon=False)
    for label in legend.get_texts():
        label.set_parse_math(False)
    return figure
