"""CSV and its relatives. Arrow reads a regular file, and Python's slower reader one that bends the rules."""

import codecs
import csv
import io
import itertools
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from octis_atm.corpus.columns import Columns
from octis_atm.counts import in_pieces
from octis_atm.errors import InputError
from octis_atm.formats.headers import ROWS_TO_EXAMINE, find_header
from octis_atm.formats.lines import Source
from octis_atm.formats.rows import frame_from_rows
from octis_atm.formats.separators import DECLARATION, find_layout, split_rows

# Only what a number gives back unchanged: not 007, nor an id too long for a float.
_WHOLE_NUMBER = r"^(0|-?[1-9]\d{0,17})?$"
_NUMBER = r"^(-?(0|[1-9]\d{0,14})(\.\d+)?)?$"
_MARKDOWN_FENCE = re.compile(rb"```\w*\n(.*\n)```\s*", re.DOTALL)  # around a table copied from a page


def read_delimited(source: Source, usual_separator: str, columns: Columns) -> pd.DataFrame:
    """Every cell as text."""
    start, data = next(source.blocks(), ""), _as_utf8(source)
    if data.startswith(b"```") and (fenced := _MARKDOWN_FENCE.fullmatch(data)):
        start, data = start.partition("\n")[2], fenced[1]
    if declared := DECLARATION.match(start):
        separator, data = declared[1], data[declared.end() - 1 :]
    else:
        separator = find_layout(start, usual_separator, columns).separator
    quoted = separator != "\t" or not _quotes_are_only_text(data)
    if not quoted or _is_well_quoted(data, separator):
        with suppress(pa.ArrowInvalid):  # rows of different widths, or a huge one
            return _read_regular(data, separator, quoted, columns, source.name)
    return frame_from_rows(_rows(_lines(io.BytesIO(data)), separator, quoted, source.name), columns, source.name)


def _lines(file: io.BytesIO) -> Iterator[str]:
    return map(bytes.decode, file)


def _as_utf8(source: Source) -> bytes:
    """The text with plain line feeds. Most files are UTF-8 already, and need only be checked."""
    if codecs.lookup(source.encoding).name == "utf-8":
        data = source.read_bytes().removeprefix(codecs.BOM_UTF8)
        offsets = pa.py_buffer(np.array([0, len(data)], np.int64))
        with suppress(pa.ArrowInvalid):
            pa.Array.from_buffers(pa.large_string(), 1, [None, offsets, pa.py_buffer(data)]).validate(full=True)
            if b"\0" not in data:
                return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
    return b"".join(block.encode() for block in source.blocks())


def _places(data: bytes, character: str) -> np.ndarray:
    codes = np.frombuffer(data, np.uint8)
    return np.concatenate([np.flatnonzero(codes[part] == ord(character)) + part.start for part in in_pieces(len(data))])


def _is_well_quoted(data: bytes, separator: str) -> bool:
    """Quotes come in pairs, each at the ends of a cell or beside another pair."""
    if b'"' not in data:
        return True
    quotes = _places(data, '"')
    outside = np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])
    neighbours = np.frombuffer(data, np.uint8).take(outside, mode="clip")
    return len(quotes) % 2 == 0 and bool(np.isin(neighbours, list(f'"\n{separator}'.encode())).all())


def _quotes_are_only_text(data: bytes) -> bool:
    """Most programs write tab-separated text without quoting, so that each line is a row whatever its quotes."""
    if b'"' not in data:
        return True
    tabs = (line.count(b"\t") for line in io.BytesIO(data) if line.strip())
    in_header = next(filter(None, tabs), 0)
    surplus = {count - in_header for count in tabs}
    if not _is_well_quoted(data, "\t"):
        return min(surplus, default=0) >= 0
    quotes_before_each_line = np.searchsorted(_places(data, '"'), _places(data, "\n"))
    return surplus == {0} and bool((quotes_before_each_line % 2).any())  # quoting would join whole rows


def _rows(lines: Iterator[str], separator: str, quoted: bool, source: str) -> Iterator[list[str]]:
    """A stray quote inside a row's first line is let pass, as pandas does. Further on, it has swallowed rows."""
    number = 1
    for line in lines:
        quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
        reader = split_rows(itertools.chain([line], lines), separator, quoting=quoting, strict=True)
        try:
            yield next(reader)
        except csv.Error as error:
            if reader.line_num > 1 or "end of data" in str(error):
                raise InputError(
                    f"{source}, line {number}: a cell opens with a double quote but does not end with one; "
                    'write a quote inside a quoted cell as ""'
                ) from None
            reader = split_rows(itertools.chain([line], lines), separator)
            yield next(reader)
        number += reader.line_num


def _read_regular(data: bytes, separator: str, quoted: bool, columns: Columns, source: str) -> pd.DataFrame:
    file = io.BytesIO(data)
    rows = itertools.islice(_rows(_lines(file), separator, quoted, source), ROWS_TO_EXAMINE)
    leading = [(row, file.tell()) for row in rows]
    header = find_header([row for row, _ in leading], columns)
    names = header.names(source)
    body = pa.py_buffer(data).slice(leading[header.start - 1][1] if header.start else 0)
    table = pyarrow.csv.read_csv(
        body,
        pyarrow.csv.ReadOptions(column_names=names, block_size=2**22),
        pyarrow.csv.ParseOptions(delimiter=separator, quote_char='"' if quoted else False, newlines_in_values=quoted),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
    )
    return (table if len(names) == 1 else _without_blank_rows(table)).to_pandas()


def _without_blank_rows(table: pa.Table) -> pa.Table:
    blank = pa.scalar(True)
    for column in table.columns:
        blank = pc.and_(blank, pc.or_(pc.equal(pc.binary_length(column), 0), pc.utf8_is_space(column)))
        if not pc.any(blank).as_py():
            return table
    return table.filter(pc.invert(blank))


def with_numbers(frame: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """Columns of numbers as numbers. Ids, labels and texts stay as they were written."""
    frame = frame.copy(deep=False)
    for name in frame.columns.difference([*columns.text, *filter(None, [columns.id, columns.label, columns.title])]):
        if not all(re.match(_NUMBER, cell) for cell in frame[name].iloc[:20].dropna()):
            continue
        cells = pa.array(frame[name], pa.large_string(), from_pandas=True)
        for pattern, kind in (_WHOLE_NUMBER, pa.int64()), (_NUMBER, pa.float64()):
            if pc.all(pc.match_substring_regex(cells, pattern)).as_py():
                numbers = pc.if_else(pc.equal(cells, ""), None, cells).cast(kind)
                with_gaps = {pa.int64(): pd.Int64Dtype()} if numbers.null_count else {}
                frame[name] = numbers.to_pandas(types_mapper=with_gaps.get)
                break
    return frame
