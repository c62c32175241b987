import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest
from corpora import THEMES, themes_found
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

from octis_atm import ATM, ETM, InputError, load
from octis_atm.formats import vectors as vector_files

WORDS = [f"{theme}{rank}" for theme in THEMES for rank in range(25)]  # ranks from 20 are in no document
MATRIX = (np.repeat(np.eye(4, 6), 25, axis=0) + np.random.default_rng(0).normal(0, 0.1, (100, 6))).astype(np.float32)


def keyed(words=WORDS, matrix=MATRIX):
    vectors = KeyedVectors(matrix.shape[1])
    vectors.add_vectors(words, matrix)
    return vectors


def lines():
    return [" ".join([word, *map(str, row)]) for word, row in zip(WORDS, MATRIX, strict=True)]


WRITERS = {
    "text.vec": lambda path: keyed().save_word2vec_format(path),
    "binary.bin": lambda path: keyed().save_word2vec_format(path, binary=True),
    "binary.txt": lambda path: keyed().save_word2vec_format(path, binary=True),
    "binary.bin.gz": lambda path: keyed().save_word2vec_format(path, binary=True),
    "text.vec.bz2": lambda path: keyed().save_word2vec_format(path),
    "glove.txt": lambda path: Path(path).write_text("\n".join(lines()) + "\n"),
    "glove.txt.gz": lambda path: Path(path).write_bytes(gzip.compress("\r\n".join(lines()).encode())),
    "upper.vec": lambda path: keyed([word.upper() for word in WORDS]).save_word2vec_format(path),
    "keyedvectors": lambda path: keyed().save(path),
    "pickle": lambda path: Path(path).write_bytes(pickle.dumps(lines())),
}


def fit(documents, **options):
    return ETM(num_topics=4, num_epochs=5, seed=0, **options).fit(documents)


@pytest.mark.parametrize("name", WRITERS)
def test_a_path_alone_is_used_at_the_files_width(documents, name, capsys):
    WRITERS[name](name)
    model = fit(
        documents, embeddings_path=Path(name), embedding_size=300, embeddings_type="auto" if "." in name else name
    )
    np.testing.assert_allclose(model.word_embeddings_, keyed()[model.vocabulary_], rtol=1e-6)
    assert model.settings_["embedding_size"] == model.topic_embeddings_.shape[1] == 6
    assert model.coverage_ == {"words": 1, "tokens": 1}
    assert "covers 100.0% of the words" in capsys.readouterr().err
    assert len(themes_found(model.top_words(8))) == 4


def test_octis_arguments_name_the_format(documents):
    WRITERS["glove.txt"]("glove.txt")
    options = {"embeddings_type": "word2vec", "binary_embeddings": False, "headerless_embeddings": True}
    model = fit(documents, embeddings_path="glove.txt", train_embeddings=False, **options)
    np.testing.assert_allclose(model.word_embeddings_, keyed()[model.vocabulary_], rtol=1e-6)


def test_fine_tuning_starts_from_the_file(documents):
    WRITERS["text.vec"]("text.vec")
    model = fit(documents, embeddings_path="text.vec", train_embeddings=True)
    assert 0.001 < np.abs(model.word_embeddings_ - keyed()[model.vocabulary_]).max() < 0.2


@pytest.mark.parametrize(
    ("name", "coverage"), [("lee_fasttext.vec", 0.3), ("lee_fasttext.bin", 0.3), ("lee_fasttext_new.bin", 0.99)]
)
def test_real_fasttext_files(name, coverage):
    model = fit(Path(datapath("lee_background.cor")), embeddings_path=datapath(name))
    assert model.coverage_["words"] > coverage
    assert model.settings_["embedding_size"] == 10


def test_an_atm_models_embeddings(documents):
    atm = ATM(4, seed=0, num_iterations=100).fit(documents)
    atm.save("atm.model")
    assert np.array_equal(fit(documents, embeddings_path="atm.model").word_embeddings_, atm.word_embeddings_)


def test_missing_words_get_vectors_from_their_use(documents):
    kept = [place for place, word in enumerate(WORDS) if word != "cat0"]
    keyed([WORDS[place] for place in kept], MATRIX[kept]).save_word2vec_format("gap.vec")
    model = fit(documents, embeddings_path="gap.vec")
    assert model.coverage_["words"] == pytest.approx(79 / 80)
    assert model.coverage_["tokens"] < 0.97
    assert all(word.startswith("cat") for word, _ in model.nearest_words("cat0", 5))


RUINOUS = {
    "one vector for most words": (WORDS, np.where(np.arange(100)[:, None] % 25 < 2, MATRIX, 1)),
    "two words": (WORDS[:2], MATRIX[:2]),
    "noise": (WORDS, np.random.default_rng(1).normal(size=(100, 6))),
}


@pytest.mark.parametrize("fault", RUINOUS)
def test_vectors_that_cannot_tell_the_themes_apart_are_supplemented(documents, fault, capsys):
    keyed(*RUINOUS[fault]).save_word2vec_format("poor.vec")
    options = {"embeddings_path": "poor.vec", "settle": False}
    model = fit(documents, **options)
    assert len(themes_found(model.top_words(8))) == 4
    assert model.settings_["supplement_embeddings"]
    assert "its own were added" in capsys.readouterr().err
    assert len(model.unseen_words()) == 4
    assert len(themes_found(fit(documents, supplement_embeddings=False, **options).top_words(8))) < 4


@pytest.mark.parametrize("supplement", [False, True])
def test_ranks_words_that_the_corpus_never_uses(documents, supplement):
    WRITERS["text.vec"]("text.vec")
    fit(documents, embeddings_path="text.vec", supplement_embeddings=supplement).save("etm.model")
    model = load("etm.model")
    for seen, unseen in zip(model.top_words(1), model.unseen_words(5), strict=True):
        assert set(unseen) == {f"{seen[0][:3]}{rank}" for rank in range(20, 25)}
    assert {words[0] for words in model.unseen_words(1, ["ant22", "bee22", "ant0", "zebra"])} == {"ant22", "bee22"}
    with pytest.raises(InputError, match="need given embeddings"):
        fit(documents).unseen_words()


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung"),)


@pytest.mark.parametrize("protocol", [0, 2, 5])
@pytest.mark.parametrize("kind", ["auto", "word2vec", "glove", "fasttext", "model"])
def test_a_pickle_is_never_loaded_unless_named(documents, kind, protocol):
    Path("vectors.bin").write_bytes(pickle.dumps(Trap(), protocol))
    with pytest.raises(InputError, match="can run code" if protocol and kind == "auto" else r"vectors\.bin"):
        fit(documents, embeddings_path="vectors.bin", embeddings_type=kind)
    assert not Path("sprung").exists()


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("1 2\nzebra 1 2\n", "none of the corpus's words"),
        ("3 2\nant0 1 2\n", "cannot be read"),
        ("ant0 1 2\nant1 1 2 3\n", "cannot be read"),
        ("ant0 nan 2\n", "not finite"),
        ("", "cannot be read"),
        (None, "not a file"),
    ],
)
def test_useless_vectors_are_refused(documents, content, problem):
    if content is not None:
        Path("bad.vec").write_text(content)
    with pytest.raises(InputError, match=problem):
        fit(documents, embeddings_path="bad.vec")


def test_a_file_is_read_once_until_it_changes(documents):
    WRITERS["text.vec"]("text.vec")
    before = vector_files._read.cache_info().misses
    for _ in range(2):
        fit(documents, embeddings_path="text.vec")
    assert vector_files._read.cache_info().misses == before + 1
    keyed(matrix=MATRIX[:, :5]).save_word2vec_format("text.vec")
    assert fit(documents, embeddings_path="text.vec").word_embeddings_.shape[1] == 5
