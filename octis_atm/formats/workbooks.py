"""Excel's and LibreOffice's workbooks."""

import functools
import io
import re
import sys
import zipfile
import zlib
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from octis_atm.corpus.columns import Columns
from octis_atm.errors import InputError
from octis_atm.formats.archives import check_unpacked_size
from octis_atm.formats.column_names import name_key
from octis_atm.formats.lines import Source
from octis_atm.formats.rows import frame_from_rows

_MOST_EMPTY_CELLS = 25_000_000
# Finding merged cells takes a second pass. The python-calamine that can skip it needs Python 3.11.
_SHEET_OPTIONS = {"load_merged_cells": False} if sys.version_info >= (3, 11) else {}
_FILLED_CELL = rb'<c r="([A-Z]{%d,3})(\d{1,10})"[^>]*(?<!/)>'


def _check_extent(content: bytes, source: str) -> None:
    """calamine makes room for every cell up to the farthest, and ends the process if it cannot."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        sheets = (archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/"))
        for sheet in filter(re.compile(_FILLED_CELL % 2).search, sheets):  # only those that reach past column Z
            width = height = 0
            for cell in re.finditer(_FILLED_CELL % 1, sheet):
                width, height = max(width, _column_number(cell[1])), max(height, int(cell[2]))
            if width * height > max(_MOST_EMPTY_CELLS, len(sheet)):
                raise InputError(
                    f"{source}: stray cells stretch a sheet to {height:,} rows and {width:,} columns; delete them"
                )


@functools.cache
def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _sheets(source: Source, name: str | None) -> tuple[list[Any], list[str]]:
    """The sheets that could be meant and are not empty, and the names of all."""
    content = source.read_bytes()
    try:
        check_unpacked_size(content, source.name)
        if content.startswith(b"PK"):
            _check_extent(content, source.name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        meant = (
            book.get_sheet_by_name(about.name, **_SHEET_OPTIONS)
            for about in book.sheets_metadata
            if (name_key(about.name) == name_key(name) if name else about.visible == SheetVisibleEnum.Visible)
        )
        return [sheet for sheet in meant if sheet.height], book.sheet_names
    except InputError:
        raise
    except (ValueError, CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise InputError(f"{source.name} is not an xlsx workbook, or is damaged or too large ({error})") from None


def read_workbook(source: Source, sheet: str | None, columns: Columns) -> pd.DataFrame:
    sheets, names = _sheets(source, sheet)
    if not sheets and not sheet:
        raise InputError(f"{source.name} is empty")
    if len(sheets) != 1:
        raise InputError(f"{source.name}: choose a sheet that holds the documents with --sheet: {names}")
    rows = ([None if cell == "" else cell for cell in row] for row in sheets[0].to_python())
    return frame_from_rows(rows, columns, source.name)
