"""Our speed beside each peer's, in one process on the same threads. Run nothing else meanwhile.

python benchmarks/speed.py               # every section
python benchmarks/speed.py iteration etm
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

import common
import contenders
import numpy as np
import pandas as pd
import psutil
import torch
from common import COMMAND, command, compare, data_path, side_by_side, timed
from contenders import encoded
from octis.evaluation_metrics.coherence_metrics import Coherence as OctisCoherence
from octis.models.ETM import ETM as OctisETM
from octis.optimization.optimizer import Optimizer
from skopt.space import Categorical, Real

import octis_atm
from octis_atm import ATM, ETM, ops
from octis_atm.metrics import Coherence, Perplexity, TopicQuality
from octis_atm.metrics.perplexity import halves, perplexity
from octis_atm.progress import silenced

Rows = Iterator[common.Task]
SIZES = {"BBC_News": 20, "20ng": 50, "wiki": 50}


def with_peak_memory(action):
    """The action's seconds and result, and the most that this process grew meanwhile, in GB."""
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.05):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch).start()
    try:
        return *timed(action), (max(sizes) - sizes[0]) / 1e9
    finally:
        done.set()


def fit() -> Rows:
    """A default ATM fit from OCTIS's token lists to its output, against 1,000 Gibbs sweeps."""
    dataset = octis_atm.load_dataset(data_path("wiki"))
    seconds, _, memory = with_peak_memory(lambda: ATM(50, seed=0).train_model(dataset))
    yield compare("ATM on wiki", seconds, "tomotopy", contenders.gibbs_lda(encoded("wiki"), 50, 0).seconds, GB=memory)


def iteration() -> Rows:
    """Five ATM iterations at the paper's settings, draws included."""
    for name, topics in SIZES.items():
        corpus = encoded(name)
        plain = contenders.plain_iteration(corpus, topics, "cpu")
        for kernels in ops.available_kernels()[2:] if name == "wiki" else [ops.active_kernels()]:
            with ops.using_kernels(kernels):
                ours = contenders.steps(ATM(topics, preset="paper", device="cpu"), corpus, 5)
                seconds = side_by_side(3, ours, lambda plain=plain: [plain() for _ in range(5)])
            yield compare(f"{name}, {kernels}", seconds[0], "plain_atm.py", seconds[1])


def etm() -> Rows:
    """An epoch with validation at OCTIS's sizes, and our whole default fit against ten of its epochs."""
    for name, topics in SIZES.items():
        dataset = octis_atm.load_dataset(data_path(name))
        with contenders.in_scratch_folder():
            seconds = side_by_side(3 if name == "BBC_News" else 1, *contenders.etm_epochs(name, topics, "cpu"))
        yield compare(f"Epoch on {name}", seconds[0], "OCTIS's ETM", seconds[1])
        whole = timed(lambda dataset=dataset, topics=topics: ETM(topics, seed=0).train_model(dataset))[0]
        yield compare(f"Default fit on {name}", whole, "Ten of its epochs", 10 * seconds[1])


def etm_perplexity() -> Rows:
    """Document completion on the test partition, both at their defaults; not a timing."""
    for name, topics in SIZES.items():
        dataset, documents = octis_atm.load_dataset(data_path(name)), common.corpus(name)
        first, second = halves(documents.tokenized(), np.flatnonzero(documents.partitions == 2), documents.vocabulary)
        second = second[np.diff(first.indptr) > 0]
        first = first[np.diff(first.indptr) > 0]
        ours, theirs = ETM(topics, seed=0), OctisETM(topics)
        torch.manual_seed(0)
        with contenders.in_scratch_folder():
            outputs = ours.train_model(dataset), theirs.train_model(dataset)
        inputs = torch.tensor(first.toarray())
        thetas = ours.transform(first), theirs.model.get_theta(inputs / inputs.sum(1, keepdim=True))[0].detach().numpy()
        for model, output, theta in zip(("Ours", "OCTIS's"), outputs, thetas, strict=True):
            yield {
                "Corpus": name,
                "ETM": model,
                "By its encoder": perplexity(second, theta, output["topic-word-matrix"]),
                "By EM": Perplexity(dataset).score(output),
                "Quality": TopicQuality(documents).score(output),
            }


def coherence() -> Rows:
    """c_npmi of 50 ETM topics, whose common words have the longest postings."""
    for name in ("20ng", "wiki"):
        dataset = octis_atm.load_dataset(data_path(name))
        output, texts = ETM(50, 1, seed=0).train_model(dataset), dataset.get_corpus()
        theirs, (building, metric) = OctisCoherence(texts), timed(lambda texts=texts: Coherence(texts))
        their_seconds, expected = timed(lambda theirs=theirs, output=output: theirs.score(output))
        seconds, score = timed(lambda metric=metric, output=output: metric.score(output))
        yield compare(
            f"Index and score on {name}",
            building + seconds,
            "OCTIS's",
            their_seconds,
            Difference=f"{abs(score - expected):.0e}",
        )
        yield compare(f"Each further score on {name}", seconds, "OCTIS's", their_seconds, Difference="")


def run_search(trials: int, **config) -> tuple[float, pd.DataFrame]:
    config |= {"dataset": str(data_path("BBC_News").absolute()), "model": "ETM", "trials": trials, "runs": 3}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.json").write_text(
            json.dumps(config | {"hyperparameters": {"num_topics": 20}, "output": "."})
        )
        seconds = timed(command("search", Path(folder, "config.json")))[0]
        reruns = json.loads(Path(folder, "search.json").read_text())["reruns"].values()
        return seconds, pd.concat([pd.read_csv(Path(folder, "trials.csv")), pd.DataFrame(reruns)])


def search() -> Rows:
    """10 trials × 3 runs over ETM for c_npmi on BBC_News. Ours includes the command's start-up."""
    space = {
        "lr": {"low": 0.001, "high": 0.02, "log": True},
        "dropout": {"low": 0, "high": 0.6},
        "activation": ["relu", "tanh"],
    }
    seconds, trials = run_search(10, objective="Coherence", search_space=space, final_runs=0)
    dataset = octis_atm.load_dataset(data_path("BBC_News"))
    dimensions = {
        "lr": Real(0.001, 0.02, "log-uniform"),
        "dropout": Real(0, 0.6),
        "activation": Categorical(["relu", "tanh"]),
    }
    with contenders.in_scratch_folder():
        their_seconds, result = timed(
            lambda: Optimizer().optimize(
                OctisETM(20), dataset, OctisCoherence(dataset.get_corpus()), dimensions,
                number_of_call=10, model_runs=3, n_random_starts=5,
            )
        )  # fmt: skip
    best = {"Our best": trials["IndexedCoherence"].max(), "Its best": max(result.func_vals)}
    yield compare("Search", seconds, "OCTIS with its ETM and Coherence", their_seconds, **best)


def overhead() -> Rows:
    """The share of a whole search command in which its workers were not training, for ETM on BBC_News."""
    for count in (10, 50):
        seconds, trials = run_search(count)
        training = trials["training_seconds"].sum() / torch.get_num_threads()
        yield {
            "Trials × 3 runs": count,
            "Whole, s": seconds,
            "Training, s": training,
            "All else": 1 - training / seconds,
        }


def contention() -> Rows:
    """Whole fit commands on the same cores."""
    arguments = [*COMMAND, "fit", str(data_path("20ng")), "-k", "50", "-q"]

    def together(count: int) -> None:
        for process in [subprocess.Popen(arguments, stdout=subprocess.DEVNULL) for _ in range(count)]:
            process.wait()

    one, two = side_by_side(1, lambda: together(1), lambda: together(2))
    yield {"One fit, s": one, "Two at once, s": two, "Ratio": two / one}


SECTIONS = {s.__name__: s for s in (fit, iteration, etm, etm_perplexity, coherence, search, overhead, contention)}

if __name__ == "__main__":
    os.environ["OCTIS_ATM_DATA"] = str(Path(os.environ.get("OCTIS_ATM_DATA", ".")).absolute())
    print(f"{torch.get_num_threads()} threads, {ops.active_kernels()} kernels, torch {torch.__version__}\n")
    for section in sys.argv[1:] or SECTIONS:
        with silenced():
            print(
                f"## {section}\n\n{SECTIONS[section].__doc__}\n\n{common.markdown(list(SECTIONS[section]()))}",
                flush=True,
            )
