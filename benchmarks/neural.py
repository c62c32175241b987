"""ATM beside BERTopic and FASTopic, which get the same preprocessed text. Their seconds include the encoder's.

pip install -e ".[neural-peers]"
python benchmarks/neural.py [CORPUS ...]
"""

import sys
from typing import Any

import octis_atm

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


class OnTexts:
    """OCTIS's interface, as far as a comparison of topics' words needs it."""

    def __init__(self) -> None:
        self.hyperparameters = {"num_topics": 10, "seed": 0}

    def train_model(self, dataset: Any, hyperparameters: dict[str, Any], top_words: int) -> dict[str, Any]:
        from sentence_transformers import SentenceTransformer

        texts = [" ".join(words) for words in dataset.get_partitioned_corpus()[0]]
        return {"topics": self.topics(texts, SentenceTransformer(ENCODER), hyperparameters["num_topics"], top_words)}

    def topics(self, texts: list[str], encoder: Any, count: int, top_words: int) -> list[list[str]]:
        raise NotImplementedError


class BERTopic(OnTexts):
    """Its defaults, reduced to K topics beside its outliers. It may find fewer."""

    def topics(self, texts: list[str], encoder: Any, count: int, top_words: int) -> list[list[str]]:
        import bertopic
        from umap import UMAP

        seed = self.hyperparameters["seed"]
        reducer = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=seed)
        model = bertopic.BERTopic(nr_topics=count + 1, top_n_words=top_words, umap_model=reducer)
        found = model.fit(texts, encoder.encode(texts)).get_topics()
        return [[word for word, _ in words if word] for topic, words in found.items() if topic >= 0]


class FASTopic(OnTexts):
    def topics(self, texts: list[str], encoder: Any, count: int, top_words: int) -> list[list[str]]:
        import fastopic
        import torch
        from topmost import Preprocess

        torch.set_flush_denormal(True)  # or its transport plans are slow on a CPU
        model = fastopic.FASTopic(
            count, Preprocess(tokenizer=str.split, verbose=False), top_words, doc_embed_model=encoder
        )
        return [words.split() for words in model.fit_transform(texts, preset_doc_embeddings=encoder.encode(texts))[0]]


if __name__ == "__main__":
    comparison = octis_atm.compare(
        datasets=sys.argv[1:] or ["BBC_News", "20ng"],
        models=["ATM", BERTopic(), FASTopic(), "tomotopy.LDA", "sklearn.NMF", "sklearn.KMeans"],
        metrics=["TopicQuality"],
        seeds=3,
        threads=2,
        output="results/neural",
    )
    print(comparison)
