"""The commands that use a trained model: topics, transform and export."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from octis_atm.cli import options
from octis_atm.cli.options import INPUT_HELP, PATH, Command, check_output, read_input
from octis_atm.cli.printing import note_empty, show, show_json, show_topics, show_tree
from octis_atm.cli.topic_names import topic_in
from octis_atm.files import STANDARD_STREAM, together
from octis_atm.progress import notify, printable, tracked

if TYPE_CHECKING:
    import pandas as pd

    from octis_atm.corpus.documents import Documents
    from octis_atm.fitted.documents import DocumentTopics
    from octis_atm.fitted.model import Fitted

_DOCUMENTS_FILE = "document-topics.csv"


@click.command(cls=Command)
@click.argument("model", type=PATH)
@options.top_words()
@click.option("--tree", is_flag=True, help="Show how the topics group.")
@options.as_json
def topics(model: Path, top_words: int, tree: bool, as_json: bool) -> None:
    """Print each topic of MODEL: its number, its share of the corpus and its top words."""
    from octis_atm.fitted import storage

    if tree:
        return show_tree(storage.load(model), as_json)
    show_topics(storage.load(model), top_words, as_json)


def _frame(
    fitted: "Fitted", documents: "Documents", found: "DocumentTopics", topic: int | None, results_only: bool
) -> "pd.DataFrame":
    from octis_atm.analysis import frames

    table = (frames.results_frame if results_only else frames.documents_frame)(fitted, documents, found)
    if topic is None:
        return table
    rows = found.members(topic)
    return table.take(rows) if results_only else frames.with_texts(table, documents, rows)


@click.command(cls=Command, epilog=INPUT_HELP)
@click.argument("model", type=PATH)
@click.argument("source", metavar="INPUT", type=PATH)
@click.option(
    "--output", "-o", type=PATH, help="A .csv, .tsv, .xlsx, .jsonl, .json or .parquet file. [default: print CSV]"
)
@click.option("--topic", metavar="TOPIC", help="Only this topic's documents, best first.")
@click.option("--results-only", is_flag=True, help="Leave out INPUT's own columns, but for the id and the label.")
@options.as_json
@options.force
@options.quiet
@options.reading
def transform(
    model: Path,
    source: Path,
    output: Path | None,
    topic: str | None,
    results_only: bool,
    as_json: bool,
    force: bool,
    **values: Any,
) -> None:
    """Write one row for each document of INPUT, in order: its own columns, then its topics under MODEL.

    A document with no word that the model knows is marked as empty.
    """
    from octis_atm.analysis.results import result_columns
    from octis_atm.fitted import storage
    from octis_atm.fitted.inference import topics_of
    from octis_atm.formats.csv_writing import inert, write_csv
    from octis_atm.formats.table_writing import check_table_name, is_delimited, write_table

    output = None if output == STANDARD_STREAM else output
    check_output(output, force, model, source)
    if output:
        check_table_name(output)
    fitted = storage.load(model)
    number = None if topic is None else topic_in(fitted, topic)
    documents = read_input(source, values, fitted.text_columns)
    found = topics_of(fitted, documents)
    note_empty(found.lengths)
    table: Any
    if documents.frame is None and topic is None and (is_delimited(output) if output else not as_json):
        table = result_columns(fitted, documents, found)
    else:
        table = _frame(fitted, documents, found, number, results_only)
    if output:
        write_table(table, output)
        notify(f"Saved {output}")
        if as_json:
            show_json({"output": str(output), "documents": len(table["empty"]), "empty": int(table["empty"].sum())})
    elif as_json:
        click.echo(table.to_json(orient="records", date_format="iso"))
    else:
        write_csv(table, sys.stdout.buffer, as_text=lambda text: inert(printable(text)))


@click.command(cls=Command, epilog=INPUT_HELP)
@click.argument("model", type=PATH)
@click.argument("source", metavar="[INPUT]", type=PATH, required=False)
@click.option("--output", "-o", type=PATH, required=True, help="The folder to write to.")
@options.top_words(20)
@options.as_json
@options.force
@options.quiet
@options.reading
def export(
    model: Path, source: Path | None, output: Path, top_words: int, as_json: bool, force: bool, **values: Any
) -> None:
    """Write MODEL's topics, topic-word matrix, word vectors (for gensim) and pyLDAvis input.

    With INPUT, also its documents' topics.
    """
    from octis_atm.fitted import storage
    from octis_atm.report.exports import exports

    fitted = storage.load(model)
    files = exports(fitted, read_input(source, values, fitted.text_columns) if source else None, top_words)
    for name in dict.fromkeys([*files, _DOCUMENTS_FILE]):
        check_output(output / name, force, model, source)
    with together():
        for name in tracked(list(files), "Writing"):
            files[name](output / name)
    if not source and force:  # it would pass for this model's
        (output / _DOCUMENTS_FILE).unlink(missing_ok=True)
    if as_json:
        return show_json({"files": [str(output / name) for name in files]})
    for name in files:
        show(str(output / name))
