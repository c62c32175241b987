"""The report's plots, as matplotlib figures. They need no screen and change no global state."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator, PercentFormatter

from octis_atm.analysis.dates import LONGEST_DAYS
from octis_atm.analysis.hierarchy import hierarchy
from octis_atm.analysis.prevalence import Prevalence
from octis_atm.corpus.columns import cell_text
from octis_atm.errors import InputError
from octis_atm.fitted.model import Fitted, Model, as_fitted
from octis_atm.report import layout

INK, MUTED, BLUE, PALE = "#1d2733", "#66727f", "#2563a8", "#cfe0f3"
COLOURS = ("#2563a8", "#c2571a", "#22805a", "#9c3d8f", "#8a6d00", "#b3304a", "#11808f", "#5a5f69")
_MOST_PANELS, _MOST_GROUPS = 12, 15
# Users' words are text, whatever dollar signs they hold.
_VERBATIM: dict[str, Any] = {"parse_math": False}


def _figure(width: float, height: float, count: int = 1, columns: int | None = None) -> tuple[Figure, Any]:
    """With `count` panels, in one row unless `columns` is fewer."""
    figure, columns = Figure((width, height), dpi=130, layout="constrained"), columns or count
    panels = [figure.add_subplot(-(-count // columns), columns, place + 1) for place in range(count)]
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color("#c5ccd4")
        axes.tick_params(colors=MUTED, labelsize=9)
    return figure, panels


def _short(text: str, most: int = 40) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _by_share(fitted: Fitted) -> list[int]:
    return np.argsort(-fitted.shares, kind="stable").tolist()


def topic_shares(model: Model, count: int = 30) -> Figure:
    """The largest topics, by their share of the corpus."""
    fitted = as_fitted(model)
    topics = _by_share(fitted)[:count][::-1]
    figure, (axes,) = _figure(9, 0.8 + 0.26 * len(topics))
    axes.barh(range(len(topics)), fitted.shares[topics], color=BLUE)
    axes.set_yticks(range(len(topics)), [f"{_short(fitted.names[topic])}  {topic}" for topic in topics], **_VERBATIM)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def topic_map(model: Model) -> Figure:
    """A circle for each topic: near those with like words, and as large as its share."""
    fitted = as_fitted(model)
    centres, radii = layout.topic_circles(fitted)
    figure, (axes,) = _figure(9.6, 6)
    for topic, (words, centre, radius) in enumerate(zip(fitted.top_words(1), centres, radii, strict=True)):
        axes.add_patch(Circle(centre, radius, facecolor=PALE, edgecolor=BLUE, linewidth=0.7, gid=f"circle-{topic}"))
        name = fitted.given_names.get(topic, words[0])
        axes.text(*centre, name, ha="center", va="center", fontsize=8.5, color=INK, gid=f"name-{topic}", **_VERBATIM)
    axes.set(xlim=(0, 1.6), ylim=(0, 1), aspect="equal")
    axes.set_axis_off()
    return figure


def topic_tree(model: Model) -> Figure:
    """The hierarchy: the more alike two topics are, the sooner their branches join."""
    from scipy.cluster.hierarchy import dendrogram

    fitted = as_fitted(model)
    labels = [f"{_short(name)}  {topic}" for topic, name in enumerate(fitted.names)]
    figure, (axes,) = _figure(9, 0.6 + 0.24 * len(labels))
    tree = (
        dendrogram(hierarchy(fitted), no_plot=True) if len(labels) > 1 else {"icoord": [], "dcoord": [], "leaves": [0]}
    )
    for places, distances in zip(tree["icoord"], tree["dcoord"], strict=True):
        axes.plot(distances, places, color=BLUE, linewidth=1.1)
    axes.set_yticks(
        5 + 10 * np.arange(len(labels)), [labels[topic] for topic in tree["leaves"]], color=INK, **_VERBATIM
    )
    axes.set(xlim=(0, None), ylim=(10 * len(labels), 0), xticks=[])
    axes.spines[["left", "bottom"]].set_visible(False)
    return figure


def _topics_to_show(result: Prevalence) -> list[int]:
    """Those with the largest findings, and then the largest."""
    by_share = result.table.groupby("topic")["share"].mean().sort_values(ascending=False).index
    return list(dict.fromkeys([*(finding.topic for finding in result.findings), *by_share]))[:_MOST_PANELS]


def _largest_groups(result: Prevalence, count: int) -> list[Any]:
    sizes = result.table.groupby(result.by, sort=False, observed=True)["documents"].sum()
    return sizes.index[sizes.rank(ascending=False, method="first") <= count].tolist()


def _draw_groups(axes: Any, rows: pd.DataFrame, column: str, marked: set[str | None]) -> None:
    labels, places = list(map(cell_text, rows[column])), np.arange(len(rows))
    colours = [COLOURS[1] if label in marked else BLUE for label in labels]
    axes.hlines(places, rows["low"], rows["high"], colours, linewidth=1.5)
    axes.scatter(rows["share"], places, 18, colours, clip_on=False)
    axes.set_yticks(places, [_short(label, 22) for label in labels], **_VERBATIM)
    axes.set(xlim=(0, None), ylim=(len(rows) - 0.4, -0.6))
    _as_percentages(axes.xaxis)


def _draw_periods(axes: Any, rows: pd.DataFrame, result: Prevalence, colour: str) -> Any:
    """The line breaks where periods have no document."""
    starts, is_few = rows[result.over].to_numpy(), len(rows) <= 60
    gaps = 1 + np.flatnonzero(np.diff(starts) > np.timedelta64(LONGEST_DAYS[str(result.period)], "D"))
    for run in np.split(np.arange(len(rows)), gaps):
        share, low, high = rows[["share", "low", "high"]].to_numpy()[run].T
        marker = "." if is_few or len(run) == 1 else ""
        (line,) = axes.plot(starts[run], share, color=colour, linewidth=1.3, marker=marker, markersize=4)
        axes.fill_between(starts[run], low, high, color=colour, alpha=0.18, linewidth=3 * (len(run) == 1))
    return line


def _as_percentages(axis: Any) -> None:
    axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")


def prevalence(result: Prevalence, topics: Sequence[int] | None = None) -> Figure:
    """A panel for each topic, with its shares and their intervals. `result` comes from `compare_topics`.

    By default it shows the twelve topics that differ most, and the largest groups.
    """
    table, topics = result.table, _topics_to_show(result) if topics is None else list(topics)
    if not topics or not set(topics) <= set(table["topic"]):
        raise InputError(f"give the numbers of some topics, from 0 to {table['topic'].max()}")
    groups = _largest_groups(result, len(COLOURS) if result.over else _MOST_GROUPS) if result.by else []
    table = table[table[result.by].isin(groups)] if result.by else table
    columns, height = min(3, len(topics)), 2.1 if result.over else 0.7 + 0.19 * len(groups)
    figure, panels = _figure(max(6, 3.6 * columns), 0.7 + height * -(-len(topics) // columns), len(topics), columns)
    lines = {}
    for axes, topic in zip(panels, topics, strict=True):
        rows = table[table["topic"] == topic]
        axes.set_title(_short(f"{topic}  {rows['name'].iloc[0]}", 36), fontsize=10, color=INK, loc="left", **_VERBATIM)
        if not result.over:
            _draw_groups(axes, rows, str(result.by), {found.group for found in result.findings if found.topic == topic})
            continue
        for group, colour in zip(groups or [None], COLOURS, strict=False):
            lines[group] = _draw_periods(axes, rows[rows[result.by] == group] if groups else rows, result, colour)
        axes.set_ylim(0, min(axes.get_ylim()[1], 1.6 * rows["share"].max() + 0.01))
        axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2, maxticks=6))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
        _as_percentages(axes.yaxis)
    caption = f"Share of the words{f' in each {result.period}' if result.over else ''}, with 95% intervals."
    caption += "" if result.over else " Orange marks a difference beyond chance."
    caption += f" The largest {len(groups)} of {len(result.groups):,} groups." * (len(groups) < len(result.groups))
    figure.supxlabel(caption, fontsize=9, color=MUTED)
    if groups and result.over:
        labels = [_short(cell_text(group), 22) for group in lines]
        legend = panels[0].legend(lines.values(), labels, frameon=False, fontsize=8)
        for label in legend.get_texts():
            label.set(**_VERBATIM)
    return figure


def word_map(model: Model, topics: Sequence[int] | None = None, count: int = 8) -> Figure:
    """The ATM paper's figure: some topics' top words, by PCA of their embeddings. By default the largest six."""
    fitted = as_fitted(model)
    placed = layout.word_points(fitted, list(topics or _by_share(fitted)[:6]), count)
    entries = [(place, topic, *entry) for place, topic in enumerate(placed) for entry in placed[topic]]
    points = np.array([entry[3] for entry in entries])
    points = 0.1 + 0.8 * (points - points.min(axis=0)) / (np.ptp(points, axis=0) + 1e-12)
    labels = layout.spread_labels(points, np.array([0.0078 * len(entry[2]) + 0.012 for entry in entries]), 0.034)
    figure, (axes,) = _figure(9.6, 6)
    for (place, topic, word, _), point, label in zip(entries, points, labels, strict=True):
        colour = COLOURS[place % len(COLOURS)]
        axes.plot(*zip(point, label, strict=True), color=colour, linewidth=0.5, alpha=0.3)
        axes.plot(
            *point, "o", color=colour, markersize=3.5, label=f"Topic {topic}" if word == placed[topic][0][0] else None
        )
        axes.text(*label, word, ha="center", va="center", fontsize=9, color=colour, **_VERBATIM)
    axes.set(xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[])
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=6, frameon=False, fontsize=9)
    return figure


def training_curves(model: Model) -> Figure:
    """A panel for each of the losses during training."""
    fitted = as_fitted(model)
    figure, panels = _figure(9.6, 2.6, len(fitted.history))
    for axes, (name, values) in zip(panels, fitted.history.items(), strict=True):
        group = max(1, len(values) // 200)
        means = values[: len(values) // group * group].reshape(-1, group).mean(axis=1)
        axes.plot(
            group * np.arange(1, len(means) + 1),
            means,
            color=BLUE,
            linewidth=1.3,
            marker="." if len(means) < 30 else "",
        )
        axes.set_title(name.replace("_", " ").capitalize().replace("Kl", "KL"), fontsize=10, color=INK)
        axes.set_xlabel("Iteration" if fitted.kind == "atm" else "Epoch", fontsize=9, color=MUTED)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return figure


def convergence(scores: Mapping[int, Sequence[float]], objective: str, maximize: bool) -> Figure:
    """A search's runs by trial, and the best median so far."""
    trials = sorted(scores)
    medians = [np.median(scores[trial]) for trial in trials]
    figure, (axes,) = _figure(7, 4)
    axes.plot(
        [t for t in trials for _ in scores[t]],
        [s for t in trials for s in scores[t]],
        ".",
        color="#a9b4c0",
        label="Run",
    )
    axes.plot(trials, medians, "o", color=BLUE, label="Trial's median")
    axes.step(
        trials,
        (np.maximum if maximize else np.minimum).accumulate(medians),
        where="post",
        color=COLOURS[1],
        label="Best so far",
    )
    axes.set(xlabel="Trial", ylabel=objective)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(frameon=False, fontsize=9)
    return figure
