"""Topics that the user asks for by a few of their words."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from octis_atm.corpus.encoded import Corpus
from octis_atm.counts import Counts, row_totals
from octis_atm.errors import InputError
from octis_atm.fitted.mixture import BACKGROUND, distributions
from octis_atm.fitted.model import Learned
from octis_atm.models.settling.em import Settler, Topics
from octis_atm.models.settling.merging import alike_groups, joined
from octis_atm.models.settling.steps import word_weights_of
from octis_atm.text.languages import all_function_words
from octis_atm.text.tokens import fold

SeedWords = Mapping[str, str | Iterable[str]]

_PULL, _PULL_OF_A_SEEDED_TOPIC = 0.1, 3.0
_ROUNDS = 6
_OVERLAP_OF_ONE_THEME = 0.5  # a topic with this much of its text in a theme's documents is that theme


class Theme(NamedTuple):
    """Columns of `corpus.for_training`."""

    columns: np.ndarray  # of the seeds, and of the phrases that hold them
    together: list[list[np.ndarray]]  # for each seed of several words that is no phrase of the model, each word's

    @classmethod
    def of(cls, seeds: list[list[set[int]]]) -> "Theme":
        """From the columns of each part of each seed."""
        alone = _sorted(chain(*(parts[0] for parts in seeds if len(parts) == 1)))
        return cls(alone, [list(map(_sorted, parts)) for parts in seeds if len(parts) > 1])

    @property
    def all_columns(self) -> np.ndarray:
        return np.unique(np.concatenate([self.columns, *chain(*self.together)]))

    def mentions(self, counts: Counts) -> np.ndarray:
        """In each document. The words of one seed count only where they all occur."""
        joint = (np.min([row_totals(counts[:, columns]) for columns in words], axis=0) for words in self.together)
        return sum(joint, start=row_totals(counts[:, self.columns]))


def find_seeds(seed_words: SeedWords, corpus: Corpus) -> dict[str, Theme]:
    if not isinstance(seed_words, Mapping):
        raise InputError("seed_words must map each topic's name to its words, as in {'sugar': ['sugar', 'beet']}")
    seen, seeds = corpus.for_training.vocabulary, {}
    phrases = {
        place: f" {fold(entry).replace('_', ' ')} " for place, entry in enumerate(seen) if {" ", "_"} & set(entry)
    }

    def columns_of(word: str) -> set[int]:
        place = corpus.text.place_of(word)
        entry = word if place is None else corpus.vocabulary[place]
        holding = {place for place, phrase in phrases.items() if f" {fold(entry)} " in phrase}
        return holding | {seen.places[entry]} if entry in seen.places else holding

    def parts_of(seed: str) -> list[set[int]]:
        """The whole seed's columns, or else those of each word in it, or nothing if the model lacks one."""
        whole, words = columns_of(seed), seed.split()
        # Reading a seed as text skips its unknown words, and "cheap petrol" must not become "cheap".
        if whole and (len(words) == 1 or whole <= phrases.keys()):
            return [whole]
        parts = [columns for word in words if (columns := columns_of(word)) or fold(word) not in all_function_words()]
        return parts if all(parts) else []

    def occurs(parts: list[set[int]]) -> bool:
        return len(parts) == 1 or bool(parts and Theme.of([parts]).mentions(corpus.for_training.train).any())

    for name, words in seed_words.items():
        listed = filter(None, map(str.strip, words.split(","))) if isinstance(words, str) else map(str, words)
        found = {seed: parts if occurs(parts := parts_of(seed)) else [] for seed in listed}
        if absent := ", ".join(repr(seed) for seed, parts in found.items() if not parts):
            problem = f"seed_words: the model's words do not include {absent} (absent, too rare or a stop word)"
            warnings.warn(problem + ("" if any(found.values()) else f", so {name!r} gets no topic"), stacklevel=5)
        elif not found:
            raise InputError(f"seed_words: {name!r} has no words")
        if any(found.values()):
            seeds[str(name)] = Theme.of(list(found.values()))
    return seeds


def _sorted(columns: Iterable[int]) -> np.ndarray:
    return np.array(sorted(set(columns)), np.int64)


def _belonging(counts: Counts, theme: Theme) -> np.ndarray:
    """From 0 to 1 for each document. A passing mention in a long one counts for little."""
    density = theme.mentions(counts) / row_totals(counts)
    return np.minimum(1, density / np.median(density[density > 0])) ** 2 if density.any() else density


def _room_for(topics: Topics, belongings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The topics that stay, and their groups: a theme takes the place of its own topic, or two others merge."""
    count = len(topics.support)
    overlaps = belongings.T @ topics.tokens / (topics.sizes + 1e-9)
    replaced = {int(row.argmax()) for row in overlaps if row.max() >= _OVERLAP_OF_ONE_THEME}
    staying = np.setdiff1d(np.arange(count), list(replaced))
    return staying, alike_groups(topics.reordered(staying), count - belongings.shape[1])


def with_seeds(learned: Learned, counts: Counts, seeds: Mapping[str, Theme]) -> Learned:
    """As many topics as before, of which the last are the seeded ones."""
    others = len(learned.topics) - len(seeds)
    settler = Settler.of(counts, np.repeat([_PULL, _PULL_OF_A_SEEDED_TOPIC], [others, len(seeds)]).astype(np.float32))
    belongings = np.stack([_belonging(counts, theme) for theme in seeds.values()], axis=1).astype(np.float32)
    before = settler.resume(learned.mixture)
    staying, groups = _room_for(before, belongings)
    kept = joined(before.reordered(staying), groups)

    lengths = row_totals(settler.counts).astype(np.float32)[:, None]
    used = distributions(settler.counts.T @ (belongings / np.sqrt(lengths)))
    own = (used - BACKGROUND * settler.frequencies[:, None]).clip(0)
    for place, columns in enumerate(theme.all_columns for theme in seeds.values()):
        own[columns, place] += 1e-6 * settler.frequencies[columns]  # a sample of the corpus may lack them
    elsewhere = np.ones((len(own), 1), np.float32)
    elsewhere[np.concatenate([theme.columns for theme in seeds.values()])] = 1e-3
    start = settler.start(distributions(np.hstack([kept.anchors * elsewhere, own])), np.ones(len(learned.topics)))
    tokens = np.hstack([kept.tokens * (1 - belongings.max(axis=1, keepdims=True)), belongings * lengths])
    topics = settler.settle(start._replace(tokens=tokens), _ROUNDS)

    # The other topics keep their words, less those that a theme has taken from them.
    members = np.equal.outer(np.arange(others), groups) * (before.sizes[staying] + 1e-6) ** 2
    members = (members / members.sum(axis=1, keepdims=True)).astype(np.float32)
    remaining = np.minimum(1, 2 * topics.words[:, :others] / kept.words) * elsewhere
    shown = distributions((members @ learned.topics[staying]).T * remaining).T
    seeded = word_weights_of(topics, settler, sharpness=0.0)[others:]
    steadiness = learned.steadiness
    return replace(
        learned,
        topics=np.vstack([shown, seeded]),
        topic_embeddings=np.vstack([members @ learned.topic_embeddings[staying], seeded @ learned.word_embeddings]),
        mixture=settler.final_mixture(topics),
        # No seed of the random numbers changes a seeded topic's documents.
        steadiness=None if steadiness is None else np.append(members @ steadiness[staying], np.ones(len(seeds))),
    )
