"""The index and the measures, against plain counting and the published reference values."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from octis_atm.metrics import measures
from octis_atm.metrics.index import CoherenceIndex
from octis_atm.text.tokens import Tokens

EPSILON = 1e-12


def test_reference_counts():
    index, topics = CoherenceIndex(Tokens.from_lists([list("ABCBACC")])), [list("ABC")]

    def listed(counted):
        (counts,), _ = counted
        return [*counts.diagonal(), counts[0, 1], counts[0, 2], counts[1, 2]]

    assert listed(index.in_windows(topics, 3)) == [4, 4, 5, 3, 4, 4]
    assert listed(index.in_windows(topics, 3, forget_repeats=True)) == [4, 2, 5, 1, 4, 2]
    assert listed(index.in_contexts(topics, 2)) == [2, 2, 3, 2, 4, 3]


def brute_force(documents, topic, name, gamma, min_count):
    if name == "C_A":
        total = sum(max(1, len(d) - 4) for d in documents)

        def count(a, b):
            if a == b:
                return sum(d.count(a) for d in documents)
            return sum(x == a and y == b for d in documents for i, x in enumerate(d) for y in d[max(0, i - 5) : i + 6])
    else:
        size = {"NPMI": 10, "UCI": 10, "C_P": 70, "C_V": 110, "UMass": 10**6}[name]
        windows = [set(d[start : start + size]) for d in documents for start in range(max(1, len(d) - size + 1))]
        total = len(windows)

        def count(a, b):
            return sum(a in window and b in window for window in windows)

    p = {(a, b): n / total if (n := count(a, b)) >= min_count else 0 for a in topic for b in topic}

    def pmi(a, b):
        return math.log((p[a, b] + EPSILON) / (p[a, a] * p[b, b])) if p[a, a] and p[b, b] else 0

    def npmi(a, b):
        return pmi(a, b) / -math.log(p[a, b] + EPSILON)

    def cosine(u, v):
        return np.dot(u, v) / np.linalg.norm(u) / np.linalg.norm(v) if any(u) and any(v) else 0

    def fitelson(i, j):
        a = p[i, j] / p[j, j] if p[j, j] else 0
        b = (p[i, i] - p[i, j]) / (1 - p[j, j]) if p[j, j] != 1 else 0
        return (a - b) / (a + b) if a + b else 0

    vectors = {a: [npmi(a, b) ** gamma for b in topic] for a in topic}
    ranked, pairs = [(i, j) for j, i in itertools.combinations(topic, 2)], list(itertools.permutations(topic, 2))
    scores = {
        "UMass": lambda: [math.log((p[i, j] + EPSILON) / p[j, j]) if p[i, i] and p[j, j] else 0 for i, j in ranked],
        "UCI": lambda: [pmi(*pair) for pair in pairs],
        "NPMI": lambda: [npmi(*pair) for pair in pairs],
        "C_P": lambda: [fitelson(*pair) for pair in ranked],
        "C_A": lambda: [cosine(vectors[a], vectors[b]) for a, b in pairs],
        "C_V": lambda: [cosine(vectors[a], np.sum(list(vectors.values()), axis=0)) for a in topic],
    }
    return np.mean(scores[name]())


@pytest.mark.parametrize("name", measures.PALMETTO)
@given(
    seed=st.integers(0, 9999),
    lengths=st.lists(st.sampled_from([0, 1, 4, 10, 11, 71, 130]), min_size=1, max_size=5),
    gamma=st.integers(1, 2),
    min_count=st.sampled_from([0, 3]),
)
def test_palmetto_equals_brute_force(name, seed, lengths, gamma, min_count):
    rng = np.random.default_rng(seed)
    documents = [[str(word) for word in rng.geometric(0.2, length)] for length in lengths]
    topics = [[str(word) for word in rng.permutation(14)[:size]] for size in (5, 3, 5)]
    scores = measures.PALMETTO[name].per_topic(
        CoherenceIndex(Tokens.from_lists(documents)), topics, None, gamma, min_count
    )
    np.testing.assert_allclose(scores, [brute_force(documents, t, name, gamma, min_count) for t in topics], atol=1e-9)


@given(st.floats(-1, 1), st.floats(0.01, 1), st.floats(0.01, 1))
def test_quality_never_rewards_repeats(coherence, one, other):
    repetitive, varied = sorted([one, other])
    assert measures.quality(coherence, repetitive) <= measures.quality(coherence, varied)
    assert coherence < 0 or measures.quality(coherence, varied) == coherence * varied
