import datetime
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

READERS = {
    "csv": pd.read_csv,
    "xlsx": pd.read_excel,
    "parquet": pd.read_parquet,
    "jsonl": lambda path: pd.read_json(path, lines=True),
}


def test_the_topics_table(model):
    topics = model.topics_frame()
    assert list(topics) == ["name", "share", "documents", "steadiness", "words"]
    assert (topics["name"].tolist(), topics["documents"].tolist()) == (model.topic_names_, [120] * 4)


def test_the_users_table_comes_back_whole(model, table):
    table = table.assign(id=np.arange(480), when=pd.Timestamp("2021-03-04", tz="UTC"), kind=pd.Categorical(["a"] * 480))
    table.index = pd.MultiIndex.from_product([[7, 7], range(240)])
    rows = model.documents_frame(table)
    pd.testing.assert_frame_equal(rows[list(table)], table)
    assert list(rows)[len(table.columns) :] == [
        "words",
        "empty",
        "topic",
        "topic_name",
        "fit",
        *model.get_feature_names_out(),
    ]
    assert rows["topic_name"].tolist() == table["theme"].str.title().tolist()


def test_columns_with_our_names_are_kept_apart(model, table):
    table = table.assign(topic="mine", topic_input="also mine", fit="slim", topic_9=0.5)
    rows = model.documents_frame(table)
    assert rows.columns.is_unique
    own = ["topic_input_input", "topic_input", "fit_input", "topic_9_input"]
    assert rows[own].iloc[0].tolist() == ["mine", "also mine", "slim", 0.5]
    assert rows["topic"].tolist() == model.transform(table).argmax(axis=1).tolist()


def test_a_topics_documents_come_best_first(model, table):
    rows = model.topic_documents(table, "Cat")
    assert sorted(rows.index) == sorted(table.index[table["theme"] == "cat"])
    assert rows[f"topic_{model.topic_names_.index('Cat')}"].is_monotonic_decreasing
    assert model.topic_documents(table["text"].tolist(), "Cat")["text"].tolist() == rows["text"].tolist()


@pytest.mark.parametrize("suffix", READERS)
def test_the_command_writes_the_table_back(model, table, cli, suffix):
    model.save("a.model")
    day = datetime.datetime(2021, 3, 4)
    table.assign(date=day, mixed=[1, "two", day, None] * 120).to_excel("a.xlsx", index=False)
    assert cli("transform", "a.model", "a.xlsx", "-o", f"b.{suffix}")[0] == 0
    rows = READERS[suffix](f"b.{suffix}")
    assert rows[["text", "region"]].to_numpy().tolist() == table[["text", "region"]].to_numpy().tolist()
    assert (set(pd.to_datetime(rows["date"])), rows["mixed"][1]) == ({day}, "two")
    assert rows["topic_name"].tolist() == table["theme"].str.title().tolist()


def test_the_command_lists_one_topic_or_leaves_the_text_out(model, table, cli):
    model.save("a.model")
    table.to_csv("a.csv", index=False)
    listed = json.loads(cli("transform", "a.model", "a.csv", "--topic", "cat", "--json")[1])
    assert [row["text"] for row in listed] == model.topic_documents(table, "Cat")["text"].tolist()
    assert cli("transform", "a.model", "a.csv", "--results-only")[1].startswith('"id","words","empty","topic"')


def test_exports_give_probabilities_of_use_and_keep_the_numbers(model, table, cli):
    """The smaller topics come first, which pyLDAvis would change."""
    edited = model.merge_topics([2, 3])
    edited.save("a.model")
    assert cli("export", "a.model", "-o", "out")[0] == 0
    first = pd.read_csv("out/topics.csv").iloc[0]
    tokens = table.loc[table["theme"] == first["name"].lower(), "text"].str.split().explode()
    assert first["probability"] == pytest.approx((tokens == first["word"]).mean(), rel=0.5)
    assert first["weight"] == pytest.approx(edited.components_[0].max())
    prepare = pytest.importorskip("pyLDAvis").prepare
    shown = prepare(**json.loads(Path("out/pyldavis.json").read_text()), n_jobs=1).topic_coordinates
    assert shown["topics"].tolist() == [0, 1, 2]
    np.testing.assert_allclose(shown["Freq"] / 100, edited.topic_shares_)
