"""One way in for every kind of input. See docs/own-text.md."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from octis_atm.corpus.columns import Columns
from octis_atm.corpus.documents import Documents
from octis_atm.corpus.values import from_dataset, from_values
from octis_atm.errors import InputError
from octis_atm.files import PathLike
from octis_atm.formats import table_files, tables
from octis_atm.formats.lines import COMPRESSED, STANDARD_INPUT, LineFile, open_lines
from octis_atm.formats.octis_folder import read_octis_folder
from octis_atm.formats.uci import read_uci
from octis_atm.progress import tracked
from octis_atm.settings.base import unknown_name
from octis_atm.settings.reading import FORMATS

_SUFFIXES = {
    ".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".xlsx": "xlsx", ".xlsm": "xlsx", ".jsonl": "jsonl",
    ".ndjson": "jsonl", ".json": "jsonl", ".parquet": "parquet", ".pq": "parquet",
}  # fmt: skip
_NOT_TEXT = {".xls", ".ods", ".doc", ".docx", ".odt", ".rtf", ".pdf", ".zip", ".tar", ".model"}
_TEXT_FILES = {".txt", ".text", ".md", ".rst", ".eml"}


def _suffix(path: Path) -> str:
    suffix = path.suffix.lower()
    return Path(path.stem).suffix.lower() if suffix in COMPRESSED else suffix


def _format_of(path: Path, columns: Columns) -> str:
    if path.is_dir():
        return "octis" if (path / "corpus.tsv").exists() else "folder"
    if path.name == "corpus.tsv" and path.with_name("vocabulary.txt").exists():
        return "octis"
    if path.name.lower().startswith("docword") or _suffix(path) == ".uci":
        return "uci"
    if _suffix(path) in _NOT_TEXT:
        raise InputError(f"{path}: {path.suffix} files cannot be read; save it as xlsx, CSV or plain text")
    return _SUFFIXES.get(_suffix(path), "csv" if columns.text else "lines")


def _read_folder(folder: Path, encoding: str) -> Documents:
    """One document a file; the subfolder is its label."""
    names = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    visible = [name for name in names if not any(part.startswith((".", "__MACOSX")) for part in name.parts)]
    chosen = [name for name in visible if _suffix(name) in _TEXT_FILES or not _suffix(name)[1:].isalpha()]
    if not chosen:
        raise InputError(f"{folder} holds no text files ({', '.join(sorted(_TEXT_FILES))}) and no corpus.tsv")
    texts = []
    for name in tracked(chosen, "Opening files", every=1000):
        with open_lines(folder / name, encoding) as lines:
            texts.append("".join(lines))
    labels = [name.parent.as_posix().removeprefix(".") for name in chosen]
    skipped = sorted(set(visible) - set(chosen))
    if skipped:
        warnings.warn(
            f"{folder}: passed over {len(skipped):,} files that are not text, such as {skipped[0]}", stacklevel=3
        )
    return Documents(texts).described(id=[name.as_posix() for name in chosen], label=labels if any(labels) else None)


def files_of(source: Path) -> list[Path]:
    """The files that reading it may open."""
    if source.is_dir():
        return [path for path in source.rglob("*") if _suffix(path) in (*_TEXT_FILES, ".tsv")]
    return [source]


def read(
    source: PathLike | Any,
    *,
    text_column: str | Sequence[str] = (),
    id_column: str | None = None,
    label_column: str | None = None,
    title_column: str | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    format: str | None = None,
) -> Documents:
    """Read documents from a file, a folder, a pandas DataFrame, or "-" for standard input.

    The format follows from the name unless it is given. Column names match in any letter case, and
    several text columns are joined.
    """
    text_columns = [text_column] if isinstance(text_column, str) else list(text_column or ())
    columns = Columns(text_columns, id_column, label_column, title_column)
    if hasattr(source, "columns"):
        return tables.from_table(tables.table_from_frame(source), columns, "the data frame")
    path = Path(source).expanduser()
    if path != STANDARD_INPUT and not path.exists():
        raise InputError(f"{path}: no such file or folder")
    format = (format or _format_of(path, columns)).lower()
    if format not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    if format in ("lines", "folder", "octis", "uci") and columns != Columns([]):
        raise InputError(f"{path} is read as {format!r}, which has no named columns; see --format")
    if format == "lines":
        lines = LineFile(path, encoding)
        return Documents(texts=lines if path.is_file() else list(lines))  # a pipe can be read only once
    if format == "folder":
        return _read_folder(path, encoding)
    if format == "octis":
        return read_octis_folder(path if path.is_dir() else path.parent, encoding)
    if format == "uci":
        return read_uci(path, encoding)
    if format == "xlsx":
        table = table_files.read_workbook(path, sheet, columns)
    elif format == "parquet":
        table = table_files.read_parquet(path)
    elif format == "jsonl":
        table = table_files.read_json(path, encoding)
    else:
        table = table_files.read_delimited(path, encoding, "," if format == "csv" else "\t", columns)
    return tables.from_table(table, columns, str(path))


def as_documents(source: Any) -> Documents:
    """Whatever a user may pass to `fit` or `transform`."""
    if isinstance(source, Documents):
        return source
    if hasattr(source, "get_corpus"):
        return from_dataset(source)
    if hasattr(source, "columns") and all(dtype.kind in "biuf" for dtype in source.dtypes):
        documents = from_values(source.to_numpy(dtype="float32"))
        documents.vocabulary = [str(name) for name in source.columns]
        return documents
    if isinstance(source, list) and source and isinstance(source[0], dict):
        return tables.from_table(tables.table_from_records(source), Columns(), "the list of records")
    return read(source) if isinstance(source, os.PathLike) or hasattr(source, "columns") else from_values(source)
