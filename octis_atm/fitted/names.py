"""Short names for topics, no two alike."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from octis_atm.errors import InputError
from octis_atm.text.tokens import fold

CANDIDATE_WORDS = 10
_TERMS = 3
_LONG_ENOUGH = 24  # characters, with which two terms will do
_STEM = 5  # characters


def _stems(term: str) -> set[str]:
    return {word[:_STEM] for word in fold(term).replace("_", " ").split()}


def _without_repeats(terms: Sequence[str]) -> list[str]:
    """After "crude oil", neither "oil" nor "oil price" adds much."""
    kept, taken = [], set[str]()
    for term in terms:
        if taken.isdisjoint(stems := _stems(term)):
            kept.append(term)
            taken |= stems
    return kept if len(kept) > 1 else list(terms)


def _candidates(top_words: Sequence[str]) -> Iterator[list[str]]:
    """The terms of the best name, and then of others for when it is taken."""
    terms = _without_repeats(top_words)
    length = _TERMS - (len("".join(terms[: _TERMS - 1])) >= _LONG_ENOUGH)
    start = terms[: length - 1]
    yield from ([*start, term] for term in terms[length - 1 :] or terms[-1:] if term not in start)
    yield from ([*terms[:length], str(number)] for number in itertools.count(2))


def _key(name: str) -> frozenset[str]:
    """The same terms in another order are the same name."""
    return frozenset(fold(name).split(", "))


def names_for(top_words: Sequence[Sequence[str]], given: Mapping[int, str]) -> list[str]:
    """The given names, and for each other topic one from its top words."""
    names, taken = dict(given), set(map(_key, given.values()))
    for topic, words in enumerate(top_words):
        if topic not in names:
            names[topic] = next(name for name in map(", ".join, _candidates(words)) if _key(name) not in taken)
            taken.add(_key(names[topic]))
    return [names[topic] for topic in range(len(top_words))]


def checked_names(given: Mapping[int, object]) -> dict[int, str]:
    """Each on one line. A name stands for its topic in tables, so two topics cannot share one."""
    names: dict[int, str] = {}
    owners: dict[str, int] = {}
    for topic, name in sorted(given.items()):
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"the name of topic {topic} must be some text, not {name!r}")
        names[topic] = " ".join(name.split())
        if (owner := owners.setdefault(fold(names[topic]), topic)) != topic:
            raise InputError(f"topics {owner} and {topic} would both be named {name!r}; merge them, or change one name")
    return names


def regrouped_names(given: Mapping[int, str], members: np.ndarray, shares: np.ndarray) -> dict[int, str]:
    """A merged topic keeps its parts' given names if those parts are most of it. Otherwise they would mislead."""
    names = {}
    for topic, parts in enumerate(np.flatnonzero(row).tolist() for row in members):
        named = sorted((part for part in parts if part in given), key=lambda part: -shares[part])
        if named and shares[named].sum() >= shares[parts].sum() / 2:
            names[topic] = " + ".join(given[part] for part in named)
    return names
