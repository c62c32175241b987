"""JSON Lines, and the shapes in which pandas and web services write a table as JSON."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from octis_atm.corpus.columns import whole_characters
from octis_atm.errors import InputError
from octis_atm.formats.column_names import BODY, ID, PERHAPS_BODY, TITLE, name_key
from octis_atm.formats.lines import Source, ending
from octis_atm.formats.records import flat_fields, frame_from_records

DEEPEST_NESTING = 100
_SPACE = re.compile(r"\s*")


def _cleaned(value: Any, depth: int = 0) -> Any:
    if isinstance(value, str):
        return whole_characters(value)
    if depth > DEEPEST_NESTING:
        raise RecursionError
    if isinstance(value, list):
        return [_cleaned(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {_cleaned(name): _cleaned(item, depth + 1) for name, item in value.items()}
    return value


def _values(source: Source) -> Iterator[Any]:
    """The file's values, one after another, whether or not each has a line to itself."""
    text, decoder = source.text(), json.JSONDecoder(strict=False)
    at = 0
    while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, end = decoder.raw_decode(text, at)
            yield _cleaned(value)
        except json.JSONDecodeError as error:
            raise InputError(f"{source.name}, line {error.lineno}: not valid JSON ({error.msg})") from None
        except (RecursionError, ValueError) as error:
            cause = f"nested more than {DEEPEST_NESTING} deep" if isinstance(error, RecursionError) else error
            line = text.count("\n", 0, at) + 1
            raise InputError(f"{source.name}, line {line}: {cause}") from None
        at = end


def _has_usual_name(names: Iterable[str]) -> bool:
    return not set(map(name_key, names)).isdisjoint([*BODY, *PERHAPS_BODY, *TITLE, *ID])


def _is_list_of(kind: type, value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, kind) for item in value)


def _indexed(records: Iterable[Any], keys: Iterable[Any]) -> pd.DataFrame:
    """JSON has made text of an index's numbers."""
    index = [int(key) if re.fullmatch(r"0|[1-9][0-9]{0,17}", str(key)) else str(key) for key in keys]
    return frame_from_records(records).set_axis(pd.Index(index))


def _from_split(content: dict[str, Any]) -> pd.DataFrame:
    """{"columns": [name], "index": [id], "data": [row]}"""
    records = [dict(zip(content["columns"], row, strict=False)) for row in content["data"]]
    index = content.get("index")
    return _indexed(records, index if isinstance(index, list) and len(index) == len(records) else range(len(records)))


def _from_objects(content: dict[str, dict[str, Any]]) -> pd.DataFrame:
    """{name: {id: cell}} or {id: {name: cell}}. Failing a usual name, there are more ids than names."""
    rows: dict[str, dict[str, Any]] = {}
    for outer, cells in content.items():
        for inner, cell in cells.items():
            rows.setdefault(inner, {})[outer] = cell
    ids_are_inner = _has_usual_name(content) or all(map(str.isdigit, rows))
    if not ids_are_inner and (_has_usual_name(rows) or all(map(str.isdigit, content)) or len(content) > len(rows)):
        rows = content
    return _indexed(rows.values(), rows)


def _from_columns(columns: dict[str, list[Any]], source: str) -> pd.DataFrame:
    """{name: [cell]}"""
    if len(set(map(len, columns.values()))) > 1:
        raise InputError(f"{source} looks like columns of different lengths ({', '.join(list(columns)[:10])})")
    return frame_from_records(dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def _from_object(content: dict[str, Any], source: str) -> pd.DataFrame:
    if _is_list_of(str, content.get("columns")) and _is_list_of(list, content.get("data")):
        return _from_split(content)
    if any(isinstance(value, str) and name_key(name) in BODY for name, value in content.items()):
        return frame_from_records([content])
    lists = {name: value for name, value in flat_fields(content) if isinstance(value, list) and value}
    wrapped = [name for name, value in lists.items() if _is_list_of(dict, value) and name != "schema.fields"]
    if _is_list_of(dict, list(content.values())) and len(wrapped) != 1:
        return _from_objects(content)
    if len(wrapped) == 1 and not _has_usual_name(lists.keys() - wrapped):  # {"count": 2, "data": [record]}
        return frame_from_records(lists[wrapped[0]])
    if len(wrapped) > 1:
        raise InputError(f"{source} holds several lists of records ({', '.join(wrapped[:10])}); save one alone")
    if lists:
        return _from_columns(lists, source)
    if _is_list_of(str, list(content.values())) and not _has_usual_name(content):  # {id: text}
        return _indexed(content.values(), content)
    return frame_from_records([content])


def read_json(source: Source) -> pd.DataFrame:
    values = list(_values(source))
    if len(values) == 1 and isinstance(values[0], list):
        return frame_from_records(values[0])
    if len(values) == 1 and isinstance(values[0], dict) and ending(source.name) not in (".jsonl", ".ndjson"):
        return _from_object(values[0], source.name)
    return frame_from_records(values)
