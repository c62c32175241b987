"""A checkpoint of format 1 goes on with the words that its release chose."""

from dataclasses import replace
from pathlib import Path

from octis_atm.corpus.documents import Documents
from octis_atm.files import expanded
from octis_atm.formats.container import read_arrays
from octis_atm.settings import TextSettings
from octis_atm.text.format_1 import fit_as_format_1
from octis_atm.text.pipeline import Texts


def as_checkpoint_read(documents: Documents, settings: TextSettings, checkpoint: Path | None) -> Documents:
    if checkpoint is None or documents.texts is None or documents.vocabulary or not expanded(checkpoint).is_file():
        return documents
    if read_arrays(checkpoint, "checkpoint")[0]["format_version"] != 1:
        return documents
    assert isinstance(documents.readable, Texts)
    text = fit_as_format_1(documents.readable, settings)
    return replace(documents, pipeline=text, vocabulary=text.vocabulary)
