"""scikit-learn's contract."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
from corpora import THEMES, planted, themes_found
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import octis_atm
from octis_atm import ATM, ETM, LEM, NVDM, Documents, InputError

# These inputs are refused, as the checks ask, but in words about documents and not in scikit-learn's.
IN_OUR_OWN_WORDS = {
    "check_n_features_in_after_fitting": "the counts have 1 columns, and the model 4 words",
    "check_positive_only_tag_during_fit": "none negative",
    "check_complex_data": "complex",
    "check_estimators_empty_data_messages": "nothing to learn from",
    "check_fit2d_1feature": "nothing to learn from",
    "check_fit2d_1sample": "needs documents that differ",
    "check_fit2d_predict1d": "two-dimensional",
}
DEPARTURES = {
    "check_no_attributes_set_in_init": "OCTIS reads and writes a `hyperparameters` dictionary",
    "check_dtype_object": "an array of objects is rows of tokens, and not counts",
    "check_transformer_data_not_an_array": "an object with only __array__ could be texts, tokens or counts",
}


@parametrize_with_checks(
    [ATM(2, num_iterations=3, runs=1), ETM(2, 1), NVDM(2, num_epochs=1), LEM(2, num_sweeps=1)],
    expected_failed_checks=lambda _: DEPARTURES,
)
@pytest.mark.filterwarnings("ignore::octis_atm.TrainingWarning")
def test_scikit_learns_own_checks(estimator, check):
    try:
        check(estimator)
    except AssertionError as error:
        refusal, expected = error.__cause__, IN_OUR_OWN_WORDS.get(check.func.__name__)
        if not (expected and isinstance(refusal, InputError) and expected in str(refusal)):
            raise


@pytest.mark.parametrize("model", [ATM, ETM])
def test_a_grid_search_needs_no_scorer(model, texts):
    search = GridSearchCV(model(random_state=0), {"num_topics": [1, 2, 4, 30]}, cv=[(range(180), range(180, 240))])
    one, two, four, thirty = search.fit(texts).cv_results_["mean_test_score"]
    assert one == pytest.approx(0, abs=0.5)
    assert one < two < four > thirty


def test_score_is_of_the_topics_and_not_of_the_vocabulary(documents):
    model = ETM(4, random_state=0).fit(X=documents[:180])
    held_out, rng = documents[180:], np.random.default_rng(0)
    shuffled = rng.permutation(np.ravel(held_out)).reshape(60, -1).tolist()
    assert model.score(X=held_out) > 0 > model.score(shuffled)
    assert model.score([[*words, "unknown"] for words in held_out]) == model.score(held_out)
    fewer_words = [word for word in model.vocabulary_ if int(word[3:]) < 3]
    assert ETM(4, random_state=0).fit(documents[:180], vocabulary=fewer_words).score(held_out) < model.score(held_out)


def test_random_state_is_the_seed(documents):
    def topics(model):
        return model.fit(documents).components_.tolist()

    quick = ETM(4, 2)
    assert topics(clone(quick).set_params(seed=1, random_state=7)) == topics(clone(quick).set_params(seed=7))
    drawn = clone(quick).set_params(random_state=np.random.RandomState(0))
    assert topics(drawn) != topics(drawn)
    drawn.save("drawn.model")
    assert topics(clone(octis_atm.load("drawn.model"))) == drawn.components_.tolist()


def test_a_pipeline_after_a_vectorizer_has_its_real_words(texts):
    pipeline = make_pipeline(CountVectorizer(), ETM(4, random_state=0)).fit(texts)
    named = pipeline[-1].with_vocabulary(pipeline[:-1])
    assert (named.n_features_in_, themes_found(named.top_words())) == (80, set(THEMES))
    np.testing.assert_allclose(named.transform(texts), pipeline.transform(texts))
    assert pipeline[-1].vocabulary_[0] == "word0"
    with pytest.raises(InputError, match="2 words"):
        pipeline[-1].with_vocabulary(["too", "few"])


def test_pandas_output_changes_no_event(documents):
    sets = ("Organizations", "location", "People", "keywords")
    articles = [{"Title": "A story"} | {name: words[n::4] for n, name in enumerate(sets)} for words in documents]
    with sklearn.config_context(transform_output="pandas"):
        events = octis_atm.EventExtractor(4, seed=0).fit(articles).events()
    assert events == octis_atm.EventExtractor(4, seed=0).fit(articles).events()
    assert [event["size"] for event in events] == [60] * 4


def test_pandas_output_changes_nothing(texts):
    with sklearn.config_context(transform_output="pandas"):
        model = ETM(9, 2, seed=0)
        frame = model.fit_transform(pd.Series(texts, index=range(5, 245)))
        octis_atm.write_report("report.html", model, texts)
    assert (frame.index[0], frame.columns[0]) == (5, "topic_0")
    np.testing.assert_array_equal(frame, model.transform(texts))
    octis_atm.write_report("plain.html", model, texts)
    assert Path("report.html").stat().st_size == Path("plain.html").stat().st_size


@pytest.mark.parametrize("form", ["tocsr", "tocsc", "toarray"])
def test_documents_take_a_vectorizers_counts_and_words_as_they_come(form):
    texts = [" ".join(words) for words in planted(200)[0]]
    vectorizer = CountVectorizer().fit(texts)
    counts, words = vectorizer.transform(texts), vectorizer.get_feature_names_out()
    assert Documents(counts=counts, vocabulary=vectorizer.vocabulary_).vocabulary == list(words)
    model = ATM(4, seed=0).fit(Documents(counts=getattr(counts, form)(), vocabulary=words))
    assert model.top_words() == ATM(4, seed=0).fit(counts, vocabulary=words).top_words()
