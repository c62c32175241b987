"""Interruptions, full disks, damaged files and other processes."""

import json
import os
import pickle
import signal
import struct
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from corpora import QUICK, python

import octis_atm
from octis_atm import ATM, ETM, InputError, TrainingWarning
from octis_atm.formats import container
from octis_atm.models.catalog import TRAINERS
from octis_atm.training import checkpoint, sharing

SAVED = Path(__file__).parent / "saved"
pytestmark = pytest.mark.filterwarnings("ignore::octis_atm.TrainingWarning")


def at_step(monkeypatch, model, step, action):
    original = TRAINERS[model.Settings.KIND].step

    def step_then_act(trainer):
        original(trainer)
        if trainer.steps_taken == step:
            action()

    monkeypatch.setattr(TRAINERS[model.Settings.KIND], "step", step_then_act)


def lose_power():
    raise SystemError


@pytest.mark.parametrize("stop", ["ctrl-c", "crash"])
@pytest.mark.parametrize(
    ("kind", "options"), [*QUICK.items(), ("etm", {"optimizer": "asgd", "num_epochs": 3, "dropout": 0.2})], ids=str
)
def test_a_checkpoint_resumes_to_the_same_result(kind, options, stop, documents, monkeypatch):
    model = getattr(octis_atm, kind.upper())(num_topics=4, **options)
    with monkeypatch.context() as patch:
        if stop == "crash":
            patch.setattr(checkpoint, "SECONDS_BETWEEN_CHECKPOINTS", 0)
        at_step(patch, model, 2, lose_power if stop == "crash" else lambda: signal.raise_signal(signal.SIGINT))
        with pytest.raises((KeyboardInterrupt, SystemError)):
            model.fit(documents, checkpoint="state")
    if stop == "ctrl-c":
        model.save("so_far.model")
        assert np.isfinite(octis_atm.load("so_far.model").transform(documents)).all()
    at_step(monkeypatch, model, 0, lose_power)  # it must not start again
    resumed = model.fit(documents, checkpoint="state").fitted
    monkeypatch.undo()
    whole = model.set_params(seed=resumed.settings["seed"]).fit(documents).fitted
    np.testing.assert_equal(*((m.arrays(), m.mixture.arrays(), m.history) for m in (resumed, whole)))
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_checkpoint_of_another_fit_is_refused(documents):
    ATM(4, num_iterations=3).fit(documents, checkpoint="state")
    with pytest.raises(InputError, match="another num_topics"):
        ATM(5, num_iterations=3).fit(documents, checkpoint="state")
    with pytest.raises(InputError, match="another corpus"):
        ATM(4, num_iterations=3).fit(documents[1:], checkpoint="state")
    with pytest.raises(InputError, match="holds a checkpoint, not a model"):
        octis_atm.load("state")


@pytest.mark.parametrize("fault", ["full disk", "kill"])
def test_a_failed_save_leaves_the_previous_file(fault):
    Path("news.model").write_bytes(previous := (SAVED / "v1-etm.model").read_bytes())
    done = python(
        """
        import resource, signal, sys
        from octis_atm.fitted import storage
        fitted = storage.load(sys.argv[1])
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if sys.argv[2] == "kill" else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
        storage.save(fitted, "news.model")
        """,
        *(SAVED / "v1-atm.model", fault),
        check=False,
    )
    assert done.returncode == -signal.SIGXFSZ if fault == "kill" else "File too large" in done.stderr
    assert Path("news.model").read_bytes() == previous
    assert fault == "kill" or os.listdir() == ["news.model"]  # noqa: PTH208


@pytest.mark.parametrize("kind", QUICK)
def test_models_saved_in_format_1_open(kind):
    expected = json.loads((SAVED / "v1-expected.json").read_text())
    model = octis_atm.load(SAVED / f"v1-{kind}.model")
    assert model.top_words(3) == expected[kind]["topics"]
    stored = container.read_arrays(SAVED / f"v1-{kind}.model", "model")[1]
    assert np.array_equal(model.word_embeddings_, stored["word_embeddings"])
    assert np.array_equal(model.topic_embeddings_, stored["topic_embeddings"])
    theta = model.transform(expected["texts"])
    if kind == "atm":  # its word votes gave way to the mixture. Topics 0 and 3 are ants, and 1 and 2 dogs
        assert min(theta[0, [0, 3]].sum(), theta[1, [1, 2]].sum()) > 0.85
        np.testing.assert_allclose(theta[2], 0.25)
    else:
        np.testing.assert_allclose(theta, expected[kind]["proportions"], atol=1e-5)
    model.save("again.model")
    assert np.array_equal(octis_atm.load("again.model").transform(expected["texts"]), theta)


@pytest.mark.parametrize("kind", QUICK)
def test_checkpoints_saved_in_format_1_resume(kind, documents, monkeypatch):
    expected = json.loads((SAVED / "v1-checkpoints.json").read_text())[kind]
    Path("state").write_bytes((SAVED / f"v1-{kind}.checkpoint").read_bytes())
    model = getattr(octis_atm, kind.upper())(4, **expected["hyperparameters"])
    at_step(monkeypatch, model, 0, lose_power)  # it must not start again
    last_losses = {name: values[-1] for name, values in model.fit(documents, checkpoint="state").history_.items()}
    assert last_losses == pytest.approx(expected["last_losses"], rel=0.01, abs=1e-4)


def test_a_checkpoint_of_raw_text_in_format_1_resumes(texts, monkeypatch):
    Path("state").write_bytes((SAVED / "v1-text.checkpoint").read_bytes())
    model = ETM(4, 4, t_hidden_size=8, rho_size=8)
    at_step(monkeypatch, model, 0, lose_power)  # it must not start again
    model.fit(
        [f"The {text} bags, and a BAG." if row % 3 == 0 else text for row, text in enumerate(texts)], checkpoint="state"
    )
    assert {"bag", "bags"} <= set(model.vocabulary_)


def test_any_cut_or_changed_byte_is_noticed():
    whole = (SAVED / "v1-atm.model").read_bytes()
    padding = len(whole[: 8 + struct.unpack("<Q", whole[:8])[0]].rstrip(b" "))
    for place in [*range(0, padding, 11), *range(padding + 8, len(whole), 97)]:
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]):
            Path("damaged.model").write_bytes(damaged)
            with pytest.raises(InputError, match=r"damaged\.model"):
                octis_atm.load("damaged.model")


def test_other_files_are_refused(monkeypatch):
    class Trap:
        def __reduce__(self):
            return Path.touch, (Path("sprung"),)

    Path("pickled.model").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(InputError, match="not an octis_atm model"):
        octis_atm.load("pickled.model")
    assert not Path("sprung").exists()
    with pytest.raises(InputError, match="is an ATM, not an ETM"):
        ETM.load(SAVED / "v1-atm.model")
    with monkeypatch.context() as patch:
        model = octis_atm.load(SAVED / "v1-atm.model")
        patch.setattr(container, "FORMAT_VERSION", 3)
        model.save("future.model")
    with pytest.raises(InputError, match=r"format version 3.*upgrade"):
        octis_atm.load("future.model")


def test_a_collapsed_model_says_so(documents):
    with pytest.warns(TrainingWarning, match="collapsed"):
        ATM(6, seed=0, num_iterations=1, settle=False, runs=1, oversampling=1).fit(documents)


def test_atm_divergence_keeps_a_sound_state(documents):
    with pytest.warns(TrainingWarning, match="diverged"):
        model = ATM(4, seed=0, num_iterations=300, generator_lr=1e6, critic_lr=1e6).fit(documents)
    assert np.isfinite(model.components_).all()
    assert np.isfinite(model.word_embeddings_).all()


def test_a_model_too_large_for_the_machine_is_refused():
    words = [[str(number) for number in range(start, start + 1000)] for start in range(0, 2_000_000, 1000)]
    with pytest.raises(InputError, match=r"needs about .* GB"):
        ATM(5000, generator_size=16384, critic_size=16384).fit(words)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_training_in_child_processes_after_the_parent_has(method):
    Path("script.py").write_text(
        """
import multiprocessing, sys
import numpy as np
from octis_atm import ATM, ETM

def fit(model):
    return model.fit_transform(np.random.default_rng(0).poisson(0.1, (300, 2000)))

if __name__ == "__main__":
    models = [ATM(4, seed=0, num_iterations=9, device="cpu"), ETM(4, 2, seed=0, device="cpu")]
    here = [fit(model) for model in models]
    with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
        print(all(map(np.array_equal, here, pool.map_async(fit, models).get(120))))
"""
    )
    code = "import subprocess, sys; sys.exit(subprocess.call([sys.executable, 'script.py', sys.argv[1]]))"
    assert python(code, method).stdout == "True\n"


def test_a_fit_that_is_kept_waiting_gives_up_threads_and_takes_them_back(threads, monkeypatch):
    clock = SimpleNamespace(wall=0.0, work=0.0, monotonic=lambda: clock.wall, thread_time=lambda: clock.work)
    monkeypatch.setattr(sharing, "time", clock)
    threads(4)
    used = []
    with sharing.sharing_cores(True) as adjust:
        for share in (1, 0.5, 0.5, 1, 1, 1, 1, 1, 0.5):
            clock.wall, clock.work = clock.wall + 1, clock.work + share
            adjust()
            used.append(torch.get_num_threads())
    assert (used, torch.get_num_threads()) == ([4, 2, 1, 1, 1, 1, 2, 4, 2], 4)
