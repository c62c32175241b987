"""The report's plots, as matplotlib figures. They need no screen and change no global state."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator, PercentFormatter

from octis_atm.analysis.hierarchy import hierarchy
from octis_atm.fitted.model import Fitted, Model, as_fitted
from octis_atm.report import layout
from octis_atm.report.plot_style import BLUE, COLOURS, INK, MUTED, PALE, VERBATIM, new_figure, short
from octis_atm.report.prevalence_plot import prevalence

__all__ = ["convergence", "prevalence", "topic_map", "topic_shares", "topic_tree", "training_curves", "word_map"]


def _by_share(fitted: Fitted) -> list[int]:
    return np.argsort(-fitted.shares, kind="stable").tolist()


def topic_shares(model: Model, count: int = 30) -> Figure:
    """The largest topics, by their share of the corpus."""
    fitted = as_fitted(model)
    topics = _by_share(fitted)[:count][::-1]
    figure, (axes,) = new_figure(9, 0.8 + 0.26 * len(topics))
    axes.barh(range(len(topics)), fitted.shares[topics], color=BLUE)
    axes.set_yticks(range(len(topics)), [f"{short(fitted.names[topic])}  {topic}" for topic in topics], **VERBATIM)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def topic_map(model: Model) -> Figure:
    """A circle for each topic: near those with like words, and as large as its share."""
    fitted = as_fitted(model)
    centres, radii = layout.topic_circles(fitted)
    figure, (axes,) = new_figure(9.6, 6)
    for topic, (words, centre, radius) in enumerate(zip(fitted.top_words(1), centres, radii, strict=True)):
        axes.add_patch(Circle(centre, radius, facecolor=PALE, edgecolor=BLUE, linewidth=0.7, gid=f"circle-{topic}"))
        name = fitted.given_names.get(topic, words[0])
        axes.text(*centre, name, ha="center", va="center", fontsize=8.5, color=INK, gid=f"name-{topic}", **VERBATIM)
    axes.set(xlim=(0, 1.6), ylim=(0, 1), aspect="equal")
    axes.set_axis_off()
    return figure


def topic_tree(model: Model) -> Figure:
    """The hierarchy: the more alike two topics are, the sooner their branches join."""
    from scipy.cluster.hierarchy import dendrogram

    fitted = as_fitted(model)
    labels = [f"{short(name)}  {topic}" for topic, name in enumerate(fitted.names)]
    figure, (axes,) = new_figure(9, 0.6 + 0.24 * len(labels))
    tree = (
        dendrogram(hierarchy(fitted), no_plot=True) if len(labels) > 1 else {"icoord": [], "dcoord": [], "leaves": [0]}
    )
    for places, distances in zip(tree["icoord"], tree["dcoord"], strict=True):
        axes.plot(distances, places, color=BLUE, linewidth=1.1)
    axes.set_yticks(5 + 10 * np.arange(len(labels)), [labels[topic] for topic in tree["leaves"]], color=INK, **VERBATIM)
    axes.set(xlim=(0, None), ylim=(10 * len(labels), 0), xticks=[])
    axes.spines[["left", "bottom"]].set_visible(False)
    return figure


def word_map(model: Model, topics: Sequence[int] | None = None, count: int = 8) -> Figure:
    """The ATM paper's figure: some topics' top words, by PCA of their embeddings. By default the largest six."""
    fitted = as_fitted(model)
    placed = layout.word_points(fitted, list(topics or _by_share(fitted)[:6]), count)
    entries = [(place, topic, *entry) for place, topic in enumerate(placed) for entry in placed[topic]]
    points = np.array([entry[3] for entry in entries])
    points = 0.1 + 0.8 * (points - points.min(axis=0)) / (np.ptp(points, axis=0) + 1e-12)
    labels = layout.spread_labels(points, np.array([0.0078 * len(entry[2]) + 0.012 for entry in entries]), 0.034)
    figure, (axes,) = new_figure(9.6, 6)
    for (place, topic, word, _), point, label in zip(entries, points, labels, strict=True):
        colour = COLOURS[place % len(COLOURS)]
        axes.plot(*zip(point, label, strict=True), color=colour, linewidth=0.5, alpha=0.3)
        axes.plot(
            *point, "o", color=colour, markersize=3.5, label=f"Topic {topic}" if word == placed[topic][0][0] else None
        )
        axes.text(*label, word, ha="center", va="center", fontsize=9, color=colour, **VERBATIM)
    axes.set(xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[])
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=6, frameon=False, fontsize=9)
    return figure


def training_curves(model: Model) -> Figure:
    """A panel for each of the losses during training."""
    fitted = as_fitted(model)
    figure, panels = new_figure(9.6, 2.6, len(fitted.history))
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
    figure, (axes,) = new_figure(7, 4)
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
