"""The geometry of the page's map and lines. Their labels are HTML, so they stay legible at any width."""

from typing import NamedTuple

import numpy as np

from octis_atm.analysis.hierarchy import similarities
from octis_atm.fitted.model import Fitted
from octis_atm.report.contents import Theme, Topic
from octis_atm.report.layout import MOST_TOPICS_TO_ARRANGE, grid_places

_WIDE_COLUMNS, _NARROW_COLUMNS = 8, 3
_SLACK = 0.35
_POINTS_IN_A_CURVE = 100


class Spot(NamedTuple):
    topic: Topic
    wide: list[int]  # its column and row
    narrow: list[int]  # the same on a phone
    size: float  # its diameter, beside the largest


class Curve(NamedTuple):
    name: str
    points: str
    first: float
    last: float
    steps: int


def map_spots(fitted: Fitted, themes: list[Theme]) -> list[Spot]:
    """The largest topics, in reading order."""
    theme_of = {topic: place for place, theme in enumerate(themes) for topic in theme.topics}
    topics = sorted(theme_of, key=lambda topic: -topic.share)[:MOST_TOPICS_TO_ARRANGE]
    numbers, groups = [topic.number for topic in topics], np.array([theme_of[topic] for topic in topics])
    similarity = similarities(fitted)[np.ix_(numbers, numbers)]
    columns = min(_WIDE_COLUMNS, int(np.ceil(np.sqrt(1.6 * len(topics)))))
    wide = grid_places(similarity, groups, columns, _SLACK).tolist()
    narrow = grid_places(similarity, groups, _NARROW_COLUMNS).tolist()
    sizes = np.sqrt([topic.share / (topics[0].share or 1) for topic in topics])
    return sorted(map(Spot, topics, wide, narrow, sizes), key=lambda spot: spot.wide[::-1])


def points(across: np.ndarray, up: np.ndarray) -> str:
    """For an SVG line in a box of 100 by 100, from coordinates between 0 and 1."""
    return " ".join(f"{100 * x:.1f},{100 * (1 - y):.1f}" for x, y in zip(across, up, strict=True))


def training_curves(fitted: Fitted) -> list[Curve]:
    curves = []
    for name, losses in sorted(fitted.history.items()):
        if len(losses) > 1:
            means = np.array([part.mean() for part in np.array_split(losses, min(len(losses), _POINTS_IN_A_CURVE))])
            line = points(np.linspace(0, 1, len(means)), (means - means.min()) / (np.ptp(means) or 1))
            curves.append(Curve(name, line, losses[0], losses[-1], len(losses)))
    return curves
