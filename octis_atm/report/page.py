"""The HTML report: one file that loads nothing."""

import base64
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from importlib import resources
from typing import TYPE_CHECKING, Any

import jinja2
import numpy as np
from markupsafe import Markup

from octis_atm._version import __version__
from octis_atm.corpus.documents import Documents
from octis_atm.errors import InputError
from octis_atm.files import PathLike, write_text
from octis_atm.fitted.documents import DocumentTopics
from octis_atm.fitted.inference import topics_of
from octis_atm.fitted.model import Fitted, Model, as_fitted
from octis_atm.formats.reading import as_documents
from octis_atm.report import drawings, wording
from octis_atm.report.contents import (
    as_events,
    describe_topics,
    group_into_themes,
    main_themes,
    shown_columns,
)
from octis_atm.report.marking import Forms, Marker
from octis_atm.report.quotes import Quote, quotes_of
from octis_atm.report.search import forms_by_column, search_index
from octis_atm.text.pipeline import RawText

if TYPE_CHECKING:
    from octis_atm.report.breakdowns import Breakdown

_SCRIPTS = ("words.js", "search.js", "views.js")
_SETTINGS_WITH_USERS_TEXT = ("embeddings", "embeddings_path", "encoder", "encoder_cache", "stop_words")


def _misfits(found: DocumentTopics, count: int) -> np.ndarray:
    """Evenly spaced documents that have known words and fit no topic. Those of a dropped topic are not to be shown."""
    rows = np.flatnonzero((found.fit < 0) & (found.lengths > 0))
    return rows[np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(int)]


def _quotes(
    fitted: Fitted, forms: list[Forms], documents: Documents, found: DocumentTopics, count: int
) -> list[list[Quote]]:
    """For each topic, and then for no topic. A topic quotes only its own members, so none is quoted twice."""
    main = found.strongest()
    rows = [found.typical(topic, count) if topic in main else () for topic in range(fitted.num_topics)]
    rows.append(_misfits(found, count))
    markers = [Marker(forms[column] for column in columns) for columns in [*shown_columns(fitted), ()]]
    marker_of = {int(row): marker for chosen, marker in zip(rows, markers, strict=True) for row in chosen}
    quotes = quotes_of(documents, marker_of, strip_markup=not isinstance(fitted.text, RawText) or fitted.text.clean)
    return [[quotes[row] for row in chosen] for chosen in rows]


def _collection(documents: Documents, found: DocumentTopics) -> dict[str, Any]:
    empty = int((~found.explained & (found.lengths == 0)).sum())
    return {
        "documents": len(found.fit),
        "with_topic": int(found.explained.sum()),
        "misfits": int((~found.explained).sum()) - empty,
        "empty": empty,
        "columns": documents.columns.text,
        "has_prose": documents.texts is not None,
    }


def _settings(fitted: Fitted) -> dict[str, Any]:
    hidden = (*_SETTINGS_WITH_USERS_TEXT, "progress")
    return {name: value for name, value in fitted.settings.items() if value is not None and name not in hidden}


def _render(**contents: Any) -> str:
    folder = resources.files("octis_atm.report") / "templates"

    def source(name: str) -> str:
        return (folder / name).read_text(encoding="utf-8")

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(source),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(
        percent=wording.percent, counted=wording.counted, direction=wording.direction, split_at=wording.split_at
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    scripts = [Markup(source("start.js")), Markup("\n".join(map(source, _SCRIPTS)))]
    return environment.get_template("page.html").render(
        **contents,
        version=__version__,
        style=Markup(source("page.css")),
        scripts=scripts,
        script_hashes=[base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts],
    )


def _breakdown(
    fitted: Fitted, documents: Documents | None, found: DocumentTopics | None, ignore: Any, **asked: Any
) -> "Breakdown | None":
    if all(value is None for value in asked.values()):
        return None
    if documents is None:
        raise InputError("comparing groups or following trends needs the documents as well as the model")
    from octis_atm.analysis.prevalence import prevalence  # which needs pandas
    from octis_atm.report.breakdowns import Breakdown

    return Breakdown(prevalence(fitted, documents, found=found, ignore=ignore, **asked), fitted.num_topics)


def write_report(
    path: PathLike,
    model: Model,
    documents: Any = None,
    *,
    title: str = "Topics",
    examples: int = 5,
    by: Any = None,
    over: Any = None,
    period: str | None = None,
    day_first: bool | None = None,
    ignore: Iterable[str] | None = None,
    events: Sequence[Mapping[str, Any]] | None = None,
) -> None:
    """Write the HTML report of a model.

    With `documents` it counts them by topic, and quotes `examples` typical ones for each; with 0 it
    holds none of their text. `by` adds differences between groups and `over` adds trends: they,
    `period`, `day_first` and `ignore` are as in `prevalence`. `events` is from `EventExtractor.events`.
    """
    if examples < 0:
        raise InputError(f"examples must be 0 or more, not {examples}")
    fitted = as_fitted(model)
    documents = None if documents is None else as_documents(documents, fitted.text_columns)
    asked = {"by": by, "over": over, "period": period, "day_first": day_first, "ignore": ignore}
    write_text(path, report_page(fitted, documents, None, title, examples, events, **asked))


def report_page(
    fitted: Fitted,
    documents: Documents | None,
    found: DocumentTopics | None,
    title: str,
    examples: int,
    events: Sequence[Mapping[str, Any]] | None = None,
    *,
    by: Any = None,
    ignore: Any = None,
    **over_time: Any,
) -> str:
    """`found` is the documents' topics, if a fit has just given them."""
    if documents is not None:
        found = found or topics_of(fitted, documents)
        if not found.lengths.any():
            raise InputError("none of the documents has a word that the model knows")
    groups = _breakdown(fitted, documents, found, ignore, by=by)
    periods = _breakdown(fitted, documents, found, ignore, **over_time)

    topics, forms = describe_topics(fitted, documents, found), forms_by_column(fitted)
    themes = as_events(topics) if events else group_into_themes(fitted, topics)
    misfits: list[Quote] = []
    # Events' documents are lists of tags, so headlines stand in for quotes.
    if documents is not None and found and examples and not events:
        *typical, misfits = _quotes(fitted, forms, documents, found, examples)
        for topic, quotes in zip(topics, typical, strict=True):
            topic.quotes = quotes
    return _render(
        title=title,
        model=fitted,
        collection=None if documents is None or found is None else _collection(documents, found),
        topics=topics,
        themes=themes,
        main_themes=main_themes(themes),
        colours=dict.fromkeys(range(len(topics)), "plain")
        | {topic.number: place for place, theme in enumerate(main_themes(themes)) for topic in theme.topics},
        quotes=[*(quote for topic in topics for quote in topic.quotes), *misfits],
        misfits=misfits,
        groups=groups,
        periods=periods,
        events=events or [],
        spots=drawings.map_spots(fitted, themes),
        curves=drawings.training_curves(fitted),
        settings=_settings(fitted),
        index=search_index(fitted, forms, found, shown_columns(fitted)),
    )
