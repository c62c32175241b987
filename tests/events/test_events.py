import itertools
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from octis_atm import EventExtractor, InputError
from octis_atm.events import tagging
from octis_atm.events.merging import tightest_groups
from octis_atm.events.words import tagged_words

# One is three times the size of the others, and "Jordan" is both a place and a person.
EVENTS = [
    (["Malaysia Airlines", "Boeing"], ["Kuala Lumpur"], [], ["flight", "search", "ocean", "debris", "radar"]),
    (["Chicago Bulls"], ["Chicago"], ["Jordan"], ["game", "score", "season", "coach", "playoff"]),
    (["United Nations"], ["Jordan", "Amman"], ["King Abdullah"], ["refugee", "border", "camp", "aid", "talk"]),
]
GOLD = [0, 0, 0, 1, 2] * 20
STORIES = [
    "The Malaysia Airlines jet left Kuala Lumpur on Saturday, and rescuers searched the ocean for debris.",
    "Angela Merkel met bankers in Berlin. Merkel urged the European Central Bank's board to cut rates.",
]


@pytest.fixture
def tagged():
    rng, rows = np.random.default_rng(0), []
    for number, event in enumerate(GOLD):
        sets = [[word for word in words * 2 if rng.random() < 0.7] for words in EVENTS[event]]
        rows.append(
            {
                "Title": f"=Story {number} of event {event}",
                **dict(zip(["Organizations", "location", "People", "keywords"], sets, strict=True)),
            }
        )
    return rows


@pytest.fixture
def spacy_pipeline():
    pytest.importorskip("spacy")
    pytest.importorskip("en_core_web_sm")


@pytest.mark.parametrize("model", ["atm", "lem"])
def test_tagged_input_needs_no_spacy(tagged, model, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    extractor = EventExtractor(3, model=model, seed=0, max_df=1).fit([*tagged, {"Title": "empty"}])
    assert adjusted_rand_score(GOLD, extractor.labels_[:-1]) == 1
    assert extractor.labels_[-1] == -1
    events = extractor.events()
    assert [event["size"] for event in events] == [60, 20, 20]
    for event in events:
        (gold,) = {int(article["title"][-1]) for article in event["articles"]}
        found = [set(event[name]) for name in ("organisations", "locations", "persons", "keywords")]
        assert found == list(map(set, EVENTS[gold]))
    with pytest.raises(InputError, match="pip install spacy"):
        EventExtractor(2).fit(STORIES)


def test_the_command_writes_a_table_json_and_a_report(cli, tagged):
    table = pd.DataFrame(tagged).apply(lambda column: [v if isinstance(v, str) else "; ".join(v) for v in column])
    table.to_csv("tagged.csv", index=False)
    options = ["events", "tagged.csv", "-k", 3, "--seed", 0, "--max-df", 1, "--num-iterations", 200]
    status, printed, _ = cli(*options, "-o", "events.csv", "--report", "events.html", "--assignments", "rows.csv")
    events = json.loads(cli(*options, "--json")[1])["events"]
    assert (status, len(events), "Malaysia Airlines" in printed) == (0, 3, True)
    assert pd.read_csv("events.csv")["organisations"].tolist() == ["; ".join(e["organisations"]) for e in events]
    assert pd.read_csv("events.csv")["articles"].str.startswith("'=Story").all()
    assert pd.read_csv("rows.csv")["topic"].value_counts().tolist() == [event["size"] for event in events]
    assert events[0]["articles"][0]["title"] in Path("events.html").read_text().partition('id="events"')[2]


def test_spacy_keeps_names_whole(spacy_pipeline):
    first, second = EventExtractor(cache=False).tag(STORIES).tokenized()
    assert {"org:Malaysia Airlines", "loc:Kuala Lumpur", "search", "ocean"} <= set(first)
    assert not {"saturday", "the", "malaysia"} & set(first)
    assert {"per:Angela Merkel", "org:European Central Bank"} <= set(second)


def test_surnames_and_spellings_are_joined():
    first = [("persons", "Angela Merkel"), ("organisations", "Merkel"), ("organisations", "Nato")]
    words = list(tagged_words([first, [("organisations", "NATO")] * 2]))
    assert [[word for word in article if not word.startswith("part:")] for article in words] == [
        ["per:Angela Merkel", "per:Angela Merkel", "org:NATO"],
        ["org:NATO", "org:NATO"],
    ]


def test_tags_are_kept_for_the_next_run(spacy_pipeline, monkeypatch):
    expected = tagging.tag(STORIES, "en_core_web_sm", Path("tags.sqlite"))
    fresh, original = [], tagging._tags
    monkeypatch.setattr(tagging, "_tags", lambda document: fresh.append(document.text) or original(document))
    assert tagging.tag(["New.", *STORIES], "en_core_web_sm", Path("tags.sqlite"))[1:] == expected
    assert (fresh, Path("tags.sqlite").stat().st_mode & 0o077) == (["New."], 0)


def test_raw_news_in_events_out(spacy_pipeline):
    events = (
        EventExtractor(2, seed=0, num_iterations=200)
        .fit([f"{story} Update {n}." for n, story in enumerate(STORIES * 6)])
        .events()
    )
    assert {tuple(event["locations"]) for event in events} == {("Kuala Lumpur",), ("Berlin",)}


def test_a_missing_pipeline_gets_its_command(spacy_pipeline):
    with pytest.raises(InputError, match="python -m spacy download xx_none_sm"):
        EventExtractor(pipeline="xx_none_sm").fit(STORIES)


@pytest.mark.parametrize("count", [1, 3, 7, 12])
def test_merging_loses_the_least_cohesion_each_time(count):
    sums = np.random.default_rng(count).random((12, 5)) ** 4
    groups = [[row] for row in range(12)]
    length = lambda rows: np.linalg.norm(sums[rows].sum(axis=0))  # noqa: E731
    while len(groups) > count:
        a, b = min(itertools.combinations(groups, 2), key=lambda p: length(p[0]) + length(p[1]) - length(p[0] + p[1]))
        groups = [group for group in groups if group not in (a, b)] + [a + b]
    found = tightest_groups(sums, count)
    assert sorted(np.flatnonzero(found == group).tolist() for group in range(count)) == sorted(map(sorted, groups))


def test_a_stray_name_is_not_shown_for_an_event():
    flight = {"organisations": ["Qantas"], "locations": ["Sydney"], "persons": [], "keywords": ["jet"]}
    game = {"organisations": ["Bulls"], "locations": ["Chicago"], "persons": ["Jordan"], "keywords": ["game"]}
    articles = [flight] * 30 + [flight | {"persons": ["Jordan"]}] + [game] * 35
    events = EventExtractor(2, seed=0, max_df=1).fit(articles).events()
    assert [(event["size"], event["persons"]) for event in events] == [(35, ["Jordan"]), (31, [])]
