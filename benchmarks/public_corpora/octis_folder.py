"""Turns tokenized documents into an OCTIS dataset folder."""

import random
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from .writing import write_lines

FILES = ("corpus.tsv", "vocabulary.txt", "ids.txt")
HELD_OUT_SHARE = 0.15
MAX_VOCABULARY = 15_000


@dataclass(frozen=True)
class Document:
    id: str
    words: list[str]
    label: str | None = None
    in_official_test_set: bool = False


@dataclass(frozen=True)
class Limits:
    min_documents_per_word: int
    max_share_per_word: float
    min_words_per_document: int

    def describe(self) -> str:
        return (
            "The words are lower-case runs of 3 to 20 ASCII letters, in their original order, without stop words, "
            f"URLs or e-mail addresses. The vocabulary holds the words that occur in at least "
            f"{self.min_documents_per_word} documents and at most {self.max_share_per_word:.0%} of them, up to "
            f"{MAX_VOCABULARY:,} words. Duplicates and documents of fewer than {self.min_words_per_document} words "
            "are dropped."
        )


def write_octis_folder(target: Path, documents: list[Document], limits: Limits) -> int:
    documents = prune(documents, limits)
    rows = [(document, name) for name, members in partition(documents).items() for document in members]
    write_lines(target / "corpus.tsv", (format_row(document, name) for document, name in rows))
    write_lines(target / "vocabulary.txt", sorted({word for document in documents for word in document.words}))
    write_lines(target / "ids.txt", (document.id for document, _ in rows))
    return len(rows)


def prune(documents: list[Document], limits: Limits) -> list[Document]:
    """Drop rare and common words, and then the documents that have become short or repeat an earlier one."""
    vocabulary = choose_vocabulary(documents, limits)
    distinct: dict[tuple[str, ...], Document] = {}
    for document in documents:
        words = [word for word in document.words if word in vocabulary]
        if len(words) >= limits.min_words_per_document:
            distinct.setdefault(tuple(words), replace(document, words=words))
    return list(distinct.values())


def choose_vocabulary(documents: list[Document], limits: Limits) -> set[str]:
    counts = Counter(word for document in documents for word in set(document.words))
    most = limits.max_share_per_word * len(documents)
    words = [word for word, count in counts.items() if limits.min_documents_per_word <= count <= most]
    return set(sorted(words, key=lambda word: (-counts[word], word))[:MAX_VOCABULARY])


def partition(documents: list[Document]) -> dict[str, list[Document]]:
    """Split at random, but keep the official test set if there is one. OCTIS needs the partitions in this order."""
    shuffled = documents.copy()
    random.Random(0).shuffle(shuffled)
    test = [document for document in shuffled if document.in_official_test_set]
    rest = [document for document in shuffled if not document.in_official_test_set]
    held_out = round(HELD_OUT_SHARE * len(rest))
    if test:
        return {"train": rest[held_out:], "val": rest[:held_out], "test": test}
    train_end = len(rest) - 2 * held_out
    test_start = len(rest) - held_out
    return {"train": rest[:train_end], "val": rest[train_end:test_start], "test": rest[test_start:]}


def format_row(document: Document, partition_name: str) -> str:
    label = [] if document.label is None else [document.label]
    return "\t".join([" ".join(document.words), partition_name, *label])
