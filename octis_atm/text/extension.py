"""A pipeline with the further words that later documents bring."""

from dataclasses import replace

from octis_atm.text.characters import fold
from octis_atm.text.forms import Spelt
from octis_atm.text.pipeline import RawText, TextPipeline
from octis_atm.text.tokens import Tokens, Vocabulary


def extended(text: TextPipeline, later: TextPipeline) -> TextPipeline:
    """The old words keep their columns and their forms. `later` was fitted on the new documents, without phrases."""
    if isinstance(text, RawText) and isinstance(later, RawText):
        keys = [key for key in later.lexicon.words if key not in text.ignored]
        known = dict(zip(keys, text.lexicon.look_up(Spelt(Tokens.from_lists([keys]))), strict=True))
        # A new form of an old word is that word.
        old_words = {later.lexicon.words[key]: word for key, word in known.items() if word}
        forms = {key: known[key] or old_words.get(later.lexicon.words[key], later.lexicon.words[key]) for key in keys}
        text = replace(text, lexicon=replace(text.lexicon, words=forms | dict(text.lexicon.words)))
        words = [word for word in sorted(set(forms.values())) if word not in text.vocabulary.places]
    elif isinstance(later, RawText):
        words = [word for word in map(fold, later.vocabulary) if word not in text.vocabulary.folded_places]
    else:
        is_given = not isinstance(text, RawText)  # tokens are read as the forms of a raw text's words
        words = [word for word in later.vocabulary if is_given and word not in text.vocabulary.places]
    return replace(text, vocabulary=Vocabulary([*text.vocabulary, *dict.fromkeys(words)]))
