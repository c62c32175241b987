"""Where topics and words go on the maps."""

import numpy as np

from octis_atm.analysis.hierarchy import similarities
from octis_atm.fitted.model import Fitted

MOST_TOPICS_TO_ARRANGE = 150
_CELLS_TO_TRY = 400  # a small grid is arranged several times, and the best is kept
_PULL_OF_A_THEME, _PUSH = 0.4, 0.25


def principal_plane(points: np.ndarray) -> np.ndarray:
    """PCA to two dimensions."""
    left, values, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    plane = (left * values)[:, :2]
    return np.pad(plane, ((0, 0), (0, 2 - plane.shape[1])))


def _cells(count: int, columns: int) -> np.ndarray:
    """(cells, 2): the columns and rows of a grid with room for this many topics."""
    return np.stack(np.divmod(np.arange(-(-count // columns) * columns), columns)[::-1], axis=1)


def _affinities(similarity: np.ndarray, themes: np.ndarray) -> np.ndarray:
    """How much each pair of topics gains by being close. Strangers lose, which opens gaps between themes."""
    ranks = np.argsort(np.argsort(-similarity, axis=1, kind="stable"), axis=1)
    affinity = 1 / np.maximum(ranks, 1) + _PULL_OF_A_THEME * np.equal.outer(themes, themes) - _PUSH
    return (affinity + affinity.T) * (1 - np.eye(len(themes)))


def _improved(order: np.ndarray, affinity: np.ndarray, closeness: np.ndarray) -> np.ndarray:
    """Swaps the contents of two cells for as long as that gains anything. order[i] is the cell of topic i."""
    while True:
        near = closeness[np.ix_(order, order)]
        if_moved = affinity @ near
        gains = if_moved - if_moved.diagonal()[:, None] + affinity * near
        gains += gains.T
        first, second = np.unravel_index(gains.argmax(), gains.shape)
        if gains[first, second] < 1e-6:
            return order
        order[[first, second]] = order[[second, first]]


def grid_places(similarity: np.ndarray, themes: np.ndarray, columns: int, slack: float = 0.0) -> np.ndarray:
    """(topics, 2): a column and a row for each topic, with alike topics side by side.

    On a grid no label can hide another. `slack` adds empty cells, as a share of the topics.
    """
    count = len(similarity)
    cells = _cells(round(count * (1 + slack)), columns)
    affinity = np.pad(_affinities(similarity, themes), (0, len(cells) - count))
    squared = ((cells[:, None] - cells) ** 2).sum(axis=2)
    closeness = np.divide(1, squared, out=np.zeros(squared.shape), where=squared > 0)

    def arranged(seed: int) -> np.ndarray:
        # The first pass gathers the themes from afar, and the second chooses each topic's neighbours.
        order = np.random.default_rng(seed).permutation(len(cells))
        return _improved(_improved(order, affinity.clip(0), -np.sqrt(squared)), affinity, closeness)

    def worth(order: np.ndarray) -> float:
        return (affinity * closeness[np.ix_(order, order)]).sum()

    tries = int(np.clip(_CELLS_TO_TRY // len(cells), 1, 8))
    places = cells[max(map(arranged, range(tries)), key=worth)[:count]]
    return np.stack([np.unique(line, return_inverse=True)[1] for line in places.T], axis=1)


def topic_circles(fitted: Fitted) -> tuple[np.ndarray, np.ndarray]:
    """Centres and radii inside a 1.6 × 1 box: alike topics are near, and area is share."""
    count = fitted.num_topics
    columns = int(np.ceil(np.sqrt(count)))
    if count <= MOST_TOPICS_TO_ARRANGE:
        places = grid_places(similarities(fitted), np.arange(count), columns, slack=0.2)
    else:
        places = _cells(count, columns)[np.argsort(np.argsort(principal_plane(similarities(fitted))[:, 0]))]
    cell = np.array([1.6, 1.0]) / (places.max(axis=0) + 1)
    return (places + 0.5) * cell, 0.48 * cell.min() * np.sqrt(fitted.shares / (fitted.shares.max() or 1))


def word_points(fitted: Fitted, topics: list[int], count: int) -> dict[int, list[tuple[str, np.ndarray]]]:
    """The topics' top words, each under the first topic that has it, on the PCA plane of their embeddings."""
    top, owners = fitted.top_columns(count), {}
    for topic in reversed(topics):
        owners.update(dict.fromkeys(top[topic].tolist(), topic))
    points = principal_plane(fitted.word_embeddings[list(owners)].astype(np.float64))
    placed: dict[int, list[tuple[str, np.ndarray]]] = {topic: [] for topic in topics}
    for (column, topic), point in zip(owners.items(), points, strict=True):
        placed[topic].append((fitted.vocabulary[column], point))
    return placed


def spread_labels(anchors: np.ndarray, widths: np.ndarray, height: float) -> np.ndarray:
    """Centres for one-line labels in the unit square, each at the nearest free place to its anchor."""
    steps = np.stack(np.meshgrid(np.arange(-12, 13) * height, np.arange(-16, 17) * height / 2), axis=-1).reshape(-1, 2)
    steps = steps[np.argsort(np.linalg.norm(steps, axis=1), kind="stable")]
    centres = np.empty_like(anchors)
    for label, anchor in enumerate(anchors):
        options = anchor + steps
        inside = (np.abs(options - 0.5) < 0.5 - np.array([widths[label], height]) / 2).all(axis=1)
        gaps = np.abs(options[:, None] - centres[:label])
        clear = ((gaps[..., 0] >= (widths[label] + widths[:label]) / 2) | (gaps[..., 1] >= height)).all(axis=1)
        on_points = (np.abs(options[:, None] - anchors) < np.array([widths[label], height]) / 2).all(axis=2).any(axis=1)
        centres[label] = options[np.argmax(inside * (1 + clear * (2 + ~on_points)))]
    return centres
