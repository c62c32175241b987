"""Taking groups' own names out of the documents.

If one airline loses more bags, its name becomes a word of the luggage topic, and then every message
that names the airline looks a little like a complaint about luggage.
"""

import re
from collections.abc import Iterable

import numpy as np
from scipy import sparse

from octis_atm.analysis.grouping import Grouping
from octis_atm.counts import Counts, as_counts
from octis_atm.text.characters import is_unspaced
from octis_atm.text.pipeline import TextPipeline
from octis_atm.text.tokens import Vocabulary, fold

_WORD = re.compile(r"[^\W_]+")
_MOSTLY_IN_THE_GROUP = 2 / 3  # of the documents that have a variant of its name
_SHORTEST_PART = 4  # characters of a name that can be recognised inside a longer word
# A handle need not look like the name. It shows by being in nearly all of one group's documents, and few others.
_NEARLY_ALL, _FEW, _DOCUMENTS_TO_TELL = 0.95, 0.05, 20


def _words(name: str) -> list[str]:
    return _WORD.findall(fold(name))


def _is_variant(entry: str, name: list[str], in_group: float) -> bool:
    """Such as "virginamericafail", "VirginAir", "Virgin" or "VA" for Virgin America."""
    letters, whole = "".join(_words(entry)), "".join(name)
    if len(whole) >= _SHORTEST_PART and whole in letters:
        return True
    parts = tuple(part for part in name if len(part) >= _SHORTEST_PART)
    if entry.islower():  # perhaps an ordinary word, as "luggage" is for the group "Lost Luggage"
        return in_group >= _NEARLY_ALL and letters.startswith(parts[:1])
    return letters.startswith(parts) or letters == "".join(part[0] for part in name)


def own_names(text: TextPipeline, counts: Counts, groups: Grouping) -> list[int]:
    """The columns of the words that name a group."""
    vocabulary = text.vocabulary
    names = [_words(label) for label in groups.labels]
    whole_names = {"".join(name) for name in names if name}
    columns = {column for column, entry in enumerate(vocabulary) if "".join(_words(entry)) in whole_names}
    inflected = (name[0] for name in names if len(name) == 1 and name[0].isalpha())
    columns.update(column for column in map(text.place_of, inflected) if column is not None)

    present = sparse.csr_matrix((np.ones(counts.nnz), counts.indices, counts.indptr), shape=counts.shape)
    inside = (groups.members @ present).tocoo()
    grouped = groups.members.getnnz(axis=0) > 0
    everywhere, sizes = (grouped @ present)[inside.col], groups.members.getnnz(axis=1)[inside.row]
    is_rare_outside = everywhere - inside.data < _FEW * (grouped.sum() - sizes)
    is_handle = (sizes >= _DOCUMENTS_TO_TELL) & (inside.data >= _NEARLY_ALL * sizes) & is_rare_outside
    columns.update(inside.col[is_handle].tolist())
    in_group = inside.data / everywhere
    for at in np.flatnonzero(in_group >= _MOSTLY_IN_THE_GROUP):
        if _is_variant(vocabulary[inside.col[at]], names[inside.row[at]], in_group[at]):
            columns.add(int(inside.col[at]))
    return sorted(columns)


def without_words(vocabulary: Vocabulary, counts: Counts, columns: Iterable[int]) -> Counts:
    """A phrase that holds one of the words, such as "Delta lounge", counts as its other words."""
    columns = set(columns)
    gone = {fold(vocabulary[column]) for column in columns}
    pairs: list[tuple[int, int]] = []
    for column, entry in enumerate(vocabulary):
        words = fold(entry).split()
        if gone.intersection(words):
            others = (vocabulary.folded_places.get(word) for word in words if word not in gone)
            pairs += [(column, other) for other in others if other is not None and column not in columns]
        elif column not in columns:
            pairs.append((column, column))
    old, new = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    return as_counts(counts @ sparse.csr_matrix((np.ones(len(old), np.float32), (old, new)), (len(vocabulary),) * 2))


def texts_without(text: TextPipeline, texts: Iterable[str], columns: Iterable[int]) -> list[str]:
    """For a sentence encoder."""
    forms, patterns = text.forms(), []
    for entry in sorted((text.vocabulary[column] for column in columns), key=len, reverse=True):
        pattern = r"\W+".join(f"(?:{'|'.join(map(re.escape, word))})" for word in forms[entry])
        patterns.append(pattern if is_unspaced(entry[0]) else rf"(?<!\w)[@#]?{pattern}(?:['’]s)?(?!\w)")
    if not patterns:
        return list(texts)
    names = re.compile(rf"(?:{'|'.join(patterns)}) ?", re.IGNORECASE)
    return [names.sub("", document).strip() for document in texts]
