"""Words that lie near a word or a topic, by the model's embeddings."""

import numpy as np

from octis_atm.errors import InputError
from octis_atm.fitted.model import Fitted
from octis_atm.fitted.ranking import largest, unit_rows
from octis_atm.formats.vectors import read_vectors
from octis_atm.settings import ETMSettings


def nearest_words(fitted: Fitted, word_or_topic: str | int, count: int) -> list[tuple[str, float]]:
    vocabulary, candidates = fitted.vocabulary, fitted.seen.copy()
    if isinstance(word_or_topic, str):
        place = fitted.text.place_of(word_or_topic)
        if place is None or not candidates[place]:
            raise InputError(f"the model was not trained on the word {word_or_topic!r}")
        target, candidates[place] = fitted.word_embeddings[place], False
    else:
        target = fitted.topic_embeddings[fitted.check_topic(word_or_topic)]
    places = np.flatnonzero(candidates)
    cosines = unit_rows(fitted.word_embeddings[places]) @ unit_rows(target)
    return [(vocabulary[places[at]], float(cosines[at])) for at in largest(cosines, count)]


def _among_given_embeddings(fitted: Fitted) -> np.ndarray:
    """The topics' embeddings, without the columns that the corpus added, and that a new word lacks."""
    words, width = fitted.word_embeddings[fitted.seen], fitted.settings["embedding_size"]
    if words.shape[1] == width:
        return fitted.topic_embeddings
    words = words - words.mean(axis=0)
    return np.linalg.lstsq(words[:, :width], words @ fitted.topic_embeddings.T, rcond=None)[0].T


def unseen_words(fitted: Fitted, count: int, candidates: list[str] | None, path: str | None) -> list[list[str]]:
    """`path` is where the embeddings file is now, if it has moved."""
    if fitted.settings["embeddings_path"] is None:
        raise InputError("words outside the corpus need given embeddings: set embeddings_path")
    used = {name: value for name, value in fitted.hyperparameters.items() if "embeddings" in name}
    vectors = read_vectors(ETMSettings.parse(used | {"embeddings_path": path or used["embeddings_path"]}))
    if vectors.matrix.shape[1] != fitted.settings["embedding_size"]:
        raise InputError("the embeddings file is not the one that the model was trained with")
    if candidates is None:
        words, matrix, usable = list(vectors.words), vectors.matrix, vectors.matrix.any(axis=1)
    else:
        words, (matrix, usable) = candidates, vectors.lookup(candidates)
    places = np.flatnonzero(usable & ~fitted.was_seen(words))
    scores = (matrix @ _among_given_embeddings(fitted).T)[places].T
    return [[words[places[at]] for at in largest(topic, count)] for topic in scores]
