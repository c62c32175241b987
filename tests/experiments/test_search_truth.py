"""What a search reports is so."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

pytest.importorskip("octis")

import octis_atm
from octis_atm.experiments.runs import Run
from octis_atm.experiments.search.config import Config, read_config
from octis_atm.experiments.search.finals import Finals
from octis_atm.experiments.search.journal import Trial
from octis_atm.experiments.search.plan import Plan
from octis_atm.experiments.search.proposals import Proposer
from octis_atm.experiments.search.record import Record
from octis_atm.metrics import BackedQuality


def best():
    return json.loads(Path("out/best.json").read_text())


def test_best_json_reproduces_best_model(cli, write):
    write(objective=None, metrics=["Steadiness"], use_partitions=False, trials=2)
    status, out, _ = cli("search", "search.yaml")
    recipe, saved = best(), octis_atm.load("out/best.model")
    assert (status, f"BackedQuality {recipe['score']:.4f} ±" in out) == (0, True)
    assert recipe["score"] == np.mean(recipe["scores"])
    assert len(set(recipe["scores"])) == 4
    assert 0 < recipe["metrics"]["0_Steadiness"] <= 1

    dataset = octis_atm.load_dataset(recipe["dataset"])
    for model in (octis_atm.ETM(**recipe["hyperparameters"]), octis_atm.ETM(**saved.get_params())):
        assert BackedQuality(dataset).score(model.train_model(dataset)) == recipe["model_score"]
        np.testing.assert_array_equal(model.components_, saved.components_)

    written = Path("out/best.model").stat().st_mtime_ns
    assert cli("search", "search.yaml")[1] == out
    assert Path("out/best.model").stat().st_mtime_ns == written


def test_it_says_when_nothing_beats_the_defaults(cli, write):
    write(
        hyperparameters={"num_topics": 4, "start": "random", "settle": False},
        search_space={"lr": [1e-9, 1e-8]},
        trials=9,
        runs=1,
    )
    _, out, error = cli("search", "search.yaml")
    assert "No trial beat the defaults" in out
    assert (best()["trial"], "lr" in best()["hyperparameters"]) == (None, False)
    assert "no more choices" in error
    assert sorted(pd.read_csv("out/trials.csv")["lr"]) == [1e-9, 1e-8]
    assert pd.read_csv("out/finalists.csv").query("chosen")["trial"].tolist() == ["defaults"]


def test_a_real_gain_is_found(cli, write):
    objective = {"name": "Perplexity", "partition": "val"}
    fixed = {"num_topics": 4, "start": "random", "settle": False, "num_epochs": 8}
    write(hyperparameters=fixed, search_space={"lr": [1e-9, 0.05]}, objective=objective, runs=1, final_runs=4)
    assert "It beat the defaults" in cli("search", "search.yaml")[1]
    assert best()["hyperparameters"]["lr"] == 0.05
    assert best()["score"] < best()["defaults_score"]


def test_luck_seldom_wins_and_no_seed_serves_twice(write, monkeypatch):
    record = Record(Plan(read_config(Path(write(finalists=3, final_runs=5, metrics=[])))))
    monkeypatch.setattr(record, "save", lambda: None)
    finals, rng = Finals(record), np.random.default_rng(0)
    seeds = [seed for round in ("trials", "choice", "report") for seed in finals.seeds(round)]
    assert len(set(seeds)) == len(seeds) == 2 + 5 + 10
    record.trials.update({n: Trial(hyperparameters={"lr": n}, scores=[[0]], seconds=1) for n in range(3)})

    def winners(gain):
        for _ in range(200):
            for candidate in (None, 0, 1, 2):
                finals.add("choice", candidate, [Run([s]) for s in rng.normal(gain * (candidate == 2), 1, 5)])
            yield finals.winner()

    assert list(winners(0)).count(None) >= 190
    assert list(winners(4)).count(2) >= 190


@settings(max_examples=12)
@given(st.sampled_from(["GP", "RS", "ET"]), st.sampled_from(["LCB", "EI", "PI"]), st.integers(0, 99))
def test_no_trial_is_repeated(surrogate, acquisition, seed):
    config = Config(dataset="any", output="any", surrogate=surrogate, acquisition=acquisition, seed=seed)
    proposer, tried = Proposer({"kind": ["auto", 0.5], "size": (1, 3), "flag": [True]}, config), []
    while point := proposer.propose(tried, [trial["size"] for trial in tried] * (len(tried) > 3 and surrogate != "RS")):
        tried.append(point)
    assert sorted((str(t["kind"]), t["size"]) for t in tried) == [(k, n) for k in ("0.5", "auto") for n in (1, 2, 3)]


def test_proposals_close_in_on_the_optimum():
    proposer, tried = Proposer({"rate": (1e-4, 1.0, "log")}, Config(dataset="any", output="any")), []
    for number in range(10):
        tried.append(proposer.propose(tried, [(np.log10(t["rate"]) + 3) ** 2 for t in tried] * (number > 3)))
    assert np.median([abs(np.log10(trial["rate"]) + 3) for trial in tried[-3:]]) < 0.3
