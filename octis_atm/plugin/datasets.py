"""OCTIS datasets from our readers."""

from pathlib import Path
from typing import Any

import numpy as np

from octis_atm.corpus.documents import Documents
from octis_atm.errors import InputError
from octis_atm.files import PathLike
from octis_atm.formats.octis_folder import read_octis_folder
from octis_atm.plugin.hooks import require_octis

# In the metadata, with the encoding: a resumed search must read the folder with our reader again.
READ_BY_US = "read_by_octis_atm"


def to_dataset(documents: Documents, name: str, path: str | None) -> Any:
    """The documents in OCTIS's order: train, then validation, then test."""
    require_octis()
    from octis.dataset.dataset import Dataset

    partitions = np.zeros(len(documents), dtype=int) if documents.partitions is None else documents.partitions
    order, corpus = np.argsort(partitions, kind="stable"), list(documents.tokenized())
    metadata = {
        "last-training-doc": int(np.sum(partitions < 1)),
        "last-validation-doc": int(np.sum(partitions < 2)),
        "info": {"name": name},
    }
    labels = None if documents.labels is None else [documents.labels[row] for row in order]
    dataset = Dataset(
        [corpus[row] for row in order], documents.vocabulary or sorted(documents.tokenized().words), labels, metadata
    )
    dataset.dataset_path = path
    return dataset


def load_dataset(folder: PathLike, encoding: str = "utf-8") -> Any:
    """An OCTIS Dataset from an OCTIS folder, without the misreadings of OCTIS's own loader."""
    folder = Path(folder).expanduser().resolve()
    if not (folder / "corpus.tsv").is_file():
        raise InputError(f"{folder} is not an OCTIS folder: it has no corpus.tsv")
    dataset = to_dataset(read_octis_folder(folder, encoding), folder.name, str(folder))
    dataset.get_metadata()[READ_BY_US] = encoding
    return dataset
