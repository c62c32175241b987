"""Shares, proportions and "no topic" against what was planted."""

from pathlib import Path

import numpy as np
import pytest
from corpora import planted

import octis_atm
from octis_atm import ATM

INPUTS = Path(__file__).parent.parent / "inputs"
SIZES = np.array([50, 25, 12, 6, 4, 2, 1]) / 100


def unequal_themes(seed, size=3000, length=50):
    """Half of a document's words are its theme's, such as "t3w17", and half are common to all."""
    rng, chances = np.random.default_rng(seed), 1 / np.arange(5, 155)
    themes = np.repeat(np.arange(len(SIZES)), np.rint(SIZES * size).astype(int))
    ranks, own = rng.choice(len(chances), (size, length), p=chances / chances.sum()), rng.random((size, length)) < 0.5
    documents = [
        [f"t{theme}w{rank}" if is_own else f"common{rank}" for rank, is_own in zip(*row, strict=True)]
        for theme, *row in zip(themes, ranks, own, strict=True)
    ]
    return documents, themes


@pytest.mark.parametrize("seed", range(3))
def test_themes_from_half_the_corpus_to_a_hundredth_get_their_sizes(seed):
    documents, themes = unequal_themes(seed)
    model = ATM(len(SIZES), seed=seed).fit(documents)
    assert [{word[:2] for word in words} for words in model.top_words()] == [{f"t{k}"} for k in range(len(SIZES))]
    np.testing.assert_allclose(model.topic_shares_, SIZES, rtol=0.1, atol=0.003)
    assert np.array_equal(model.document_topics_.argmax(axis=1), themes)
    assert np.median(model.document_topics_.max(axis=1)) > 0.9
    assert model.topics_frame()["steadiness"][:4].min() > 0.8
    two_thirds_and_a_third = model.transform([documents[0] + documents[1] + documents[-1]])[0]
    np.testing.assert_allclose(two_thirds_and_a_third[[0, -1]], [2 / 3, 1 / 3], atol=0.1)


def test_topics_that_split_one_theme_by_chance_are_unsteady():
    steadiness = ATM(12, seed=0).fit(planted(400)[0]).topics_frame()["steadiness"]
    assert steadiness.median() < ATM(4, seed=0).fit(planted(400)[0]).topics_frame()["steadiness"].min() - 0.2


@pytest.mark.parametrize("seed", range(5))
def test_reprints_take_no_topic(seed):
    model = ATM(4, seed=seed).fit(octis_atm.read(INPUTS / "reprints.txt"))
    themes = [
        "yeast loaf crust dough",
        "track freight tunnel signal",
        "hive nectar larva mite",
        "mast rudder buoy port",
    ]
    theta = model.transform(themes)
    assert sorted(theta.argmax(axis=1)) == [0, 1, 2, 3]
    assert theta.max(axis=1).min() > 0.6
    assert not any(word.startswith("wire") for words in model.top_words() for word in words)


def test_copies_count_fully_in_shares_and_are_shown_once():
    documents, _ = unequal_themes(0, size=1000)
    documents = documents[:750]  # two themes, of 500 and 250
    model = ATM(2, seed=0).fit(documents + [documents[-1]] * 750)
    np.testing.assert_allclose(model.topic_shares_, [1 / 3, 2 / 3], atol=0.03)
    assert model.typical_documents([documents[-1]] * 200 + documents[-9:], 1)["text"].is_unique


def test_typical_documents_differ():
    documents = octis_atm.read(INPUTS / "repeats.txt")
    shown = ATM(3, seed=0).fit(documents).typical_documents(documents, count=3)
    assert len(shown) > 3
    assert shown["text"].is_unique


def test_a_document_that_fits_nothing_has_no_topic_and_is_counted_apart():
    documents, _ = unequal_themes(0, size=1000)
    rng = np.random.default_rng(0)
    strays = [[f"stray{word}" for word in rng.integers(40_000, size=48)] + ["common1", "t0w90"] for _ in range(100)]
    model = ATM(7, seed=0).fit(documents)
    table = model.documents_frame(documents + strays)
    assert table["topic"].isna().tolist() == [False] * 1000 + [True] * 100
    assert table["fit"][1000:].max() < 0 < table["fit"][:1000].min()
    np.testing.assert_allclose(table.filter(regex=r"^topic_\d").sum(axis=1), 1)


def test_shares_are_the_words_of_documents_with_a_topic(data):
    titles = octis_atm.read(data / "M10")
    model = ATM(10, seed=0).fit(titles)
    table = model.documents_frame(titles)
    placed = table[table["topic"].notna()]
    by_hand = placed["words"] @ placed.filter(regex=r"^topic_\d") / table["words"].sum()
    np.testing.assert_allclose(model.topic_shares_, by_hand)
    assert model.no_topic_share_ == pytest.approx(1 - placed["words"].sum() / table["words"].sum())
    assert 0 < model.no_topic_share_ < 0.15


def test_the_paper_preset_gets_true_proportions():
    documents, labels = planted(120)
    quick = {"num_iterations": 250, "batch_size": 64, "generator_lr": 2e-3, "critic_lr": 5e-3, "gradient_penalty": 0.02}
    model = ATM(4, preset="paper", seed=0, **quick).fit(documents)
    assert [model.top_words(1)[topic][0][:3] for topic in model.document_topics_.argmax(axis=1)] == labels
    assert np.median(model.document_topics_.max(axis=1)) > 0.8


def test_words_outside_the_core_get_topics_and_embeddings():
    model = ATM(7, seed=0, core_words=300).fit(unequal_themes(0, size=1000)[0])
    assert model.word_embeddings_.any(axis=1).all()
    assert model.top_words(1)[model.transform([["t1w140", "t1w141", "t1w142"]]).argmax()][0].startswith("t1")
    assert all(word.startswith("t1") for word, _ in model.nearest_words("t1w140", 5))
