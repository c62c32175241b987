"""The update command."""

from pathlib import Path
from typing import Any

import click

from octis_atm.cli import options
from octis_atm.cli.options import INPUT_HELP, PATH, Command, check_output, read_input
from octis_atm.cli.printing import show_topics
from octis_atm.progress import notify
from octis_atm.settings import MODELS, TextSettings


@click.command(cls=Command, epilog=INPUT_HELP)
@click.argument("model", type=PATH)
@click.argument("source", metavar="INPUT", type=PATH)
@click.option("--output", "-o", type=PATH, required=True, help="Save the updated model to this file.")
@click.option("--stop-words", help="For the new documents' words. [default: the model's]")
@options.top_words()
@options.as_json
@options.force
@options.quiet
@options.reading
def update(
    model: Path,
    source: Path,
    output: Path,
    stop_words: str | None,
    top_words: int,
    as_json: bool,
    force: bool,
    **values: Any,
) -> None:
    """Add the documents of INPUT to MODEL, without the ones that it was trained on.

    Topics keep their numbers and names. A theme that none of them covers becomes a new topic.
    """
    check_output(output, force, model, source)
    from octis_atm.fitted import storage
    from octis_atm.models import updating

    fitted = storage.load(model)
    given = {name: value for name, value in fitted.hyperparameters.items() if name in TextSettings.model_fields}
    settings = MODELS[fitted.kind].parse(given | ({"stop_words": stop_words} if stop_words else {}))
    fitted = updating.update(fitted, read_input(source, values, fitted.text_columns), settings).model
    storage.save(fitted, output)
    notify(f"Saved {output}")
    show_topics(fitted, top_words, as_json)
