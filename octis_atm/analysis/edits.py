"""Renaming, merging and dropping topics. Each returns a new model, and takes topics by number or by name."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from octis_atm.analysis.hierarchy import groups
from octis_atm.corpus.documents import Documents
from octis_atm.errors import InputError
from octis_atm.fitted.inference import topics_of
from octis_atm.fitted.model import DROPPED, Fitted
from octis_atm.text.tokens import fold

Topic = int | str
Namer = Callable[[list[str], list[str]], str | None]
_WORDS_FOR_A_NAMER, _TEXTS_FOR_A_NAMER = 10, 5


def _is_one(topics: object) -> bool:
    return isinstance(topics, str) or not isinstance(topics, Iterable)


def _numbers(fitted: Fitted, topics: Any) -> list[int]:
    return [fitted.check_topic(topic) for topic in ([topics] if _is_one(topics) else topics)]


def rename(fitted: Fitted, names: Mapping[Any, str] | Iterable[str]) -> Fitted:
    """From {topic: name}, or from a name for each topic in order."""
    if hasattr(names, "items"):
        return fitted.named(dict(names.items()))
    if _is_one(names) or len(listed := list(names)) != fitted.num_topics:
        raise InputError(f"give the names as {{topic: name}}, or as a list of all {fitted.num_topics}")
    return fitted.named(dict(enumerate(listed)))


def rename_with(fitted: Fitted, namer: Namer, documents: Documents | None) -> Fitted:
    """By a function of a topic's top words and typical texts. Where it returns None, the name stays."""
    texts: list[list[str]] = [[] for _ in range(fitted.num_topics)]
    if documents is not None:
        found = topics_of(fitted, documents)
        rows = [found.typical(topic, _TEXTS_FOR_A_NAMER) for topic in range(fitted.num_topics)]
        text_at = documents.texts_at(np.concatenate(rows))
        texts = [[text_at[row] for row in typical] for typical in rows]
    answers = dict(enumerate(map(namer, fitted.top_words(_WORDS_FOR_A_NAMER), texts)))
    names = {**fitted.given_names, **{topic: name for topic, name in answers.items() if name is not None}}
    # The function sees one topic at a time, so it may well repeat itself.
    uses = Counter(fold(str(name).strip()) for name in names.values())
    repeated = {topic: f"{name} ({topic})" for topic, name in names.items() if uses[fold(str(name).strip())] > 1}
    return fitted.named(names | repeated)


def regroup(fitted: Fitted, merged: Iterable[Iterable[Topic]] = (), dropped: Iterable[Topic] | Topic = ()) -> Fitted:
    """Merge and drop at once. A merged topic takes its first part's place, and later topics move up."""
    first = np.arange(fitted.num_topics)
    for group in merged:
        numbers = _numbers(fitted, group)
        if len(set(numbers)) < 2:
            raise InputError(f"merging needs at least two different topics, not {numbers}")
        first[np.isin(first, first[numbers])] = first[numbers].min()
    kept = ~np.isin(np.arange(fitted.num_topics), _numbers(fitted, dropped))
    if both := [topic for topic in np.flatnonzero(~kept) if (first == first[topic]).sum() > 1]:
        raise InputError(f"topic {both[0]} cannot be both merged and dropped")
    if not kept.any():
        raise InputError("at least one topic must stay")
    return fitted.regrouped(np.where(kept, np.searchsorted(np.unique(first[kept]), first), DROPPED))


def merge(fitted: Fitted, topics: Iterable[Any]) -> Fitted:
    """One group of topics, such as [9, 11], or several, such as [[9, 11], [2, 5]]."""
    listed: list[Any] = [topics] if _is_one(topics) else list(topics)
    return regroup(fitted, [listed] if all(map(_is_one, listed)) else listed)


def drop(fitted: Fitted, topics: Iterable[Topic] | Topic) -> Fitted:
    return regroup(fitted, dropped=topics)


def reduce(fitted: Fitted, count: int) -> Fitted:
    """Merge along the hierarchy until this many topics are left."""
    if not (isinstance(count, Integral) and 1 <= count <= fitted.num_topics):
        raise InputError(
            f"a model of {fitted.num_topics} topics can be reduced to 1 to {fitted.num_topics}, not {count}"
        )
    return regroup(fitted, [group for group in groups(fitted, count) if len(group) > 1])


def new_numbers(before: Fitted, after: Fitted) -> np.ndarray:
    """What each topic became in an edit, or DROPPED."""
    numbers, was_kept = np.empty(before.num_topics, np.int64), before.topic_of_part != DROPPED
    numbers[before.topic_of_part[was_kept]] = after.topic_of_part[was_kept]
    return numbers


def edit(
    fitted: Fitted, names: Iterable[tuple[Topic, str]], merged: Iterable[Iterable[Topic]], dropped: Iterable[Topic]
) -> Fitted:
    """Several edits, all by the topics' present numbers. A name for a part of a merged topic names the whole."""
    edited = regroup(fitted, merged, dropped)
    numbers, given = new_numbers(fitted, edited).tolist(), dict[int, str]()
    for topic, name in names:
        if (number := numbers[fitted.check_topic(topic)]) == DROPPED:
            raise InputError(f"topic {topic} cannot be both renamed and dropped")
        if given.setdefault(number, name) != name:
            raise InputError(f"topic {topic} would have two names, {given[number]!r} and {name!r}")
    return edited.named(given)
