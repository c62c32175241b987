"""A folder in which each file is a document, and its subfolder is its label."""

import os
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from octis_atm.corpus.columns import whole_characters
from octis_atm.corpus.documents import Documents
from octis_atm.errors import InputError
from octis_atm.formats.bibliographies import is_bibliography
from octis_atm.formats.lines import Source, ending
from octis_atm.formats.mail import is_message, read_message
from octis_atm.formats.pages import html_text, pdf_text, word_text
from octis_atm.progress import tracked

Record = dict[str, Any]

_PLAIN = (".txt", ".text", ".md", ".markdown", ".rst")
READERS: dict[str, Callable[[Source], Record]] = {
    ".eml": lambda source: read_message(source.read_bytes(), source.encoding),
    ".pdf": lambda source: {"text": pdf_text(source)},
    ".docx": lambda source: {"text": word_text(source)},
    **dict.fromkeys([".html", ".htm"], lambda source: {"text": html_text(source.read_bytes())}),
}
_FILE_TYPE = re.compile(r"\.(?!\d+$)\w{1,10}")  # not the end of "report.2" or of "Dr. Who"
_HIDDEN = (".", "__MACOSX", "~$")
_OUR_REPORT = b'<meta name="generator" content="octis_atm'
_START = 2**14


class _PassedOver(Exception):
    """Its message completes "files that ..."."""


def files_in(folder: Path, on_error: Callable[[OSError], None] | None = None) -> Iterator[Path]:
    """Links to folders are followed, but each folder is entered once."""
    entered = set()
    for parent, subfolders, names in os.walk(folder, onerror=on_error, followlinks=True):
        is_new = (real := os.path.realpath(parent)) not in entered
        entered.add(real)
        subfolders[:] = sorted(name for name in subfolders if is_new and not name.startswith(_HIDDEN))
        yield from (Path(parent, name) for name in names if is_new and not name.startswith(_HIDDEN))


def _kind(path: Path) -> str:
    """The ending that the file has, or that its content would give it."""
    if not path.is_file():
        raise _PassedOver("are broken links or not ordinary files")
    is_in_maildir = path.parent.name in ("cur", "new") and path.parent.with_name("tmp").is_dir()
    kind = "" if is_in_maildir else ending(path.name)
    if kind in _PLAIN or (kind in READERS and kind != ".html"):
        return kind
    if kind != ".html" and _FILE_TYPE.fullmatch(kind):
        raise _PassedOver("are not text")
    start = Source.at(path).read_bytes(_START)
    if _OUR_REPORT in start:
        raise _PassedOver("are reports on topics")
    return kind if kind == ".html" else ".eml" if is_message(start) else ""


def is_document(path: Path) -> bool:
    try:
        _kind(path)
    except _PassedOver:
        return False
    return True


def _read_file(path: Path, encoding: str) -> Record:
    kind = _kind(path)
    source = Source.at(path, encoding)
    if kind in READERS:
        try:
            return READERS[kind](source)
        except MemoryError:
            raise
        except Exception as error:  # these libraries raise all kinds on a damaged file
            raise _PassedOver(f"cannot be read ({error})") from None
    try:
        text = source.text()
    except InputError:
        if kind or b"\0" not in source.read_bytes(_START):
            raise
        raise _PassedOver("are not text") from None
    if is_bibliography(text[:_START]):
        raise InputError(f"{path} is a bibliography, not one document; read it alone, or join such files into one")
    return {"text": text}


def _shown(name: Path) -> str:
    """A name in another encoding keeps its bytes, written as escapes."""
    return os.fsencode(name.as_posix()).decode(errors="backslashreplace")


def read_folder(given: Path, encoding: str) -> Documents:
    """A single file counts as a folder that holds only it."""
    passed_over: dict[str, list[Path]] = defaultdict(list)

    def on_error(error: OSError) -> None:
        passed_over[f"are folders that cannot be opened ({error.strerror})"].append(Path(error.filename))

    folder, paths = (given, sorted(files_in(given, on_error))) if given.is_dir() else (given.parent, [given])
    records: dict[Path, Record] = {}
    for path in tracked(paths, "Opening files", every=100):
        try:
            records[path.relative_to(folder)] = _read_file(path, encoding)
        except _PassedOver as reason:
            passed_over[str(reason)].append(path)
    notes = [
        f"passed over {len(files):,} files that {reason}, such as {_shown(files[0].relative_to(folder))}"
        for reason, files in passed_over.items()
    ]
    if not records:
        kinds = ", ".join([*_PLAIN, *READERS])
        raise InputError("; ".join([f"{given} holds no text files ({kinds}) and no corpus.tsv", *notes[:3]]))
    for note in notes:
        warnings.warn(f"{given}: {note}", stacklevel=4)
    return _documents(records)


def _documents(records: dict[Path, Record]) -> Documents:
    def column(name: str) -> list[Any] | None:
        values = [record.get(name) for record in records.values()]
        return values if any(values) else None

    texts = ["\n".join(filter(None, [record.get("title"), record["text"]])) for record in records.values()]
    labels = [_shown(name.parent).removeprefix(".") for name in records]
    return Documents([whole_characters(text) for text in texts]).described(
        id=list(map(_shown, records)),
        label=labels if any(labels) else None,
        **{name: column(name) for name in ("title", "from", "date")},
    )
