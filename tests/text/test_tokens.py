from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from octis_atm import InputError, _text
from octis_atm.settings import TextSettings
from octis_atm.text.tokens import Tokens
from octis_atm.text.vocabulary import choose_vocabulary


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("NASA's e-mail -- sent, (twice).", "nasa s e-mail sent twice"),
        ("हिन्दी भाषा। தமிழ்", "हिन्दी भाषा தமிழ்"),
        ("Cafe\u0301 CAFÉ Straße STRASSE ﬁn İstanbul", "café café strasse strasse fin istanbul"),
        ("co\u00adoperate\u00a0now new_york covid-19", "cooperate now new_york covid-19"),
        ("کتاب\u200cها مُحَمَّد Привет", "کتاب\u200cها مُحَمَّد привет"),
        ("机器学习，好 AI模型", "机器 器学 学习 好 ai 模型"),
        ("東京のカメラです", "東京 の カメラ です"),
        ("see https://example.com/a?b=c and www.example.org/x ❤️ok", "see and ok"),
    ],
)
def test_words_in_any_script(text, words):
    import unicodedata

    assert list(Tokens.from_texts([text])) == [unicodedata.normalize("NFC", words).split()]


@given(st.lists(st.text(max_size=40), max_size=6))
def test_any_text_gives_one_document_of_clean_words(texts):
    tokens = Tokens.from_texts(texts)
    assert len(tokens) == len(texts)
    assert all(word and not any(map(str.isspace, word)) for word in tokens.words)


@given(st.lists(st.lists(st.text("ab\0é ", max_size=3), max_size=12), max_size=8), st.randoms())
def test_counts_equal_a_counter(documents, random):
    tokens = Tokens.from_lists(documents)
    vocabulary = [*random.sample(tokens.words, len(tokens.words) // 2), "absent"]
    assert list(tokens) == documents
    assert tokens.count(vocabulary).toarray().tolist() == [[Counter(d)[w] for w in vocabulary] for d in documents]
    assert list(tokens.restricted_to(vocabulary)) == [[w for w in d if w in vocabulary] for d in documents]


def test_many_distinct_words():
    words = [f"w{number}" for number in range(50_000)]
    tokens = Tokens.from_lists([words, words])
    assert tokens.words == words
    assert tokens.ids.tolist() == 2 * list(range(50_000))


@pytest.mark.parametrize(("ids", "offsets"), [([5], [0, 1]), ([-1], [0, 1]), ([0], [0, 2]), ([0], [0, 3, 1]), ([], [])])
def test_malformed_arrays_raise(ids, offsets):
    arrays = np.array(ids, dtype=np.int32), np.array(offsets, dtype=np.int64)
    with pytest.raises(ValueError, match=r"offsets|out of range"):
        _text.count_words(*arrays, np.zeros(2, dtype=np.int32))
    with pytest.raises(ValueError, match=r"offsets|out of range"):
        _text.PositionIndex(*arrays, 2)


def vocabulary(texts, **settings):
    return choose_vocabulary(Tokens.from_texts(texts), TextSettings.parse(settings))


ENGLISH = ["The computer isn't on fire, and it is 42 km from the war.", "They said that it was the computer."]
GERMAN = ["Der Hund war nicht in dem Garten, und die Katze ist auch nicht da."]


def test_stop_words_follow_the_language():
    assert vocabulary(ENGLISH) == ["computer", "fire", "km", "war"]
    assert vocabulary(GERMAN) == vocabulary(GERMAN, stop_words="German") == ["garten", "hund", "katze"]
    assert vocabulary(ENGLISH + GERMAN) == ["computer", "fire", "garten", "hund", "katze", "km"]
    assert "the" in vocabulary(ENGLISH, stop_words="none")
    Path("mine.txt").write_text("\ufeffComputer\r\nKM\n", encoding="utf-8")
    assert vocabulary(ENGLISH, stop_words="auto, mine.txt") == ["fire", "war"]
    with pytest.raises(InputError, match="'klingon' is not"):
        vocabulary(ENGLISH, stop_words="klingon")


def test_frequency_limits():
    texts = ["apple pear plum", "apple pear", "apple fig", "apple fig", "fig"]
    assert vocabulary(texts, min_df=2, max_df=0.7) == ["fig", "pear"]
    assert vocabulary(texts, max_words=2) == ["apple", "fig"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('Good<br /><BR>film <a href="x.html" class=link>here</a></p>', "good film here"),
        ("Caf&eacute;&nbsp;&amp; bar&#39;s &#x54;ea", "café bar s tea"),
        ("<Standard Oil Co> and <A B Electrolux> rose", "standard oil co and a b electrolux rose"),
        ("if a<b and c>d, R&D; &lt;br&gt; &notation", "if a b and c d r d br notation"),
    ],
)
def test_markup_is_not_words_and_other_brackets_are(text, words):
    assert list(Tokens.from_texts([text])) == [words.split()]
