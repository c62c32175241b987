"""Builds Reuters-21578 from its SGML files, as raw stories or as an OCTIS folder."""

import html
import re
from collections import Counter
from datetime import datetime
from pathlib import Path

from .octis_folder import Document, Limits, write_octis_folder
from .tokens import tokenize
from .writing import Record, write_records

LIMITS = Limits(min_documents_per_word=6, max_share_per_word=0.5, min_words_per_document=5)
RAW_FILE = "reuters.jsonl"
AGENCY_NAMES = {"reuter", "reuters"}
TAG_KINDS = ("topics", "places", "people", "orgs", "exchanges")
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
SIGN_OFF = re.compile(r"\s*\breuters?\s*$", re.IGNORECASE)


def build_raw(source: Path, target: Path) -> int:
    return write_records(target / RAW_FILE, read_stories(source))


def build(source: Path, target: Path) -> int:
    stories = read_stories(source)
    topic_counts = Counter(topic for story in stories for topic in story["topics"])
    documents = [
        Document(
            id=str(story["id"]),
            words=[word for word in tokenize(f"{story['title']} {story['text']}") if word not in AGENCY_NAMES],
            label=max(story["topics"], key=topic_counts.__getitem__, default="none"),
        )
        for story in stories
        if story["text"]
    ]
    return write_octis_folder(target, documents, LIMITS)


def read_stories(source: Path) -> list[Record]:
    return [
        parse_story(markup)
        for path in sorted(source.glob("reut2-*.sgm"))
        for markup in re.findall(r"<REUTERS .*?</REUTERS>", path.read_text(encoding="latin-1"), re.DOTALL)
    ]


def parse_story(markup: str) -> Record:
    attributes = dict(re.findall(r'(\w+)="(.*?)"', markup.partition(">")[0]))
    time = plain_text(element(markup, "DATE"))
    body = element(markup, "BODY")
    if 'TYPE="UNPROC"' in markup:  # These stories were never split into a title and a body.
        body = element(markup, "TEXT")
    return {
        "id": int(attributes["NEWID"]),
        "date": datetime.strptime(time.split()[0], "%d-%b-%Y").date().isoformat(),
        "date_raw": time,
        "title": plain_text(element(markup, "TITLE")),
        "dateline": plain_text(element(markup, "DATELINE")),
        "text": SIGN_OFF.sub("", plain_text(body)),
        **{kind: re.findall(r"<D>(.*?)</D>", element(markup, kind.upper())) for kind in TAG_KINDS},
        "lewissplit": attributes["LEWISSPLIT"],
        "has_topics": attributes["TOPICS"],
    }


def element(markup: str, name: str) -> str:
    found = re.search(rf"<{name}\b[^>]*>(.*?)</{name}>", markup, re.DOTALL)
    return found[1] if found else ""


def plain_text(markup: str) -> str:
    return CONTROL_CHARACTER.sub("", html.unescape(markup)).strip()
