"""ATM with given vectors. tests/corpus/test_encoders.py has the encoder."""

from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import yaml
from corpora import python
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import normalized_mutual_info_score as nmi

from octis_atm import ATM, ETM, InputError, load, read
from octis_atm.models.meaning.grouping import grouped
from octis_atm.models.meaning.neighbours import Neighbourhood

THEMES = np.array(["ant", "bee", "cat", "dog", "eel"])
SHARES = [0.5, 0.25, 0.15, 0.1]
QUICK = {"seed": 0, "num_iterations": 30, "progress": False}


def requests(size=400, seed=0, shares=SHARES):
    """Three words each, too few and too noisy to tell the theme, and a vector that does tell it."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(len(shares), size, p=shares)
    themes = np.where(rng.random((size, 3)) < 0.6, labels[:, None], rng.integers(4, size=(size, 3)))
    texts = [" ".join(f"{THEMES[theme]}{'abcdefghij'[rng.integers(10)]}x" for theme in row) for row in themes]
    return texts, np.eye(32)[labels] + rng.normal(0, 0.1, (size, 32)), labels


TEXTS, VECTORS, LABELS = requests()


@pytest.fixture(scope="module")
def model():
    return ATM(4, **QUICK).fit(TEXTS, embeddings=VECTORS)


def agreement(model, labels=LABELS):
    return nmi(labels, model.document_topics_.argmax(axis=1))


def test_vectors_find_what_the_words_cannot(model):
    assert agreement(model) > 0.97
    assert agreement(ATM(4, **QUICK).fit(TEXTS)) < 0.6


def test_words_and_shares_are_the_documents_own(model):
    assert [{word[:3] for word in words} for words in model.top_words(6)] == [{theme} for theme in THEMES[:4]]
    np.testing.assert_allclose(model.topic_shares_, np.bincount(LABELS) / len(LABELS), atol=0.025)
    assert model.topics_frame()["steadiness"].min() > 0.9


def test_new_documents_are_assigned_as_fitted_ones_are(model):
    texts, vectors, labels = requests(200, seed=1)
    assert (model.transform(texts, embeddings=vectors).argmax(axis=1) == labels).mean() > 0.98
    np.testing.assert_allclose(model.transform(TEXTS[:9], embeddings=VECTORS[:9]), model.document_topics_[:9])


def test_a_vector_is_enough_and_a_far_one_has_no_topic(model):
    vectors = [model.fitted.meaning.sums[2], np.eye(32)[9], np.zeros(32), np.zeros(32)]
    table = model.documents_frame(["unheard of", "banana bread", "", "dogax dogbx dogcx"], embeddings=vectors)
    assert table["topic"].fillna(-1).tolist() == [2, -1, -1, 3]
    assert model.no_topic_share_ < 0.03


def test_a_loose_topic_beside_a_tight_one_keeps_its_documents():
    vectors = np.where(LABELS[:, None] < 2, np.eye(32)[LABELS] + (VECTORS - np.eye(32)[LABELS]) / 10, VECTORS)
    assert ATM(4, **QUICK).fit(TEXTS, embeddings=vectors).no_topic_share_ < 0.03


def test_a_long_text_shows_both_its_topics(model):
    text = " ".join(f"{theme}{letter}x" for theme in THEMES[:2] for letter in "abcdefghij" * 4)
    assert model.transform([text], embeddings=[np.eye(32)[0] + 0.8 * np.eye(32)[1]])[0, :2].min() > 0.2


@pytest.mark.parametrize("change", [lambda v: 1e6 * v, lambda v: v + 2, lambda v: v[:, :4]], ids=str)
def test_the_encoders_scale_and_width_do_not_matter(change):
    assert agreement(ATM(4, **QUICK).fit(TEXTS, embeddings=change(VECTORS))) > 0.95


def test_copies_count_in_the_shares_and_take_no_topic():
    rows = np.r_[np.arange(400), np.repeat(np.flatnonzero(LABELS == 3)[:2], 100)]
    model = ATM(4, **QUICK).fit([TEXTS[row] for row in rows], embeddings=VECTORS[rows])
    assert agreement(model, LABELS[rows]) > 0.97
    assert model.topic_shares_[3] == pytest.approx(
        np.average(LABELS[rows] == 3, weights=model.document_lengths_), abs=0.03
    )


def test_a_sample_keeps_its_own_vectors():
    assert (
        agreement(
            ATM(4, max_documents=200, **QUICK).fit(["", *TEXTS], embeddings=[np.zeros(32), *VECTORS]), [0, *LABELS]
        )
        > 0.95
    )


def test_the_same_model_on_any_number_of_threads(model, threads):
    threads(3)
    assert np.array_equal(ATM(4, **QUICK).fit(TEXTS, embeddings=VECTORS).components_, model.components_)


def test_edits(model):
    theta = model.merge_topics([0, 1]).transform(TEXTS, embeddings=VECTORS)
    np.testing.assert_allclose(theta[:, 0], model.document_topics_[:, :2].sum(axis=1), atol=1e-5)
    topics = model.drop_topics([0]).documents_frame(TEXTS, embeddings=VECTORS)["topic"]
    assert (topics.isna() == (LABELS == 0)).mean() > 0.97


def test_prevalence(model):
    table = model.prevalence(TEXTS, by=np.where(LABELS == 1, "yes", "no"), embeddings=VECTORS)
    assert table.loc[table["share"].idxmax(), "topic"] == 1


def test_seed_words():
    model = ATM(4, **QUICK).fit(
        TEXTS, embeddings=VECTORS, seed_words={"cats": [f"cat{letter}x" for letter in "abcdefg"]}
    )
    assert model.topic_names_[3] == "cats"
    assert ((model.document_topics_.argmax(axis=1) == 3) == (LABELS == 2)).mean() > 0.95
    assert agreement(model) > 0.9


def test_new_documents_bring_a_new_topic():
    model = ATM(4, **QUICK).fit(TEXTS, embeddings=VECTORS)
    texts, vectors, labels = requests(200, seed=2, shares=[0.2, 0.2, 0.1, 0.1, 0.4])
    model.partial_fit(texts, embeddings=vectors)
    assert (model.document_topics_.argmax(axis=1).clip(0, 4) == labels).mean() > 0.95
    assert (model.transform(TEXTS, embeddings=VECTORS).argmax(axis=1) == LABELS).mean() > 0.97


def test_a_saved_model_needs_no_torch(model):
    model.save("a.model")
    assert np.array_equal(load("a.model").transform(TEXTS, embeddings=VECTORS), model.document_topics_)
    code = """
        import sys, numpy, octis_atm
        theta = octis_atm.load("a.model").transform(["catax"], embeddings=numpy.eye(32)[2:3])
        print(theta.argmax(), "torch" in sys.modules)
    """
    assert python(code).stdout.split() == ["2", "False"]


@pytest.fixture
def files():
    # Ids that repeat and a text with no word, so that only the right order can match the vectors.
    pd.DataFrame({"id": 7, "text": ["?", *TEXTS], "label": [0, *LABELS]}).to_csv("a.csv", index=False)
    np.save("a.npy", [np.ones(32), *VECTORS])


def test_commands(cli, files):
    options = "a.csv", "--embeddings", "a.npy"
    status, _, errors = cli("fit", *options, "-k", 4, "--seed", 0, "--num-iterations", 30, "-o", "a.model")
    assert status == 0
    assert "--encoder" not in errors
    assert cli("transform", "a.model", *options, "-o", "out.csv")[0] == 0
    assert (pd.read_csv("out.csv")["topic"][1:] == LABELS).mean() > 0.96
    assert cli("report", "a.model", *options, "-o", "a.html")[0] == 0
    assert "give these documents' embeddings" in cli("transform", "a.model", "a.csv")[2]
    assert cli("fit", *options, "-o", "a.npy", "--force")[0] != 0


def test_the_command_suggests_an_encoder_for_short_texts_only(cli, files, texts):
    Path("long.txt").write_text("\n".join(" ".join(TEXTS[row : row + 10]) for row in range(100)))
    assert cli("fit", "a.csv", "--num-iterations", 5)[2].count("--encoder sentence-transformers/") == 1
    assert "--encoder" not in cli("fit", "long.txt", "--num-iterations", 5)[2]


def test_a_search_matches_vectors_with_its_shuffled_documents(cli, files):
    config = {
        "dataset": {"path": "a.csv", "embeddings": "a.npy"}, "model": "ATM", "output": "out",
        "hyperparameters": {"num_topics": 4, "num_iterations": 20}, "objective": "TopicDiversity",
        "trials": 1, "runs": 1, "finalists": 1, "final_runs": 2,
    }  # fmt: skip
    Path("search.yaml").write_text(yaml.safe_dump(config))
    assert cli("search", "search.yaml")[0] == 0
    best = load(next(Path("out").glob("*.model")))
    assert [{word[:3] for word in words} for words in best.top_words(4)] == [{theme} for theme in THEMES[:4]]


@pytest.mark.parametrize(
    ("embeddings", "problem"),
    [
        (VECTORS[1:], "each of the 400 documents"),
        (VECTORS[:, 0], "each of the 400 documents"),
        (np.where(np.arange(400)[:, None] == 4, np.nan, VECTORS), "document 5 holds NaN"),
        (TEXTS, "array of numbers"),
        (sparse.csr_matrix(VECTORS), "dense array"),
        ("absent.npy", "No such file"),
        (np.ones((400, 3)), "of their own, which is 1"),
    ],
)
def test_bad_vectors_are_refused(embeddings, problem):
    with pytest.raises(InputError, match=problem):
        ATM(4, **QUICK).fit(TEXTS, embeddings=embeddings)


def test_vectors_are_never_ignored(model):
    np.save("objects.npy", np.array([{}] * 400), allow_pickle=True)
    for problem, call in {
        "only ATM": lambda: ETM(4).fit(TEXTS, embeddings=VECTORS),
        "settle=True": lambda: ATM(4, preset="paper").fit(TEXTS, embeddings=VECTORS),
        "without the documents' embeddings": lambda: ATM(4, **QUICK).fit(TEXTS).transform(TEXTS, embeddings=VECTORS),
        "all zeros": lambda: model.partial_fit(TEXTS[:3], embeddings=np.zeros((3, 32))),
        "3 columns": lambda: model.transform(TEXTS, embeddings=VECTORS[:, :3]),
        "allow_pickle": lambda: read(TEXTS, embeddings="objects.npy"),
    }.items():
        with pytest.raises(InputError, match=problem):
            call()


@given(st.integers(2, 60), st.integers(1, 20), st.integers(1, 30), st.integers(0, 99))
def test_there_are_always_as_many_groups_as_asked(size, count, parts, seed):
    rng, count = np.random.default_rng(seed), min(count, size - 1)
    vectors = np.eye(4, dtype=np.float32)[rng.integers(3, size=size)] + rng.normal(0, 0.01, (size, 4)).astype("f")
    near = Neighbourhood.of(vectors, count)
    assert np.unique(grouped(near, rng.dirichlet(np.ones(parts), size), count)).tolist() == list(range(count))


@given(st.integers(2, 400), st.integers(1, 40), st.integers(0, 99))
def test_the_neighbours_are_the_nearest_of_all_the_others(size, num_topics, seed):
    with mock.patch("octis_atm.models.meaning.neighbours._PAIRS_AT_ONCE", 5000):
        near = Neighbourhood.of(np.random.default_rng(seed).normal(size=(size, 5)).astype("f"), num_topics)
    cosines = near.vectors @ near.vectors.T - 3 * np.eye(size)
    highest = -np.sort(-cosines)[:, : near.neighbours.shape[1]]
    np.testing.assert_allclose(np.take_along_axis(cosines, near.neighbours, 1), highest, atol=1e-6)
