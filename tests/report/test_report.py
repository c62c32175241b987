"""The report's command and parts, without a browser."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
from hypothesis import given
from hypothesis import strategies as st

from octis_atm import ATM, ETM, load, read, write_report
from octis_atm.corpus.documents import Documents
from octis_atm.fitted.inference import topics_of
from octis_atm.metrics.coherence import index_of
from octis_atm.metrics.measures import GENSIM
from octis_atm.report import plots, quotes
from octis_atm.report.contents import coherences, describe_topics, group_into_themes, main_themes
from octis_atm.report.layout import grid_places
from octis_atm.report.marking import Marker
from octis_atm.report.wording import direction, percent
from octis_atm.text import tokens


def test_one_command_chooses_the_topics_and_says_why(cli, texts):
    pd.DataFrame({"text": texts, "team": ["a", "b"] * 120}).to_csv("stories.csv", index=False)
    options = ["--seed", 0, "--runs", 1, "--by", "team", "--save-model", "a.model"]
    assert cli("report", "stories.csv", *options)[:2] == (0, "stories-report.html\n")
    page = Path("stories-report.html").read_text()
    assert (load("a.model").fitted.why_num_topics in page, 'id="groups"' in page) == (True, True)
    assert "needs the documents" in cli("report", "a.model", "--by", "team")[2]


def test_a_wrong_column_is_refused_before_training(cli, stories):
    stories.to_csv("a.csv", index=False)
    for option, problem in ("--by=regoin", "no column 'regoin'"), ("--over=region", "date"):
        status, _, errors = cli("report", "a.csv", option, "--save-model", "a.model")
        assert (status, problem in errors.splitlines()[-1], Path("a.model").exists()) == (1, True, False)


def test_the_example_is_the_headline_with_most_of_the_topics_words(texts):
    model = ATM(4, seed=0, num_iterations=20).fit(texts)
    plain = pd.DataFrame({"title": [f"Unrelated {row}" for row in range(len(texts))], "text": texts})
    plain.loc[(row := model.typical_documents(plain, 0).index[2]), "title"] = " ".join(model.top_words(2)[0])
    assert row in model.typical_documents(plain, 0).index[1:]
    write_report("a.html", model, plain)
    examples = re.findall(r"Example:</span> <span[^>]*><bdi>(.*?)<", Path("a.html").read_text())
    assert [text for text in examples if "Unrelated" not in text] == [plain["title"][row]]


def test_the_documents_of_a_dropped_topic_are_not_only_called_misfits(texts):
    model = ATM(4, seed=0, num_iterations=20).fit(texts)
    write_report("whole.html", model, texts)
    write_report("edited.html", model.drop_topics(0), texts)
    said = ["on a topic that was removed" in Path(name).read_text() for name in ("whole.html", "edited.html")]
    assert said == [False, True]


def test_the_help_is_brief(cli):
    assert len(re.findall(r"^  -", cli("report", "--help")[1].partition("INPUT is")[0], re.MULTILINE)) == 12


def test_a_report_can_hold_no_text_of_the_documents(cli, texts):
    table = pd.DataFrame({"id": [f"secret{n}" for n in range(240)], "text": texts, "label": "secret"})
    table.loc[0, "text"] += " secretword"
    table.to_csv("secret.csv", index=False)
    ETM(1, 1, min_df=1).fit(table).save("a.model")
    assert cli("report", "a.model", "-o", "alone.html")[0] == 0
    assert cli("report", "a.model", "secret.csv", "--examples", 0, "-o", "counted.html")[0] == 0
    for page in Path("alone.html").read_text(), Path("counted.html").read_text():
        assert ("quotes no document" in page, "secret" in page, "<blockquote" in page) == (True, False, False)


def test_a_report_is_the_same_after_a_fit_and_in_pieces(cli, stories, monkeypatch):
    stories.to_csv("a.csv", index=False)
    cli("report", "a.csv", "-k", 14, "--num-iterations", 20, "--seed", 0, "--save-model", "a.model", "-o", "fit.html")
    monkeypatch.setattr(tokens, "_TOKENS_AT_ONCE", 2000)
    cli("report", "a.model", "a.csv", "-o", "pieces.html")
    assert Path("fit.html").read_text() == Path("pieces.html").read_text()


@pytest.mark.parametrize("rows", [slice(None), slice(3)])
def test_coherence_is_the_metrics(model, stories, rows):
    documents, measure = read(stories[rows]), GENSIM["c_npmi"]
    index = index_of(documents, model.fitted.text)
    expected = [
        measure.per_topic(index, [words])[0] if measure.can_score(index, [words]) else None
        for words in model.top_words()
    ]
    assert coherences(model.fitted, documents, topics_of(model.fitted, documents)) == pytest.approx(expected)


def test_a_dropped_topics_documents_are_not_quoted(model, stories):
    topic = int(model.transform(["ceasefire troops missile"]).argmax())
    write_report("a.html", model.drop_topics(topic), stories)
    quoted = re.findall(r"<blockquote.*?</blockquote>", Path("a.html").read_text(), re.DOTALL)
    assert quoted and "ceasefire" not in "".join(quoted)


def test_counts_and_pandas_output_give_a_report(model, stories):
    with sklearn.config_context(transform_output="pandas"):
        write_report("a.html", model, model.count(stories))
    assert "given as lists of words" in Path("a.html").read_text()


def test_edits_reach_the_report(model, stories):
    write_report("a.html", model.reduce_topics(5).drop_topics([4]).rename_topics({0: "Our name"}), stories)
    page = Path("a.html").read_text()
    assert ("Our name" in page, page.count('<article id="topic-')) == (True, 4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            '<!DOCTYPE html><article class="a"><h1>Tea &amp; cake</h1><p>It&#39;s good</p></article>',
            "Tea & cake\nIt's good",
        ),
        ("<style>p { color: red }</style><section>Tea<br>Cake<!-- note --></section>", "Tea\nCake"),
        ("&lt;b&gt;Tea&lt;/b&gt; &amp;amp; cake", "Tea & cake"),
        ("<Standard Oil Co> said a < b, and <SRD> fell", "<Standard Oil Co> said a < b, and <SRD> fell"),
        ("\x1b[1;32mgreen\x1b[m tea", "green tea"),
        ("A line that\nwas wrapped.\n    A paragraph.\x03", "A line that was wrapped.\nA paragraph."),
    ],
)
def test_quotes_show_no_markup(text, expected):
    assert quotes.readable(text) == expected


def test_only_the_longest_quotes_are_cut():
    texts = ["short " * 100, "é long " * 200_000, "long " * 300_000]
    quoted = quotes.quotes_of(Documents(texts), dict.fromkeys(range(3), Marker([])), strip_markup=True)
    assert [quote.is_cut for quote in quoted.values()] == [False, True, True]
    assert 1_150_000 < sum(len(quote.text.encode()) for quote in quoted.values()) < 1_210_000


def test_words_are_marked_whole_and_in_any_form():
    marker = Marker(
        [[["war", "wars"]], [["interest"], ["rate", "rates"]], [["opec"]], [["u.s"]], [["اسعار"]], [["서울"]]]
    )
    marked = marker.marked("Wars, warrants & OPEC's interest in U.S. interest rates; أسعار 서울에서")
    assert re.findall("<mark>(.*?)</mark>", marked.unescape()) == [
        "Wars",
        "OPEC's",
        "U.S",
        "interest rates",
        "أسعار",
        "서울",
    ]


@given(st.text("ab <>&.'-é图"))
def test_marking_changes_no_text(text):
    marked = Marker([[["a"], ["b"]], [["图"]], [["ab"]]]).marked(text)
    plain = type(marked)(re.sub("</?mark>", "", marked))
    assert ("<" in plain, plain.unescape()) == (False, text)


def test_numbers_and_directions():
    assert list(map(percent, [0, 0.0001, 0.1234, 0.9999, 1])) == ["0%", "<0.1%", "12.3%", ">99.9%", "100%"]
    assert list(map(direction, ["RT @a: שלום לכל העולם", "The word שלום", "", "12"])) == ["rtl", "ltr", "ltr", "ltr"]


@pytest.mark.parametrize(("columns", "slack"), [(3, 0), (7, 0.35)])
def test_the_map_puts_each_topic_beside_its_like(columns, slack):
    themes = np.random.default_rng(0).permutation(np.arange(24) % 6)
    together = np.equal.outer(themes, themes)
    places = grid_places(together + np.eye(24), themes, columns, slack)
    distances = np.linalg.norm(places[:, None] - places, axis=2) + 9 * np.eye(24)
    assert distances.min() == 1
    assert ((distances == 1) & together).any(axis=1).all()


def test_plots_from_python(documents):
    model = ETM(9, 3, seed=0).fit(documents)
    assert len(plots.topic_shares(model).axes[0].patches) == len(plots.topic_map(model).axes[0].patches) == 9
    assert {text.get_text() for text in plots.word_map(model, [2], 5).axes[0].texts} == set(model.top_words(5)[2])
    assert (
        plots.training_curves(model).axes[0].lines[0].get_ydata().tolist()
        == model.history_["reconstruction_loss"].tolist()
    )


def test_a_theme_is_never_too_large_for_its_name(documents):
    fitted = ETM(120, 1, seed=0).fit(documents).fitted
    themes = group_into_themes(fitted, describe_topics(fitted, None, None))
    assert sorted(topic.number for theme in themes for topic in theme.topics) == list(range(120))
    assert (max(len(theme.topics) for theme in themes) <= 8, len(main_themes(themes))) == (True, 10)


def test_a_large_report_can_be_mailed(data):
    """With long documents, a large vocabulary, groups and trends. Only a few documents a topic are in it."""
    table = pd.read_json(data / "reuters_raw" / "reuters.jsonl", lines=True)[::4]
    model = ATM(100, seed=0, runs=1, num_iterations=40).fit(table)
    write_report("a.html", model, table, by="places", over="date")
    assert Path("a.html").stat().st_size < 5_000_000
