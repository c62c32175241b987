"""Where topics and words go on the maps."""

import numpy as np

from octis_atm.fitted.model import Fitted

_LAYOUT_STEPS = 300
_MOST_TOPICS_TO_ARRANGE = 400  # beyond this, the quadratic steps are skipped


def principal_plane(points: np.ndarray) -> np.ndarray:
    """PCA to two dimensions."""
    left, values, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    plane = (left * values)[:, :2]
    return np.pad(plane, ((0, 0), (0, 2 - plane.shape[1])))


def topic_circles(fitted: Fitted) -> tuple[np.ndarray, np.ndarray]:
    """Centres and radii inside a 1.6 × 1 box: alike topics are near, and area is share."""
    roots = np.sqrt(fitted.topic_words)
    roots -= roots.mean(axis=0)
    roots /= np.linalg.norm(roots, axis=1, keepdims=True) + 1e-12
    similarity, count = roots @ roots.T, fitted.num_topics
    centres = principal_plane(similarity) + np.random.default_rng(0).normal(0, 1e-3, (count, 2))
    if 8 <= count <= _MOST_TOPICS_TO_ARRANGE:
        from sklearn.manifold import TSNE

        arrangement = TSNE(
            perplexity=min(10, count / 3), metric="precomputed", init=centres * 1e-4, learning_rate=20, method="exact"
        )
        centres = arrangement.fit_transform(np.sqrt(np.maximum(0, 1 - similarity))).astype(np.float64)
    box, radii = np.array([1.6, 1.0]), np.sqrt(fitted.shares * 0.2 / np.pi)
    centres = box * (0.1 + 0.8 * (centres - centres.min(axis=0)) / (np.ptp(centres, axis=0) + 1e-12))
    clearance = radii[:, None] + radii + min(0.06, 0.4 / count**0.5)
    for _ in range(_LAYOUT_STEPS if count <= _MOST_TOPICS_TO_ARRANGE else 0):
        offsets = centres[:, None] - centres
        distances = np.linalg.norm(offsets, axis=2) + 1e-9
        centres += 0.3 * (offsets * (np.maximum(0, clearance - distances) / distances)[:, :, None]).sum(axis=1)
        centres = centres.clip(radii[:, None] + 0.04, box - radii[:, None] - 0.04)
    return centres, radii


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
