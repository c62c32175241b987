"""Parquet files, and the tables of pyarrow and polars."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from octis_atm.errors import InputError


def to_pandas(table: Any) -> Any:
    """A data frame or a series. Whole numbers stay exact beside missing ones, which as floats they would not."""
    table = table.to_arrow() if hasattr(table, "to_arrow") else table
    if isinstance(table, pa.Table | pa.RecordBatch):
        return table.to_pandas(integer_object_nulls=True)
    return table.to_pandas()


def read_parquet(content: Path | bytes, source: str) -> Any:
    """A file, or a folder of parts."""
    try:
        return to_pandas(
            pyarrow.parquet.read_table(pa.BufferReader(content) if isinstance(content, bytes) else content)
        )
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{source} is not a Parquet file, or cannot be read ({error})") from None
