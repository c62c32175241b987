"""The CUDA kernels beside plain PyTorch and the CPU, on one card. Needs neither OCTIS nor gensim.

python benchmarks/gpu.py wiki
"""

import argparse
import importlib.util
from collections.abc import Callable, Iterator
from types import SimpleNamespace

import common
import contenders
import torch
from common import compare, side_by_side

from octis_atm import ATM, ETM, ops
from octis_atm.metrics import TopicQuality
from octis_atm.progress import silenced

TOPICS, ITERATIONS = 50, 100


def waiting(action: Callable[[], object], times: int = 1) -> Callable[[], None]:
    def run() -> None:
        for _ in range(times):
            action()
        torch.cuda.synchronize()

    run()  # the first call is not timed
    return run


def as_graph(action: Callable[[], None]) -> Callable[[], None]:
    """With TF32, as ours has."""
    torch.distributions.Distribution.set_default_validate_args(False)
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    with ops.gpu.cublas_precision():
        with torch.cuda.stream(stream):
            waiting(action, 3)
        with torch.cuda.graph(graph, stream=stream):
            action()
    return graph.replay


def timings(name: str) -> Iterator[common.Task]:
    corpus, words = contenders.encoded(name), list(common.corpus(name).words)
    ours = waiting(contenders.steps(ATM(TOPICS, preset="paper", device="cuda"), corpus, ITERATIONS))
    plain, graphed = (contenders.plain_iteration(corpus, TOPICS, "cuda") for _ in range(2))
    torch.cuda.synchronize()
    seconds = side_by_side(5, ours, waiting(plain, ITERATIONS), waiting(as_graph(graphed), ITERATIONS))
    for peer, theirs in zip(["plain_atm.py", "plain_atm.py as a graph"], seconds[1:], strict=True):
        yield compare(f"{ITERATIONS} ATM iterations at the paper's settings", seconds[0], peer, theirs)

    bounds = {"last-training-doc": corpus.train.shape[0]}
    dataset = SimpleNamespace(
        get_corpus=lambda: words, get_metadata=lambda: bounds, get_vocabulary=lambda: corpus.vocabulary, get_labels=list
    )
    for job, fit in {
        "ATM fit, encoded": lambda device: contenders.ours("ATM", corpus, TOPICS, 0, device=device),
        "ATM train_model": lambda device: ATM(TOPICS, device=device).train_model(dataset),
    }.items():
        gpu, cpu = side_by_side(3, waiting(lambda fit=fit: fit("cuda")), lambda fit=fit: fit("cpu"))
        yield compare(job, gpu, "The CPU", cpu)

    if importlib.util.find_spec("octis"):
        with contenders.in_scratch_folder():
            seconds = side_by_side(3, *map(waiting, contenders.etm_epochs(name, TOPICS, "cuda")))
        yield compare("ETM epoch", seconds[0], "OCTIS's ETM", seconds[1])


def qualities(name: str) -> Iterator[common.Task]:
    metric, corpus = TopicQuality(common.corpus(name)), contenders.encoded(name)
    for model in (ATM, ETM):
        for device in ("cpu", "cuda"):
            fits = (contenders.ours(model.__name__, corpus, TOPICS, seed, device=device) for seed in range(3))
            scores = {f"Seed {seed}": metric.score({"topics": fit.topics}) for seed, fit in enumerate(fits)}
            yield {"Model": model.__name__, "Device": device, **scores}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    corpus_name = parser.parse_args().corpus
    ops.select_gpu_kernels("tf32")
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}\n")
    with silenced():
        for section in (timings, qualities):
            print(common.markdown(list(section(corpus_name))), flush=True)
