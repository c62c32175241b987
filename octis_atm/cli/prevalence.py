"""The prevalence command."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from octis_atm.cli import options
from octis_atm.cli.options import INPUT_HELP, PATH, Command, check_output, read_input
from octis_atm.cli.printing import show, show_json
from octis_atm.errors import InputError
from octis_atm.files import replacing, together
from octis_atm.progress import notify

if TYPE_CHECKING:
    import pandas as pd

    from octis_atm.analysis.prevalence import Prevalence

_PICTURES = (".png", ".svg", ".pdf")


def _show_findings(result: "Prevalence", count: int) -> None:
    for finding in result.findings[:count]:
        show(finding.sentence)
    if not result.findings:
        show("No difference in any topic is beyond chance.")
    if len(result.findings) > count:
        notify(f"These are the largest {count} of {len(result.findings):,} findings; --findings N shows more.")


def _table(result: "Prevalence") -> "pd.DataFrame":
    """A period is written as its first day, with no time."""
    return result.table.assign(**{result.over: result.table[result.over].dt.date} if result.over else {})


def _as_json(result: "Prevalence") -> dict[str, Any]:
    return {
        "period": result.period,
        "findings": list(map(vars, result.findings)),
        "notes": result.notes,
        "table": json.loads(_table(result).astype({result.over: str} if result.over else {}).to_json(orient="records")),
    }


@click.command(cls=Command, epilog=INPUT_HELP)
@click.argument("model", type=PATH)
@click.argument("source", metavar="INPUT", type=PATH)
@click.option("--by", metavar="COLUMN", help="Compare the groups in this column.")
@click.option("--over", metavar="COLUMN", help="Follow the topics over the dates in this column.")
@click.option("--period", metavar="PERIOD", help="day, week, month, quarter, year or decade. [default: what suits]")
@click.option("--day-first/--month-first", default=None, help="How to read 03/04/2021, if no other date shows it.")
@click.option(
    "--ignore",
    type=options.word_list,
    metavar="WORD,...",
    help="Words not to count, in place of the groups' own names; '' counts every word.",
)
@click.option("--findings", type=options.COUNT, metavar="N", default=15, show_default=True, help="Findings to print.")
@click.option("--output", "-o", type=PATH, help="Write all shares and intervals, as .csv, .xlsx, .parquet or the like.")
@click.option("--plot", type=PATH, help="Draw them in a .png, .svg or .pdf file.")
@options.as_json
@options.force
@options.quiet
@options.reading
def prevalence(
    model: Path,
    source: Path,
    findings: int,
    output: Path | None,
    plot: Path | None,
    as_json: bool,
    force: bool,
    **values: Any,
) -> None:
    """Say which topics of MODEL differ between the groups of INPUT, or change over time, beyond chance.

    \b
    octis-atm prevalence complaints.model complaints.csv --by airline
    octis-atm prevalence news.model news.csv --over date --plot trends.png
    """
    asked = {name: values.pop(name) for name in ("by", "over", "period", "day_first", "ignore")}
    if asked["by"] is None and asked["over"] is None:
        raise InputError("name a column to compare by (--by), or a column of dates (--over)")
    if plot and plot.suffix.lower() not in _PICTURES:
        raise InputError(f"{plot}: a plot's name must end in one of {', '.join(_PICTURES)}")
    check_output(output, force, model, source)
    check_output(plot, force, model, source, output)
    from octis_atm.analysis import prevalence as analysis
    from octis_atm.fitted import storage
    from octis_atm.formats.table_writing import check_table_name, write_table

    if output:
        check_table_name(output)
    fitted = storage.load(model)
    result = analysis.prevalence(fitted, read_input(source, values, fitted.text_columns), **asked)
    with together():
        if output:
            write_table(_table(result), output)
        if plot:
            from octis_atm.report import plots

            with replacing(plot) as temporary:
                plots.prevalence(result).savefig(temporary, format=plot.suffix[1:].lower())
    for note in [*result.notes, *result.advice, *(f"Saved {path}" for path in (output, plot) if path)]:
        notify(note)
    if as_json:
        return show_json(_as_json(result))
    _show_findings(result, findings)
