"""What lemmas and phrases cost in time and in NMI, and how often a phrase shares a top ten with its own words.

python benchmarks/words.py                # every section
python benchmarks/words.py speed [FILE]...
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator

import common
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import normalized_mutual_info_score

import octis_atm
from octis_atm.settings import TextSettings
from octis_atm.text.pipeline import RawText

SEEDS = range(10)
STEPS = {"neither": {"lemmas": False, "phrases": False}, "lemmas": {"phrases": False}, "both": {}}


def queries(part: str) -> tuple[list[str], list[str]]:
    documents = octis_atm.read(common.data_path(f"banking77/{part}.csv"), label_column="category")
    return list(documents), documents.labels


def tagged_stories(tags: int = 20, most_of_a_tag: int = 300) -> tuple[list[str], list[str]]:
    """Reuters stories with one tag, of the commonest tags."""
    with common.data_path("reuters_raw/reuters.jsonl").open(encoding="utf-8") as file:
        stories = [story for story in map(json.loads, file) if story["text"] and len(story["topics"]) == 1]
    chosen = [
        [story for story in stories if story["topics"] == [tag]][:most_of_a_tag]
        for tag, _ in Counter(story["topics"][0] for story in stories).most_common(tags)
    ]
    return [story["text"] for group in chosen for story in group], [s["topics"][0] for group in chosen for s in group]


def crowding(model: octis_atm.ATM) -> float:
    """The share of the top tens' places that go to a part of a phrase in the same ten."""
    text = model.fitted.text
    assert isinstance(text, RawText)
    parts = {phrase.name: set(phrase.words) for phrase in text.phrases.listed}
    tens = [[parts.get(entry, {entry}) for entry in ten] for ten in model.top_words(10)]
    return float(np.mean([any(entry < other for other in ten) for ten in tens for entry in ten]))


def agreement() -> Iterator[common.Task]:
    """ATM's strongest topic against the labels, with as many topics as labels: the mean of ten seeds."""
    for name, (texts, labels) in {"banking77": queries("test"), "Reuters": tagged_stories()}.items():
        for steps, settings in STEPS.items():
            models = [octis_atm.ATM(len(set(labels)), seed=s, progress=False, **settings).fit(texts) for s in SEEDS]
            scores = [normalized_mutual_info_score(labels, model.document_topics_.argmax(axis=1)) for model in models]
            yield {
                "Corpus": name,
                "Steps": steps,
                "NMI": np.mean(scores),
                "Standard error": np.std(scores, ddof=1) / np.sqrt(len(scores)),
                "Crowding": np.mean([crowding(model) for model in models]),
            }


def speed(*files: str) -> Iterator[common.Task]:
    """Text to counts, beside CountVectorizer with English stop words and the same min_df: the median of seven."""
    short, long = queries("train")[0], list(common.corpus("reuters_raw/reuters.jsonl"))
    corpora = [("queries", short[::10]), ("queries", short), ("stories", long[:1000]), ("stories", long)]
    for name, texts in corpora + [(f"of {file}", list(common.corpus(file))) for file in files]:
        ours, theirs = common.side_by_side(
            7,
            lambda texts=texts: octis_atm.Documents(texts).encode(TextSettings(min_df=5)),
            lambda texts=texts: CountVectorizer(stop_words="english", min_df=5).fit_transform(texts),
        )
        yield common.compare(f"{len(texts):,} {name}", ours, "CountVectorizer", theirs)


SECTIONS = {section.__name__: section for section in (speed, agreement)}

if __name__ == "__main__":
    for section in map(SECTIONS.__getitem__, sys.argv[1:2] or SECTIONS):
        print(section.__doc__, common.markdown(list(section(*sys.argv[2:])), 4), sep="\n\n", flush=True)
