"""The plot of topics' shares by group or over time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.dates import AutoDateLocator, DateFormatter
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from octis_atm.analysis.dates import LONGEST_DAYS
from octis_atm.analysis.prevalence import Prevalence
from octis_atm.corpus.columns import cell_text
from octis_atm.errors import InputError
from octis_atm.report.plot_style import BLUE, COLOURS, INK, MUTED, VERBATIM, new_figure, short

_MOST_PANELS, _MOST_GROUPS, _MOST_LINES = 12, 15, 6
_FEWEST_DOCUMENTS = 5  # in a period that is drawn, unless most have fewer
_MOST_DOTS = 60
_LEGEND_HEIGHT = 0.35  # inches


def _topics_to_show(result: Prevalence) -> list[int]:
    """Those with the largest findings, and then the largest."""
    by_share = result.table.groupby("topic")["share"].mean().sort_values(ascending=False).index
    return list(dict.fromkeys([*(finding.topic for finding in result.findings), *by_share]))[:_MOST_PANELS]


def _readable_part(result: Prevalence) -> tuple[pd.DataFrame, str]:
    """The rows to draw, and a caption that says what they are."""
    table = result.table
    caption = f"Share of the words{f' in each {result.period}' if result.over else ''}, with 95% intervals."
    if len(result.groups) > (most := _MOST_LINES if result.over else _MOST_GROUPS):
        table = table[
            table[result.by].isin(table.groupby(result.by, observed=True)["documents"].sum().nlargest(most).index)
        ]
        caption += f" The largest {most} of {len(result.groups):,} groups."
    if not result.over:
        return table, caption + "\nOrange marks a difference beyond chance."
    if 0 < (is_thin := table["documents"] < _FEWEST_DOCUMENTS).mean() < 0.5:
        return table[~is_thin], caption + f"\nPoints with under {_FEWEST_DOCUMENTS} documents are not drawn."
    return table, caption


def _as_percentages(axis: Any) -> None:
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")


def _draw_groups(axes: Any, rows: pd.DataFrame, result: Prevalence) -> None:
    labels, places = list(map(cell_text, rows[result.by])), np.arange(len(rows))
    marked = {finding.group for finding in result.findings if finding.topic == rows["topic"].iloc[0]}
    colours = [COLOURS[1] if label in marked else BLUE for label in labels]
    axes.hlines(places, rows["low"], rows["high"], colours, linewidth=1.5)
    axes.scatter(rows["share"], places, 18, colours, clip_on=False)
    axes.set_yticks(places, [short(label, 22) for label in labels], **VERBATIM)
    axes.set(xlim=(0, None), ylim=(len(rows) - 0.4, -0.6))
    _as_percentages(axes.xaxis)


def _draw_line(axes: Any, rows: pd.DataFrame, result: Prevalence, colour: str) -> None:
    """It breaks where periods have no document."""
    starts, shares = rows[result.over].to_numpy(), rows[["share", "low", "high"]].to_numpy()
    gaps = 1 + np.flatnonzero(np.diff(starts) > np.timedelta64(LONGEST_DAYS[str(result.period)], "D"))
    for run in np.split(np.arange(len(rows)), gaps):
        (share, low, high), is_alone = shares[run].T, len(run) == 1
        marker = "." if is_alone or len(rows) <= _MOST_DOTS else ""
        axes.plot(starts[run], share, color=colour, linewidth=1.3, marker=marker, markersize=4)
        axes.fill_between(starts[run], low, high, color=colour, alpha=0.15, linewidth=3 * is_alone)


def _draw_periods(axes: Any, rows: pd.DataFrame, result: Prevalence) -> None:
    lines = [line for _, line in rows.groupby(result.by, sort=False, observed=True)] if result.by else [rows]
    for line, colour in zip(lines, COLOURS, strict=False):
        _draw_line(axes, line, result, colour)
    axes.set_ylim(0, min(axes.get_ylim()[1], 1.6 * rows["share"].fillna(0).max() + 0.01))
    days = np.ptp(axes.get_xlim())
    axes.xaxis.set_major_locator(AutoDateLocator(minticks=2, maxticks=5))
    axes.xaxis.set_major_formatter(DateFormatter("%d %b\n%Y" if days < 100 else "%b\n%Y" if days < 1100 else "%Y"))
    _as_percentages(axes.yaxis)


def _add_legend(figure: Any, groups: Sequence[Any]) -> None:
    lines = [Line2D([], [], color=colour) for colour in COLOURS[: len(groups)]]
    legend = figure.legend(lines, ["group"] * len(groups), loc="upper center", ncols=len(groups), frameon=False)
    # Set afterwards, since matplotlib hides a label that starts with an underscore.
    for label, group in zip(legend.get_texts(), groups, strict=True):
        label.set(text=short(cell_text(group), 16), fontsize=9, **VERBATIM)
    figure.get_layout_engine().set(rect=(0, 0, 1, 1 - _LEGEND_HEIGHT / figure.get_figheight()))


def prevalence(result: Prevalence, topics: Sequence[int] | None = None) -> Figure:
    """A panel for each topic, with its shares and their intervals. `result` comes from `compare_topics`.

    By default it shows the twelve topics that differ most.
    """
    topics, (table, caption) = _topics_to_show(result) if topics is None else list(topics), _readable_part(result)
    if not topics or not set(topics) <= set(table["topic"]):
        raise InputError(f"give the numbers of some topics, from 0 to {table['topic'].max()}")
    groups = table[result.by].unique().tolist() if result.by else []
    columns, height = min(3, len(topics)), 2.1 if result.over else 0.7 + 0.19 * len(groups)
    size = max(7.5, 3.6 * columns), 0.9 + height * -(-len(topics) // columns)
    figure, panels = new_figure(*size, len(topics), columns)
    for axes, topic in zip(panels, topics, strict=True):
        rows = table[table["topic"] == topic]
        axes.set_title(short(f"{topic}  {rows['name'].iloc[0]}", 36), fontsize=10, color=INK, loc="left", **VERBATIM)
        (_draw_periods if result.over else _draw_groups)(axes, rows, result)
    if result.by and result.over:
        _add_legend(figure, groups)
    figure.supxlabel(caption, fontsize=9, color=MUTED)
    return figure
