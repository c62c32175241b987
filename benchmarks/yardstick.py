"""The README's quality table: builds the yardstick's datasets, and then compares the models of yardstick.yaml.

    python benchmarks/yardstick.py

It needs the corpora in OCTIS_ATM_DATA, and resumes if interrupted. Options go to `octis-atm compare`.
"""

import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import common
import numpy as np

from octis_atm.cli import main
from octis_atm.corpus.encoded import TEST
from octis_atm.files import write_text

CONFIG = Path(__file__).with_suffix(".yaml")
FOLDER = Path(__file__).parent.parent / "results" / "yardstick-datasets"
FEWEST_HOLDERS = 3
# Themes that anyone can tell apart, in very unequal sizes: (corpus, label, documents).
BLEND = [
    ("reuters", "earn", 2400),
    ("20ng", "rec.sport.hockey", 800),
    ("BBC_News", "politics", 400),
    ("20ng", "sci.crypt", 300),
    ("reuters", "crude", 200),
    ("BBC_News", "entertainment", 100),
    ("20ng", "sci.space", 80),
    ("reuters", "coffee", 50),
]


class Row(NamedTuple):
    words: list[str]
    is_test: bool  # the validation partition trains too
    label: str


def rows_of(name: str) -> list[Row]:
    documents = common.corpus(name)
    return list(map(Row, documents.tokenized(), documents.partitions == TEST, documents.labels))


def blend() -> list[Row]:
    rng, rows = np.random.default_rng(0), []
    for source, label, size in BLEND:
        pool = [row.words for row in rows_of(source) if row.label == label and len(row.words) >= 10]
        for place in rng.permutation(len(pool))[:size]:
            rows.append(Row(pool[place], rng.random() < 0.25, f"{source}/{label}"))
    return rows


def skewed(name: str, power: float) -> list[Row]:
    """The corpus with its classes thinned as 1 / rank^power."""
    rng, rows = np.random.default_rng(0), rows_of(name)
    order = rng.permutation(sorted({row.label for row in rows}))
    chance = {label: rank**-power for rank, label in enumerate(order, 1)}
    return [row for row in rows if rng.random() < chance[row.label]]


def write(name: str, rows: list[Row]) -> None:
    """Only the words that enough training documents hold. Reuters' label "none" is no label."""
    holders = Counter(word for row in rows if not row.is_test for word in set(row.words))
    lines = [
        f"{text}\t{'test' if row.is_test else 'train'}\t{'' if row.label == 'none' else row.label}\n"
        for row in rows
        if (text := " ".join(word for word in row.words if holders[word] >= FEWEST_HOLDERS))
    ]
    write_text(FOLDER / name / "corpus.tsv", "".join(lines))


def build() -> None:
    write("blend", blend())
    write("BBC_News-skewed", skewed("BBC_News", 1.5))
    write("20ng-skewed", skewed("20ng", 1.0))
    for name in ("BBC_News", "20ng", "reuters", "DBPedia_IT", "M10"):
        write(name, rows_of(name))


if __name__ == "__main__":
    build()
    sys.exit(main(["compare", str(CONFIG), *sys.argv[1:]]))
