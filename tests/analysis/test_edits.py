import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.cluster import hierarchy

import octis_atm
from octis_atm import InputError
from octis_atm.fitted import census
from octis_atm.fitted.inference import topics_of
from octis_atm.fitted.names import names_for
from octis_atm.report import plots

pytestmark = pytest.mark.filterwarnings("ignore::octis_atm.TrainingWarning")


def test_names_are_short_and_do_not_repeat_themselves():
    topics = [
        ["crude oil", "oil", "oil prices", "OPEC", "barrel", "barrels"],
        ["OPEC", "crude oil", "barrel", "quota"],
        ["subordinated debentures", "convertible", "notes"],
    ]
    assert names_for(topics, {}) == [
        "crude oil, OPEC, barrel",
        "OPEC, crude oil, quota",
        "subordinated debentures, convertible",
    ]


@given(st.lists(st.lists(st.sampled_from(["a", "A", "b", "a b", "c"]), min_size=1, unique=True), min_size=1))
def test_names_are_distinct_even_if_the_words_are_not(topics):
    names = names_for(topics, {len(topics) - 1: "a"})
    assert len({name.casefold() for name in names}) == len(topics)
    assert names[-1] == "a"


EDITS = {
    "rename": lambda model: model.rename_topics({1: "Second"}),
    "merge": lambda model: model.merge_topics([3, 1]).rename_topics({1: "Second"}),
    "drop": lambda model: model.rename_topics({2: "Second"}).drop_topics([0]),
    "reduce": lambda model: model.reduce_topics(2).rename_topics({1: "Second"}),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_is_saved_and_every_number_agrees(any_model, table, edit):
    before = any_model.topics_frame()
    edited = EDITS[edit](any_model)
    pd.testing.assert_frame_equal(any_model.topics_frame(), before)
    edited.save("edited.model")
    loaded = octis_atm.load("edited.model")
    topics, rows = loaded.topics_frame(), loaded.documents_frame(table)
    assert (type(loaded), loaded.topic_names_[1]) == (type(any_model), "Second")
    np.testing.assert_allclose(loaded.transform(table), edited.document_topics_, atol=1e-3)
    np.testing.assert_allclose(loaded.prevalence(table, by=["all"] * len(table))["share"], topics["share"], atol=1e-5)
    # The model keeps proportions to three digits, so a near tie may fall the other way.
    np.testing.assert_allclose(
        rows["topic"].value_counts().reindex(topics.index, fill_value=0), topics["documents"], atol=2
    )
    assert set(rows.loc[rows["topic"] == 1, "topic_name"]) <= {"Second"}


def test_a_dropped_topics_documents_have_no_topic(model, table):
    rows = model.drop_topics("bee").documents_frame(table)
    assert rows["topic_name"].fillna("Bee").tolist() == table["theme"].str.title().tolist()
    assert rows["topic"].isna().tolist() == (table["theme"] == "bee").tolist()


def test_a_merged_topic_keeps_only_names_that_are_true_of_it(model):
    assert set(model.merge_topics(["Ant", "Dog"]).topic_names_) & {"Ant + Dog", "Dog + Ant"}
    assert len(model.merge_topics([[0, 1], [2, 3]]).topic_names_) == 2
    one_named = model.from_fitted(replace(model.fitted, given_names={0: "Small"}))
    assert "Small" not in one_named.merge_topics([0, 1, 2]).topic_names_[0]


def test_a_function_names_topics_from_their_words_and_texts(model, table):
    def theme_of_texts(words, texts):
        assert (len(words), len(texts)) == (10, 5)
        (theme,) = set(table.loc[table["text"].isin(texts), "theme"])
        return {"ant": "Insects", "bee": "Insects", "cat": " Pet\ncats ", "dog": None}[theme]

    ant, bee = map(model.topic_names_.index, ["Ant", "Bee"])
    names = model.rename_topics(theme_of_texts, table).topic_names_
    assert set(names) == {f"Insects ({ant})", f"Insects ({bee})", "Pet cats", "Dog"}


@pytest.mark.parametrize(
    ("edit", "argument", "message"),
    [
        ("rename", {4: "Eel"}, "no topic 4"),
        ("rename", {"Ant": "bee"}, "both be named"),
        ("rename", {0: " "}, "must be some text"),
        ("rename", ["One"], "list of all 4"),
        ("merge", [1, 1], "two different topics"),
        ("merge", ["Ant", "Eel"], "no topic named 'Eel'"),
        ("drop", [-1], "no topic -1"),
        ("drop", range(4), "must stay"),
        ("reduce", 5, "1 to 4, not 5"),
    ],
)
def test_bad_edits_are_explained(model, edit, argument, message):
    with pytest.raises(InputError, match=message):
        getattr(model, f"{edit}_topics")(argument)


@pytest.mark.parametrize("related_by", ["words", "documents"])
def test_the_hierarchy_joins_related_topics_first(related_by):
    """Six themes in three pairs, which share either some words or some documents."""
    rng, own, pair = np.random.default_rng(0), np.eye(6), np.kron(np.eye(3), np.ones((2, 2)))
    blocks = np.hstack([own, 0.4 * pair[:, ::2] * (related_by == "words")])
    words = np.kron(blocks, rng.dirichlet(np.full(25, 3)))
    proportions = (own + pair * (related_by == "documents") * 0.4)[np.arange(900) % 6]
    proportions[::5] = proportions[::5].round()
    chances = proportions @ words
    counts = sparse.csr_matrix(rng.multinomial(40, chances / chances.sum(axis=1, keepdims=True)))
    octis_atm.ATM(6, seed=0).fit(counts).save("six.model")
    model = octis_atm.load("six.model")
    themes, joins = model.components_[:, :150].reshape(6, 6, 25).sum(axis=2).argmax(axis=1), model.hierarchy()
    assert hierarchy.is_valid_linkage(joins) and hierarchy.is_monotonic(joins)
    assert {frozenset(themes[pair]) for pair in joins[:3, :2].astype(int)} == set(
        map(frozenset, [(0, 1), (2, 3), (4, 5)])
    )
    strongest = model.reduce_topics(3).transform(counts).argmax(axis=1)
    assert len(set(zip(strongest, np.arange(900) % 6 // 2, strict=True))) == 3


def test_a_model_of_one_topic_is_shown(model, cli):
    model.reduce_topics(1).rename_topics(["All"]).save("one.model")
    assert cli("topics", "one.model", "--tree")[1] == "100.0%  0: All\n"
    for shown in (model, octis_atm.load("one.model")):
        plots.topic_tree(shown).savefig(io.BytesIO())


def test_a_large_census_keeps_a_sample_and_exact_counts(model, table, monkeypatch):
    monkeypatch.setattr(census, "_NUMBERS_IN_THE_SAMPLE", 400)
    whole = census.Census.of(topics_of(model.fitted, octis_atm.read(table)))
    fewer = census.Census.of(topics_of(model.drop_topics(3).fitted, octis_atm.read(table)))
    assert (whole.sample.shape, whole.counts.tolist()) == ((100, 4), [120] * 4)
    both = fewer.plus(whole)
    assert (both.sample.shape, both.counts.tolist()) == ((100, 4), [240, 240, 240, 120])


def test_the_command_edits_by_the_numbers_that_were_printed(model, table, cli):
    model.save("a.model")
    table.to_csv("a.csv", index=False)
    status, out, _ = cli("edit", "a.model", "--drop", 0, "--merge", "1,3", "--rename", "3=Both = two", "-o", "b.model")
    names = ["Both = two", model.topic_names_[2]]
    assert (status, [line[12:].split(":")[0] for line in out.splitlines()]) == (0, names)
    assert [topic["name"] for topic in json.loads(cli("topics", "b.model", "--json")[1])["topics"]] == names
    assert cli("export", "b.model", "a.csv", "-o", "out")[0] == 0
    assert pd.read_csv("out/topics.csv")["name"].unique().tolist() == names
    exported = pd.read_csv("out/document-topics.csv")
    assert (set(exported["topic_name"].dropna()), "text" in exported) == (set(names), False)
    assert f"1: {names[1]}" in cli("topics", "b.model", "--tree")[1]


def test_the_command_takes_names_that_hold_commas_or_are_numbers(model, cli):
    model.rename_topics(["oil", "oil, Russian", "2020", "0"]).save("a.model")

    def left_after(*arguments):
        return [
            topic["name"] for topic in json.loads(cli("edit", "a.model", *arguments, "--json", "-fo", "b")[1])["topics"]
        ]

    assert left_after("--drop", "Oil,russian, 2020") == ["oil", "0"]
    assert left_after("--drop", "0,3") == ["oil, Russian", "2020"]
    assert left_after("--merge", "oil,oil, Russian", "--rename", "oil=Fuel", "--rename", "2020=Year") == [
        "Fuel",
        "Year",
        "0",
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        "-o b.model",
        "--drop 0 -o a.model",
        "--drop 0 --merge 0,1 -o b.model",
        "--drop 0 --rename 0=Gone -o b.model",
        "--merge 0,1 --rename 0=One --rename 1=Two -o b.model",
        "--rename Oil -o b.model",
    ],
)
def test_the_command_refuses_and_changes_nothing(model, cli, arguments):
    model.save("a.model")
    saved = Path("a.model").read_bytes()
    status, _, error = cli("edit", "a.model", *arguments.split())
    assert status and error.count("\n") == 1
    assert Path("a.model").read_bytes() == saved and not Path("b.model").exists()
