"""Excel's and LibreOffice's workbooks."""

import io
import zipfile
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from octis_atm.corpus.columns import Columns
from octis_atm.errors import InputError
from octis_atm.formats.archives import check_unpacked_size
from octis_atm.formats.column_names import name_key
from octis_atm.formats.lines import Source
from octis_atm.formats.rows import frame_from_rows


def _sheets(source: Source, name: str | None) -> tuple[list[Any], list[str]]:
    """The sheets that could be meant and are not empty, and the names of all."""
    content = source.read_bytes()
    try:
        check_unpacked_size(content, source.name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        meant = (
            book.get_sheet_by_name(about.name, load_merged_cells=False)
            for about in book.sheets_metadata
            if (name_key(about.name) == name_key(name) if name else about.visible == SheetVisibleEnum.Visible)
        )
        return [sheet for sheet in meant if sheet.height], book.sheet_names
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise InputError(f"{source.name} is not an xlsx workbook, or is damaged or too large ({error})") from None


def read_workbook(source: Source, sheet: str | None, columns: Columns) -> pd.DataFrame:
    sheets, names = _sheets(source, sheet)
    if not sheets and not sheet:
        raise InputError(f"{source.name} is empty")
    if len(sheets) != 1:
        raise InputError(f"{source.name}: choose a sheet that holds the documents with --sheet: {names}")
    return frame_from_rows(sheets[0].to_python(empty_as_none=True), columns, source.name)
