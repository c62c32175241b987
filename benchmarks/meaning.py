"""ATM on raw text: with an encoder beside BERTopic, and without one beside the usual baselines.

python benchmarks/meaning.py                              # every section
python benchmarks/meaning.py agreement --clinc data_full.json
"""

import functools
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import common
import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score as nmi

import octis_atm
from octis_atm.corpus.encoders import open_encoder
from octis_atm.experiments.comparison.peers import PEERS
from octis_atm.metrics import TopicQuality
from octis_atm.settings import TextSettings
from octis_atm.settings.meaning import ENGLISH_ENCODER

SEEDS = range(3)
SIZES = (3_000, 10_000, 30_000, 100_000)

parser = common.parser(__doc__, "meaning")
parser.add_argument(
    "sections", nargs="*", help="of speed, growth, agreement, new_documents, words_alone, given_embeddings"
)
parser.add_argument("--clinc", type=Path, help="data_full.json of github.com/clinc/oos-eval, as one more corpus")
options = parser.parse_args()


class Labelled(NamedTuple):
    texts: list[str]
    labels: np.ndarray
    num_topics: int

    @classmethod
    def of(cls, texts: pd.Series, labels: pd.Series, num_topics: int | None = None) -> "Labelled":
        return cls(texts.tolist(), labels.to_numpy(str), num_topics or labels.nunique())


@functools.cache
def corpora() -> dict[str, Labelled]:
    queries = pd.read_csv(common.data_path("banking77/test.csv"))
    fifth = queries[queries["category"].isin(sorted(queries["category"].unique())[::5])]
    stories = pd.read_json(common.data_path("reuters_raw/reuters.jsonl"), lines=True)
    stories = stories[(stories["topics"].str.len() == 1) & (stories["title"].str.strip() != "")]
    stories = stories[~stories["topics"].str[0].isin(["earn", "acq"])]
    articles = pd.read_json(common.data_path("events_newscluster/articles.jsonl"), lines=True)
    found = {
        "banking77": Labelled.of(queries["text"], queries["category"]),
        "banking77, a fifth": Labelled.of(fifth["text"], fifth["category"]),
        "Reuters titles": Labelled.of(stories["title"], stories["topics"].str[0], 20),
    }
    if options.clinc:
        requests = pd.DataFrame(json.loads(options.clinc.read_text(encoding="utf-8"))["val"])
        found["CLINC150"] = Labelled.of(requests[0], requests[1])
    papers = pd.read_csv(common.data_path("DBLP/corpus.tsv"), sep="\t", header=None).sample(2_000, random_state=0)
    found["DBLP titles"] = Labelled.of(papers[0], papers[2])
    return found | {"News articles": Labelled.of(articles["text"], articles["label"])}


@functools.cache
def vectors_of(name: str) -> np.ndarray:
    return open_encoder(ENGLISH_ENCODER, download=True).encode(corpora()[name].texts, options.output / "vectors")


def atm(texts: list[str], vectors: np.ndarray | None, count: int, seed: int) -> np.ndarray:
    return octis_atm.ATM(count, seed=seed, progress=False).fit_transform(texts, embeddings=vectors).argmax(axis=1)


def bertopic(texts: list[str], vectors: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Its defaults, reduced to `count` topics, and its outliers given to the nearest. It may find fewer topics."""
    from bertopic import BERTopic
    from umap import UMAP

    reducer = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=seed)
    model = BERTopic(nr_topics=count + 1, umap_model=reducer)
    topics = model.fit_transform(texts, vectors)[0]
    if -1 in topics:
        topics = model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=vectors)
    return np.array(topics)


def k_means(texts: list[str], vectors: np.ndarray, count: int, seed: int) -> np.ndarray:
    return KMeans(count, n_init=3, random_state=seed).fit_predict(vectors)


ON_VECTORS = {"ATM": atm, "BERTopic": bertopic, "k-means": k_means}


def with_vectors(section: str, corpus: str, model: str, seed: int) -> common.Task:
    texts, labels, count = corpora()[corpus]
    return {"NMI": nmi(labels, ON_VECTORS[model](texts, vectors_of(corpus), count, seed))}


def with_words(section: str, corpus: str, model: str, seed: int) -> common.Task:
    """Every model gets the counts that ours make of the text."""
    texts, labels, count = corpora()[corpus]
    if model in PEERS:
        counts = octis_atm.read(texts).encode(TextSettings()).counts
        theta = PEERS[model]().fit(counts, count, seed).transform(counts)
    else:
        theta = getattr(octis_atm, model)(count, seed=seed, progress=False).fit_transform(texts)
    return {"NMI": nmi(labels, theta.argmax(axis=1))}


def on_a_fifth(section: str, corpus: str, model: str, seed: int) -> common.Task:
    """NMI depends on the number of documents, so the same fifth is scored, once as fitted and once as new."""
    (texts, labels, count), vectors = corpora()[corpus], vectors_of(corpus)
    documents = octis_atm.read(texts, embeddings=vectors)
    scored = np.random.default_rng(seed).random(len(texts)) < 0.2
    fitted = octis_atm.ATM(count, seed=seed, progress=False).fit(documents[~scored] if model == "New" else documents)
    return {"NMI": nmi(labels[scored], fitted.transform(documents[scored]).argmax(axis=1))}


def mean_over_seeds(function: Callable[..., common.Task], names: list[str], models: list[str]) -> pd.DataFrame:
    tasks = [
        {"section": function.__name__, "corpus": name, "model": model, "seed": seed}
        for name in names
        for model in models
        for seed in SEEDS
    ]
    runs = pd.DataFrame(common.run_all(function, tasks, options.output, options.jobs))
    return runs.pivot_table("NMI", "corpus", "model", sort=False).reset_index()


def agreement() -> pd.DataFrame:
    return mean_over_seeds(with_vectors, list(corpora()), list(ON_VECTORS))


def words_alone() -> pd.DataFrame:
    short = [name for name in corpora() if name != "News articles"]
    return mean_over_seeds(with_words, short, ["ATM", "ETM", *PEERS])


def new_documents() -> pd.DataFrame:
    return mean_over_seeds(on_a_fifth, list(corpora()), ["Fitted", "New"])


def speed() -> Iterator[common.Task]:
    """Without the encoding, the imports or the first fit of a process, in which BERTopic compiles its code."""
    for model in (atm, bertopic):
        model(corpora()["banking77, a fifth"].texts, vectors_of("banking77, a fifth"), 5, 0)
    for name, (texts, _, count) in corpora().items():
        fits = (functools.partial(model, texts, vectors_of(name), count, 0) for model in (atm, bertopic))
        ours, theirs = common.side_by_side(1, *fits)
        yield common.compare(name, ours, "BERTopic", theirs)


def growth() -> Iterator[common.Task]:
    """Each document joins two queries of one intent, and has the sum of their vectors."""
    (texts, labels, count), vectors, rng = corpora()["banking77"], vectors_of("banking77"), np.random.default_rng(0)
    by_intent = np.argsort(labels, kind="stable").reshape(count, -1)
    atm(texts, vectors, count, 0)  # loads the libraries
    for size in SIZES:
        pairs = by_intent[rng.integers(count, size=(size, 1)), rng.integers(by_intent.shape[1], size=(size, 2))]
        joined = [f"{texts[first]} {texts[second]}" for first, second in pairs]
        seconds, topics = common.timed(functools.partial(atm, joined, vectors[pairs].sum(axis=1), count, 0))
        yield {"Documents": size, "Seconds": seconds, "NMI": nmi(labels[pairs[:, 0]], topics)}


def given_embeddings() -> Iterator[common.Task]:
    """ETM's quality on BBC_News with the encoder's vectors of its words, and with poor ones."""
    documents, rng = common.corpus("BBC_News"), np.random.default_rng(0)
    words, quality = documents.vocabulary, TopicQuality(documents)
    good = open_encoder(ENGLISH_ENCODER, download=True).encode(words, options.output / "vectors")
    few = good[rng.choice(len(good), 300, replace=False)]

    def written(name: str, vectors: np.ndarray) -> dict[str, Path]:
        keyed = KeyedVectors(vectors.shape[1])
        keyed.add_vectors(words, vectors)
        keyed.save_word2vec_format(str(options.output / name), binary=True)
        return {"embeddings_path": options.output / name}

    def mean_quality(**settings: object) -> float:
        models = (octis_atm.ETM(20, seed=seed, progress=False, **settings).fit(documents) for seed in SEEDS)
        return float(np.mean([quality.score({"topics": model.top_words()}) for model in models]))

    yield {"Embeddings": "None", "Default": mean_quality()}
    for name, settings in {
        "The encoder's": {"encoder": ENGLISH_ENCODER},
        "300 vectors for all words": written("shared.bin", few[(good @ few.T).argmax(axis=1)]),
        "Random, 50 wide": written("random.bin", rng.normal(size=(len(words), 50))),
        "gensim's lee_fasttext.vec": {"embeddings_path": datapath("lee_fasttext.vec")},
    }.items():
        alone = mean_quality(supplement_embeddings=False, **settings)
        yield {"Embeddings": name, "Default": mean_quality(**settings), "Never supplemented": alone}


if __name__ == "__main__":
    listed = speed, growth, agreement, new_documents, words_alone, given_embeddings
    sections = {section.__name__: section for section in listed}
    for name in options.sections or sections:
        print(common.markdown(pd.DataFrame(sections[name]())), flush=True)
