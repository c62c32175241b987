"""What every model promises."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from corpora import QUICK, planted, themes_found
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import octis_atm
from octis_atm import InputError

pytestmark = pytest.mark.filterwarnings("ignore::octis_atm.TrainingWarning")


@pytest.fixture(params=QUICK)
def kind(request):
    return request.param


@pytest.fixture
def make(kind, device):
    defaults = {"num_topics": 4, "seed": 0, "device": device, **QUICK[kind]}
    return lambda **options: getattr(octis_atm, kind.upper())(**defaults | options)


def octis_dataset(corpus, vocabulary=None, **metadata):
    vocabulary = vocabulary or sorted({word for words in corpus for word in words})
    metadata = {name.replace("_", "-"): value for name, value in metadata.items()}
    return pytest.importorskip("octis.dataset.dataset").Dataset(corpus, vocabulary, None, metadata)


def check_output(output, vocabulary, topics, training, test):
    matrix = output["topic-word-matrix"]
    assert matrix.shape == (topics, len(vocabulary))
    assert matrix.dtype == np.float64
    assert matrix.round(7).min() > 0
    np.testing.assert_allclose(matrix.sum(axis=1), 1)
    for row, words in zip(matrix, output["topics"], strict=True):
        assert [row[vocabulary.index(word)] for word in words] == sorted(row, reverse=True)[: len(words)]
    for name, count in (("topic-document-matrix", training), ("test-topic-document-matrix", test)):
        assert output[name].shape == (topics, count)
        np.testing.assert_allclose(output[name].sum(axis=0), 1)
        assert (output[name] > 0).all()


@pytest.mark.parametrize("name", ["ATM", "ETM", "LEM"])
def test_defaults_recover_planted_topics(name, device):
    documents, labels = planted()
    model = getattr(octis_atm, name)(num_topics=4, seed=0, device=device).fit(documents)
    assert len(themes_found(model.top_words())) == 4
    assert [model.top_words(1)[topic][0][:3] for topic in model.document_topics_.argmax(axis=1)] == labels
    np.testing.assert_allclose(model.topic_shares_, 0.25, atol=0.03)


def test_octis_output(make, dataset):
    from octis.models.model import AbstractModel

    model = make()
    output = model.train_model(dataset, {"num_topics": np.int64(3)}, 7)
    assert isinstance(model, AbstractModel)
    assert set(map(len, output["topics"])) == {7}
    check_output(output, dataset.get_vocabulary(), 3, 160, 40)
    assert model.hyperparameters["num_topics"] == 4, "a call's hyperparameters must not stay"
    assert not list(Path().iterdir()), "training must write nothing"
    model.partitioning(False)
    output = model.train_model(dataset)
    assert output["topic-document-matrix"].shape == (4, 240)
    assert "test-topic-document-matrix" not in output


def test_the_test_partition_and_labels_never_affect_training(make, documents):
    vocabulary = sorted({word for words in documents for word in words})
    outputs = [
        make().train_model(octis_dataset(corpus, vocabulary, last_training_doc=160, last_validation_doc=200))
        for corpus in (documents, documents[:200] + [["ant0"] * 99] * 9)
    ]
    assert np.array_equal(*(output["topic-word-matrix"] for output in outputs))
    assert np.array_equal(make().fit(documents).components_, make().fit(documents, planted()[1]).components_)


def test_odd_documents_and_words(make, documents):
    odd = [[], ["unknown"], ["ant0"], ["NASA", "e-mail", "हिन्दी", "null"] * 50]
    corpus = odd + documents + odd + [["only_in_test"]]
    vocabulary = [*sorted({word for words in corpus for word in words} - {"unknown"}), "nowhere"]
    model = make()
    output = model.train_model(octis_dataset(corpus, vocabulary, last_training_doc=244), {}, len(vocabulary))
    check_output(output, vocabulary, 4, 244, 5)
    np.testing.assert_allclose(output["topic-document-matrix"][:, :2], 0.25)
    np.testing.assert_allclose(output["test-topic-document-matrix"][:, [0, 1, 4]], 0.25)
    assert all(words[-2:] == ["only_in_test", "nowhere"] for words in output["topics"])
    assert model.count([["NASA", "nasa", "e-mail", "हिन्दी"]]).sum() == 3


def test_one_word_documents_and_no_partitions(make):
    corpus = [[word] for word in "abcdef" * 9]
    output = make(num_topics=9).train_model(octis_dataset(corpus, last_training_doc=54))
    check_output(output, list("abcdef"), 9, 54, 0)


@pytest.mark.parametrize("topics", [1, 2, 150])
def test_any_number_of_topics(make, documents, topics):
    assert make(num_topics=topics).fit_transform(documents[:30]).shape == (30, topics)


def test_seeds(make, dataset):
    def matrices(model, calls):
        return [model.train_model(dataset, {"num_topics": k})["topic-word-matrix"] for k in calls]

    first, _, second = matrices(make(), [6, 5, 6])
    assert not np.array_equal(first, second), "repeats of a trial must differ"
    assert all(map(np.array_equal, matrices(make(), [6, 6]), [first, second]))
    assert np.array_equal(make(num_topics=6).fit(dataset).components_, first)
    unseeded = make(seed=None, num_topics=6).fit(dataset)
    assert not np.array_equal(unseeded.components_, first)
    assert np.array_equal(
        make(seed=unseeded.settings_["seed"], num_topics=6).fit(dataset).components_, unseeded.components_
    )


def test_threads_change_nothing(make, threads):
    counts = sparse.random(700, 3000, 0.03, random_state=0, data_rvs=lambda size: np.arange(size) % 5 + 1)
    results = []
    for count in (1, 3):
        threads(count)
        results.append(make(num_topics=21).fit_transform(counts))
    with ThreadPoolExecutor(2) as pool:
        results += pool.map(lambda _: make(num_topics=21).fit_transform(counts), range(2))
    assert all(np.array_equal(results[0], other) for other in results)


def test_values_as_the_dashboard_sends_them(make, dataset):
    model = make()
    model.hyperparameters.update({"num_topics": "3", "progress": "false", "device": np.str_("cpu")})
    assert len(model.train_model(dataset)["topics"]) == 3
    recorded = make(num_topics=np.int64(3)).hyperparameters
    assert json.loads(json.dumps(recorded)) == recorded


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"num_topic": 3}, "unknown hyperparameter 'num_topic'; did you mean 'num_topics'"),
        ({"num_topics": 0}, "num_topics: input should be greater"),
        ({"num_topics": 2.5}, "num_topics"),
        ({"num_topics": 10**9}, "num_topics: input should be less"),
        ({"device": "cuda:99"}, "cuda:99"),
        ({"device": "gpu"}, "device: 'gpu'"),
    ],
    ids=str,
)
def test_bad_hyperparameters_are_named(make, dataset, options, problem):
    with pytest.raises(InputError, match=problem):
        make(**options).fit(dataset)
    with pytest.raises(InputError, match=problem):
        make().train_model(dataset, options)


@pytest.mark.parametrize(
    ("documents", "problem"),
    [
        ([], "no documents"),
        (["", "the of"], "no word is left"),
        ("one string", "list of documents"),
        ([["a", "b"], "c d"], "document 1: expected a list of tokens"),
        (["a b", 3], "document 1: expected a string"),
        ([[1, 2]], "tokens that are strings"),
        (np.array([[1.0, -1.0]]), "negative"),
        (np.array([[1.0, np.nan]]), "NaN"),
        (np.zeros((3, 3)), "nothing to learn"),
    ],
    ids=repr,
)
def test_bad_documents_are_named(make, documents, problem):
    with pytest.raises(InputError, match=problem):
        make().fit(documents)


def test_every_form_of_input_gives_one_model(make, documents, texts):
    vectorizer = CountVectorizer().fit(texts)
    counts, words = vectorizer.transform(texts), vectorizer.get_feature_names_out()
    expected = make().fit(documents)
    forms = [
        make(max_df=1.0, min_df=1).fit(texts),
        make(max_df=1.0, min_df=1).fit(pd.DataFrame({"Text": texts})),
        make().fit(iter(documents)),
        make().fit(counts, vocabulary=words),
        make().fit(counts.toarray(), vocabulary=vectorizer.vocabulary_),
        make().fit(pd.DataFrame(counts.toarray(), columns=words)),
    ]
    for model in forms:
        assert model.vocabulary_ == expected.vocabulary_
        assert np.array_equal(model.components_, expected.components_)
        shouting = [f"({text.upper().replace(' ', ', ')})" for text in texts]
        shuffled = pd.DataFrame(counts.toarray(), columns=words).iloc[:, ::-1]
        for form in (documents, pd.Series(texts), shouting, counts.tocoo(), shuffled):
            assert np.array_equal(model.transform(form), expected.document_topics_)
    with pytest.raises(InputError, match="79 columns"):
        expected.transform(counts[:, 1:])
    with pytest.raises(InputError, match="without a vocabulary"):
        make().fit(counts).transform(texts)


def test_empty_rows_change_nothing(make, texts):
    padded = ["", *texts[:99], "42", *texts[99:], None]
    assert np.array_equal(make().fit(padded).components_, make().fit(texts).components_)


def test_a_documents_result_does_not_depend_on_its_batch(make, documents):
    model = make(num_topics=19).fit(documents)
    together = model.transform(documents * 10)
    assert np.array_equal(together[-240:], together[:240])
    assert np.array_equal(np.concatenate([model.transform([words]) for words in documents[:20]]), together[:20])
    assert model.transform([]).shape == (0, 19)


def test_scikit_learn(make, texts):
    model, labels = make(), planted()[1]
    with pytest.raises(NotFittedError):
        model.transform(texts)
    assert clone(model).get_params() == model.get_params()
    model.num_topics = 5
    assert model.set_params(seed=3).hyperparameters.items() >= {"num_topics": 5, "seed": 3}.items()
    pipeline = make_pipeline(CountVectorizer(), model, LogisticRegression(C=1e4))
    search = GridSearchCV(pipeline, {f"{pipeline.steps[1][0]}__num_topics": [1, 6]}, cv=2).fit(texts, labels)
    assert list(search.best_params_.values()) == [6]
    assert search.score(texts, labels) > 0.7


def test_saving_keeps_everything(make, texts):
    model = make().fit(texts)
    model.save("saved/news.model")
    for copy in (
        octis_atm.load("saved/news.model"),
        type(model).load("saved/news.model"),
        pickle.loads(pickle.dumps(model)),
    ):
        assert type(copy) is type(model)
        assert copy.set_params(device=model.device).get_params() == model.get_params()
        assert (copy.settings_, copy.top_words()) == (model.settings_, model.top_words())
        assert np.array_equal(copy.transform(texts), model.document_topics_)
        assert np.array_equal(copy.word_embeddings_, model.word_embeddings_)
        np.testing.assert_equal(copy.history_, model.history_)


def test_views(make):
    documents, labels = planted()
    model = make().fit([[*words, "<b>"] if number % 2 else words for number, words in enumerate(documents)])
    assert model.topics_frame(3)["words"].tolist() == [" ".join(words) for words in model.top_words(3)]
    assert all(len(values) and np.isfinite(values).all() for values in model.history_.values())
    frame = model.documents_frame(pd.DataFrame({"text": ["ant0 ant1", "", "zebra"], "label": labels[:3]}))
    assert frame[["id", "label", "words", "empty"]].to_numpy().tolist() == [
        ["0", "ant", 2, False], ["1", "bee", 0, True], ["2", "cat", 0, True],
    ]  # fmt: skip
    assert frame["topic"].isna().tolist() == [False, True, True]
    best = model.typical_documents(documents, 2, count=3)
    assert best["proportion"].tolist() == sorted(model.transform(documents)[:, 2], reverse=True)[:3]
    assert best["text"][0] == " ".join(documents[int(best["id"][0]) - 1])
    assert len(model.nearest_words(0, 4)) == len(model.nearest_words("ANT0", 4)) == 4
    assert "<b>" not in model._repr_html_()
    assert model.top_words()[0][0] in model._repr_mimebundle_()["text/html"].replace("&lt;b&gt;", "<b>")


def test_progress_is_shown_unless_declined(make, documents, capsys, monkeypatch):
    monkeypatch.setattr("octis_atm.progress.SECONDS_BETWEEN_LOG_LINES", 0)
    make(progress=False).fit(documents)
    assert capsys.readouterr() == ("", "")
    make().fit(documents)
    out, err = capsys.readouterr()
    assert not out
    assert "Training" in err


@pytest.mark.parametrize("length", [2, 60])
def test_draws_from_the_search_space_stay_finite(make, length):
    documents = planted(60, length)[0]
    for draw in range(4):
        drawn = {name: values.rvs(1, random_state=draw)[0] for name, values in make().search_space().items()}
        model = make(**drawn).fit(documents)
        assert np.isfinite(model.components_).all()
        assert np.isfinite(model.document_topics_).all()
