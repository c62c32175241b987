"""From tags to the words that a model trains on."""

from collections import Counter, defaultdict
from typing import Any

from octis_atm.corpus.documents import Documents
from octis_atm.events.tagging import Tags
from octis_atm.text.tokens import Tokens, fold, is_missing
from octis_atm.text.word_sets import NAME_PART, PREFIXES, set_of_column


def given_tags(documents: Documents) -> list[Tags] | None:
    """From a table with a column for each set, whose cells are lists or text with semicolons."""
    if documents.frame is None:
        return None
    columns = {set_of_column(str(name)): values for name, values in documents.frame.items()}
    if not columns.keys() >= PREFIXES.keys():
        return None

    def words(cell: Any) -> list[str]:
        listed = [] if is_missing(cell) else cell.split(";") if isinstance(cell, str) else cell
        return [word for item in listed if (word := " ".join(str(item).split()))]

    rows = zip(*(columns[name].tolist() for name in PREFIXES), strict=True)
    return [[(name, word) for name, cell in zip(PREFIXES, row, strict=True) for word in words(cell)] for row in rows]


def _with_full_names(tags: Tags) -> Tags:
    """A surname stands for the one longer name in the same article that ends with it."""
    full_names = defaultdict(set)
    for word_set, word in tags:
        if word_set == "persons" and " " in word:
            full_names[word.rpartition(" ")[2]].add(word)
    only = {surname: names.pop() for surname, names in full_names.items() if len(names) == 1}
    # Alone, a surname is often mistaken for a company.
    return [("persons", only[word]) if word in only and name != "locations" else (name, word) for name, word in tags]


def _words(tags: Tags) -> list[str]:
    names = (word for name, word in tags if name != "keywords" or " " in word)
    return [PREFIXES[name] + word for name, word in tags] + [
        NAME_PART + part for word in names for part in word.split()
    ]


def tagged_words(articles: list[Tags]) -> Tokens:
    """Spellings that differ only in case become the commonest of them."""
    tokens = Tokens.from_lists(_words(_with_full_names(tags)) for tags in articles)
    commonest: dict[str, str] = {}
    for number, _ in Counter(tokens.ids.tolist()).most_common():
        commonest.setdefault(fold(tokens.words[number]), tokens.words[number])
    respelled = Tokens(tokens.ids, tokens.offsets, [commonest[fold(word)] for word in tokens.words])
    return respelled.restricted_to(sorted(commonest.values()))
