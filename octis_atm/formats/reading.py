"""One way in for every kind of input. See docs/input.md.

Each format's module is imported when it is needed, so that plain text is read without pandas.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from octis_atm.corpus.columns import Columns
from octis_atm.corpus.documents import Documents
from octis_atm.corpus.values import from_dataset, from_values, peek
from octis_atm.corpus.vectors import with_embeddings
from octis_atm.errors import InputError
from octis_atm.files import STANDARD_STREAM, PathLike, expanded, same_file
from octis_atm.formats import octis_folder, uci
from octis_atm.formats.bibliographies import read_bibliography
from octis_atm.formats.lines import LineFile, Source, check_encoding
from octis_atm.formats.recognition import format_of, format_of_path
from octis_atm.settings.base import unknown_name
from octis_atm.settings.reading import FORMATS

if TYPE_CHECKING:
    import pandas as pd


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
    embeddings: Any = None,
    fitted_text: Sequence[str] = (),
) -> Documents:
    """Read documents from a file, a folder, an open file, a data frame, records, or "-" for standard input.

    The format follows from the name and the content unless it is given. Column names match in any
    letter case, and several text columns are joined. `fitted_text` is the text columns of a trained
    model, which are used unless `text_column` names others. `embeddings` gives each document a vector
    for its meaning, as an array or an .npy file.
    """
    text = [str(text_column)] if isinstance(text_column, str | int) else list(map(str, text_column or ()))
    columns = Columns(text, id_column, label_column, title_column, fitted_text=fitted_text)
    check_encoding(encoding)
    if format is not None and (format := format.lower()) not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    if isinstance(source, str | os.PathLike):
        documents = _read_path(expanded(source), columns, sheet, encoding, format)
    elif callable(getattr(source, "read", None)):
        documents = _read_file(Source.of_open_file(source, encoding), columns, sheet, format)
    else:
        documents = _read_object(source, columns, encoding)
    return with_embeddings(documents, embeddings)


def as_documents(source: Any, fitted_text: Sequence[str] = ()) -> Documents:
    """Whatever a user may pass to `fit` or `transform`. For a trained model, pass its `text_columns`."""
    if isinstance(source, Documents):
        return _as_fitted(source, fitted_text)
    if isinstance(source, str):
        raise InputError("expected a list of documents, not one str; for a file, pass octis_atm.read(path)")
    return read(source, fitted_text=fitted_text)


def _as_fitted(documents: Documents, fitted_text: Sequence[str]) -> Documents:
    """Documents whose text columns were only guessed give way to the model's."""
    columns = documents.columns
    if not (fitted_text and columns.text_is_guessed) or list(columns.text) == list(fitted_text):
        return documents
    from octis_atm.formats.tables import from_frame

    again = from_frame(documents.frame, replace(columns, text=(), fitted_text=fitted_text), "the table")
    return replace(documents, texts=again.texts, tokens=again.tokens, columns=again.columns)


def is_part_of(path: Path, source: Path) -> bool:
    """Whether reading the source would read this file too."""
    format = format_of_path(source)
    if format == "uci":
        return any(same_file(path, words) for words in uci.vocabulary_paths(source))
    if format == "octis":
        folder = source if source.is_dir() else source.parent
        return any(same_file(path, folder / name) for name in (*octis_folder.FILES, octis_folder.INDEXES))
    if format is None:
        return False
    from octis_atm.formats.folders import files_in, is_document

    return any(same_file(path, file) and (format == "parquet" or is_document(file)) for file in files_in(source))


def _check_no_columns(columns: Columns, source: object, format: str) -> None:
    if columns.text or columns.id or columns.label or columns.title:
        raise InputError(f"{source} is read as {format!r}, which has no named columns; see --format")


def _read_path(path: Path, columns: Columns, sheet: str | None, encoding: str, format: str | None) -> Documents:
    if path != STANDARD_STREAM and not path.exists():
        raise InputError(f"{path}: no such file or folder")
    format = format or format_of_path(path)
    if format in ("folder", "octis", "uci"):
        _check_no_columns(columns, path, format)
    if format == "folder":
        from octis_atm.formats.folders import read_folder

        return read_folder(path, encoding)
    if format == "octis":
        return octis_folder.read_octis_folder(path if path.is_dir() else path.parent, encoding)
    if format == "uci":
        return uci.read_uci(path, encoding)
    source = Source(str(path), path) if format == "parquet" and path.is_dir() else Source.at(path, encoding)
    return _read_file(source, columns, sheet, format)


def _read_file(source: Source, columns: Columns, sheet: str | None, format: str | None) -> Documents:
    format = format or format_of(source, columns)
    if format == "lines":
        _check_no_columns(columns, source.name, format)
        return Documents(texts=LineFile(source))
    from octis_atm.formats.tables import from_frame

    documents = from_frame(_read_table(source, columns, sheet, format), columns, source.name, source.encoding)
    if format in ("csv", "tsv"):
        from octis_atm.formats.delimited import with_numbers

        documents.frame = with_numbers(documents.frame, documents.columns)
    return documents


def _read_table(source: Source, columns: Columns, sheet: str | None, format: str) -> "pd.DataFrame":
    from octis_atm.formats.records import frame_from_records

    match format:
        case "csv" | "tsv":
            from octis_atm.formats.delimited import read_delimited

            return read_delimited(source, "," if format == "csv" else "\t", columns)
        case "xlsx":
            from octis_atm.formats.workbooks import read_workbook

            return read_workbook(source, sheet, columns)
        case "jsonl":
            from octis_atm.formats.json_files import read_json

            return read_json(source)
        case "parquet":
            from octis_atm.formats.arrow import read_parquet

            return read_parquet(source.content, source.name)
        case "ris":
            return frame_from_records(read_bibliography(source))
        case "mbox":
            from octis_atm.formats.mail import read_mailbox

            return frame_from_records(read_mailbox(source))
    raise InputError(f"{source.name}: the format {format!r} is read by its path, not from an open file")


def _read_object(source: Any, columns: Columns, encoding: str) -> Documents:
    if hasattr(source, "get_corpus"):
        return from_dataset(source)
    if hasattr(source, "to_pandas"):
        from octis_atm.formats.arrow import to_pandas

        source = to_pandas(source)
    if hasattr(source, "iloc"):
        from octis_atm.formats.tables import from_pandas

        return from_pandas(source, columns, encoding)
    first, source = peek(source)
    if isinstance(first, Mapping):
        from octis_atm.formats.records import frame_from_records
        from octis_atm.formats.tables import from_frame

        return from_frame(frame_from_records(source), columns, "the list of records", encoding)
    _check_no_columns(columns, "a list of documents", "lines")
    return from_values(source)
