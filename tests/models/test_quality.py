"""The defaults on real corpora."""

import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score

import octis_atm
from octis_atm.metrics import TopicQuality


@pytest.mark.parametrize(("name", "least"), [("ATM", 0.18), ("ETM", 0.1)])
def test_quality_on_bbc_news(data, name, least):
    """Gibbs LDA reaches 0.09 here, and NMF 0.165."""
    documents = octis_atm.read(data / "BBC_News")
    model = getattr(octis_atm, name)(num_topics=20, seed=0).fit(documents)
    assert TopicQuality(documents).score({"topics": model.top_words()}) > least
    assert model.fitted.diversity > 0.7


def test_topics_of_a_small_corpus_are_not_single_documents(data):
    stories = list(octis_atm.read(data / "BBC_News"))[:300]
    model = octis_atm.ATM(num_topics=10, seed=0).fit(stories)
    holders = (model.count(stories) > 0).sum(axis=0).A1
    assert min(np.median(holders[columns]) for columns in model.fitted.top_columns(10)) >= 5


def test_events_beat_the_baselines_on_news_cluster(data):
    """k-means reaches 0.947, and LEM 0.957."""
    pytest.importorskip("en_core_web_sm")
    articles = octis_atm.read(data / "events_newscluster/articles.jsonl")
    found = octis_atm.EventExtractor(len(set(articles.labels)), seed=0).fit(articles).labels_
    assert normalized_mutual_info_score(articles.labels, found) > 0.957
