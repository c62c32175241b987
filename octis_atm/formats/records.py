"""From records, each a mapping of field names to values, to a data frame."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from octis_atm.formats.rows import typed_column

_MOST_FIELDS = 200


def flat_fields(record: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A nested field gets a name such as user.name."""
    for name, value in record.items():
        if isinstance(value, dict):
            yield from flat_fields(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def frame_from_records(records: Iterable[Any]) -> pd.DataFrame:
    """Where there are very many fields, those of under 1% of the records share one column."""
    rows = [dict(flat_fields(record)) if isinstance(record, Mapping) else {"text": record} for record in records]
    uses = Counter(name for row in rows for name in row)
    rare = {name for name in uses if 100 * uses[name] < len(rows)} if len(uses) > _MOST_FIELDS else set()
    table = {name: [row.get(name) for row in rows] for name in uses if name not in rare}
    if rare:
        table["(rare fields)"] = [{name: value for name, value in row.items() if name in rare} for row in rows]
    return pd.DataFrame({name: typed_column(values) for name, values in table.items()}, pd.RangeIndex(len(rows)))
