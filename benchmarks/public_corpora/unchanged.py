"""Corpora whose files are used as they are published."""

import csv
import shutil
from pathlib import Path

OCTIS_FILES = ("corpus.tsv", "vocabulary.txt", "metadata.json")
BANKING_FILES = ("train.csv", "test.csv")


def copy_octis_dataset(source: Path, target: Path) -> int:
    for file in OCTIS_FILES:
        shutil.copyfile(source / file, target / file)
    return len((target / "corpus.tsv").read_bytes().splitlines())


def copy_banking77(source: Path, target: Path) -> int:
    count = 0
    for file in BANKING_FILES:
        shutil.copyfile(source / file, target / file)
        with (target / file).open(encoding="utf-8", newline="") as rows:
            count += len(list(csv.DictReader(rows)))
    return count
