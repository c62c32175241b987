"""OCTIS's dataset folder: corpus.tsv (tokens, partition, label) and vocabulary.txt."""

import json
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from octis_atm.corpus.documents import Documents
from octis_atm.corpus.encoded import PARTITIONS
from octis_atm.counts import fingerprint
from octis_atm.errors import InputError
from octis_atm.files import replacing, together, write_text
from octis_atm.formats.lines import read_lines
from octis_atm.text.characters import underscored
from octis_atm.text.pipeline import TextPipeline
from octis_atm.text.tokens import Tokens, Vocabulary

_PARTITION_NAMES = {
    **dict.fromkeys(["train", "training"], 0),
    **dict.fromkeys(["val", "valid", "validation", "dev"], 1),
    **dict.fromkeys(["test", "testing"], 2),
}
FILES = ("corpus.tsv", "vocabulary.txt", "ids.txt", "metadata.json")
INDEXES = "indexes.txt"  # where OCTIS itself keeps ids


def _unquoted(cell: str) -> str:
    """OCTIS quotes a cell that holds a quotation mark. Any other mark is part of the text."""
    inside = cell[1:-1]
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inside.replace('""', "")
    return inside.replace('""', '"') if is_quoted and ('"' in inside or not inside) else cell


def _is_multilabel(labels: list[str], folder: Path) -> bool:
    """OCTIS joins a document's labels with spaces, and does not record that it did.

    Unlike the words of "computer science", such labels also occur alone, or in many combinations.
    """
    with suppress(OSError, ValueError, LookupError, TypeError):
        return bool(json.loads((folder / "metadata.json").read_bytes())["multilabel"])  # as `prepare` records it
    distinct = set(labels) - {""}
    combined = [parts for label in distinct if len(parts := label.split()) > 1]
    words = {word for label in distinct for word in label.split()}
    return any(distinct.issuperset(parts) for parts in combined) or len(words) < len(distinct)


def _pipeline(folder: Path, vocabulary: list[str]) -> TextPipeline | None:
    """`prepare` records it, so that a model of the folder reads raw text as the folder's was read."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        stored = json.loads((folder / "metadata.json").read_bytes())["text"]
        if stored["vocabulary"] == fingerprint("\n".join(vocabulary)):
            return TextPipeline.from_json(stored, Vocabulary(vocabulary))
    return None


def read_octis_folder(folder: Path, encoding: str = "utf-8") -> Documents:
    """Documents in the file's order: one row, one document."""
    path = folder / "corpus.tsv"
    partitions: list[int | None] = []
    labels: list[str] = []
    first_line_without_partition = 0

    def rows() -> Iterator[list[str]]:
        nonlocal first_line_without_partition
        for number, line in enumerate(read_lines(path, encoding), 1):
            if not line.strip():
                continue
            text, partition, label, *_ = *line.split("\t"), "", ""
            partition = partition.strip().lower()
            if partition and partition not in _PARTITION_NAMES:
                if not partitions and partition in ("partition", "split"):  # a header
                    continue
                raise InputError(f"{path}, line {number}: the partition {partition[:40]!r} is not train, val or test")
            if not partition:
                first_line_without_partition = first_line_without_partition or number
            partitions.append(_PARTITION_NAMES.get(partition))
            labels.append(_unquoted(label.strip()))
            yield _unquoted(text).split()

    tokens = Tokens.from_lists(rows())
    if first_line_without_partition and any(partition is not None for partition in partitions):
        raise InputError(f"{path}, line {first_line_without_partition}: no partition, though other rows have one")

    def listed(name: str) -> list[str] | None:
        return [line.strip() for line in read_lines(folder / name, encoding)] if (folder / name).exists() else None

    ids = listed("ids.txt") or listed(INDEXES)
    if ids and len(ids) != len(tokens):
        warnings.warn(
            f"{folder} lists {len(ids):,} ids for {len(tokens):,} documents, so they are not used", stacklevel=2
        )
        ids = None
    labelled = [label.split() for label in labels] if _is_multilabel(labels, folder) else labels
    vocabulary = [word for word in listed("vocabulary.txt") or [] if word] or None
    return Documents(
        tokens=tokens,
        vocabulary=vocabulary,
        pipeline=_pipeline(folder, vocabulary) if vocabulary else None,
        partitions=np.array([partition or 0 for partition in partitions]),
    ).described(id=ids or None, label=labelled if any(labels) else None)


def _label_cell(label: str | list[str]) -> str:
    return label if isinstance(label, str) else " ".join("_".join(part.split()) for part in label)


def dealt(
    documents: Documents, tokens: Tokens, validation: float, test: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Which document each row of the folder holds, and its partition."""
    kept = np.flatnonzero(np.diff(tokens.offsets))
    if documents.partitions is None:
        places = (np.random.default_rng(seed).permutation(len(kept)) + 0.5) / max(1, len(kept))
        partitions = np.searchsorted([1 - validation - test, 1 - test], places, side="right")
    else:
        partitions = documents.partitions[kept]
    order = np.argsort(partitions, kind="stable")
    return kept[order], partitions[order]


def write_octis_folder(
    folder: Path, documents: Documents, text: TextPipeline, validation: float, test: float, seed: int
) -> int:
    """Write the documents' words that are in the vocabulary; return how many documents have none.

    Those are left out, because OCTIS cannot load an empty row; ids.txt says which each row is.
    Documents keep their partitions, or else are dealt at random in the given shares.
    """
    if not (validation >= 0 and test >= 0 and validation + test < 1):
        raise InputError("the validation and test shares must leave some documents to train on")
    tokens, text = documents.tokenized(text), text.without_spaces()
    tokens = tokens.respelt(list(map(underscored, tokens.words)))
    rows, partitions = dealt(documents, tokens, validation, test, seed)

    def cell(value: str) -> str:
        value = " ".join(value.split())
        return '"' + value.replace('"', '""') + '"' if '"' in value else value

    def line(row: int, partition: int) -> str:
        cells = [cell(" ".join(*tokens.part(row, row + 1))), PARTITIONS[partition]]
        # The space keeps OCTIS from reading a lone "null" or "nan" as a missing value.
        cells[0] += " " * (cells[0].lower() in ("null", "nan", "na", "none"))
        if documents.labels is not None:
            cells.append(cell(_label_cell(documents.labels[row])))
        return "\t".join(cells) + "\n"

    names = documents.names()
    multilabel = any(isinstance(label, list) for label in documents.labels or ())
    metadata = {
        "info": {"name": folder.resolve().name},
        "multilabel": multilabel,
        "text": text.to_json() | {"vocabulary": fingerprint("\n".join(text.vocabulary))},
    }
    with together():
        write_text(folder / "vocabulary.txt", "".join(f"{word}\n" for word in text.vocabulary))
        write_text(folder / "ids.txt", "".join(" ".join(names[row].split()) + "\n" for row in rows))
        write_text(folder / "metadata.json", json.dumps(metadata))
        with replacing(folder / "corpus.tsv") as temporary, temporary.open("w", encoding="utf-8") as file:
            file.writelines(map(line, rows, partitions))
    return len(tokens) - len(rows)
