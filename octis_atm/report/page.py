"""The HTML report: one file that works offline."""

import base64
import hashlib
import io
import re
import textwrap
import warnings
from importlib import resources
from typing import Any

import jinja2
import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure

from octis_atm._version import __version__
from octis_atm.corpus.documents import Documents
from octis_atm.counts import Counts
from octis_atm.errors import InputError
from octis_atm.files import PathLike, write_text
from octis_atm.fitted.documents import NO_TOPIC
from octis_atm.fitted.inference import topics_of
from octis_atm.fitted.model import Fitted, Model, as_fitted
from octis_atm.formats.reading import as_documents
from octis_atm.metrics.coherence import index_of
from octis_atm.metrics.index import WHOLE_DOCUMENT, CoherenceIndex
from octis_atm.metrics.measures import GENSIM
from octis_atm.report import plots

_WORDS_SHOWN, _WORDS_SEARCHED = 10, 200
_EXCERPT = 320


def _svg(figure: Figure) -> Markup:
    """With its words as text, which the browser draws in any script. matplotlib escapes them."""
    buffer = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "report"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure.savefig(
            buffer, format="svg", transparent=True, metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
        )
    drawing = buffer.getvalue()
    return Markup(re.sub(r"<style.*?</style>", "", drawing[drawing.index("<svg") :], count=1, flags=re.DOTALL))


def coherence_of(fitted: Fitted, documents: Documents, counts: Counts) -> np.ndarray:
    """Each topic's NPMI among the words that the model knows; by whole documents, if they have no order."""
    if documents.counts is None:
        index, measure = index_of(documents, fitted.text), GENSIM["c_npmi"]
    else:
        index = CoherenceIndex.from_counts(counts, fitted.vocabulary)
        measure = GENSIM["c_npmi"]._replace(window=WHOLE_DOCUMENT)
    topics = fitted.top_words(_WORDS_SHOWN)
    # A few documents may lack nearly all of a topic's words.
    return np.array([measure.per_topic(index, [t])[0] if measure.can_score(index, [t]) else 0.0 for t in topics])


def _excerpt(text: str) -> str:
    excerpt = " ".join(text[: 4 * _EXCERPT].split())
    shortened = textwrap.shorten(excerpt, _EXCERPT, placeholder=" …")
    return shortened if len(shortened) > _EXCERPT // 2 else excerpt[:_EXCERPT]


def _describe_documents(
    fitted: Fitted, documents: Documents, topics: list[dict[str, Any]], examples: int
) -> dict[str, Any]:
    found = topics_of(fitted, documents)
    if not found.lengths.any():
        raise InputError("none of the documents has a word that the model knows")
    shares, strongest = found.shares(), found.strongest()
    chosen = [found.typical(topic, examples) if examples else np.array([], dtype=int) for topic in range(len(topics))]
    texts, names = documents.texts_at(np.concatenate(chosen)), documents.names()
    for topic, coherence, rows in zip(topics, coherence_of(fitted, documents, found.counts), chosen, strict=True):
        number = topic["number"]
        topic.update(share=shares[number], coherence=coherence, led=int((strongest == number).sum()))
        topic["examples"] = [
            {
                "id": names[row],
                "share": found.proportions[row, number],
                "title": documents.titles[row] if documents.titles else "",
                "label": documents.labels[row] if documents.labels else "",
                "text": _excerpt(texts[row]),
            }
            for row in rows
        ]
    return {
        "count": len(strongest),
        "empty": int((found.lengths == 0).sum()),
        "no_topic": int((strongest == NO_TOPIC).sum()),
        "coherence": np.mean([t["coherence"] for t in topics]),
    }


def render_report(
    model: Model, documents: Any = None, title: str = "Topics", examples: int = 3, events: Any = None
) -> str:
    """With `documents`, the page has their shares, the topics' coherence and `examples` excerpts a topic."""
    fitted = as_fitted(model)
    topics = [
        {
            "number": number,
            "share": fitted.shares[number],
            "words": [(fitted.vocabulary[c], fitted.topic_words[number, c]) for c in columns],
        }
        for number, columns in enumerate(fitted.top_columns(_WORDS_SEARCHED))
    ]
    corpus = None if documents is None else _describe_documents(fitted, as_documents(documents), topics, examples)
    files = resources.files("octis_atm.report")
    script = files.joinpath("report.js").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(files.joinpath("report.html").read_text(encoding="utf-8")).render(
        title=title,
        version=__version__,
        model=fitted,
        corpus=corpus,
        events=events,
        topics=sorted(topics, key=lambda topic: -topic["share"]),
        shown=_WORDS_SHOWN,
        search_index=[[word for word, p in topic["words"] if p > 2 / len(fitted.vocabulary)] for topic in topics],
        topic_map=_svg(plots.topic_map(model)),
        word_map=_svg(plots.word_map(model)),
        curves=_svg(plots.training_curves(model)),
        style=Markup(files.joinpath("report.css").read_text(encoding="utf-8")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def write_report(path: PathLike, model: Model, documents: Any = None, **options: Any) -> None:
    """Write the HTML report of a model.

    With `documents` it has their shares, the topics' coherence and excerpts. The options are `title`,
    and `examples`, the number of excerpts for each topic.
    """
    write_text(path, render_report(model, documents, **options))
