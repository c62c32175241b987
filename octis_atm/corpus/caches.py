"""Slow results about texts, kept in a file between runs."""

import sqlite3
from collections.abc import Iterable, Mapping
from typing import Any

from octis_atm.errors import InputError
from octis_atm.files import PathLike, expanded


class Cache:
    """Values by key, in a table of an SQLite file. Without a path, nothing reaches the disk."""

    def __init__(self, path: PathLike | None, table: str) -> None:
        file = None if path is None else expanded(path)
        if file is not None and not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch(mode=0o600)  # it tells much about the user's documents
        try:
            self._table, self._database = table, sqlite3.connect(file or ":memory:", timeout=60)
            self._database.execute(f"CREATE TABLE IF NOT EXISTS {table} (key TEXT PRIMARY KEY, {table})")
        except sqlite3.DatabaseError as error:
            raise InputError(f"{path} is not a cache of {table} ({error})") from None

    def get(self, keys: Iterable[str]) -> dict[str, Any]:
        """The values of those keys that have one."""
        query = f"SELECT key, {self._table} FROM {self._table} WHERE key = ?"
        return dict(row for key in set(keys) for row in self._database.execute(query, [key]))

    def put(self, values: Mapping[str, str | bytes]) -> None:
        self._database.executemany(f"INSERT OR REPLACE INTO {self._table} VALUES (?, ?)", values.items())

    def commit(self) -> None:
        """What was put so far then survives an interruption."""
        self._database.commit()

    def close(self) -> None:
        self.commit()
        self._database.close()
