"""Choosing the number of topics, seeding topics and adding documents."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import octis_atm
from octis_atm import ATM, ETM, LEM, InputError
from octis_atm.models import num_topics


def themed(sizes, seed=0, first=0, length=40):
    """Texts whose words are half their theme's, such as "t3w17", and half common to all."""
    rng, chances = np.random.default_rng(seed), 1 / np.arange(5, 65)
    themes = np.repeat(first + np.arange(len(sizes)), sizes)
    ranks = rng.choice(len(chances), (len(themes), length), p=chances / chances.sum())
    texts = [
        " ".join(f"t{theme}w{rank}" if rng.random() < 0.5 else f"common{rng.integers(200)}" for rank in row)
        for theme, row in zip(themes, ranks, strict=True)
    ]
    return texts, themes


def themes_of(model):
    return [{word.partition("w")[0] for word in words} for words in model.top_words(5)]


@pytest.mark.parametrize("count", [5, 20, 60])
def test_the_number_of_unequal_themes_is_found(count):
    sizes = 1 / np.arange(1, count + 1) ** 0.8
    texts, _ = themed(np.rint(max(1200, 80 * count) * sizes / sizes.sum()).astype(int))
    model = LEM("auto", seed=0, num_sweeps=1).fit([text.split() for text in texts])
    assert abs(model.settings_["num_topics"] - count) <= count / 5
    assert f"{len(model.components_)} gave the best balance" in model.fitted.why_num_topics


def test_an_automatic_number_gives_the_ordinary_fit_and_is_saved(cli):
    Path("lines.txt").write_text("\n".join(themed([200, 150, 100, 80])[0]))
    status, _, notes = cli("fit", "lines.txt", "-k", "auto", "--seed", 0, "-o", "auto.model")
    model = octis_atm.load("auto.model")
    assert (status, model.num_topics, model.fitted.why_num_topics in notes) == (0, "auto", True)
    ordinary = ATM(model.settings_["num_topics"], seed=0).fit(Path("lines.txt"))
    assert np.array_equal(ordinary.components_, model.components_)


def test_a_division_that_leaves_everything_in_one_topic_is_not_chosen(monkeypatch):
    rows = [(12, 2.2, 0.7, 0.7), (10, 2.0, 0.7, 0.72), (8, 1.8, 0.7, 0.76), (6, 1.3, 0.7, 0.65), (5, 1.1, 0.7, 0.6)]
    rows += [(4, 0.3, 0.9, 1.0), (3, 0.23, 1.0, 1.0), (2, 0.1, 1.0, 1.0)]
    monkeypatch.setattr(num_topics, "_levels", lambda *_: [num_topics.Level(*row) for row in rows])
    assert LEM("auto", seed=0, num_sweeps=1).fit(themed([900, 100])[0]).settings_["num_topics"] in (8, 10, 12)


def test_a_handful_of_documents_still_gets_a_number():
    assert 3 <= len(ATM("auto", seed=0).fit(themed([4, 4, 4])[0]).components_) <= 5


@pytest.mark.parametrize("kind", [ATM, ETM])
def test_a_seeded_theme_gets_its_topic_name_and_share_however_small(kind):
    texts, themes = themed([400, 300, 200, 90, 10])
    with pytest.warns(UserWarning, match="do not include 'zebra'"):
        model = kind(4, seed=0).fit(texts, seed_words={"Tiny": ["T4W0", "t4w1", "t4w2", "zebra"]})
    assert (model.topic_names_[-1], themes_of(model)[-1], len(model.components_)) == ("Tiny", {"t4"}, 4)
    assert f1_score(themes == 4, model.document_topics_.argmax(axis=1) == 3) > 0.9
    assert model.topic_shares_[-1] == pytest.approx(0.01, abs=0.005)


def test_a_seeded_theme_takes_the_place_of_its_own_topic(cli):
    Path("lines.txt").write_text("\n".join(themed([300, 200, 100])[0]))
    options = "--seed-words", "Second: t1w0, t1w1", "--seed-words", "unicorn"
    status, _, notes = cli("fit", "lines.txt", "-k", 3, "--seed", 0, *options, "-o", "seeded.model")
    model = octis_atm.load("seeded.model")
    assert (status, themes_of(model), model.topic_names_[2]) == (0, [{"t0"}, {"t2"}, {"t1"}], "Second")
    assert "so 'unicorn' gets no topic" in notes
    np.testing.assert_allclose(model.topic_shares_, [1 / 2, 1 / 6, 1 / 3], atol=0.03)


def test_a_seed_of_several_words_needs_them_all():
    texts, themes = themed([300, 200, 30])
    # Each word is common, and only the small theme has both.
    texts = [
        f"{'late ' * int(theme != 1)}{text}{' parcel' * int(theme != 0)}"
        for text, theme in zip(texts, themes, strict=True)
    ]
    seeds = {"Late": "late with the parcels, late zebra, t0w0 t1w0"}
    with pytest.warns(UserWarning, match="do not include 'late zebra', 't0w0 t1w0' "):
        model = ATM(3, seed=0).fit(texts, seed_words=seeds)
    assert f1_score(themes == 2, model.document_topics_.argmax(axis=1) == 2) > 0.9
    assert model.topic_names_[2] == "Late"


@pytest.mark.parametrize(
    ("model", "seeds", "problem"),
    [
        (LEM(3), {"a": ["t0w0"]}, "needs an ATM or an ETM"),
        (ATM(1), {"a": ["t0w0"]}, "num_topics of at least 2"),
        (ATM(3), ["t0w0"], "must map"),
        (ATM(3), {"a": []}, "has no words"),
    ],
)
def test_bad_seeds_are_named(model, seeds, problem):
    with pytest.raises(InputError, match=problem):
        model.fit(themed([20, 20])[0], seed_words=seeds)


@pytest.fixture(scope="module", params=[ATM, ETM])
def first_fit(request, tmp_path_factory):
    texts, path = themed([400, 300, 200, 100])[0], tmp_path_factory.mktemp("first") / "first.model"
    request.param(4, seed=0).fit(texts).rename_topics({1: "Mine"}).save(path)
    return texts, path


def test_an_update_keeps_the_old_topics_and_finds_a_new_theme(first_fit):
    texts, path = first_fit
    before, model = octis_atm.load(path), octis_atm.load(path)
    new_theme = themed([20], seed=2, first=9)[0]
    model.partial_fit(themed([12, 9, 6, 3], seed=1)[0] + new_theme)
    assert (model.topic_names_[:4], themes_of(model)) == (before.topic_names_, [*themes_of(before), {"t9"}])
    assert np.array_equal(model.transform(texts).argmax(axis=1), before.transform(texts).argmax(axis=1))
    assert model.documents_frame(new_theme)["topic"].tolist() == [4] * 20
    assert model.topic_shares_[4] == pytest.approx(20 / 1050, abs=0.005)
    assert model.topics_frame()["documents"].sum() == 1050
    assert model.word_embeddings_.any(axis=1).all()


def test_more_of_the_same_brings_no_topic_and_moves_the_shares(first_fit, cli):
    before = octis_atm.load(first_fit[1])
    Path("new.txt").write_text("\n".join(themed([0, 0, 0, 1000], seed=1)[0]))
    status, printed, notes = cli("update", first_fit[1], "new.txt", "-o", "updated.model", "--json")
    shares = {topic["words"][0][:2]: topic["share"] for topic in json.loads(printed)["topics"]}
    assert (status, "no new topic" in notes) == (0, True)
    assert shares == pytest.approx({"t0": 0.2, "t1": 0.15, "t2": 0.1, "t3": 0.55}, abs=0.03)
    assert themes_of(octis_atm.load("updated.model")) == themes_of(before)


@pytest.mark.parametrize("new", [["t0w1 t0w2"], ["t0w1", "the", "of it", "", "a", "42"], [["t0w1", "t1w2"]] * 30])
def test_edits_survive_any_small_update(first_fit, new):
    model = octis_atm.load(first_fit[1]).merge_topics([0, 2]).drop_topics([2])
    names = model.topic_names_
    assert model.partial_fit(new).topic_names_ == names
    assert np.isfinite(model.components_).all()


@pytest.mark.parametrize("size", [6, 12])
def test_a_small_update_keeps_no_word_that_it_saw_once(first_fit, size):
    new = [f"t0w{row} secret{letter}" for row, letter in enumerate("abcdefghijkl"[:size])]
    before = octis_atm.load(first_fit[1]).vocabulary_
    assert octis_atm.load(first_fit[1]).partial_fit(new).vocabulary_ == before
    assert octis_atm.load(first_fit[1]).partial_fit([*new, "kiwi", "kiwi t1w1"]).vocabulary_ == [*before, "kiwi"]


def test_a_new_theme_of_short_texts_shows_through_its_old_words(data):
    queries = pd.read_csv(data / "banking77/train.csv").sample(frac=1, random_state=0)
    is_withheld = queries["category"].str.contains("apple_pay")
    others, withheld = queries["text"][~is_withheld].tolist(), queries["text"][is_withheld].tolist()
    model = ATM(30, seed=0).fit(others[:5000]).partial_fit(others[5000:5250])
    assert len(model.topic_names_) == 30
    model.partial_fit(others[5250:5500] + withheld[:40])
    assert (model.transform(withheld[40:]).argmax(axis=1) == 30).mean() > 0.8


def test_a_small_theme_in_a_large_update_is_found_and_chance_brings_none(data):
    stories = pd.read_json(data / "reuters_raw/reuters.jsonl", lines=True).sample(frac=1, random_state=0)
    stories = stories[(stories["topics"].map(len) > 0) & (stories["text"].str.len() > 0)]
    is_withheld = stories["topics"].map(lambda tags: "coffee" in tags)
    others, withheld = stories["text"][~is_withheld].tolist(), stories["text"][is_withheld].tolist()
    fitted = ATM(20, seed=0).fit(others[:4000]).fitted
    for start in range(6000, 6700, 70):
        assert len(ATM.from_fitted(fitted).partial_fit(others[start : start + 70]).topic_names_) == 20
    model = ATM.from_fitted(fitted).partial_fit(others[4000:5200] + withheld[:50])
    assert len(model.topic_names_) == 21
    assert (model.transform(withheld[50:]).argmax(axis=1) == 20).mean() > 0.7


def test_an_update_that_cannot_work_says_why(first_fit):
    with pytest.raises(InputError, match="no word"):
        octis_atm.load(first_fit[1]).partial_fit(["the", ""])
    with pytest.raises(InputError, match="settle=True"):
        ETM(2, 1, settle=False).fit(first_fit[0]).partial_fit(first_fit[0])
    assert not hasattr(LEM(), "partial_fit")


def test_seeding_sugar_on_reuters(data):
    stories = pd.read_json(data / "reuters_raw/reuters.jsonl", lines=True)
    stories = stories[(stories["topics"].map(len) > 0) & (stories["text"].str.len() > 0)].sample(6000, random_state=1)
    model = ATM(20, seed=0).fit(stories[["title", "text"]], seed_words={"sugar": ["sugar"]})
    found = model.document_topics_.argmax(axis=1) == model.topic_names_.index("sugar")
    assert f1_score(stories["topics"].map(lambda tags: "sugar" in tags), found) > 0.7
