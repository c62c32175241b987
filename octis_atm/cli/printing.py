"""Results on standard output."""

import json
from typing import TYPE_CHECKING, Any

import click

from octis_atm.progress import notify, printable

if TYPE_CHECKING:
    from numpy import ndarray

    from octis_atm.fitted.model import Fitted


def show(line: str) -> None:
    """A line that may hold users' text, which must not steer the terminal."""
    click.echo(printable(line).rstrip())


def show_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=1))


def joined(words: list[str]) -> str:
    return (", " if any(" " in word for word in words) else " ").join(words)


def describe_topics(fitted: "Fitted", count: int) -> list[dict[str, Any]]:
    return [
        {
            "topic": topic,
            "share": float(fitted.shares[topic]),
            "steadiness": None if fitted.steadiness is None else float(fitted.steadiness[topic]),
            "words": [fitted.vocabulary[column] for column in columns],
            "probabilities": fitted.topic_words[topic, columns].tolist(),
        }
        for topic, columns in enumerate(fitted.top_columns(count))
    ]


def show_topics(fitted: "Fitted", count: int, as_json: bool) -> None:
    topics = describe_topics(fitted, count)
    if as_json:
        return show_json(
            {
                "model": fitted.kind,
                "seed": fitted.settings["seed"],
                "topics": topics,
                "no_topic_share": fitted.unexplained_share,
            }
        )
    for topic in topics:
        show(f"{topic['topic']:>3} {topic['share']:>6.1%}  {joined(topic['words'])}")
    if fitted.unexplained_share >= 0.0005:
        notify(f"The other {fitted.unexplained_share:.1%} of the words are in documents that fit no topic.")


def note_empty(lengths: "ndarray") -> None:
    if empty := int((lengths == 0).sum()):
        notify(f"{empty:,} of {len(lengths):,} documents have no word that the model knows, and get even proportions.")
