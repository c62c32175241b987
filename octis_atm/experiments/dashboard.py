"""OCTIS's dashboard, with our models in its list and our search behind it."""

import functools
import importlib
import multiprocessing
import signal
import sys
import threading
import types
import typing
from pathlib import Path
from typing import Any

import octis
import torch
from octis.configuration import defaults

from octis_atm.errors import InputError
from octis_atm.experiments.config import DATASETS_FOLDER
from octis_atm.experiments.pools import warm_up
from octis_atm.experiments.search.config import parse_config
from octis_atm.experiments.search.search import run_search
from octis_atm.files import write_text
from octis_atm.plugin import names
from octis_atm.settings import ModelSettings

_TITLES = {
    "atm": "Adversarial Topic Model (ATM)",
    "etm": "Embedded Topic Model (ETM, octis_atm)",
    "nvdm": "Neural Variational Document Model (NVDM)",
}
_METRIC_TITLES = {"TopicQuality": "NPMI x diversity", "BackedQuality": "NPMI x diversity, by backed share"}
_COUNTS = {"num_topics": (2, 200), "num_iterations": (10, 20_000), "num_epochs": (1, 300)}


def describe(settings: type[ModelSettings]) -> dict[str, Any]:
    """The form's fields. A value chosen from the data is a list of choices that starts with "auto"."""
    fields = {}
    for name, default in settings.defaults().items():
        field, values = settings.model_fields[name], _COUNTS.get(name) or settings.usage(name).search
        if name == "preset":
            values = list(typing.get_args(field.annotation))
        if not values:
            continue
        described: dict[str, Any] = {"default_value": default, "description": field.description}
        if isinstance(values, tuple) and default != "auto":
            kind = {"type": "Integer", "step": 1} if field.annotation is int else {"type": "Real"}
            described |= {**kind, "min_value": values[0], "max_value": values[1]}
        else:
            choices = values if isinstance(values, list) else ["auto", *_spread(values, field.annotation)]
            described |= {"type": "Categorical", "possible_values": choices}
        fields[name] = described
    return fields


def _spread(limits: tuple[Any, ...], kind: Any) -> list[Any]:
    low, high = limits[:2]
    steps = [step / 5 for step in range(6)]
    geometric = len(limits) > 2 or kind is int
    return [kind(float(f"{low * (high / low) ** s if geometric else low + (high - low) * s:.2g}")) for s in steps]


def _import_dashboard() -> tuple[Any, Any]:
    sys.path.insert(0, str(Path(octis.__file__).parent / "dashboard"))  # its modules import each other by bare name
    try:
        importlib.import_module("tkinter.filedialog")
    except ImportError:  # only its folder picker needs a screen
        sys.modules["tkinter"] = types.SimpleNamespace(filedialog=None)  # type: ignore[assignment]
    try:
        return importlib.import_module("server"), importlib.import_module("queueManager")
    except ModuleNotFoundError as error:
        raise InputError(f"the dashboard needs {error.name}; install it with: pip install {error.name}") from None
    finally:
        sys.modules["octis"] = octis  # which it replaces with a second copy


def _run_experiment(checkout: Path, threads: int, experiment: dict[str, Any]) -> None:
    torch.set_num_threads(threads)  # the fork left it at one
    try:
        warm_up()
        experiment["path"] = str(Path(experiment["path"]).expanduser().absolute())
        run_search(parse_config(experiment, checkout))
    except Exception as error:  # or the queue would wait for it for ever
        print(f"Experiment {experiment['experimentId']} failed: {error}", file=sys.stderr)
        write_text(Path(experiment["path"], experiment["experimentId"], "error.txt"), f"{error}\n")


def serve(checkout: Path, port: int, state: Path) -> None:
    pages = checkout / "octis" / "dashboard"
    if not ((pages / "templates").is_dir() and (checkout / DATASETS_FOLDER).is_dir()):
        raise InputError(
            f"{checkout} is not a checkout of OCTIS: it lacks octis/dashboard/templates or {DATASETS_FOLDER}"
        )
    for name, model in names.our_models().items():
        if model.Settings.KIND not in _TITLES:
            continue
        defaults.model_hyperparameters[name] = describe(model.Settings)
        defaults.model_descriptions[name] = {
            "name": _TITLES[model.Settings.KIND],
            "citation": model().info()["citation"],
        }
    for name, title in _METRIC_TITLES.items():
        defaults.metric_parameters[name] = {"name": title, "topk": defaults.metric_parameters["Coherence"]["topk"]}

    server, queue = _import_dashboard()
    server.app.template_folder, server.app.static_folder = str(pages / "templates"), str(pages / "static")
    server.fs.path = str(checkout)
    server.fs.scanDatasets = lambda: sorted(
        path.parent.name for path in (checkout / DATASETS_FOLDER).glob("*/corpus.tsv")
    )
    send_file = server.send_file  # Flask has renamed an argument
    server.send_file = lambda *a, attachment_filename, **k: send_file(
        Path(a[0]).absolute(), download_name=attachment_filename, **k
    )
    queue.startExperiment = functools.partial(_run_experiment, checkout, torch.get_num_threads())
    queue.mp = multiprocessing.get_context("fork")  # so that its processes keep these changes
    server.queueManager = queue.QueueManager(str(state.absolute()))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the queue's processes end too
    try:
        from werkzeug.serving import make_server

        listener = make_server("127.0.0.1", port, server.app, threaded=True)
        # Werkzeug has dropped the call that the Close button made.
        server.shutdown_server = lambda: threading.Timer(0.5, listener.shutdown).start()
        print(f"The dashboard is at http://127.0.0.1:{port}", file=sys.stderr, flush=True)
        listener.serve_forever()
    finally:
        server.queueManager.stop()
