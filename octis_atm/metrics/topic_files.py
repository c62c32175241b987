"""Topics from a saved model or from another program."""

import csv
import json
import re
import zipfile
from pathlib import Path

import numpy as np

from octis_atm.errors import InputError
from octis_atm.fitted import storage
from octis_atm.fitted.model import Fitted
from octis_atm.formats.container import is_saved_model
from octis_atm.formats.lines import read_lines

# "Topic 3:", or the number and share that `octis-atm topics` prints.
_HEADING = re.compile(r"\s*(\d+\s+[\d.]+%|(topic\W*)?\d+\s*[:\t])\s*", re.IGNORECASE)


def _from_lines(lines: list[str]) -> list[list[str]]:
    rows = list(csv.reader(lines))
    if rows and {"topic", "word"} <= set(rows[0]):  # one row a word, as `export` writes it
        topics: dict[str, list[str]] = {}
        for row in csv.DictReader(lines):
            topics.setdefault(row["topic"], []).append(re.sub(r"^'(?=[=+\-@])", "", row["word"]))
        return list(topics.values())
    bodies = [line[heading.end() :] if (heading := _HEADING.match(line)) else line for line in lines]
    return [
        [
            word.strip(' "')
            for word in re.split(r"[,;\t]" if re.search(r"[,;\t]", body) else " ", body)
            if word.strip(' "')
        ]
        for body in bodies
    ]


def read_topics(path: Path, count: int) -> tuple[list[list[str]], Fitted | None]:
    """Each topic's first words, and the model if the file is one."""
    if is_saved_model(path):
        fitted = storage.load(path)
        return fitted.top_words(count), fitted
    try:
        if path.suffix.lower() == ".npz":
            topics = np.load(path, allow_pickle=False)["topics"].tolist()
        elif (text := "\n".join(read_lines(path, "utf-8"))).lstrip().startswith(("[", "{")):
            stored = json.loads(text)
            topics = [
                t["words"] if isinstance(t, dict) else t
                for t in (stored["topics"] if isinstance(stored, dict) else stored)
            ]
        else:
            topics = list(filter(None, _from_lines([line for line in text.split("\n") if line.strip()])))
    except (KeyError, TypeError, ValueError, EOFError, RecursionError, csv.Error, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not a file of topics ({error})") from None
    if not topics or not all(isinstance(t, list) and all(isinstance(word, str) for word in t) for t in topics):
        raise InputError(f"{path} holds no lists of words")
    return [topic[:count] for topic in topics], None
