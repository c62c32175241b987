"""Options that commands share. Those of models and readers derive from their declarations."""

import typing
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from octis_atm import files
from octis_atm.errors import InputError
from octis_atm.progress import notify, silenced
from octis_atm.settings import MODELS, ModelSettings, Settings, TextSettings
from octis_atm.settings.reading import ReadingSettings

if TYPE_CHECKING:
    from octis_atm.corpus.documents import Documents


class _UserPath(click.Path):
    """The one place where a command's paths are expanded. A shell leaves the ~ of --output=~/a.csv alone."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return files.expanded(value)


Decorator = Callable[[Any], Any]
PATH = _UserPath()
_FILE_OPTIONS = ("embeddings", "embeddings_path", "encoder_cache", "stop_words")
COUNT = click.IntRange(min=1)
INPUT_HELP = (
    "INPUT is a text file with one document a line, a folder of documents, a table (CSV, TSV, Excel, JSON, Parquet), "
    "a bibliography (RIS, Web of Science, PubMed), a mailbox, an OCTIS folder, a UCI docword file, "
    "or - for standard input."
)


class SectionOption(click.Option):
    def __init__(self, *arguments: Any, section: str, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.section = section


class Command(click.Command):
    """Lists its options in sections."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "section", "Options"), []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)


def _all(decorators: Iterable[Decorator]) -> Decorator:
    listed = list(decorators)

    def decorate(function: Any) -> Any:
        for decorator in reversed(listed):
            function = decorator(function)
        return function

    return decorate


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _declared(settings: type[Settings], name: str, section: str) -> Decorator:
    """Its value stays a string, or None, for the settings to check."""
    field, default = settings.model_fields[name], settings.defaults()[name]
    choices = typing.get_args(field.annotation) if typing.get_origin(field.annotation) is typing.Literal else ()
    kinds: dict[Any, str] = {int: "N", float: "X", bool: "true|false"}
    return click.option(
        _flag(name),
        *["-k"] * (name == "num_topics"),
        cls=SectionOption,
        section=section,
        multiple=isinstance(default, list),
        metavar="|".join(choices) if 0 < len(choices) < 4 else kinds.get(field.annotation, "TEXT"),
        help=f"{field.description}"
        + (f" One of {', '.join(choices)}." if len(choices) >= 4 else "")
        + (f" [default: {default}]" if default not in (None, []) else ""),
    )


reading = _all(_declared(ReadingSettings, name, "Reading") for name in ReadingSettings.model_fields)
preprocessing = _all(_declared(TextSettings, name, "Preprocessing") for name in TextSettings.model_fields)


def training(kinds: Iterable[str] = MODELS, without: Iterable[str] = ()) -> Decorator:
    kinds = list(kinds)
    options = [click.option("--model", type=click.Choice(kinds, case_sensitive=False), help="[default: atm]")]
    for name in dict.fromkeys(name for kind in kinds for name in MODELS[kind].defaults()):
        owners = [kind for kind in kinds if name in MODELS[kind].model_fields]
        if name in (*without, "progress"):
            continue
        if name in ModelSettings.model_fields:
            options.append(
                _declared(ModelSettings, name, "Preprocessing" if name in TextSettings.model_fields else "Options")
            )
        elif len({MODELS[kind].model_fields[name].description for kind in owners}) == 1:
            options.append(_declared(MODELS[owners[0]], name, " and ".join(owners).upper().replace("AND", "and")))
        else:
            meanings = " ".join(f"{kind.upper()}: {MODELS[kind].model_fields[name].description}" for kind in owners[:2])
            options.append(click.option(_flag(name), cls=SectionOption, section="By model", help=meanings))
    return _all(options)


def _go_quiet(ctx: click.Context, _: click.Parameter, quiet: bool) -> None:
    ctx.with_resource(ExitStack()).enter_context(silenced(quiet))


quiet = click.option("--quiet", "-q", is_flag=True, expose_value=False, callback=_go_quiet, help="Show no progress.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
force = click.option("--force", "-f", is_flag=True, help="Overwrite an existing output.")


def word_list(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def top_words(default: int = 10) -> Decorator:
    return click.option("--top-words", "-n", type=COUNT, default=default, show_default=True, help="Words to list.")


def take(values: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Remove these options from `values`, and return the ones that the user gave."""
    taken = {name: values.pop(name, None) for name in list(names)}
    return {name: value for name, value in taken.items() if value not in (None, ())}


def read_input(path: Path, values: dict[str, Any], fitted_text: Sequence[str] = ()) -> "Documents":
    """For a trained model, pass its `text_columns`."""
    from octis_atm.formats.reading import read

    documents = read(path, fitted_text=fitted_text, **take(values, ReadingSettings.model_fields))
    if names := documents.columns.text:
        notify(f"Read {len(documents):,} documents, with their text from {' and '.join(map(repr, names))}.")
    return documents


def model_choice(values: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The model and its hyperparameters, checked before anything slow happens."""
    kind = values.pop("model") or "atm"
    given = take(values, values.keys() - ReadingSettings.model_fields.keys())
    for name in given.keys() - MODELS[kind].model_fields.keys():
        raise InputError(f"{_flag(name)} is not an option of {kind.upper()}; see --model")
    checked = MODELS[kind].parse(given)
    return kind, {name: getattr(checked, name) for name in given.keys() & checked.model_fields_set}


def check_output(path: Path | None, force: bool, *others: Path | None) -> None:
    """`files.check_output`, which also spares the files that options name and those that an input brings with it."""
    if path is None:
        return
    given = click.get_current_context().params
    named = [*others, *(name.strip() for option in _FILE_OPTIONS for name in str(given.get(option) or "").split(","))]
    if path.is_file():
        from octis_atm.formats.reading import is_part_of

        named += [path for source in others if source and is_part_of(path, source)]
    files.check_output(path, force, *named)
