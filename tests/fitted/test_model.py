import pickle

import numpy as np
import pytest
from corpora import QUICK, python
from scipy import sparse

import octis_atm
from octis_atm import Documents, InputError
from octis_atm.fitted.model import DROPPED
from octis_atm.models.fitting import fit
from octis_atm.settings import ETMSettings, TextSettings

pytestmark = pytest.mark.filterwarnings("ignore::octis_atm.TrainingWarning")


@pytest.fixture(scope="module", params=QUICK)
def model(request, documents):
    return getattr(octis_atm, request.param.upper())(4, seed=0, **QUICK[request.param]).fit(documents)


def test_topics_merge_and_reorder_in_every_model(model, documents):
    edited = model.from_fitted(model.fitted.regrouped([2, 0, 1, 0]))
    edited.save("edited.model")
    theta, shares, words = model.document_topics_, model.topic_shares_, model.components_
    for copy in (edited, octis_atm.load("edited.model")):
        np.testing.assert_allclose(
            copy.transform(documents).T, [theta[:, 1] + theta[:, 3], *theta.T[[2, 0]]], atol=1e-6
        )
        np.testing.assert_allclose(copy.topic_shares_, [shares[1] + shares[3], *shares[[2, 0]]])
        np.testing.assert_allclose(copy.components_[0], np.average(words[[1, 3]], 0, shares[[1, 3]]), rtol=1e-4)
        assert copy.top_words()[1:] == [model.top_words()[2], model.top_words()[0]]
        assert np.array_equal(copy.topic_embeddings_[1:], model.topic_embeddings_[[2, 0]])


def test_a_dropped_topic_takes_its_share_with_it(model, documents):
    edited = model.from_fitted(model.fitted.regrouped([0, 1, DROPPED, 2]).regrouped([DROPPED, 1, 0]))
    assert edited.top_words() == [model.top_words()[3], model.top_words()[1]]
    np.testing.assert_allclose(edited.topic_shares_, model.topic_shares_[[3, 1]])
    np.testing.assert_allclose(edited.transform(documents).sum(axis=1), 1)


@pytest.mark.parametrize("numbers", [[0, 1], [0, 2, 2, 3], [DROPPED] * 4])
def test_bad_numberings_are_refused(model, numbers):
    with pytest.raises(InputError, match="new number"):
        model.fitted.regrouped(numbers)


def test_a_trained_model_cannot_be_changed(model):
    for copy in (model, pickle.loads(pickle.dumps(model))):
        for values in (copy.components_, copy.topic_shares_, *copy.fitted.mixture.arrays().values()):
            with pytest.raises(ValueError, match="read-only"):
                values[0] = 0
    with pytest.raises(AttributeError):
        model.fitted.shares = None


def test_reading_a_model_needs_no_torch(model):
    model.save("news.model")
    code = """
        import sys
        from octis_atm.fitted import storage
        storage.load("news.model").top_words()
        print("torch" in sys.modules)
    """
    assert python(code).stdout == "False\n"


def test_a_corpus_knows_its_rows_and_their_vectors():
    counts = sparse.csr_matrix(np.array([[1, 2, 0], [0, 0, 0], [0, 0, 5], [3, 0, 1], [1, 1, 1], [0, 1, 0]], "float32"))
    documents = Documents(counts=counts, partitions=np.array([0, 0, 1, 1, 2, 0]), vectors=np.arange(6)[:, None] * 10)
    kept = documents.encode(TextSettings()).for_training
    assert (kept.rows.tolist(), kept.vectors.ravel().tolist()) == ([0, 3, 5], [0, 30, 50])
    assert (kept.train.toarray().tolist(), kept.validation.toarray().tolist()) == ([[1, 2], [0, 1]], [[3, 0]])


def test_fit_is_a_plain_function(texts):
    settings = ETMSettings.parse({"num_topics": 4, "num_epochs": 3, "seed": 0})
    model, found = fit(Documents(texts).encode(settings), settings)
    public = octis_atm.ETM(4, 3, seed=0).fit(texts)
    assert np.array_equal(model.topic_words, public.components_)
    assert np.array_equal(found.proportions, public.document_topics_)
