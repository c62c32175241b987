"""saved/ holds searches that released versions wrote. Never regenerate one."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import octis_atm

pytest.importorskip("octis")

SAVED = Path(__file__).parent / "saved"


def test_a_search_in_format_1_opens_and_goes_on(cli, folder):
    shutil.copytree(SAVED / "v1-search", "v1-search")
    Path("planted").symlink_to(folder)
    config, before = (SAVED / "v1-search.yaml").read_text(), pd.read_csv("v1-search/trials.csv")
    topics = json.loads(Path("v1-search/best.json").read_text())["topics"]
    assert octis_atm.load("v1-search/best.model").top_words() == topics

    Path("search.yaml").write_text(config.replace("trials: 2", "trials: 3"))
    assert cli("search", "search.yaml")[0] == 0
    after = pd.read_csv("v1-search/trials.csv")
    assert after["status"].tolist() == ["ok"] * 3
    pd.testing.assert_frame_equal(after[before.columns][:2], before)
