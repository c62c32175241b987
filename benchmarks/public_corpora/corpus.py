"""What is known about a corpus: where it comes from, how it is built, and on what terms."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .origin import GITHUB, Origin

SOURCE_NOTE = "SOURCE.txt"


@dataclass(frozen=True)
class Corpus:
    description: str
    origin: Origin
    # Reads the downloaded folder, writes `files` into the second folder, and returns the number of documents.
    build: Callable[[Path, Path], int]
    files: tuple[str, ...]
    terms: str
    credit: str
    preparation: str

    def source_note(self, document_count: int) -> str:
        origin = self.origin
        return (
            f"{self.description}\n"
            f"Origin: {GITHUB}/{origin.repository}, folder {origin.folder}, at commit {origin.commit}.\n"
            f"Terms: {self.terms}\n"
            f"Credit: {self.credit}\n"
            f"Preparation: {self.preparation}\n"
            f"Documents: {document_count:,}\n"
        )
