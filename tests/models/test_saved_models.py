"""Files in format 2 open whole, and give what they gave when they were saved. `saved/README.md` has the rules."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

import octis_atm
from octis_atm import _mixture
from octis_atm.fitted import expectation
from octis_atm.formats.container import read_arrays

SAVED = Path(__file__).parent / "saved"
EXPECTED = json.loads((SAVED / "v2-expected.json").read_text(encoding="utf-8"))
results_of = runpy.run_path(str(SAVED / "make.py"))["results_of"]


def test_there_is_one_of_each_kind():
    kinds = {octis_atm.load(SAVED / f"v2-{name}.model").fitted.kind for name in EXPECTED}
    assert kinds == set(octis_atm.settings.MODELS)
    assert {path.stem for path in SAVED.glob("v2-*.model")} == {f"v2-{name}" for name in EXPECTED}


@pytest.mark.parametrize("instructions", _mixture.variants)
@pytest.mark.parametrize("name", EXPECTED)
def test_it_gives_its_recorded_results(name, instructions, monkeypatch):
    monkeypatch.setattr(expectation, "kernels", _mixture.variants[instructions])
    exact, close = results_of(octis_atm.load(SAVED / f"v2-{name}.model"), **EXPECTED[name]["input"])
    assert exact == EXPECTED[name]["exact"]
    assert close.keys() == EXPECTED[name]["close"].keys()
    for key, values in close.items():
        np.testing.assert_allclose(values, EXPECTED[name]["close"][key], atol=1e-4, err_msg=key)


@pytest.mark.parametrize("name", EXPECTED)
def test_saving_it_again_loses_nothing(name):
    octis_atm.load(SAVED / f"v2-{name}.model").save("again.model")
    (manifest, arrays), (again, arrays_again) = (
        read_arrays(path, "model") for path in (SAVED / f"v2-{name}.model", "again.model")
    )
    del manifest["written_by"]
    assert manifest["format_version"] == 2
    assert {key: again[key] for key in manifest} == manifest
    np.testing.assert_equal({key: arrays_again[key] for key in arrays}, arrays)


@pytest.mark.parametrize("name", ["atm", "etm", "embeddings", "edited"])
def test_it_can_still_be_updated_edited_and_reported_on(name):
    model, given = octis_atm.load(SAVED / f"v2-{name}.model"), EXPECTED[name]["input"]
    documents = octis_atm.read(given["documents"], embeddings=given["embeddings"])
    assert model.partial_fit(documents).topic_names_ == EXPECTED[name]["exact"]["names"]
    octis_atm.write_report("a.html", model.merge_topics([0, 1]).rename_topics({0: "Both"}), documents)
    assert "Both" in Path("a.html").read_text(encoding="utf-8")
