"""A whole default fit beside scikit-learn's NMF, and beside the hardware's floor. Run nothing else meanwhile.

    python benchmarks/fits.py [--against CHECKOUT] [CORPUS ...]

Each side has a process of its own. It starts from the training documents' counts, and ends with the topics and
those documents' proportions. CHECKOUT is another version of this package, with its extension built in place.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import common
import numpy as np
import scale
from contenders import encoded
from scipy import sparse

import octis_atm
from octis_atm.counts import Counts
from octis_atm.fitted.expectation import Expectation
from octis_atm.models.atm.trainer import ATMTrainer
from octis_atm.settings import TextSettings

TOPICS = {"BBC_News": 20, "M10": 20, "20ng": 20, "reuters": 30, "wiki": 50, "joined": 50, "generated": 50}
LARGE = 100_000
ATM = """
from octis_atm import ATM
def fit(counts, k, seed):
    ATM(k, seed=seed, progress=False).fit(counts, vocabulary=[f"w{i}" for i in range(counts.shape[1])])
"""
NMF = """
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfTransformer
def fit(counts, k, seed):
    NMF(k, init="nndsvda", random_state=seed).fit_transform(TfidfTransformer().fit_transform(counts))
"""
# The first, tiny fit does the imports. The median is of up to three seeds, as a minute allows.
TIMER = """
import statistics, sys, time, scipy.sparse
counts, k, seconds = scipy.sparse.load_npz(sys.argv[1]), int(sys.argv[2]), []
fit(counts[:100], 2, 0)
while len(seconds) < 3 and sum(seconds) < 60:
    start = time.perf_counter()
    fit(counts, k, len(seconds))
    seconds.append(time.perf_counter() - start)
print(statistics.median(seconds))
"""


def counts_of(name: str, folder: Path) -> Counts:
    if name == "generated":
        scale.generate(folder / "text.txt", LARGE, 20_000)
        return octis_atm.read(folder / "text.txt").encode(TextSettings(lemmas=False, phrases=False)).train
    if name == "joined":
        lists = [words for part in ("wiki", "20ng", "reuters", "DBLP") for words in common.corpus(part).tokenized()]
        return octis_atm.read(lists[:LARGE]).encode(TextSettings()).train
    return encoded(name).train


def seconds_of(side: str, counts: Path, topics: int, checkout: Path | None = None) -> float:
    environment = os.environ | ({"PYTHONPATH": str(checkout.absolute())} if checkout else {})
    arguments = [sys.executable, "-W", "ignore", "-c", side + TIMER, str(counts), str(topics)]
    return float(subprocess.check_output(arguments, env=environment, cwd=counts.parent))


def products_of_training(trainer: ATMTrainer) -> float:
    """The multiply-adds over the vocabulary, in all the runs."""
    s, words = trainer.settings, len(trainer.columns)
    entries = s.real_batch_size * trainer.reals.chances @ np.diff(trainer.reals.counts.indptr.numpy())
    critic_step = s.critic_size * (words * (2 * s.batch_size + 1.5 * s.critic_size) + 2 * entries)
    generator_step = words * s.batch_size * (3 * s.generator_size + 2 * s.critic_size)
    return s.runs * s.num_iterations * (s.critic_steps * critic_step + generator_step)


def work_of(counts: Counts, topics: int) -> tuple[float, float]:
    """The operations of training and EM, and the bytes of the corpus that EM reads. The rest can stay in cache."""
    with (
        mock.patch.object(Expectation, "improve", autospec=True, side_effect=Expectation.improve) as improve,
        mock.patch.object(Expectation, "gather", autospec=True, side_effect=Expectation.gather) as gather,
        mock.patch.object(ATMTrainer, "result", autospec=True, side_effect=ATMTrainer.result) as result,
    ):
        octis_atm.ATM(topics, seed=0, progress=False).fit(counts, vocabulary=list(map(str, range(counts.shape[1]))))
    passes = [(step.counts.nnz, len(sizes) * steps) for (step, _, _, sizes, steps, *_), _ in improve.call_args_list]
    passes += [(step.counts.nnz, width) for (step, _, _, width, _), _ in gather.call_args_list]
    products = products_of_training(result.call_args.args[0]) + sum(2 * entries * each for entries, each in passes)
    return 2 * products, 8 * sum(entries for entries, _ in passes)


def hardware() -> tuple[float, float]:
    """The operations a second of BLAS's product on every core, and the bytes a second of a sum on one."""
    square, long = np.ones((3000, 3000), np.float32), np.ones(1 << 27, np.int32)
    product, reading = (min(common.timed(job)[0] for _ in range(5)) for job in (lambda: square @ square, long.max))
    return 2 * len(square) ** 3 / product, long.nbytes / reading


def row(name: str, folder: Path, against: Path | None, rates: tuple[float, float]) -> common.Task:
    counts, topics, path = counts_of(name, folder), TOPICS[name], folder / "counts.npz"
    sparse.save_npz(path, counts, compressed=False)
    ours, theirs = seconds_of(ATM, path, topics), seconds_of(NMF, path, topics)
    result = {"Corpus, K": f"{name}, {topics}", "Documents": f"{counts.shape[0]:,}", "ATM, s": ours}
    result |= {"NMF, s": theirs, "NMF / ATM": theirs / ours}
    if against:
        other = seconds_of(ATM, path, topics, against)
        result |= {"Other, s": other, "Other / ATM": other / ours}
    work = np.array(work_of(counts, topics))
    floor = float(max(work / rates))
    return result | {"GFLOP": work[0] / 1e9, "GB": work[1] / 1e9, "Floor, s": floor, "ATM / floor": ours / floor}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="*", default=list(TOPICS), help=", ".join(TOPICS))
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    options, rates = parser.parse_args(), hardware()
    print(f"{rates[0] / 1e9:.0f} GFLOP/s, {rates[1] / 1e9:.0f} GB/s\n", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        print(common.markdown([row(name, Path(scratch), options.against, rates) for name in options.corpora], 2))
