"""Models saved in earlier formats, rewritten in memory as the current one."""

from typing import Any

import numpy as np

from octis_atm.fitted.mixture import Mixture
from octis_atm.fitted.ranking import largest
from octis_atm.formats.container import json_array

Stored = tuple[dict[str, Any], dict[str, np.ndarray]]


def _without_idf(topics: np.ndarray, word_counts: np.ndarray, power: float) -> np.ndarray:
    """The file has no document frequencies, so a word's rarity is judged from its tokens."""
    rarity = np.log1p(2 * word_counts.max() / np.maximum(word_counts, word_counts[word_counts > 0].min()))
    return topics / rarity**power


def _estimated_shares(shown: np.ndarray, topics: np.ndarray, word_counts: np.ndarray) -> np.ndarray:
    """The file has no documents, so a topic gets the size at which it would give its part of its top words' tokens."""
    topics = topics / topics.sum(axis=1, keepdims=True)
    tokens = topics * (word_counts / (topics.sum(axis=0) + 1e-300))
    top = [largest(words, 10) for words in shown]
    sizes = np.array([tokens[topic, words].sum() / topics[topic, words].sum() for topic, words in enumerate(top)])
    return sizes / sizes.sum()


def from_format_1(manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> Stored:
    settings = manifest["settings"]
    inference: dict[str, Any] | None = None
    arrays["shares"] = arrays.pop("topic_shares")
    arrays["topic_of_part"] = np.arange(len(arrays["topics"]))
    arrays["text"] = json_array({"name": manifest["tokens"]})
    topics, word_counts = arrays["topics"], arrays["word_counts"]
    if manifest["kind"] == "atm":
        del arrays["word_votes"]
        topics = _without_idf(topics, word_counts, settings["idf_power"])
        arrays["shares"] = _estimated_shares(arrays["topics"], topics, word_counts)
    elif manifest["kind"] == "lem":
        inference = {"name": "EventMixture"}
        arrays |= {"inference.words": arrays["topics"], "inference.sizes": arrays.pop("event_sizes")}
    else:
        inference = {"name": "Encoder", "activation": settings["activation"], "bow_norm": settings["bow_norm"]}
        for name in [name for name in arrays if name.endswith((".weight", ".bias"))]:
            arrays["inference." + name.replace(".", "_")] = arrays.pop(name)
    mixture = Mixture.of(topics, word_counts, arrays["shares"] * word_counts.sum())
    arrays |= {f"mixture.{name}": values for name, values in mixture.arrays().items()}
    return manifest | {"inference": inference, "names": [], "text_columns": [], "unknown_share": 0.0}, arrays
