"""The commands around OCTIS and the installation: search, compare, dashboard and info."""

import json
import os
import platform
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any

import click

from octis_atm._version import __version__
from octis_atm.cli import INTERRUPTED, options
from octis_atm.cli.options import COUNT, PATH, Command
from octis_atm.cli.printing import show, show_json
from octis_atm.plugin.hooks import require_octis
from octis_atm.progress import notify


@contextmanager
def _starting_up() -> Iterator[None]:
    """Ctrl-C ends the program at once. Nothing is written yet, and an interrupted import can raise any error."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: os._exit(INTERRUPTED))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _experiment(function: Callable[..., None]) -> click.Command:
    """The command, with the options that a search and a comparison share."""
    for decorate in (
        options.quiet,
        options.as_json,
        click.option("--check", is_flag=True, help="Check the config and stop."),
        click.option("--ray", "address", metavar="ADDRESS", help="Run on this Ray cluster, such as auto or HOST:6379."),
        click.option(
            "--workers", type=COUNT, help="Runs at once. [default: one a core, and at most four a GPU in use]"
        ),
        click.option("--output", "-o", type=PATH, help="The results folder, instead of the config's."),
        click.argument("config_file", metavar="CONFIG", type=PATH),
    ):
        function = decorate(function)
    return click.command(cls=Command)(function)


@_experiment
def search(
    config_file: Path, output: Path | None, workers: int | None, address: str | None, check: bool, as_json: bool
) -> None:
    """Search hyperparameters as a YAML or JSON file says. Running it again resumes.

    \b
    The least that a config needs:
      dataset: path/to/folder
      hyperparameters: {num_topics: 20}
    """
    require_octis()
    start = time.perf_counter()
    with _starting_up():
        from octis_atm.experiments.pools import warm_up
        from octis_atm.experiments.search.config import read_config

        config = read_config(config_file)
        if output:
            config.output = str(output.resolve())
        if not (address or check):
            warm_up()
        from octis_atm.experiments.search.search import check_search, run_search

    if check:
        space = list(check_search(config, local=address is None).space)
        message = f"The config is sound. It searches {', '.join(space)}."
        return show_json({"search_space": space}) if as_json else show(message)
    record, best = run_search(config, workers, address)
    failed = [trial.error for trial in record.trials.values() if trial.error]
    notify(f"{len(record.trials)} trials are in {record.folder}, after {time.perf_counter() - start:.1f} s.")
    if failed:
        warnings.warn(f"{len(failed)} trials failed; the first with {failed[0]}", stacklevel=1)
    if best.get("failed_runs"):
        warnings.warn(f"the best settings failed on {best['failed_runs']} seeds, which their score omits", stacklevel=1)
    if as_json:
        return show_json(
            {"output": str(record.folder), "trials": len(record.trials), "failed": len(failed), "best": best}
        )
    _show_verdict(best)
    for name, value in best["hyperparameters"].items():
        show(f"  {name}: {value:.4g}" if isinstance(value, float) else f"  {name}: {value}")
    from octis_atm.text.tokens import joined_topics

    for topic, words in enumerate(joined_topics(best["topics"] or [])):
        show(f"{topic:>3}  {words}")


def _show_verdict(best: dict[str, Any]) -> None:
    score = f"{best['objective']} {best['score']:.4f}"
    if best.get("standard_error") is None:
        show(f"Best: trial {best['trial']}, {score}")
        return show("That score is partly luck. Set final_runs: 5 to check it on fresh seeds, against the defaults.")
    score += f" ± {best['standard_error']:.4f} (the mean and standard error of {len(best['scores'])} fresh seeds)"
    if not best["beat_defaults"]:
        show(f"Best: the defaults, {score}")
        return show("No trial beat the defaults by more than luck would.")
    show(f"Best: trial {best['trial']}, {score}")
    defaults = best["defaults_score"]
    show("The defaults failed." if defaults is None else f"It beat the defaults, which scored {defaults:.4f}.")


@_experiment
@click.option("--dataset", "datasets", type=PATH, multiple=True, help="Instead of the config's. It can be repeated.")
def compare(
    config_file: Path,
    output: Path | None,
    workers: int | None,
    address: str | None,
    check: bool,
    as_json: bool,
    datasets: tuple[Path, ...],
) -> None:
    """Compare models over datasets, numbers of topics and seeds. Running it again resumes.

    \b
    The least that a config needs:
      datasets: [path/to/folder]
      models: [ATM, ETM, sklearn.NMF]
    """
    with _starting_up():
        from octis_atm.experiments.comparison.config import read_config
        from octis_atm.experiments.pools import warm_up

        config = read_config(
            config_file, {key: value for key, value in (("output", output), ("datasets", datasets)) if value}
        )
        if not (address or check):
            warm_up()
        from octis_atm.experiments.comparison.run import check_comparison, run_comparison

    if check:
        runs = len(check_comparison(config, local=address is None).cells) * len(config.seeds)
        return show_json({"runs": runs}) if as_json else show(f"The config is sound. It has {runs} runs.")
    comparison = run_comparison(config, workers, address)
    if config.output:
        notify(f"The tables are in {config.output}.")
    if as_json:
        tables = {
            name: json.loads(getattr(comparison, name).to_json(orient="records")) for name in ("summary", "means")
        }
        return show_json({"output": config.output, **tables})
    click.echo(comparison.markdown(), nl=False)


@click.command(cls=Command)
@click.argument("checkout", metavar="OCTIS_CHECKOUT", type=PATH)
@click.option("--port", type=click.IntRange(1, 65535), default=5000, show_default=True)
@click.option(
    "--state", type=PATH, default="queueManagerState.json", show_default=True, help="The experiment queue's file."
)
def dashboard(checkout: Path, port: int, state: Path) -> None:
    """Start OCTIS's dashboard on this machine only, with ATM and ETM in its list of models.

    OCTIS's wheel lacks the dashboard's pages, so it needs a git clone of OCTIS.
    """
    require_octis()
    from octis_atm.experiments.dashboard import serve

    serve(checkout.resolve(), port, state)


@click.command(cls=Command)
@options.as_json
def info(as_json: bool) -> None:
    """Show versions, and which kernels training will use."""
    import torch

    import octis_atm.training.devices  # noqa: F401  It keeps the threads within a container's quota.
    from octis_atm import _C, ops
    from octis_atm.ops.gpu import TWINS, describe_gpu_path

    try:
        octis = metadata.version("octis")
    except metadata.PackageNotFoundError:
        octis = "not installed (pip install --no-deps octis==1.14.0)"
    active = ops.active_kernels()
    facts = {
        "octis_atm": __version__,
        "python": platform.python_version(),
        "torch": torch.__version__,
        "octis": octis,
        "cpu_path": "PyTorch twins" if active == TWINS else f"compiled kernels ({active})",
        "available": ops.available_kernels(),
        "compiler": _C.compiler,
        "threads": torch.get_num_threads(),
        "gpus": [torch.cuda.get_device_name(gpu) for gpu in range(torch.cuda.device_count())],
        "gpu_path": describe_gpu_path() if torch.cuda.is_available() else "no GPU",
    }
    if as_json:
        return show_json(facts)
    for name, value in facts.items():
        show(f"{name:<10} {', '.join(value) or 'none' if isinstance(value, list) else value}")
