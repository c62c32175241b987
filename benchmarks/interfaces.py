"""Seconds for every feature through the command, Python and OCTIS, beside a peer. Run nothing else meanwhile.

Each starts from what its users have: the command from a file and a new process, Python and the peers
from strings, and OCTIS from its dataset. Events start from cached tags.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import common
import contenders
import pandas as pd
import torch
from common import command
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel
from gensim.test.utils import datapath
from octis.optimization.optimizer import Optimizer
from sklearn.feature_extraction.text import CountVectorizer

import octis_atm
from octis_atm import ATM, ETM, EventExtractor
from octis_atm.metrics import Coherence, TopicQuality
from octis_atm.plugin import names
from octis_atm.progress import silenced
from octis_atm.settings import TextSettings

Action = Callable[[], Any]
SEARCH = "{dataset: set, model: ETM, hyperparameters: {num_topics: %d}, trials: 3, runs: 1, final_runs: 0}"


def row(
    feature: str, cli: Action, python: Action | None, octis: Action | None, peer: str = "", theirs: Any = None
) -> dict:
    actions = {"Command": cli, "Python": python, "OCTIS": octis, "Peer, s": theirs}
    seconds = {name: common.timed(action)[0] if action else float("nan") for name, action in actions.items()}
    return {"Feature": feature, **seconds, "Peer": peer}


def features(path: Path, k: int) -> Iterator[common.Task]:
    import pyLDAvis
    import tomotopy

    documents = octis_atm.read(path)
    texts, vectorizer = list(documents), CountVectorizer(stop_words="english", min_df=5, max_df=0.5)
    yield row(
        "Text to counts", command("prepare", path, "-o", "set", "--validation", 0.02, "--test", 0.02),
        lambda: octis_atm.Documents(texts).encode(TextSettings()), None,
        "CountVectorizer", lambda: vectorizer.fit_transform(texts),
    )  # fmt: skip

    dataset, model, lda = octis_atm.load_dataset("set"), ATM(k, seed=0), tomotopy.LDAModel(k=k, seed=0)
    lists, workers = dataset.get_corpus(), torch.get_num_threads()
    for words in lists:
        lda.add_doc(words)
    yield row(
        "Fit ATM", command("fit", path, "-k", k, "-o", "m"), lambda: model.fit(texts),
        lambda: ATM(k).train_model(dataset), "tomotopy's LDA", lambda: lda.train(1000, workers=workers),
    )  # fmt: skip
    yield row(
        "Fit ETM", command("fit", path, "-k", k, "--model", "etm"), lambda: ETM(k).fit(texts),
        lambda: ETM(k).train_model(dataset), "OCTIS's ETM, 10 epochs",
        lambda: names.find_model("octis.ETM")(k, num_epochs=10).train_model(dataset),
    )  # fmt: skip
    yield row(
        "Transform", command("transform", "m", path, "-o", "t.csv"), lambda: model.transform(texts),
        lambda: model.transform(dataset), "tomotopy's infer",
        lambda: lda.infer(list(map(lda.make_doc, lists)), workers=workers),
    )  # fmt: skip

    output = {"topics": model.top_words()}
    yield row(
        "Coherence", command("evaluate", "m", path, "-m", "c_npmi"), lambda: Coherence(documents).score(output),
        lambda: Coherence(lists).score(output), "gensim",
        lambda: CoherenceModel(
            topics=output["topics"], texts=lists, dictionary=Dictionary(lists), coherence="c_npmi", processes=1
        ).get_coherence(),
    )  # fmt: skip

    yield row("Print topics", command("topics", "m"), lambda: octis_atm.load("m").topics_frame(), None)
    yield row("Export", command("export", "m", "-o", "e"), None, None)
    view = pd.read_json("e/pyldavis.json", typ="series").to_dict()
    yield row(
        "Report", command("report", "m", path), lambda: octis_atm.write_report("r.html", model, texts), None,
        "pyLDAvis", lambda: pyLDAvis.save_html(pyLDAvis.prepare(**view, n_jobs=1), "v.html"),
    )  # fmt: skip

    Path("search.yaml").write_text(SEARCH % k)
    once = {"number_of_call": 3, "model_runs": 1, "n_random_starts": 3}
    yield row(
        "Search, 3 ETM trials", command("search", "search.yaml"), None,
        lambda: Optimizer().optimize(ETM(k), dataset, TopicQuality(lists), ETM.search_space(), **once),
    )  # fmt: skip

    EventExtractor().tag(documents)
    yield row(
        "Events", command("events", path, "-k", k), lambda: EventExtractor(k).fit(documents), None,
        "Our LEM", lambda: EventExtractor(k, model="lem").fit(documents),
    )  # fmt: skip


if __name__ == "__main__":
    inputs = {
        "300 stories, K=10": (Path(datapath("lee_background.cor")), 10),
        "21,578 stories, K=50": (common.data_path("reuters_raw/reuters.jsonl").absolute(), 50),
    }
    for title, (path, topics) in inputs.items():
        with contenders.in_scratch_folder(), silenced():
            table = common.markdown(list(features(path, topics)), 2)
        print(f"## {title}\n\n{table}", flush=True)
