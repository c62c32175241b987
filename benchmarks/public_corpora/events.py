"""Builds the two news corpora whose articles are labelled with the events that they report."""

import json
import re
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from .writing import Record, write_records

FILE = "articles.jsonl"
LONGEST_STUB = 200  # characters
NEEDLESS_SPACE = re.compile(r" (?=[,.:;?!%)”]|'(?:s|m|d|re|ve|ll)\b)|(?<=[($“]) ")
SPLIT_APOSTROPHE = re.compile(r" ’ (?=(?:s|t|m|d|re|ve|ll)\b)")


def build_ecbplus(source: Path, target: Path) -> int:
    paths = sorted(source.glob("*/*.xml"))
    return write_records(target / FILE, [read_ecbplus_article(path) for path in paths])


def read_ecbplus_article(path: Path) -> Record:
    sentences = defaultdict(list)
    for token in ElementTree.parse(path).iter("token"):
        sentences[token.get("sentence")].append(token.text or "")
    lines = [join_tokens(tokens) for tokens in sentences.values()]
    topic = int(path.parent.name)
    # Each topic holds two events: one from the original ECB, and one that ECB+ added.
    event = "ecbplus" if path.stem.endswith("plus") else "ecb"
    text = "\n".join(line for line in lines if not line.startswith("http"))
    return {"id": path.stem, "title": "", "text": text, "label": f"{topic}_{event}", "topic": topic}


def join_tokens(tokens: list[str]) -> str:
    return NEEDLESS_SPACE.sub("", SPLIT_APOSTROPHE.sub("’", " ".join(tokens)))


def build_newscluster(source: Path, target: Path) -> int:
    distinct: dict[str, Record] = {}
    for path in sorted(source.glob("*.json")):
        # Some files are empty.
        article = json.loads(path.read_bytes().strip() or "{}")
        if len(article.get("text") or "") > LONGEST_STUB:
            distinct.setdefault(article["text"], newscluster_record(article))
    return write_records(target / FILE, list(distinct.values()))


def newscluster_record(article: Record) -> Record:
    return {
        "id": article["dId"],
        "title": article["title"],
        "text": article["text"],
        "label": article["newsCluster"]["Event"],
        "category": article["newsCluster"]["Category"],
        "date": article["date_publish"],
        "url": article["url"],
    }
