"""OCTIS's dashboard server, on a stand-in checkout whose pages print their data."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import requests
from corpora import wait_until

pytest.importorskip("octis")
pytest.importorskip("flask")

from octis_atm.experiments.dashboard import describe
from octis_atm.settings import MODELS


@pytest.mark.parametrize("settings", MODELS.values())
def test_the_form_avoids_the_dashboards_traps(settings):
    fields = describe(settings)
    assert not [name for name in fields if "name" in name or any(o != name and o.startswith(name) for o in fields)]
    for name, field in fields.items():
        for value in field.get("possible_values") or (field["min_value"], field["max_value"]):
            settings.parse({name: str(value)})


def test_not_a_checkout(cli):
    assert "not a checkout of OCTIS" in cli("dashboard", ".")[2]


def test_an_experiment_shows_the_right_words(folder):
    pages = Path("OCTIS/octis/dashboard/templates")
    pages.mkdir(parents=True)
    (pages / "CreateExperiments.html").write_text('{{ {"models": models, "datasets": datasets} | tojson }}')
    Path("OCTIS/preprocessed_datasets").mkdir()
    Path("OCTIS/preprocessed_datasets/planted").symlink_to(folder)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address, browser = f"http://127.0.0.1:{port}", requests.Session()
    browser.trust_env = False

    def is_up():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([sys.executable, "-m", "octis_atm", "dashboard", "OCTIS", "--port", str(port)]) as server:
        try:
            wait_until(is_up, "the server")
            page = browser.get(f"{address}/CreateExperiments").json()
            assert ({"ATM", "EmbeddedTopicModel", "ETM"} <= set(page["models"]), page["datasets"]) == (
                True,
                ["planted"],
            )
            form = {
                "batchId": "b", "expId": "e", "path": "runs", "dataset": "planted", "model": "EmbeddedTopicModel",
                "iterations": 2, "runs": 1, "surrogateModel": "RF", "n_random_starts": 1, "acquisitionFunction": "EI",
                "model.num_topics": 4, "model.num_epochs": "auto",
                "model.dropout_check": "on", "model.dropout_xminx": 0, "model.dropout_xmaxx": 0.3,
                "metric.Coherence": json.dumps({"texts": "use dataset texts", "topk": "10", "type": "optimize"}),
            }  # fmt: skip
            browser.post(f"{address}/startExperiment", form)
            wait_until(
                lambda: {"convergence.png", "error.txt"} & {p.name for p in Path().glob("runs/e/*")}, "the search"
            )
            wanted = {"batchId": "b", "experimentId": "e", "iteration": 1, "model_run": 0}
            shown = browser.post(f"{address}/getIterationData", json={"data": wanted}).json()["output"]["topics"]
            assert [[word for word, _ in topic[:10]] for topic in shown] == np.load("runs/e/models/1_0.npz")[
                "topics"
            ].tolist()
            assert browser.get(f"{address}/downloadSingleExp", params=wanted).text.startswith("dataset,")
            browser.get(f"{address}/shutdown")
            server.wait(60)
        finally:
            server.terminate()
