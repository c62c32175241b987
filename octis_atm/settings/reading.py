"""The options of `octis_atm.read`, for the command line and config files."""

from octis_atm.settings.base import Settings, setting

FORMATS = ("lines", "folder", "csv", "tsv", "xlsx", "jsonl", "parquet", "ris", "mbox", "octis", "uci")


class ReadingSettings(Settings):
    text_column: list[str] = setting([], "A table's text column. Repeat it to join several.")
    id_column: str | None = setting(None, "The column that identifies a row. By default one named id.")
    label_column: str | None = setting(None, "A column to keep beside the results. It never affects training.")
    title_column: str | None = setting(None, "The column to show as a document's title.")
    sheet: str | None = setting(None, "The sheet of a workbook that has several.")
    encoding: str = setting("utf-8", "The text's encoding, such as cp1252 or utf-16.")
    embeddings: str | None = setting(None, "An .npy file with a vector for each document's meaning, for ATM.")
    format: str | None = setting(None, f"One of {', '.join(FORMATS)}. By default, from the name and content.")
