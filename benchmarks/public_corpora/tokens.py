"""Splits English text into the words that a topic model sees."""

import re
import sys

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

# scikit-learn lists these as stop words, but they can say what a text is about.
CONTENT_WORDS = "amount bill bottom computer detail fire front interest mill side system thick thin top"
CONTRACTION_STEMS = "ain aren couldn didn doesn don hadn hasn haven isn mustn shouldn wasn weren won wouldn"
FUNCTION_WORDS = "did does doing got having just let like ought said say says shall theirs"
STOP_WORDS = (ENGLISH_STOP_WORDS - set(CONTENT_WORDS.split())) | {*CONTRACTION_STEMS.split(), *FUNCTION_WORDS.split()}

ADDRESS = re.compile(r"https?://\S+|www\.\S+|\S+@\S+")
# An underscore separates words, but a word with a digit or an accent is dropped whole.
WORD = re.compile(r"(?<![^\W_])[a-z]{3,20}(?![^\W_])")


def tokenize(text: str) -> list[str]:
    words = WORD.findall(ADDRESS.sub(" ", text).lower())
    # Sharing one string per word saves hundreds of megabytes on Wikipedia.
    return [sys.intern(word) for word in words if word not in STOP_WORDS]
