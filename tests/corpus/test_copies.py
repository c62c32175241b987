import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from octis_atm.corpus.copies import first_distinct, originals, rarities
from octis_atm.text.tokens import Tokens


def stories(rng, count, length):
    return [[f"w{word}" for word in rng.zipf(1.2, length) % 5000] for _ in range(count)]


@given(st.integers(0, 10**6), st.integers(60, 300))
def test_lightly_edited_copies_are_found_and_nothing_else(seed, length):
    rng = np.random.default_rng(seed)
    first = stories(rng, 100, length)
    edited = [[word for word in first[row] if rng.random() < 0.95] + ["update"] for row in rng.integers(100, size=30)]
    counts = Tokens.from_lists([*first, *edited, first[7]]).count()
    assert originals(counts).tolist() == list(range(100))
    assert first_distinct(counts, rarities(counts), 200) == list(range(100))


def test_short_answers_all_count_but_are_shown_once():
    counts = Tokens.from_lists([["price"], ["too", "slow"]] * 20).count()
    assert len(originals(counts)) == 40
    assert first_distinct(counts, rarities(counts), 5) == [0, 1]


def test_retweets_count_once():
    tweets = stories(np.random.default_rng(0), 200, 14)
    assert len(originals(Tokens.from_lists(tweets + [tweets[3]] * 500).count())) == 200
