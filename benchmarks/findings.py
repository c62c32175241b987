"""Checks `prevalence` on real text: trends against Reuters' tags, intervals, false findings, and speed.

python benchmarks/findings.py trends chance speed
"""

import argparse

import numpy as np
import pandas as pd
from common import corpus, markdown, side_by_side

from octis_atm import ATM, Documents
from octis_atm.analysis.prevalence import prevalence
from octis_atm.fitted.documents import DocumentTopics
from octis_atm.fitted.inference import topics_of

STORIES = "reuters_raw/reuters.jsonl"
TOPICS = 30


def trained(name: str, seed: int = 0) -> ATM:
    return ATM(TOPICS, seed=seed, progress=False).fit(corpus(name))


def some(found: DocumentTopics, rows: np.ndarray) -> DocumentTopics:
    return DocumentTopics(
        *(values[rows] for values in (found.counts, found.lengths, found.proportions, found.fit, found.kept))
    )


def trends(seeds: int):
    """A tag's topics are those that have over a third of their words, among tagged stories, in stories with the tag.

    Editors left many stories untagged, so the correlation is also given for the tagged ones alone.
    """
    stories = corpus(STORIES)
    tags, dates = stories.frame["topics"], stories.frame["date"]
    is_tagged, weeks = tags.map(len).to_numpy() > 0, pd.to_datetime(dates).dt.to_period("W").to_numpy()
    for seed in range(seeds):
        fitted = trained(STORIES, seed).fitted
        found = topics_of(fitted, stories)
        words = found.lengths * found.weights()
        for tag in ("crude", "grain"):
            has_tag = np.array([tag in own for own in tags])
            inside, tagged = ((words * rows) @ found.proportions for rows in (has_tag, is_tagged))
            topics = np.flatnonzero(inside > tagged / 3)
            row = {"Seed": seed, "Tag": tag, "Topics": "; ".join(fitted.names[topic] for topic in topics)}
            for heading, rows in {"All stories": np.ones_like(is_tagged), "Tagged stories": is_tagged}.items():
                table = prevalence(fitted, stories, over=dates.where(rows), period="week", found=found).table
                ours = table[table["topic"].isin(topics)].groupby("date")["share"].sum()
                totals = (
                    pd.DataFrame({"tag": found.lengths * has_tag, "all": found.lengths * rows}).groupby(weeks).sum()
                )
                row[heading] = np.corrcoef(ours, totals["tag"] / totals["all"])[0, 1] if len(topics) else np.nan
            yield row


def chance(seeds: int):
    """Five groups, which are also five years, are drawn at random from a corpus. Its own shares are the truth."""
    random = np.random.default_rng(0)
    for name in (STORIES, "20ng", "M10"):
        fitted = trained(name).fitted
        found = topics_of(fitted, corpus(name))
        for size in (20, 200, 2000):
            years, trials = np.repeat(np.arange(2001, 2006), size), []
            for _ in range(50 * seeds):
                drawn = some(found, random.integers(len(found.fit), size=len(years)))
                documents = Documents(counts=drawn.counts)
                groups = prevalence(fitted, documents, by=years, found=drawn, ignore=[])
                periods = prevalence(fitted, documents, over=years, period="year", found=drawn)
                truth = found.shares()[groups.table["topic"]]
                covered = (groups.table["low"] <= truth) & (truth <= groups.table["high"])
                trials.append((covered.mean(), bool(groups.findings), bool(periods.findings)))
            headings = ("Coverage", "Any finding, by group", "Any finding, over time")
            yield {"Corpus": name, "Group size": size} | dict(zip(headings, np.mean(trials, axis=0), strict=True))


def speed(seeds: int):
    """On 100,000 stories, drawn from Reuters' and counted already."""
    stories, model = corpus(STORIES), trained(STORIES)
    rows = np.random.default_rng(0).integers(len(stories), size=100_000)
    frame = stories.frame[["date", "places"]].take(rows).reset_index(drop=True)
    frame["place"] = frame.pop("places").str[0]
    documents = Documents(counts=model.count(stories)[rows], vocabulary=model.vocabulary_, frame=frame)
    found = topics_of(model.fitted, documents)
    jobs = {
        "rename_topics": lambda: model.rename_topics({0: "First"}).topics_frame(),
        "merge_topics": lambda: model.merge_topics([1, 2]).topics_frame(),
        "drop_topics": lambda: model.drop_topics([1]).topics_frame(),
        "reduce_topics": lambda: model.reduce_topics(8).topics_frame(),
        "transform, for comparison": lambda: model.transform(documents),
        "prevalence by place": lambda: prevalence(model.fitted, documents, by="place"),
        "prevalence over date": lambda: prevalence(model.fitted, documents, over="date"),
        "prevalence over date, given the proportions": lambda: prevalence(
            model.fitted, documents, over="date", found=found
        ),
    }
    for job, seconds in zip(jobs, side_by_side(seeds, *jobs.values()), strict=True):
        yield {"Job": job, "Seconds": seconds}


if __name__ == "__main__":
    checks = {check.__name__: check for check in (trends, chance, speed)}
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("checks", nargs="+", choices=checks)
    options.add_argument("--seeds", type=int, default=3, help="fits, rounds of timing, or fifties of trials")
    arguments = options.parse_args()
    for check in arguments.checks:
        print(markdown(list(checks[check](arguments.seeds))))
