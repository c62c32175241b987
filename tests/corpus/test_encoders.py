import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from corpora import themes_found

from octis_atm import ATM, ETM, InputError, load
from octis_atm.corpus import encoders
from octis_atm.settings.meaning import ENGLISH_ENCODER

sentence_transformers = pytest.importorskip("sentence_transformers", reason="needs the extra `meaning`")

QUICK = {"seed": 0, "num_iterations": 20}


def write_encoder(folder, words, seed):
    """A tiny untrained BERT that reads 24 tokens."""
    import transformers

    transformers.set_seed(seed)
    vocabulary = {word: place for place, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])}
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    config = transformers.BertConfig(vocab_size=len(vocabulary), max_position_embeddings=24, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    transformers.BertTokenizer(vocabulary, model_max_length=24).save_pretrained(folder)
    sentence_transformers.SentenceTransformer(str(folder)).save(str(folder))


@pytest.fixture(scope="module")
def encoder(tmp_path_factory, documents):
    write_encoder(folder := tmp_path_factory.mktemp("encoder"), sorted(set().union(*documents)), seed=0)
    return str(folder)


@pytest.fixture
def encoded(monkeypatch):
    """Every text that reaches an encoder, from a fresh start."""
    seen, original = [], encoders.SentenceEncoder._encode_whole

    def spy(self, texts):
        seen.extend(text for text in texts if text != encoders._PROBE)
        return original(self, texts)

    encoders._opened.clear()
    monkeypatch.setattr(encoders.SentenceEncoder, "_encode_whole", spy)
    return seen


def test_the_end_of_a_long_text_counts(encoder):
    opened = encoders.open_encoder(encoder, download=False)
    start, end = "ant0 " * 16, "bee0 " * 16
    whole, first, last, blank = opened.encode([start + end, start, end, "@ant0 <br> https://example.org/bee0"])
    np.testing.assert_allclose(whole, (first + last) / 2, atol=1e-5)
    assert not blank.any()
    assert "".join(opened._pieces(text := "cat1, dog2! " * 50)) == text


def test_each_text_is_encoded_once_and_nothing_is_written(encoder, texts, encoded):
    model = ATM(4, encoder=encoder, **QUICK).fit([*texts, texts[0]])
    np.testing.assert_allclose(model.transform(texts), model.document_topics_[:-1])
    assert sorted(encoded) == sorted(texts)
    assert len(themes_found(model.top_words(5))) == 4
    assert not list(Path().iterdir())


def test_a_cache_spares_the_next_process(encoder, texts, encoded):
    first = ATM(4, encoder=encoder, encoder_cache="kept/vectors", **QUICK).fit(texts)
    encoders._opened.clear()
    second = ATM(4, encoder=encoder, encoder_cache="kept/vectors", **QUICK).fit(texts)
    assert len(encoded) == len(texts)
    assert np.array_equal(first.document_topics_, second.document_topics_)
    assert Path("kept/vectors").stat().st_mode & 0o777 == 0o600
    second.save("a.model")
    assert load("a.model").encoder_cache is None
    Path("notes.txt").write_text(notes := "my notes " * 99)
    with pytest.raises(InputError, match="not a cache"):
        ATM(4, encoder=encoder, encoder_cache="notes.txt").fit(texts)
    assert Path("notes.txt").read_text() == notes


def test_a_saved_model_finds_its_encoder_and_no_other(encoder, texts, documents, monkeypatch):
    shutil.copytree(encoder, "mine")
    model = ATM(4, encoder="mine", **QUICK).fit(texts)
    model.save(path := Path("a.model").absolute())
    monkeypatch.chdir("mine")
    np.testing.assert_allclose(load(path).transform(texts), model.document_topics_, atol=1e-5)
    monkeypatch.chdir("..")
    write_encoder("mine", documents[0], seed=1)
    with pytest.raises(InputError, match="has changed"):
        load(path).transform(texts)


def test_a_saved_models_encoder_is_not_downloaded():
    with pytest.raises(InputError, match="not on this machine; download it with: hf download someone/absent"):
        encoders.reopen_encoder(encoders.EncoderIdentity("someone/absent", np.ones(3)))


def test_code_that_comes_with_an_encoder_never_runs(encoder, texts):
    shutil.copytree(encoder, "trap")
    Path("trap/custom.py").write_text(f"open({str(Path('sprung').absolute())!r}, 'w')\nclass Module: ...\n")
    modules = json.loads(Path("trap/modules.json").read_text())
    Path("trap/modules.json").write_text(json.dumps([modules[0] | {"type": "custom.Module"}]))
    with pytest.raises(InputError, match="cannot be opened"):
        ATM(4, encoder="trap").fit(texts)
    assert not Path("sprung").exists()


def test_given_vectors_must_be_the_encoders(encoder, texts):
    vectors = encoders.open_encoder(encoder, download=False).encode(texts)
    model = ATM(4, encoder=encoder, **QUICK).fit(texts, embeddings=vectors)
    np.testing.assert_allclose(model.transform(texts), model.document_topics_)
    with pytest.raises(InputError, match="are not those that"):
        model.fit(texts, embeddings=vectors[:, ::-1])
    with pytest.raises(InputError, match="needs the documents' text"):
        model.fit(model.count(texts))


def test_a_search_encodes_the_raw_text_once(cli, encoder, texts, encoded):
    Path("a.txt").write_text("\n".join(raw := [f"The {text}." for text in texts]))
    config = {
        "dataset": "a.txt", "model": "ATM", "objective": "TopicDiversity", "output": "out",
        "hyperparameters": {"num_topics": 4, "num_iterations": 10, "encoder": encoder},
        "trials": 2, "runs": 1, "finalists": 1, "final_runs": 2,
    }  # fmt: skip
    Path("search.yaml").write_text(yaml.safe_dump(config))
    assert cli("search", "search.yaml")[0] == 0
    assert sorted(encoded) == sorted(raw)
    assert load(next(Path("out").glob("*.model"))).fitted.meaning.encoder == encoder


def test_etm_takes_its_word_embeddings_from_the_encoder(encoder, documents):
    model = ETM(4, encoder=encoder, num_epochs=5, seed=0).fit(documents)
    vectors = encoders.open_encoder(encoder, download=False).encode(model.vocabulary_)
    assert np.corrcoef(model.word_embeddings_[:, :32].ravel(), (vectors - vectors.mean(axis=0)).ravel())[0, 1] > 0.999
    assert len(themes_found(model.top_words(5))) == 4
    with pytest.raises(InputError, match="not both"):
        ETM(encoder=encoder, embeddings_path="a.vec").fit(documents)


def test_a_real_encoder_groups_requests_that_share_no_word(data):
    table = pytest.importorskip("pandas").read_csv(data / "banking77/test.csv")
    table = table[table["category"].isin(["passcode_forgotten", "exchange_rate", "card_arrival"])]
    model = ATM(3, encoder=ENGLISH_ENCODER, seed=0).fit(table["text"])
    found = model.documents_frame([*table["text"], "I can't remember my login", "Bake the banana bread for an hour"])
    topics = found["topic"].fillna(-1).to_numpy()
    usual = table.assign(topic=topics[:-2]).groupby("category")["topic"].agg(lambda own: own.mode()[0])
    assert (usual[table["category"]].to_numpy() == topics[:-2]).mean() > 0.95
    assert usual.nunique() == 3
    assert topics[-2:].tolist() == [usual["passcode_forgotten"], -1]


def test_a_groups_own_name_does_not_reach_the_encoder(encoder, texts):
    groups = ["Zephyr", "Other", "Other"] * (len(texts) // 3)
    named = [
        f"@flyzed Zephyr's {text}" if group == "Zephyr" else text for text, group in zip(texts, groups, strict=True)
    ]
    model = ATM(4, encoder=encoder, **QUICK).fit(named)
    expected = model.prevalence(texts, by=groups)["share"]
    np.testing.assert_allclose(model.prevalence(named, by=groups)["share"], expected)
    assert not np.allclose(model.prevalence(named, by=groups, ignore=[])["share"], expected)
