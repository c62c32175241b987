"""The HTML report: one file that works offline."""

import base64
import hashlib
import io
import re
import textwrap
import warnings
from importlib import resources
from typing import TYPE_CHECKING, Any

import jinja2
import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure

from octis_atm import __version__
from octis_atm.corpus.counts import Counts, row_totals
from octis_atm.corpus.documents import Documents
from octis_atm.corpus.reading import as_documents
from octis_atm.errors import InputError
from octis_atm.files import PathLike, write_text
from octis_atm.metrics.coherence import index_of
from octis_atm.metrics.index import WHOLE_DOCUMENT, CoherenceIndex
from octis_atm.metrics.measures import GENSIM
from octis_atm.models.views import typical_rows
from octis_atm.report import plots

if TYPE_CHECKING:
    from octis_atm.models.estimator import TopicModel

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


def coherence_of(model: "TopicModel", documents: Documents, counts: Counts) -> np.ndarray:
    """Each topic's NPMI among the words that the model knows; by whole documents, if they have no order."""
    if documents.counts is None and (documents.texts is None or model.fitted.tokens == "words"):
        index, measure = index_of(documents, model.vocabulary_), GENSIM["c_npmi"]
    else:
        index = CoherenceIndex.from_counts(counts, model.vocabulary_)
        measure = GENSIM["c_npmi"]._replace(window=WHOLE_DOCUMENT)
    return measure.per_topic(index, model.top_words(_WORDS_SHOWN))


def _describe_documents(
    model: "TopicModel", documents: Documents, topics: list[dict[str, Any]], examples: int
) -> dict[str, Any]:
    counts = model.count(documents)
    theta, lengths = model.transform(counts), row_totals(counts)
    if not lengths.any():
        raise InputError("none of the documents has a word that the model knows")
    shares = lengths @ theta / lengths.sum(dtype=np.float64)
    led = np.bincount(theta.argmax(axis=1)[lengths > 0], minlength=len(topics))
    chosen = typical_rows(theta, lengths, 4 * examples) if examples else [np.array([], dtype=int)] * len(topics)
    texts, names = documents.texts_at(np.concatenate(chosen)), documents.names()
    for topic, coherence, rows in zip(topics, coherence_of(model, documents, counts), chosen, strict=True):
        number = topic["number"]
        distinct: dict[str, dict[str, Any]] = {}
        for row in rows:
            excerpt = " ".join(texts[row][: 4 * _EXCERPT].split())
            shortened = textwrap.shorten(excerpt, _EXCERPT, placeholder=" …")
            distinct.setdefault(excerpt[:80], {
                "id": names[row], "share": theta[row, number],
                "title": documents.titles[row] if documents.titles else "",
                "label": documents.labels[row] if documents.labels else "",
                "text": shortened if len(shortened) > _EXCERPT // 2 else excerpt[:_EXCERPT],
            })  # fmt: skip
        topic.update(
            share=shares[number], coherence=coherence, led=int(led[number]), examples=list(distinct.values())[:examples]
        )
    return {
        "count": len(lengths),
        "empty": int((lengths == 0).sum()),
        "coherence": np.mean([t["coherence"] for t in topics]),
    }


def render_report(
    model: "TopicModel", documents: Any = None, title: str = "Topics", examples: int = 3, events: Any = None
) -> str:
    """With `documents`, the page has their shares, the topics' coherence and `examples` excerpts a topic."""
    fitted = model.fitted
    topics = [
        {
            "number": number,
            "share": model.topic_shares_[number],
            "words": [(fitted.vocabulary[c], fitted.topic_words[number, c]) for c in columns],
        }
        for number, columns in enumerate(fitted.top_columns(_WORDS_SEARCHED))
    ]
    corpus = None if documents is None else _describe_documents(model, as_documents(documents), topics, examples)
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


def write_report(path: PathLike, model: "TopicModel", documents: Any = None, **options: Any) -> None:
    """Takes `render_report`'s options."""
    write_text(path, render_report(model, documents, **options))
