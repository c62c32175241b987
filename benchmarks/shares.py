"""Shares, fit, steadiness, automatic K, seed words and updates, against Reuters' tags and other known answers.

python benchmarks/shares.py [SECTION ...]
"""

import sys
import time
from collections.abc import Iterator

import common
import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.metrics import f1_score, normalized_mutual_info_score, roc_auc_score

import octis_atm
from octis_atm import ATM
from octis_atm.metrics import TopicQuality
from octis_atm.metrics.coherence import index_of
from octis_atm.progress import silenced


def reuters() -> pd.DataFrame:
    return pd.read_json(common.data_path("reuters_raw/reuters.jsonl"), lines=True).sample(frac=1, random_state=0)


def tagged_stories() -> tuple[pd.DataFrame, pd.Series]:
    stories = reuters()
    stories = stories[(stories["topics"].map(len) > 0) & (stories["text"].str.len() > 0)][:6000]
    return stories[["title", "text"]], stories["topics"]


def has(tags: pd.Series, tag: str) -> np.ndarray:
    return tags.map(lambda listed: tag in listed).to_numpy()


def backing() -> Iterator[common.Task]:
    """Each tag's share of the words, and that of the topics which lie mostly in its stories."""
    stories = reuters()
    documents = octis_atm.read(stories[["title", "text"]])
    for k in (20, 30, 50):
        model = ATM(k, seed=0).fit(documents)
        counts, lengths, theta = model.count(documents), model.document_lengths_, model.document_topics_
        using_two = [lengths @ (counts[:, top].getnnz(axis=1) >= 2) for top in model.fitted.top_columns(10)]
        row = {"K": k, "Largest ratio": float((model.topic_shares_ * lengths.sum() / using_two).max())}
        for tag in ("cocoa", "coffee", "grain", "earn"):
            tagged = lengths * has(stories["topics"], tag)
            share = model.topic_shares_[tagged @ theta > 0.4 * (lengths @ theta)].sum()
            row[tag] = f"{share:.1%} of {tagged.sum() / lengths.sum():.1%}"
        yield row


def fit() -> Iterator[common.Task]:
    headlines = [title for title in reuters()["title"] if title]
    queries = [list(common.corpus(f"banking77/{part}.csv")) for part in ("train", "test")]
    parts = {"banking77": queries, "Reuters headlines": [headlines[3000:], headlines[:3000]]}
    for (name, (train, own)), (_, other) in zip(parts.items(), reversed(parts.values()), strict=True):
        model = ATM(30, seed=0).fit(train)
        fits = [model.documents_frame(texts)["fit"] for texts in (own, other)]
        auc = roc_auc_score([1] * len(own) + [0] * len(other), pd.concat(fits))
        yield {
            "Model of": name,
            "AUC": auc,
            "No topic: its own": (fits[0] < 0).mean(),
            "the other": (fits[1] < 0).mean(),
        }


def steadiness() -> Iterator[common.Task]:
    """Against the overlap with the closest topic of two other seeds."""
    for name in ("BBC_News", "20ng", "M10"):
        models = [ATM(20, seed=seed).fit(common.corpus(name)) for seed in range(3)]
        tokens = [model.document_topics_.T * model.document_lengths_ for model in models]
        found = [
            np.mean([(2 * np.minimum(topic, b).sum(1) / (topic + b).sum(1)).max() for b in tokens if b is not a])
            for a in tokens
            for topic in a
        ]
        claimed = np.concatenate([model.fitted.steadiness for model in models])
        yield {
            "Corpus": name,
            "Claimed": claimed.mean(),
            "Found": np.mean(found),
            "Spearman": spearmanr(claimed, found)[0],
        }


def labelled_fit(name: str, k: int | str) -> tuple[int, float, float]:
    """The number of topics, their NMI with the labels, and the processor's seconds."""
    documents, start = common.corpus(name), time.process_time()
    theta, labels = ATM(k, seed=0).fit_transform(documents), np.array(documents.labels)
    nmi = normalized_mutual_info_score(labels[labels != "none"], theta.argmax(axis=1)[labels != "none"])
    return theta.shape[1], nmi, time.process_time() - start


def automatic() -> Iterator[common.Task]:
    for name in ("BBC_News", "20ng", "reuters", "DBPedia_IT", "M10", "DBLP", "banking77/train.csv"):
        chosen, nmi, seconds = labelled_fit(name, "auto")
        best = max((labelled_fit(name, k) for k in (5, 10, 20, 50, 100)), key=lambda result: result[1])
        cost = seconds / labelled_fit(name, chosen)[2]
        yield {"Corpus": name, "K": chosen, "NMI": nmi, "Best K": best[0], "Its NMI": best[1], "Ordinary fits": cost}


def seeding() -> Iterator[common.Task]:
    stories, tags = tagged_stories()
    for seed in range(3):
        plain, seeded = (ATM(20, seed=seed).fit(stories, seed_words=words) for words in (None, {"sugar": ["sugar"]}))
        quality = TopicQuality(index_of(stories, plain.fitted.text))
        kept = quality.score({"topics": seeded.top_words()[:-1]}) / quality.score({"topics": plain.top_words()})
        f1 = f1_score(has(tags, "sugar"), seeded.document_topics_.argmax(axis=1) == 19)
        yield {"Seed": seed, "F1": f1, "Quality kept": kept}


def updating() -> Iterator[common.Task]:
    stories, tags = tagged_stories()
    for tag in ("coffee", "sugar", "gold"):
        others, withheld = stories[~has(tags, tag)], stories[has(tags, tag)][:40]
        model = ATM(20, seed=0).fit(others[:5000])
        before = model.document_topics_.argmax(axis=1)
        model.partial_fit(pd.concat([others[5000:5210], withheld]))
        kept = (model.transform(others[:5000]).argmax(axis=1) == before).mean()
        yield {"Withheld": tag, "Old documents that keep their topic": kept, "New": "; ".join(model.topic_names_[20:])}


SECTIONS = {section.__name__: section for section in (backing, fit, steadiness, automatic, seeding, updating)}

if __name__ == "__main__":
    for name in sys.argv[1:] or SECTIONS:
        with silenced():
            print(f"## {name}\n\n{common.markdown(list(SECTIONS[name]()))}", flush=True)
