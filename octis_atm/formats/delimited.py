"""CSV and its relatives. Arrow reads a regular file, and Python's slower reader one that bends the rules."""

import csv
import io
import itertools
import re
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from octis_atm.corpus.columns import Columns
from octis_atm.errors import InputError
from octis_atm.formats.headers import ROWS_TO_EXAMINE, find_header
from octis_atm.formats.lines import Source
from octis_atm.formats.rows import frame_from_rows
from octis_atm.formats.separators import DECLARATION, find_layout, split_rows

# Only what a number gives back unchanged: not 007, nor an id too long for a float.
_WHOLE_NUMBER = r"^(0|-?[1-9]\d{0,17})?$"
_NUMBER = r"^(-?(0|[1-9]\d{0,14})(\.\d+)?)?$"


def read_delimited(source: Source, usual_separator: str, columns: Columns) -> pd.DataFrame:
    """Every cell as text."""
    blocks = source.blocks()
    start = next(blocks, "")
    if declared := DECLARATION.match(start):
        separator, start = declared[1], start[declared.end() - 1 :]
    else:
        separator = find_layout(start, usual_separator, columns).separator
    with io.BytesIO() as buffer:
        buffer.writelines(block.encode() for block in itertools.chain([start], blocks))
        data = buffer.getvalue()
    quoted = separator != "\t" or not _quotes_are_only_text(data)
    if not quoted or _is_well_quoted(data, separator):
        try:
            return _read_regular(data, separator, quoted, columns, source.name)
        except pa.ArrowInvalid:  # rows of different widths, or a huge one
            pass
    return frame_from_rows(_rows(_lines(io.BytesIO(data)), separator, quoted, source.name), columns, source.name)


def _lines(file: io.BytesIO) -> Iterator[str]:
    return map(bytes.decode, file)


def _matches(data: bytes, pattern: str) -> bool:
    """By Arrow's regular expressions, which need neither memory nor a second look, however long a cell is."""
    offsets = pa.array([0, len(data)], pa.int64()).buffers()[1]
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, pa.py_buffer(data)])
    return pc.match_substring_regex(whole, rf"\A(?:{pattern})\z")[0].as_py()


def _is_well_quoted(data: bytes, separator: str, within_cells: bool = False) -> bool:
    """Each cell that opens with a quote closes with one. With `within_cells`, before any separator or line's end."""
    ends = rf"\n\x{ord(separator):02x}"
    cell = rf'"(?:[^"{ends * within_cells}]|"")*"| *(?:[^" {ends}][^{ends}]*)?'
    return b'"' not in data or _matches(data, rf"(?:(?:{cell})[{ends}])*(?:{cell})")


def _quotes_are_only_text(data: bytes) -> bool:
    """Most programs write tab-separated text without quoting, so that each line is a row whatever its quotes."""
    if _is_well_quoted(data, "\t", within_cells=True):
        return False
    tabs = (line.count(b"\t") for line in io.BytesIO(data) if line.strip())
    in_header = next(filter(None, tabs), 0)
    surplus = {count - in_header for count in tabs}
    return surplus == {0} or (min(surplus, default=0) >= 0 and not _is_well_quoted(data, "\t"))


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
    body = pa.py_buffer(data).slice(leading[header.start - 1][1])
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
