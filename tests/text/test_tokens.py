from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from octis_atm import _text
from octis_atm.text.tokens import Phrase, Phrases, Tokens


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
        _text.Recoder(np.zeros(2, dtype=np.int32), 1).counts(*arrays)
    with pytest.raises(ValueError, match=r"offsets|out of range"):
        _text.PositionIndex(*arrays, 2)


def joined_slowly(words, phrases):
    """The specification of `Recoder`, for phrases that replace their words."""

    def longest(at):
        matches = [phrase for phrase in phrases if words[at : at + len(phrase.words)] == phrase.words]
        return max(matches, key=lambda phrase: len(phrase.words), default=None)

    result, stands_for, at = [], {}, 0
    while at < len(words):
        phrase = longest(at)
        following = phrase and longest(at + len(phrase.words) - 1)
        if not phrase or (following and phrases.index(following) < phrases.index(phrase)):
            phrase = Phrase(words[at], [words[at]])
        stands_for = dict.fromkeys(phrase.short_forms, phrase.name) | stands_for
        result.append(phrase.name)
        at += len(phrase.words)
    return [stands_for.get(word, word) for word in result]


@given(
    st.lists(st.text("abcd", max_size=20).map(list), max_size=4),
    st.lists(st.text("abc", min_size=2, max_size=3), unique=True, max_size=6),
    st.integers(0, 1),
)
def test_phrases_are_joined_as_specified(documents, names, short_forms):
    tokens, vocabulary = Tokens.from_lists(documents), ["a", "b", *names[1:]]
    phrases = [Phrase(name, list(name), list(name[: short_forms * (name in vocabulary)])) for name in names]
    expected = [[word for word in joined_slowly(words, phrases) if word in vocabulary] for words in documents]
    assert list(tokens.restricted_to(vocabulary, Phrases(phrases))) == expected

    def occurrences(entry, text):
        return sum(text.startswith(entry, at) for at in range(len(text)))

    everywhere = [[occurrences(entry, "".join(words)) for entry in vocabulary] for words in documents]
    assert tokens.count(vocabulary, Phrases(phrases, overlapping=True)).toarray().tolist() == everywhere


@pytest.mark.parametrize("phrase", [([0], 0, []), ([0, -1], 0, []), ([0, 1], 0, [9])])
def test_malformed_phrases_raise(phrase):
    with pytest.raises(ValueError, match="out of range"):
        _text.Recoder(np.zeros(2, dtype=np.int32), 1, [phrase])


def test_a_sample_has_whole_documents_from_all_over():
    documents = [[str(number)] * 3 for number in range(10)]
    assert list(Tokens.from_lists(documents).sample(10)) == documents[::3]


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
