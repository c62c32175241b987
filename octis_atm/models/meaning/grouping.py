"""From many narrow topics to a few groups of documents that are near in meaning.

A grouping is an array with each document's group. Groups are numbered from 0, and none is empty.
"""

import numpy as np
from scipy.special import softmax

from octis_atm.fitted.meaning import memberships
from octis_atm.fitted.ranking import unit_rows
from octis_atm.models.agglomeration import agglomerate
from octis_atm.models.meaning.neighbours import Neighbourhood

_CENTRING_ROUNDS, _MOVING_ROUNDS, _MERGING_STAGES = 4, 6, 2
_WEIGHT_OF_COSINES, _WEIGHT_OF_TOPICS = 40.0, 0.2
_COST_OF_SIZE = 1.0  # without it, a large group takes in its small neighbours
_DECAY_OF_A_FAINT_LINK = 10.0


def _renumbered(groups: np.ndarray) -> np.ndarray:
    return np.unique(groups, return_inverse=True)[1]


def _centred(near: Neighbourhood, proportions: np.ndarray) -> np.ndarray:
    """Each topic draws the documents that lie near the mean of those it has."""
    by_words = _WEIGHT_OF_TOPICS * np.log(proportions + 0.01)
    for _ in range(_CENTRING_ROUNDS):
        cosines = near.smoothed @ unit_rows(proportions.T @ near.smoothed).T
        proportions = softmax(by_words + _WEIGHT_OF_COSINES / near.spread * cosines, axis=1) + 1e-9
    return _renumbered(near.averaged(proportions).argmax(axis=1))


def _split(near: Neighbourhood, groups: np.ndarray, count: int) -> np.ndarray:
    """At least `count` groups. The largest is halved between two of its members that are far apart."""
    groups = groups.copy()
    for new in range(groups.max() + 1, count):
        rows = np.flatnonzero(groups == np.bincount(groups).argmax())
        vectors = near.vectors[rows]
        first = vectors[(vectors @ vectors.mean(axis=0)).argmin()]
        second = vectors[(vectors @ first).argmin()]
        groups[rows[np.argsort(vectors @ (first - second), kind="stable")[: len(rows) // 2]]] = new
    return groups


def _moved(near: Neighbourhood, groups: np.ndarray) -> np.ndarray:
    """Each document moves to the group that holds most of its neighbours, for that group's size."""

    def leads(groups: np.ndarray) -> np.ndarray:
        shares = np.bincount(groups, near.degrees).astype(np.float32) / near.degrees.sum()
        return near.links_to(groups) / near.degrees[:, None] - _COST_OF_SIZE * shares

    scores = leads(groups)
    for _ in range(_MOVING_ROUNDS):
        chosen = scores.argmax(axis=1)
        while not (survives := np.isin(groups, chosen)).all():
            chosen = np.where(survives, chosen, groups)
        # The earlier scores still count, or two neighbours would swap groups for ever.
        groups, scores = chosen, (scores + leads(chosen)) / 2
    return groups


def _merged(near: Neighbourhood, groups: np.ndarray, count: int) -> np.ndarray:
    """Each merge joins the two groups that have the most links between them, for their sizes."""
    members = memberships(groups)
    links, sums = (members.T @ near.links_to(groups)).astype(np.float64), members.T @ near.vectors
    sizes, centres = links.sum(axis=1), unit_rows(sums)

    def costs(group: int) -> np.ndarray:
        # So that of groups with no link between them, the nearest merge first.
        faint = np.exp(_DECAY_OF_A_FAINT_LINK * np.float64(centres @ centres[group] - 1) / near.spread)
        return -(links[group] + faint) / (sizes[group] * sizes)

    def join(kept: int, gone: int) -> np.ndarray:
        for totals in (links, links.T, sums, sizes):
            totals[kept] += totals[gone]
        centres[kept] = unit_rows(sums[kept])
        return costs(kept)

    return agglomerate(np.stack([costs(group) for group in range(len(links))]), count, join)[groups]


def grouped(near: Neighbourhood, proportions: np.ndarray, count: int) -> np.ndarray:
    """Exactly `count` groups, from the documents' proportions of any number of topics."""
    groups = _split(near, _centred(near, proportions), count)
    for size in np.geomspace(groups.max() + 1, count, _MERGING_STAGES + 1)[1:].round().astype(int):
        groups = _merged(near, _moved(near, groups), size)
    return _moved(near, groups)
