"""saved/ holds searches that released versions wrote. Never regenerate one."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import octis_atm

pytest.importorskip("octis")

SAVED = Path(__file__).parent / "saved"


@pytest.fixture
def saved(folder):
    shutil.copytree(SAVED / "v1-search", "v1-search")
    Path("planted").symlink_to(folder)
    return (SAVED / "v1-search.yaml").read_text()


def test_a_search_in_format_1_opens_and_goes_on(cli, saved):
    before = pd.read_csv("v1-search/trials.csv")
    topics = json.loads(Path("v1-search/best.json").read_text())["topics"]
    assert octis_atm.load("v1-search/best.model").top_words() == topics

    Path("search.yaml").write_text(saved.replace("trials: 2", "trials: 3"))
    assert cli("search", "search.yaml")[0] == 0
    after = pd.read_csv("v1-search/trials.csv")
    assert after["status"].tolist() == ["ok"] * 3
    pd.testing.assert_frame_equal(after[before.columns][:2], before)


def test_it_keeps_the_search_space_and_objective_that_it_began_with(cli, saved, monkeypatch):
    monkeypatch.setattr("octis_atm.experiments.search.plan.default_space", lambda _: {"leak": (0.0, 0.5)})
    before = json.loads(Path("v1-search/result.json").read_text())
    for trials in (3, 4):  # from format 1, and then from today's
        Path("search.yaml").write_text(saved.replace("trials: 2", f"trials: {trials}\nfinal_runs: 0"))
        assert cli("search", "search.yaml")[0] == 0
        after = json.loads(Path("v1-search/result.json").read_text())
        assert len(after["f_val"]) == trials
        assert (after["search_space"], after["metric_name"]) == (before["search_space"], "TopicQuality")


def test_a_finished_one_keeps_its_best_model(cli, saved):
    Path("search.yaml").write_text(saved)
    status, out, _ = cli("search", "search.yaml")
    assert (status, out.splitlines()[0]) == (0, "Best: trial 1, TopicQuality -0.0208")
    for file in (SAVED / "v1-search").iterdir():
        assert Path("v1-search", file.name).read_bytes() == file.read_bytes()
