import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from corpora import THEMES, planted
from scipy import sparse

import octis_atm
from octis_atm import InputError
from octis_atm.report import plots

pytestmark = pytest.mark.filterwarnings("ignore::octis_atm.TrainingWarning")


def test_shares_are_those_of_each_groups_words(any_model, table):
    result = any_model.prevalence(table, by="region")
    assert list(result) == ["region", "topic", "name", "share", "low", "high", "documents"]
    assert ((result["low"] <= result["share"]) & (result["share"] <= result["high"])).all()
    for region, rows in any_model.documents_frame(table).groupby("region"):
        placed, own = rows[rows["fit"] >= 0], result[result["region"] == region]
        by_hand = placed["words"] @ placed.filter(regex=r"^topic_\d") / rows["words"].sum()
        np.testing.assert_allclose(own["share"], by_hand)
        assert own["name"].tolist() == any_model.topic_names_
        assert set(own["documents"]) == {len(rows)}


def test_a_difference_is_put_into_words(model, table):
    first = model.findings(table, by="region").iloc[0]
    assert (first["name"], first["kind"], first["group"]) == ("Ant", "more", "north")
    assert first["sentence"] == (
        f"north has more of “Ant”: {first['share']:.1%} of its words, against {first['other_share']:.1%} for south. "
        f"Words used more: {', '.join(first['words'])}."
    )
    assert {word[:3] for word in first["words"]} == {"ant"}


def test_the_driving_words_are_those_that_differ(model, table):
    extra = table[table["theme"] == "bee"].assign(text=lambda rows: "bee11 bee17 " * 20 + rows["text"], region="east")
    found = model.findings(pd.concat([table, extra]), by="region", ignore=[]).query(
        "group == 'east' and kind == 'more'"
    )
    assert set(found["words"].item()[:2]) == {"bee11", "bee17"}


def test_a_rise_is_dated(model, table):
    result = model.compare_topics(table, over="date", period="month")
    first = result.findings[0]
    assert (first.name, first.kind, first.period) == ("Cat", "rise", "from May 2021 on")
    assert result.table["date"].unique().tolist() == list(pd.date_range("2021-01-01", periods=6, freq="MS"))


def test_groups_are_followed_over_time(model, table):
    table = table.assign(date=table["date"].mask((table["region"] == "south") & (table["date"] < "2021-03")))
    table.iloc[:5, table.columns.get_indexer(["region", "date"])] = ["undated", None]
    result = model.compare_topics(table, "region", "date", period="month")
    sizes = result.table.query("topic == 0").groupby("region")["documents"].agg(list).to_dict()
    assert sizes == table.groupby(["region", "date"]).size().groupby("region").agg(list).to_dict()
    assert ("Cat", "rise", "north") in [(finding.name, finding.kind, finding.group) for finding in result.findings]


def test_intervals_cover_planted_shares_from_the_text_on():
    rng, shares = np.random.default_rng(0), np.array([[0.5, 0.3, 0.15, 0.05], [0.2, 0.3, 0.3, 0.2]])
    words = 0.2 / 200 + 0.8 * np.kron(np.eye(4), rng.dirichlet(np.full(50, 2)))

    def counts():
        themes = np.concatenate([rng.choice(4, 200, p=row) for row in shares])
        return sparse.csr_matrix(rng.multinomial(rng.poisson(30, 400) + 1, words[themes]))

    model = octis_atm.ATM(4, seed=0).fit(counts())
    truth = shares[:, (model.components_ @ words.T).argmax(axis=1)].ravel()
    results = [model.prevalence(counts(), by=np.repeat([0, 1], 200)) for _ in range(60)]
    assert 0.90 <= np.mean([(result["low"] <= truth) & (truth <= result["high"]) for result in results]) <= 0.98


def test_copies_of_a_document_are_not_more_evidence(model, table):
    few = table.iloc[:24].assign(half=np.arange(24) % 3 == 0)
    once, often = (model.compare_topics(rows, by="half") for rows in (few, pd.concat([few] * 100)))
    pd.testing.assert_frame_equal(once.table.drop(columns="documents"), often.table.drop(columns="documents"))
    assert not often.findings


@pytest.mark.parametrize(
    ("label", "written", "part"),
    [
        ("Zephyr", "zephyr", 0.7),
        ("Zephyr Air", "Zephyr Air", 0.7),
        ("Zephyr Air", "zephyrairfail", 0.7),
        ("Zephyr Airways Ltd", "Zephyr", 0.7),
        ("carrier 1", "flyzed", 1),
    ],
)
def test_a_groups_own_name_makes_no_difference(label, written, part):
    """One airline has more ants, so its name is learned as a word of theirs."""
    documents, themes = planted(800, 5)
    rng = np.random.default_rng(0)
    is_own = rng.random(800) < np.where(np.array(themes) == "ant", 0.8, 0.15)
    plain = pd.DataFrame({"text": list(map(" ".join, documents)), "airline": np.where(is_own, label, "Other")})
    named = plain.assign(text=plain["text"] + np.where(is_own & (rng.random(800) < part), f" {written}", ""))
    model = octis_atm.ATM(4, seed=0, num_iterations=100, runs=1).fit(named)
    result = model.compare_topics(named, by="airline")
    assert ("--ignore" in result.notes[0], "--ignore" in result.advice[0]) == (False, True)
    expected = model.prevalence(plain, by="airline")["share"]
    np.testing.assert_allclose(model.prevalence(named, by="airline")["share"], expected)
    assert abs(model.prevalence(named, by="airline", ignore=[])["share"] - expected).max() > 0.01
    np.testing.assert_allclose(model.prevalence(named, by="airline", ignore=[written])["share"], expected)


def test_an_ordinary_word_of_a_label_stays():
    texts = ["my luggage is lost", "luggage broken again", "late flight again", "the flight is late"] * 30
    table = pd.DataFrame({"text": texts})
    table["reason"] = [
        "Missing Luggage" if "luggage" in text and row % 5 else "Other" for row, text in enumerate(texts)
    ]
    model = octis_atm.ETM(2, 2, seed=0).fit(table)
    assert "luggage" in model.vocabulary_
    assert model.compare_topics(table, by="reason").notes == []


@pytest.mark.parametrize(
    ("cells", "groups", "sizes"),
    [
        (["b ", "a", None, "b"], ["a", "b"], [120, 240]),
        (["Very  HIGH", "very high", "very high", "low"], ["low", "very high"], [120, 360]),
        (pd.Categorical(["a", "A"]), ["A", "a"], [240, 240]),
        (["10", "9", "9", ""], ["9", "10"], [240, 120]),
        ([5, 1, 1, 1], [1, 5], [360, 120]),
        ([True, False, True, True], [False, True], [120, 360]),
        ([["a", "b"], ["b", "b"], [], "c"], ["a", "b", "c"], [120, 240, 120]),
        (pd.Categorical(["low", "high"] * 2, ["low", "none", "high"]), ["low", "high"], [240, 240]),
        ([row / 2 for row in range(20)], ["0 to 1.5", "2 to 3.5", "4 to 5.5", "6 to 7.5", "8 to 9.5"], [96] * 5),
        (["all"], ["all"], [480]),
    ],
)
def test_any_column_makes_groups(model, table, cells, groups, sizes):
    column = pd.concat([pd.Series(cells)] * (480 // len(cells))).set_axis(table.index)
    result = model.compare_topics(table.assign(kind=column), by="Kind")
    rows = result.table.query("topic == 0")
    assert (rows["kind"].tolist(), rows["documents"].tolist()) == (groups, sizes)
    plots.prevalence(result).savefig(io.BytesIO())


def test_groups_can_be_given_beside_the_documents(model, table):
    expected = model.prevalence(table, by="region")
    pd.testing.assert_frame_equal(model.prevalence(table, by=table["region"].sort_index()), expected)
    pd.testing.assert_frame_equal(model.prevalence(table.set_index("region"), by="region"), expected)
    listed = model.prevalence(table["text"].tolist(), by=table["region"].tolist())
    pd.testing.assert_frame_equal(listed, expected.rename(columns={"region": "group"}))


def test_a_column_may_have_one_of_our_names(model, table):
    result = model.prevalence(table.rename(columns={"region": "name"}), by="name")
    assert (set(result["name_input"]), set(result["name"])) == ({"north", "south"}, {theme.title() for theme in THEMES})


def test_a_group_without_a_known_word_has_no_share(model, table):
    silent = pd.DataFrame({"text": ["", "zebra"], "region": "west"})
    result = model.compare_topics(pd.concat([table, silent]), by="region")
    assert result.table.groupby("region")["share"].count().to_dict() == {"north": 4, "south": 4, "west": 0}
    assert "west" not in [finding.group for finding in result.findings]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "name a column"),
        ({"by": "country"}, "no column 'country'; their columns are 'text', 'theme'"),
        ({"by": "text"}, "too many groups"),
        ({"by": [1, 2]}, "480 documents and 2 values"),
        ({"over": "region"}, "not dates"),
        ({"over": "date", "period": "fortnight"}, "must be one of"),
        ({"by": "region", "period": "week"}, "needs a column of dates"),
    ],
)
def test_bad_requests_are_explained(model, table, options, message):
    with pytest.raises(InputError, match=message):
        model.prevalence(table, **options)


@pytest.mark.parametrize("options", [{"by": "region"}, {"over": "date"}, {"by": "region", "over": "date"}])
def test_plots_show_the_shares_and_keep_text_as_text(model, table, options):
    odd = table.assign(region="_$\\bad{$ " + table["region"])
    result = model.rename_topics({"Ant": "$\\worse{$"}).compare_topics(odd, **options)
    figure = plots.prevalence(result, [2])
    figure.savefig(io.BytesIO())
    (axes,) = figure.axes
    drawn = [line.get_ydata() for line in axes.lines] or [axes.collections[1].get_offsets()[:, 0]]
    np.testing.assert_allclose(np.concatenate(drawn), result.table.query("topic == 2")["share"])
    plots.prevalence(result).savefig(io.BytesIO())


def test_the_command(model, table, cli):
    model.save("a.model")
    table.to_csv("a.csv", index=False)
    status, out, _ = cli("prevalence", "a.model", "a.csv", "--by", "region", "-o", "by.xlsx", "--plot", "by.svg")
    assert (status, out.splitlines()) == (0, model.findings(table, by="region")["sentence"].tolist())
    pd.testing.assert_frame_equal(pd.read_excel("by.xlsx"), model.prevalence(table, by="region"), check_dtype=False)
    assert "<svg" in Path("by.svg").read_text()
    answer = json.loads(cli("prevalence", "a.model", "a.csv", "--over", "date", "--period", "quarter", "--json")[1])
    assert [row["date"] for row in answer["table"][::4]] == ["2021-01-01", "2021-04-01"]
    assert answer["findings"][0]["name"] == "Cat"
    assert cli("prevalence", "a.model", "a.csv", "--by", "region", "-o", "a.csv", "--force")[0] == 1
    table.assign(coin=np.arange(480) // 4 % 2).to_csv("a.csv")
    assert cli("prevalence", "a.model", "a.csv", "--by", "coin")[1] == "No difference in any topic is beyond chance.\n"
