"""The octis-atm command. Each subcommand is imported only when it is used, so --help is quick."""

import gc
import importlib
import io
import sys
import warnings

import click

from octis_atm._version import __version__
from octis_atm.errors import InputError
from octis_atm.progress import printable

_COMMANDS = {
    "report": ("report", "Write an HTML report, training first if given text."),
    "fit": ("training", "Train a model and print its topics."),
    "topics": ("results", "Print a saved model's topics."),
    "edit": ("editing", "Rename, merge, drop or reduce a saved model's topics."),
    "update": ("updating", "Add new documents to a saved model."),
    "transform": ("results", "Write your table back, with each document's topics."),
    "prevalence": ("prevalence", "Compare topics between groups and over time."),
    "export": ("results", "Write topics, matrices and word vectors for other programs."),
    "evaluate": ("evaluation", "Score a model or a file of topics for coherence."),
    "events": ("training", "Find events in news: who, where and what."),
    "prepare": ("training", "Preprocess text and save it as an OCTIS folder."),
    "search": ("experiments", "Run or resume a hyperparameter search from a config file."),
    "compare": ("experiments", "Compare models over datasets and seeds, in tables for a paper."),
    "dashboard": ("experiments", "Start OCTIS's dashboard with our models in it."),
    "info": ("experiments", "Show versions, and which kernels are in use."),
}
INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        return getattr(importlib.import_module(f"octis_atm.cli.{_COMMANDS[cmd_name][0]}"), cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _COMMANDS.items()])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="octis-atm")
def command_line() -> None:
    """Find the topics of a pile of text.

    \b
    From a file to a report:   octis-atm report articles.csv --num-topics 20
    Help on any command:       octis-atm report --help
    """


def _say(kind: str, message: object) -> None:
    click.echo(f"{kind}: {' '.join(printable(str(message)).split())}", err=True)


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack the script of users' words
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say("Warning", message)
            command_line.main(arguments or ["--help"], "octis-atm", standalone_mode=False)
    except click.ClickException as error:
        _say("Error", error.format_message())
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except OSError as error:
        _say("Error", f"{error.filename}: {error.strerror}" if error.filename else error)
        return 1
    except MemoryError:
        _say("Error", "out of memory; use fewer documents, words or topics")
        return 1
    except (InputError, ImportError) as error:
        _say("Error", error)
        return 1
    return 0


def run() -> None:
    """The program. Importing torch makes millions of objects that never die, so collecting is put off."""
    gc.set_threshold(2_000_000)
    status = main()
    gc.freeze()
    sys.exit(status)
