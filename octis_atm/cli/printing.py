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


def describe_topics(fitted: "Fitted", count: int) -> list[dict[str, Any]]:
    probabilities = fitted.word_probabilities()
    return [
        {
            "topic": topic,
            "name": fitted.names[topic],
            "share": float(fitted.shares[topic]),
            "documents": None if fitted.document_counts is None else int(fitted.document_counts[topic]),
            "steadiness": None if fitted.steadiness is None else float(fitted.steadiness[topic]),
            "words": [fitted.vocabulary[column] for column in columns],
            "weights": fitted.topic_words[topic, columns].tolist(),
            "probabilities": probabilities[topic, columns].tolist(),
        }
        for topic, columns in enumerate(fitted.top_columns(count))
    ]


def show_topics(fitted: "Fitted", count: int, as_json: bool) -> None:
    if as_json:
        return show_json(
            {
                "model": fitted.kind,
                "seed": fitted.settings["seed"],
                "topics": describe_topics(fitted, count),
                "no_topic_share": fitted.unexplained_share,
            }
        )
    for topic, words in enumerate(fitted.top_words(count)):
        # The other names are the first of the words.
        name = f"{fitted.given_names[topic]}: " if topic in fitted.given_names else ""
        show(f"{topic:>3} {fitted.shares[topic]:>6.1%}  {name}{fitted.vocabulary.joined(words)}")
    if fitted.unexplained_share >= 0.0005:
        dropped = "in dropped topics, or " if (fitted.topic_of_part < 0).any() else ""
        notify(f"The other {fitted.unexplained_share:.1%} of the words are {dropped}in documents that fit no topic.")


def show_tree(fitted: "Fitted", as_json: bool) -> None:
    """The hierarchy, with each branch's share."""
    from octis_atm.analysis.hierarchy import hierarchy

    joins, shares = hierarchy(fitted), fitted.shares.tolist()
    if as_json:
        return show_json({"names": fitted.names, "shares": shares, "linkage": joins.tolist()})
    branches = dict(enumerate(joins[:, :2].astype(int).tolist(), fitted.num_topics))
    for left, right in branches.values():
        shares.append(shares[left] + shares[right])
    waiting = [(len(shares) - 1, "", "")]  # a node, the start of its line, and that of the lines below it
    while waiting:
        node, start, below = waiting.pop()
        if node not in branches:
            show(f"{start}{shares[node]:.1%}  {node}: {fitted.names[node]}")
            continue
        show(f"{start}{shares[node]:.1%}")
        smaller, larger = sorted(branches[node], key=shares.__getitem__)
        waiting += [(smaller, below + "└─ ", below + "   "), (larger, below + "├─ ", below + "│  ")]


def note_empty(lengths: "ndarray") -> None:
    if empty := int((lengths == 0).sum()):
        notify(f"{empty:,} of {len(lengths):,} documents have no word that the model knows.")
