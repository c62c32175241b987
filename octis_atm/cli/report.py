"""The report command."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from octis_atm.cli import options
from octis_atm.cli.options import INPUT_HELP, PATH, Command, check_output, read_input
from octis_atm.cli.printing import describe_topics, show, show_json
from octis_atm.cli.training import seeding, train
from octis_atm.errors import InputError
from octis_atm.files import STANDARD_STREAM, write_text
from octis_atm.settings.reading import ReadingSettings

if TYPE_CHECKING:
    from octis_atm.corpus.documents import Documents

_LISTED = (
    "output", "title", "by", "over", "num_topics", "text_column", "stop_words", "seed_words", "examples", "save_model",
    "seed", "force",
)  # fmt: skip


class _BriefCommand(Command):
    """Lists only the options that an analyst needs. The others work too."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        records = {parameter.name: parameter.get_help_record(ctx) for parameter in self.params}
        with formatter.section("Options"):
            formatter.write_dl([record for name in _LISTED if (record := records[name])])


def _check_columns(contents: dict[str, Any], documents: "Documents") -> None:
    """So that a mistyped column or an ambiguous date does not cost a whole fit."""
    from octis_atm.analysis.grouping import by_group, by_period, column_of

    if "by" in contents:
        by_group(column_of(documents, contents["by"], "group"))
    if "over" in contents:
        by_period(column_of(documents, contents["over"], "date"), contents.get("period"), contents.get("day_first"))


@click.command(
    cls=_BriefCommand,
    epilog=f"{INPUT_HELP}\n\nIt also takes --period, --day-first and --ignore, as prevalence does, --json, --quiet, "
    "and the options for reading and training that octis-atm fit --help lists.",
)
@click.argument("first", metavar="INPUT | MODEL", type=PATH)
@click.argument("second", metavar="[INPUT]", type=PATH, required=False)
@click.option("--output", "-o", type=PATH, help="The HTML file. [default: NAME-report.html]")
@click.option("--title", help="The report's heading.")
@click.option("--by", metavar="COLUMN", help="Compare the groups in this column.")
@click.option("--over", metavar="COLUMN", help="Follow the topics over the dates in this column.")
@click.option("--period")
@click.option("--ignore", type=options.word_list)
@click.option("--day-first/--month-first", default=None)
@click.option("--num-topics", "-k", metavar="N", help="Number of topics. [default: chosen from the documents]")
@click.option(
    "--examples", type=click.IntRange(0, 50), metavar="N", default=5, show_default=True,
    help="Typical documents to quote for each topic. With 0 the report holds no text of the documents.",
)  # fmt: skip
@click.option("--save-model", type=PATH, help="Also save the model that is trained.")
@options.as_json
@options.force
@options.quiet
@options.reading
@seeding
@options.training(without=["num_topics"])
def report(
    first: Path, second: Path | None, output: Path | None, title: str | None, as_json: bool, force: bool, **values: Any
) -> None:
    """Write a report that anyone can read, as one HTML file that works offline.

    \b
    octis-atm report articles.csv                  trains a model first
    octis-atm report articles.csv --by region      also compares groups
    octis-atm report news.model articles.csv       uses a saved model
    """
    from octis_atm.formats.container import is_saved_model

    contents = options.take(values, ["examples", "by", "over", "period", "day_first", "ignore"])
    name = "input" if (second or first) == STANDARD_STREAM else (second or first).resolve().stem
    output = output or Path(f"{name}-report.html")
    check_output(output, force, first, second)
    if second or is_saved_model(first):
        reading = options.take(values, ReadingSettings.model_fields) if second else {}
        if unused := list(options.take(values, values)):
            raise InputError(f"--{unused[0].replace('_', '-')} has no effect on a saved model")
        from octis_atm.fitted import storage

        model, found = storage.load(first), None
        documents = read_input(second, reading, model.text_columns) if second else None
    else:
        save_model = values.pop("save_model")
        check_output(save_model, force, first, output)
        values["num_topics"] = values["num_topics"] or "auto"
        check = partial(_check_columns, contents) if contents.keys() & {"by", "over"} else None
        model, documents, found = train(first, values, save_model, check=check)
    from octis_atm.report.page import report_page

    # A file's name can give away as much as its text.
    title = title or (f"Topics in {name}" if contents["examples"] else "Topics")
    write_text(output, report_page(model, documents, found, title, **contents))
    if as_json:
        return show_json({"report": str(output), "topics": describe_topics(model, 10)})
    show(str(output))
