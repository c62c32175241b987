"""The defaults on a real corpus. Gibbs LDA reaches about 0.1 here."""

import pytest

import octis_atm
from octis_atm.metrics import TopicQuality


@pytest.mark.parametrize(("name", "least"), [("ATM", 0.16), ("ETM", 0.1)])
def test_quality_on_bbc_news(data, name, least):
    documents = octis_atm.read(data / "BBC_News")
    model = getattr(octis_atm, name)(num_topics=20, seed=0).fit(documents)
    assert TopicQuality(documents).score({"topics": model.top_words()}) > least
    assert model.fitted.diversity > 0.7
