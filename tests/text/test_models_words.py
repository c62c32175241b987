"""Lemmas and phrases through everything that uses a model's words."""

import itertools
from pathlib import Path

import numpy as np
import pytest

import octis_atm
from octis_atm import ATM, ETM
from octis_atm.cli import main
from octis_atm.formats.vectors import read_vectors
from octis_atm.metrics import Coherence
from octis_atm.settings import ETMSettings

PLACES = ["harbour", "bridge", "subway", "museum", "park", "taxi", "hotel"]
MONEY = ["loan", "mortgage", "deposit", "bond", "inflation", "lender", "credit"]
TEXTS = [
    *(f"The {a} and the {b} are in New York, as are the {c}s." for a, b, c in itertools.combinations(PLACES, 3)),
    *(f"The {a} and the {b} have interest rates, as do the {c}s." for a, b, c in itertools.combinations(MONEY, 3)),
]


@pytest.fixture(scope="module")
def model():
    return ATM(2, seed=0, progress=False).fit(TEXTS)


def test_a_theme_in_most_documents_is_the_largest_topic():
    fitted = ATM(4, seed=0, progress=False).fit(octis_atm.read(Path(__file__).parent / "samples" / "dominant.txt"))
    assert fitted.top_words(1)[np.argmax(fitted.topic_shares_)] == ["delivery"]


def test_phrases_lead_their_topics_and_are_kept_apart(model):
    assert sorted(model.top_words(1)) == [["New York"], ["interest rates"]]
    assert sorted(words.split(", ")[0] for words in model.topics_frame()["words"]) == ["New York", "interest rates"]


def test_a_saved_model_reads_text_alike_and_holds_no_folder(tmp_path):
    (tmp_path / "private-folder").mkdir()
    (tmp_path / "private-folder" / "mine.txt").write_text("taxi")
    for stop_words in (f"auto,{tmp_path}/private-folder/mine.txt", frozenset(["the", "taxi"])):
        fitted = ATM(2, seed=0, progress=False, stop_words=stop_words).fit(TEXTS)
        fitted.save("saved.model")
        assert b"private-folder" not in Path("saved.model").read_bytes()
        loaded = octis_atm.load("saved.model")
        assert "taxi" not in loaded.vocabulary_
        assert (loaded.count(TEXTS) != fitted.count(TEXTS)).nnz == 0


def test_tokens_in_lower_case_match(model):
    counts = model.count([["new_york", "Loans"]])
    assert {model.vocabulary_[column] for column in counts.indices} == {"New York", "loan"}


def test_coherence_of_plain_topics_finds_their_phrases():
    together, apart = ({"topics": [["New York", word]]} for word in ("Harbour", "loan"))
    assert Coherence(TEXTS, topk=2).score(together) > 0 > Coherence(TEXTS, topk=2).score(apart)


def test_a_model_of_a_prepared_folder_reads_raw_text(model, capsys):
    Path("texts.txt").write_text("\n".join(TEXTS))
    assert main(["prepare", "texts.txt", "-o", "folder"]) == 0
    prepared = ATM(2, seed=0, progress=False).fit(octis_atm.read("folder"))
    assert list(prepared.vocabulary_) == [word.replace(" ", "_") for word in model.vocabulary_]
    assert (prepared.count(TEXTS) != model.count(TEXTS)).nnz == 0
    model.save("raw.model")
    assert main(["evaluate", "raw.model", "folder"]) == 0
    assert "never occur" not in capsys.readouterr().err


def test_embeddings_of_phrases():
    words = [*PLACES, *MONEY, "new_york", "interest", "rates"]
    vectors = np.random.default_rng(0).normal(size=(len(words), 4))
    rows = (" ".join([word, *map(str, vector)]) for word, vector in zip(words, vectors, strict=True))
    Path("vectors.txt").write_text("\n".join(rows))
    matrix, _ = read_vectors(ETMSettings(embeddings_path="vectors.txt")).lookup(["New York", "interest rates"])
    np.testing.assert_allclose(matrix, [vectors[-3], vectors[-2:].mean(axis=0)], atol=1e-6)
    fitted = ETM(2, seed=0, num_epochs=1, progress=False).fit(TEXTS)
    assert fitted.nearest_words("Interest rate") == fitted.nearest_words("interest rates")
