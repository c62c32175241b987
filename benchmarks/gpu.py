"""The measurements that need a large machine: the CUDA kernels beside plain PyTorch and the CPU, and many cores.

    python benchmarks/gpu.py                                   # every section
    python benchmarks/gpu.py speed --device cpu --corpus M10   # a rehearsal without a GPU

The corpora are found through OCTIS_ATM_DATA. The ETM epoch and the search need OCTIS.
"""

import argparse
import functools
import json
import multiprocessing
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import common
import contenders
import torch
import yardstick
from common import compare, side_by_side

import octis_atm
from octis_atm import ATM, ops
from octis_atm.progress import silenced

Rows = Iterator[common.Task]
TOPICS, MODELS, SMALL_CORPUS = 50, ("ATM", "ETM"), "BBC_News"
ITERATIONS = {"cuda": 100, "cpu": 2}  # in one timing


def waiting(action: Callable[[], object], times: int = 1) -> Callable[[], None]:
    def run() -> None:
        for _ in range(times):
            action()
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()

    run()  # the first call is not timed
    return run


def as_graph(action: Callable[[], None]) -> Callable[[], None]:
    """With TF32, as ours has."""
    torch.distributions.Distribution.set_default_validate_args(False)
    graph, stream, matmul = torch.cuda.CUDAGraph(), torch.cuda.Stream(), torch.backends.cuda.matmul
    previous, matmul.fp32_precision = matmul.fp32_precision, "tf32"
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        waiting(action, 3)
    with torch.cuda.graph(graph, stream=stream):
        action()
    matmul.fp32_precision = previous
    return graph.replay


def paper_iterations(name: str, device: str) -> Callable[[], None]:
    model = ATM(TOPICS, preset="paper", device=device)
    return waiting(contenders.steps(model, contenders.encoded(name), ITERATIONS[device]))


def speed(name: str, device: str) -> Rows:
    """Medians. The fits start from the encoded corpus, and the ETM epoch is at OCTIS's sizes."""
    count, on_twins = ITERATIONS[device], ops.using_gpu_kernels("torch")  # as a decorator
    plain = functools.partial(contenders.plain_iteration, contenders.encoded(name), TOPICS, device)
    peers = {"Our twins": on_twins(on_twins(paper_iterations)(name, device)), "plain_atm.py": waiting(plain(), count)}
    if device == "cuda":
        peers["plain_atm.py as a graph"] = waiting(as_graph(plain()), count)
    ours, *theirs = side_by_side(3, paper_iterations(name, device), *peers.values())
    for peer, seconds in zip(peers, theirs, strict=True):
        job = f"1,000 ATM iterations at the paper's settings on {name}"
        yield compare(job, ours * 1000 / count, peer, seconds * 1000 / count)

    with contenders.in_scratch_folder():
        ours, seconds = side_by_side(3, *map(waiting, contenders.etm_epochs(name, TOPICS, device)))
    yield compare(f"ETM epoch on {name}", ours, "OCTIS's ETM", seconds)

    for corpus in dict.fromkeys([name, SMALL_CORPUS]):
        for model in MODELS:
            fit = functools.partial(contenders.ours, model, contenders.encoded(corpus), TOPICS, 0)
            ours, seconds = side_by_side(3, *(waiting(functools.partial(fit, device=d)) for d in (device, "cpu")))
            yield compare(f"Default {model} fit on {corpus}", ours, "The CPU", seconds)


def profile(name: str, device: str) -> Rows:
    """Where an ATM iteration at the paper's settings spends its time."""
    run, count = paper_iterations(name, device), ITERATIONS[device]
    with torch.profiler.profile() as profiler:
        run()
    clock = "self_device_time_total" if device == "cuda" else "self_cpu_time_total"
    for event in sorted(profiler.key_averages(), key=lambda event: -getattr(event, clock))[:20]:
        yield {"Kernel": event.key[:90], "Calls": event.count / count, "µs": getattr(event, clock) / count}


def quality(_: str, device: str) -> Rows:
    """The yardstick's means over its datasets, with their standard deviations over the seeds."""
    yardstick.build()
    devices = {"CPU": "cpu", "GPU": device}
    models = {f"{model} {side}": {"name": model, "device": devices[side]} for model in MODELS for side in devices}
    comparison = octis_atm.compare(yardstick.CONFIG, models=models, output=None)
    print(comparison, end="\n\n")
    means = comparison.means.set_index("model")
    for model in MODELS:
        cpu, gpu = (means.loc[f"{model} {side}"] for side in devices)
        for metric in (column for column in comparison.lower_is_better if column != "seconds"):
            spread = cpu[f"{metric}_sd"] + gpu[f"{metric}_sd"]
            scores = {"CPU": cpu[metric], "GPU": gpu[metric], "Sum of their deviations": spread}
            yield {"Model": model, "Metric": metric, **scores, "Within it": abs(cpu[metric] - gpu[metric]) <= spread}


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """For the processes that start in the block."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def fit_seconds(name: str) -> dict[str, float]:
    """Of a second fit, so that no import is timed."""
    fit = functools.partial(contenders.ours, corpus=contenders.encoded(name), topics=TOPICS, seed=0, device="cpu")
    return {f"{model} fit": [fit(model), fit(model)][1].seconds for model in MODELS}


def search_seconds() -> float:
    config = {"dataset": str(common.data_path(SMALL_CORPUS)), "model": "ATM", "output": "."}
    config |= {"hyperparameters": {"num_topics": 20}, "trials": 4, "runs": 4, "parallel_trials": 4, "final_runs": 0}
    config["search_space"] = {"alpha": {"low": 0.01, "high": 0.1}}  # so that every run costs the same
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "config.json")
        path.write_text(json.dumps(config))
        return common.timed(common.command("search", path))[0]


def scaling(name: str, _: str) -> Rows:
    """Seconds on the CPU. The search is the whole command: ATM on BBC_News, 4 trials × 4 runs, all at once."""
    most, on_one = len(os.sched_getaffinity(0)), None
    for cores in sorted({min(2**power, most) for power in range(most.bit_length() + 1)}):
        with on_cores(cores), multiprocessing.get_context("spawn").Pool(1) as fresh:
            seconds = fresh.apply(fit_seconds, [name]) | {"Search": search_seconds()}
        on_one = on_one or seconds
        yield {"Cores": cores, **seconds, **{f"{job}, speed-up": on_one[job] / seconds[job] for job in seconds}}


SECTIONS = {section.__name__: section for section in (speed, profile, quality, scaling)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--corpus", default="wiki")
    parser.add_argument("--device", choices=list(ITERATIONS), default="cuda")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no section named {', '.join(unknown)}")
    os.environ["OCTIS_ATM_DATA"] = str(Path(os.environ.get("OCTIS_ATM_DATA", ".")).absolute())
    if options.device == "cuda":
        ops.select_gpu_kernels(os.environ.setdefault(ops.gpu.ENVIRONMENT_VARIABLE, "tf32"))  # for the workers too
        print(f"{torch.cuda.get_device_name()}, {ops.gpu.describe_gpu_path()}")
    print(f"{torch.get_num_threads()} threads, {ops.active_kernels()} kernels, torch {torch.__version__}")
    for section in options.sections or SECTIONS:
        print(f"\n## {section}\n\n{SECTIONS[section].__doc__}\n", flush=True)
        rows = []
        try:
            with silenced():
                rows.extend(SECTIONS[section](options.corpus, options.device))
        finally:  # what was measured before a failure is still of use
            print(common.markdown(rows), flush=True)
