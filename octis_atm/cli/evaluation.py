"""The evaluate command."""

from pathlib import Path
from typing import Any

import click

from octis_atm.cli import options
from octis_atm.cli.options import INPUT_HELP, PATH, Command, read_input
from octis_atm.cli.printing import show, show_json
from octis_atm.progress import notify
from octis_atm.settings.base import unknown_name


@click.command(cls=Command, epilog=INPUT_HELP)
@click.argument("topics_file", metavar="MODEL | TOPICS", type=PATH)
@click.argument("source", metavar="INPUT", type=PATH)
@click.option(
    "--measure", "-m", "chosen", multiple=True,
    help="OCTIS's c_npmi, c_uci, c_v or u_mass, or Palmetto's C_P, C_A, NPMI, UCI, UMass or C_V. "
    "Repeat it for several. [default: all but C_V]",
)  # fmt: skip
@click.option("--per-topic", is_flag=True, help="Also score each topic.")
@options.top_words()
@options.as_json
@options.quiet
@options.reading
def evaluate(
    topics_file: Path,
    source: Path,
    chosen: tuple[str, ...],
    per_topic: bool,
    top_words: int,
    as_json: bool,
    **values: Any,
) -> None:
    """Score topics by how often their words occur together in INPUT.

    TOPICS is a file with one topic a line, JSON, an export's topics.csv, or an output that OCTIS saved.
    """
    from octis_atm.fitted.ranking import diversity
    from octis_atm.metrics import measures
    from octis_atm.metrics.coherence import index_of
    from octis_atm.metrics.topic_files import read_topics
    from octis_atm.text.tokens import joined_topics

    known = measures.GENSIM | measures.PALMETTO
    for name in set(chosen) - set(known):
        raise unknown_name("measure", name, known)
    topics, fitted = read_topics(topics_file, top_words)
    documents = read_input(source, values, fitted.text_columns if fitted else ())
    index = index_of(documents, fitted.text if fitted else None).including(topics)
    if absent := sorted({word for topic in topics for word in topic if word not in index}):
        notify(f"{len(absent):,} topic words never occur in {source}, such as {absent[0]!r}.")
    if not chosen:
        chosen = tuple(
            name for name in (*measures.GENSIM, *measures.PAPER_MEASURES) if known[name].can_score(index, topics)
        )
    scores = {name: known[name].per_topic(index, topics) for name in chosen}
    summary = {name: float(values.mean()) for name, values in scores.items()} | {
        "diversity": diversity(topics, top_words)
    }
    if "c_npmi" in summary:
        summary["quality"] = measures.quality(summary["c_npmi"], summary["diversity"])

    rows = [
        {"topic": k, **{name: float(scores[name][k]) for name in scores}, "words": words}
        for k, words in enumerate(topics)
    ]
    if as_json:
        return show_json(summary | ({"topics": rows} if per_topic else {}))
    if per_topic:
        show("topic " + "".join(f"{name:>8}" for name in scores))
        for k, words in enumerate(joined_topics(topics)):
            show(f"{k:>5} " + "".join(f"{values[k]:>8.3f}" for values in scores.values()) + f"  {words}")
        show("")
    for name, value in summary.items():
        show(f"{name:<10}{value:>8.4f}")
