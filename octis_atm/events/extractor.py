"""Events from news, as in the ATM paper: topics over named entities and keywords."""

import textwrap
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from octis_atm.corpus.documents import Documents
from octis_atm.counts import document_frequencies
from octis_atm.errors import InputError
from octis_atm.estimators.catalog import model_class
from octis_atm.events.merging import merge_topics
from octis_atm.events.tagging import default_cache, tag
from octis_atm.events.words import given_tags, tagged_words
from octis_atm.files import PathLike
from octis_atm.fitted.inference import topics_of
from octis_atm.fitted.ranking import largest
from octis_atm.formats.reading import as_documents
from octis_atm.progress import silenced
from octis_atm.text.markup import without_markup
from octis_atm.text.vocabulary import within_limits
from octis_atm.text.word_sets import NAME_PART, PREFIXES, word_set

if TYPE_CHECKING:
    import pandas as pd

_FOR_EVENTS = {
    # Every article matters, however short, and rare names are what tell events apart.
    **{"sampling": "uniform", "tf_power": 0.5, "idf_power": 1.8, "critic_decay": 1.0},
    # Merging mends what a single run leaves rough.
    **{"runs": 1, "oversampling": 2.0, "generator_size": 96, "critic_size": 128},
}
_LEAST_SHARE_OF_ARTICLES = 0.03  # of an event's, that use a word which is shown for it


class EventExtractor:
    """Takes raw articles, or a table with columns organisations, locations, persons and keywords.

    `cache` is the file that keeps spaCy's tags, True for the usual one, or False for none. ATM
    trains `oversampling` topics for each event, and the most alike are merged. Other arguments go to
    the model. After `fit`, `labels_` has each article's strongest event, or -1 if it has no known
    word, and `model_` is a model with one topic for each event.
    """

    def __init__(
        self,
        num_events: int = 20,
        *,
        model: str = "atm",
        pipeline: str = "en_core_web_sm",
        cache: PathLike | bool = True,
        oversampling: float = 2.5,
        **hyperparameters: Any,
    ) -> None:
        if not 1 <= oversampling <= 10:
            raise InputError(f"oversampling must be from 1 to 10, not {oversampling}")
        self.model = model_class(model.lower())(num_topics=num_events, **hyperparameters)
        settings = self.model.Settings.parse(self.model.hyperparameters)
        if settings.chooses_num_topics:
            raise InputError("num_events must be a number")
        self.num_events = settings.num_topics
        self.pipeline, self.cache = pipeline, cache
        if self.model.Settings.KIND == "atm" and hyperparameters.get("preset") != "paper":
            self.model.set_params(**_FOR_EVENTS | hyperparameters, num_topics=round(self.num_events * oversampling))

    def tag(self, documents: Any) -> Documents:
        """The articles as tagged words."""
        documents = as_documents(documents)
        if documents.counts is not None:
            raise InputError("events need the articles' text or tags, not counts")
        tags = given_tags(documents)
        if tags is None:
            cache = default_cache() if self.cache is True else Path(self.cache).expanduser() if self.cache else None
            texts = list(map(without_markup, map(_with_title, documents.titles or [""] * len(documents), documents)))
            tags = tag(texts, self.pipeline, cache, torch.get_num_threads())
        articles = Documents(tokens=tagged_words(tags))
        return articles.described(id=documents.ids, label=documents.labels, title=_titles(documents))

    def fit(self, documents: Any) -> "EventExtractor":
        """Tag the articles if they need it, and find their events."""
        settings = self.model.Settings.parse(self.model.hyperparameters)
        with silenced(not settings.progress):
            start = time.perf_counter()
            self.articles_ = self.tag(documents)
            tagged = time.perf_counter()
            words = self.articles_.tokenized()
            # An event may have only a few articles, and its names occur nowhere else.
            limits = settings.adapted(min_df=1 if len(words) < 50 else 2 if len(words) < 5000 else 5)
            limits = limits.adapted(max_df=1.0 if len(words) < 50 else 0.5)
            self.model.fit(self.articles_, vocabulary=within_limits(words, limits, lambda word: True))
            counts, theta, fitted = self.model.count(self.articles_), self.model.document_topics_, self.model.fitted
            if fitted.num_topics > self.num_events:
                fitted = merge_topics(fitted, counts, theta, self.num_events)
            if fitted.kind == "atm":  # its documents' topics no longer depend on these columns
                is_shown = np.array([word_set(word) != NAME_PART for word in fitted.vocabulary])
                fitted = replace(fitted, topics=fitted.topics * is_shown)
            self._found = topics_of(fitted, self.articles_)
            self.model_ = self.model.from_fitted(fitted.measured_on(self._found))
        self.seconds_ = {"tagging": tagged - start, "training": time.perf_counter() - tagged}
        self.proportions_, self.labels_ = self._found.proportions, self._found.strongest()
        return self

    def events(self, words: int = 5, articles: int = 3) -> list[dict[str, Any]]:
        """Each event's top words in the four sets, and its best articles. The event with most articles is first."""
        fitted, theta = self.model_.fitted, self.proportions_
        sets = np.array(list(map(word_set, fitted.vocabulary)))
        counts, names, titles = self.model.count(self.articles_), self.articles_.names(), self.articles_.titles
        assert titles is not None
        least_share = np.maximum(_LEAST_SHARE_OF_ARTICLES, document_frequencies(counts) / counts.shape[0])
        events = []
        for event in range(fitted.num_topics):
            members = np.flatnonzero(self.labels_ == event)
            # An event with no person would otherwise be given the least unlikely ones.
            about = counts[members]
            used = document_frequencies(about) / max(1, about.shape[0]) >= least_share
            found: dict[str, Any] = {"event": event, "size": len(members)}
            for name, prefix in PREFIXES.items():
                columns = np.flatnonzero((sets == name) & used)
                best = columns[largest(fitted.topic_words[event, columns], words)]
                found[name] = [fitted.vocabulary[column].removeprefix(prefix) for column in best]
            found["articles"] = [
                {"id": names[row], "title": titles[row], "proportion": float(theta[row, event])}
                for row in (self._found.typical(event, articles) if len(members) else ())
            ]
            events.append(found)
        return sorted(events, key=lambda found: -found["size"])

    def to_frame(self, words: int = 5, articles: int = 3) -> "pd.DataFrame":
        """The events as a table."""
        import pandas as pd

        def flat(event: dict[str, Any]) -> dict[str, Any]:
            listed = {name: event[name] for name in PREFIXES} | {"articles": [a["title"] for a in event["articles"]]}
            return event | {name: "; ".join(items) for name, items in listed.items()}

        return pd.DataFrame(map(flat, self.events(words, articles)))


def _with_title(title: str, text: str) -> str:
    text = text.lstrip().removeprefix(f"{title}\n")  # a table's text begins with its title
    if not title or text.lstrip().startswith(title):
        return text
    return f"{title.lower() if title.isupper() else title}. {text}"  # in capitals, all looks like a name


def _titles(documents: Documents) -> list[str]:
    titles = documents.titles or [""] * len(documents)
    return [
        title or textwrap.shorten(text[:400], 110, placeholder=" …")
        for title, text in zip(titles, documents, strict=True)
    ]
