"""The commands that start from documents: fit, prepare and events."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from octis_atm.cli import options
from octis_atm.cli.advice import suggest_encoder
from octis_atm.cli.options import COUNT, INPUT_HELP, PATH, Command, check_output, model_choice, read_input
from octis_atm.cli.printing import note_empty, show, show_json, show_topics
from octis_atm.errors import InputError
from octis_atm.files import together, write_text
from octis_atm.progress import notify, printable
from octis_atm.settings import MODELS, TextSettings

if TYPE_CHECKING:
    from octis_atm.corpus.documents import Documents
    from octis_atm.fitted.documents import DocumentTopics
    from octis_atm.fitted.model import Fitted

_SHARE = click.FloatRange(0, 1, max_open=True)
seeding = click.option(
    "--seed-words", metavar="NAME: WORD, ...", multiple=True,
    help="A theme that must get a topic, such as 'sugar: sugar, beet'. Repeat it for several.",
)  # fmt: skip


def _themes(given: Iterable[str]) -> dict[str, list[str]]:
    """Without a name, a theme is called by its first word."""
    themes: dict[str, list[str]] = {}
    for theme in given:
        *name, listed = re.split("[:=]", theme, maxsplit=1)
        words = [word for part in listed.split(",") if (word := part.strip())]
        themes.setdefault([*name, *words, theme][0].strip(), []).extend(words)
    return themes


def train(
    source: Path,
    values: dict[str, Any],
    output: Path | None,
    checkpoint: Path | None = None,
    check: "Callable[[Documents], None] | None" = None,
) -> "tuple[Fitted, Documents, DocumentTopics]":
    """Fit a model and save it, as far as it got if Ctrl-C comes. `check` may refuse the documents first."""
    seed_words = _themes(values.pop("seed_words", None) or ())
    kind, hyperparameters = model_choice(values)
    settings, documents = MODELS[kind].parse(hyperparameters), read_input(source, values)
    if check:
        check(documents)
    from octis_atm.training.format_1 import as_checkpoint_read

    corpus = as_checkpoint_read(documents, settings, checkpoint).encode(settings)
    from octis_atm.fitted import storage
    from octis_atm.models import fitting

    try:
        model, found = fitting.fit(corpus, settings, checkpoint, seed_words)
    except fitting.Interrupted as interruption:
        if output:
            # Never in the place of another model.
            while output.is_file():
                output = output.with_suffix(f".interrupted{output.suffix}")
            storage.save(interruption.model, output)
            click.echo(printable(f"Interrupted; the model so far is in {output}"), err=True)
        raise
    notify(
        f"Trained {kind.upper()} on {corpus.train.shape[0]:,} documents and "
        f"{len(model.vocabulary):,} words, with seed {model.settings['seed']}."
    )
    note_empty(found.lengths)
    suggest_encoder(model, found)
    if output:
        storage.save(model, output)
        notify(f"Saved {output}")
    return model, documents, found


@click.command(cls=Command, epilog=INPUT_HELP)
@click.argument("source", metavar="INPUT", type=PATH)
@click.option("--output", "-o", type=PATH, help="Save the model to this file.")
@click.option("--checkpoint", type=PATH, help="Keep the training state here every minute, and resume from it.")
@options.top_words()
@options.as_json
@options.force
@options.quiet
@options.reading
@seeding
@options.training()
def fit(
    source: Path,
    output: Path | None,
    checkpoint: Path | None,
    top_words: int,
    as_json: bool,
    force: bool,
    **values: Any,
) -> None:
    """Train a model on INPUT and print its topics. An OCTIS folder trains on its training partition."""
    check_output(output, force, source, checkpoint)
    check_output(checkpoint, True, source)
    show_topics(train(source, values, output, checkpoint)[0], top_words, as_json)


@click.command(cls=Command, epilog=INPUT_HELP)
@click.argument("source", metavar="INPUT", type=PATH)
@click.option("--output", "-o", type=PATH, required=True, help="The folder to write.")
@click.option("--validation", type=_SHARE, default=0.15, show_default=True, help="Share of documents to validate on.")
@click.option("--test", type=_SHARE, default=0.15, show_default=True, help="Share of documents to test on.")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Seed of the split.")
@options.as_json
@options.force
@options.quiet
@options.reading
@options.preprocessing
def prepare(
    source: Path, output: Path, validation: float, test: float, seed: int, as_json: bool, force: bool, **values: Any
) -> None:
    """Preprocess INPUT and save it as an OCTIS dataset folder."""
    from octis_atm.formats.octis_folder import FILES, write_octis_folder

    for name in FILES:
        check_output(output / name, force, source)
    settings = TextSettings.parse(options.take(values, TextSettings.model_fields))
    documents = read_input(source, values)
    text = documents.fit_pipeline(settings)
    empty = write_octis_folder(output, documents, text, validation, test, seed)
    summary = {
        "output": str(output),
        "documents": len(documents) - empty,
        "empty": empty,
        "words": len(text.vocabulary),
    }
    if as_json:
        return show_json(summary)
    show("{output}: {documents:,} documents and {words:,} words; {empty:,} empty documents left out".format(**summary))


@click.command(cls=Command, epilog=INPUT_HELP)
@click.argument("source", metavar="INPUT", type=PATH)
@click.option("--num-events", "--num-topics", "-k", "num_topics", default=20, show_default=True, help="Events to find.")
@click.option("--output", "-o", type=PATH, help="Write the events here: .csv, .tsv, .xlsx, .parquet or .json.")
@click.option("--report", type=PATH, help="Write an HTML report here.")
@click.option("--assignments", type=PATH, help="Write a table of each article's events here.")
@click.option("--pipeline", default="en_core_web_sm", show_default=True, help="The spaCy pipeline, by name or folder.")
@click.option("--cache", type=PATH, help="The file that keeps tags between runs. [default: in ~/.cache/octis_atm]")
@click.option("--no-cache", is_flag=True, help="Keep no tags.")
@click.option("--articles", type=COUNT, default=3, show_default=True, help="Articles to list for each event.")
@options.top_words(5)
@options.as_json
@options.force
@options.quiet
@options.reading
@options.training(["atm", "lem"], without=["num_topics", "stop_words"])
def events(source: Path, articles: int, top_words: int, as_json: bool, force: bool, **values: Any) -> None:
    """Find the events in news articles, each as organisations, locations, persons and keywords.

    A table that has those four columns is taken as already tagged, and needs no spaCy.
    """
    import json

    from octis_atm.formats.table_writing import check_table_name, write_table
    from octis_atm.text.word_sets import PREFIXES

    output, report, assignments = outputs = [values.pop(name) for name in ("output", "report", "assignments")]
    for place, path in enumerate(outputs):
        check_output(path, force, source, *outputs[:place])
    for path in filter(None, (output, assignments)):
        check_table_name(path)
    pipeline, cache, no_cache = (values.pop(name) for name in ("pipeline", "cache", "no_cache"))
    check_output(cache, True, source, *outputs)
    if cache and no_cache:
        raise InputError("--cache and --no-cache contradict each other")
    kind, hyperparameters = model_choice(values)
    documents = read_input(source, values)
    from octis_atm.events.extractor import EventExtractor

    num_events = hyperparameters.pop("num_topics")
    extractor = EventExtractor(
        num_events, model=kind, pipeline=pipeline, cache=cache or not no_cache, **hyperparameters
    )
    found = extractor.fit(documents).events(top_words, articles)
    notify("Tagging took {tagging:.1f} s and training {training:.1f} s.".format(**extractor.seconds_))
    with together():
        if output and output.suffix.lower() == ".json":
            write_text(output, json.dumps({"events": found}, indent=1))
        elif output:
            write_table(extractor.to_frame(top_words, articles), output)
        if assignments:
            write_table(extractor.model_.documents_frame(extractor.articles_), assignments)
        if report:
            from octis_atm.report.page import write_report

            write_report(report, extractor.model_, extractor.articles_, title=f"Events in {source.name}", events=found)
    if as_json:
        return show_json({"events": found})
    for event in found:
        show(f"Event {event['event']} ({event['size']:,} articles)")
        for name in PREFIXES:
            show(f"  {name.capitalize():<14} {', '.join(event[name])}")
        for place, article in enumerate(event["articles"]):
            show(f"  {'' if place else 'Articles':<14} {article['title']}")
        show("")
