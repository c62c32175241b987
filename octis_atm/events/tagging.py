"""Named entities and keywords, by spaCy, kept between runs."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from octis_atm.corpus.caches import Cache
from octis_atm.errors import InputError
from octis_atm.progress import progress

# A document's words, in order, each with the name of its set.
Tags = list[tuple[str, str]]

# After the usual labels come those of spaCy's Korean, Norwegian, Polish, Romanian and Swedish pipelines.
_LABELS = {
    "organisations": "ORG OG GPE_ORG orgName ORGANIZATION",
    "locations": "GPE LOC FAC LC GPE_LOC placeName geogName FACILITY",
    "persons": "PERSON PER PS persName PRS",
}
_SETS = {label: name for name, labels in _LABELS.items() for label in labels.split()}
_QUANTITIES = {
    *("DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"),
    *("DT", "TI", "QT", "date", "time", "DATETIME", "PERIOD", "NUMERIC_VALUE", "TME", "MSR"),
}
_KEYWORD_CLASSES = {"NOUN", "PROPN", "VERB", "ADJ", ""}  # the last, for a pipeline with no tagger
_RULES_VERSION = 2  # of `_tags`: part of the cache's key
_LONGEST_PIECE = 50_000  # spaCy's memory grows with a text's length
_LONGEST_JAPANESE_PIECE = 49_149 // 4  # its tokeniser's limit is in bytes
_BATCH = 64
_DOCUMENTS_WORTH_A_PROCESS = 500


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "octis_atm", "tags.sqlite")


def load_pipeline(name: str) -> Any:
    try:
        import spacy
    except ImportError:
        raise InputError(
            f"tagging needs spaCy; install it with: pip install spacy && python -m spacy download {name}"
        ) from None
    try:
        pipeline = spacy.load(name, exclude=["parser", "senter"])
    except OSError:
        raise InputError(f"spaCy has no pipeline {name!r}; install it with: python -m spacy download {name}") from None
    if not any("doc.ents" in pipeline.get_pipe_meta(part).assigns for part in pipeline.pipe_names):
        raise InputError(f"the spaCy pipeline {name!r} does not find named entities")
    return pipeline


def _is_content(token: Any) -> bool:
    return not (token.is_punct or token.is_space or token.pos_ in ("DET", "PART"))


def _tags(document: Any) -> Tags:
    found = []
    for entity in document.ents:
        content = [token.i for token in entity if _is_content(token)]
        if content and entity.label_ not in _QUANTITIES:
            name = " ".join(document[content[0] : content[-1] + 1].text.split())
            if len(name) > 1 and any(map(str.isalpha, name)):
                found.append((entity.start, _SETS.get(entity.label_, "keywords"), name))
    for token in document:
        if (
            token.pos_ in _KEYWORD_CLASSES
            and token.is_alpha
            and not (token.ent_type or token.is_stop or len(token) < 2)
        ):
            found.append((token.i, "keywords", (token.lemma_ or token.text).lower()))
    return [(word_set, word) for _, word_set, word in sorted(found)]


def _pieces(text: str, language: str) -> Iterator[str]:
    text = " ".join(text.split())  # a line break inside a name hides it from the tagger
    longest = _LONGEST_JAPANESE_PIECE if language == "ja" else _LONGEST_PIECE
    while len(text) > longest:
        cut = max(text.rfind(end, 0, longest) for end in (". ", "。")) + 1 or longest
        yield text[:cut]
        text = text[cut:]
    yield text


def _identity(name: str, pipeline: Any) -> list[Any]:
    files = sorted(Path(name).rglob("*")) if Path(name).is_dir() else []  # a folder can be retrained in place
    return [_RULES_VERSION, name, pipeline.meta.get("version"), [file.stat().st_mtime_ns for file in files]]


def tag(texts: Sequence[str], pipeline_name: str, cache_path: Path | None, processes: int = 1) -> list[Tags]:
    """Only texts that the cache lacks are tagged, and each batch is kept as soon as it is done."""
    pipeline = load_pipeline(pipeline_name)
    identity = json.dumps(_identity(pipeline_name, pipeline))
    keys = [hashlib.sha256((identity + text).encode()).hexdigest() for text in texts]
    with closing(Cache(cache_path, "tags")) as cache:
        known: dict[str, Tags] = {key: json.loads(stored) for key, stored in cache.get(keys).items()}
        missing = {
            key: list(_pieces(text, pipeline.lang)) for key, text in zip(keys, texts, strict=True) if key not in known
        }
        tagged = pipeline.pipe(
            (piece for pieces in missing.values() for piece in pieces),
            batch_size=_BATCH,
            n_process=max(1, min(processes, len(missing) // _DOCUMENTS_WORTH_A_PROCESS)),
        )
        with closing(tagged), progress("Tagging", len(missing)) as report:
            for done, (key, pieces) in enumerate(missing.items(), 1):
                known[key] = [tag for _ in pieces for tag in _tags(next(tagged))]
                cache.put({key: json.dumps(known[key])})
                if done % _BATCH == 0 or done == len(missing):
                    cache.commit()
                    report(done)
    return [[(word_set, word) for word_set, word in known[key]] for key in keys]
