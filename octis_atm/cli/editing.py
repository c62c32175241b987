"""The edit command."""

from pathlib import Path

import click

from octis_atm.cli import options
from octis_atm.cli.options import COUNT, PATH, Command, check_output
from octis_atm.cli.printing import show_topics
from octis_atm.cli.topic_names import topic_in, topics_in
from octis_atm.errors import InputError
from octis_atm.progress import notify


def _renaming(text: str) -> tuple[str, str]:
    topic, equals, name = text.partition("=")
    if not equals:
        raise ValueError(f"expected a topic and its name, such as 3=Oil, not {text!r}")
    return topic, name


@click.command(cls=Command)
@click.argument("model", type=PATH)
@click.option("--rename", type=_renaming, multiple=True, metavar="TOPIC=NAME", help="Name a topic.")
@click.option("--merge", multiple=True, metavar="TOPIC,TOPIC", help="Make these topics one.")
@click.option("--drop", multiple=True, metavar="TOPIC,...", help="Leave these topics out.")
@click.option("--reduce", type=COUNT, metavar="N", help="Last of all, merge the most alike topics until N are left.")
@click.option("--output", "-o", type=PATH, required=True, help="The new model. With --force it may be MODEL itself.")
@options.top_words()
@options.as_json
@options.force
@options.quiet
def edit(
    model: Path,
    rename: tuple[tuple[str, str], ...],
    merge: tuple[str, ...],
    drop: tuple[str, ...],
    reduce: int | None,
    output: Path,
    top_words: int,
    as_json: bool,
    force: bool,
) -> None:
    """Rename, merge or drop topics of MODEL, save the result and print its topics.

    A TOPIC is its number or name in MODEL, whatever the other options do to it. --rename, --merge and --drop
    can be repeated.

    \b
    octis-atm edit news.model --merge 9,11 --rename 9=Oil --drop 2 -o edited.model
    """
    if not (rename or merge or drop or reduce):
        raise InputError("say what to change: --rename, --merge, --drop or --reduce")
    check_output(output, force)
    from octis_atm.analysis import edits
    from octis_atm.fitted import storage

    fitted = storage.load(model)
    names = [(topic_in(fitted, topic), name) for topic, name in rename]
    dropped = [topic for topics in drop for topic in topics_in(fitted, topics)]
    edited = edits.edit(fitted, names, [topics_in(fitted, topics) for topics in merge], dropped)
    edited = edits.reduce(edited, reduce) if reduce else edited
    storage.save(edited, output)
    show_topics(edited, top_words, as_json)
    notify(f"Saved {output}")
