from contextlib import closing
from pathlib import Path

import pytest
import torch
from corpora import needs_gpu, python

from octis_atm import ATM, InputError
from octis_atm.experiments.hyperparameters import gpus_wanted
from octis_atm.experiments.pools import gpu_numbers, open_pool, share_out


def test_the_pool_runs_any_job_without_octis():
    Path("octis.py").write_text("raise ImportError('hidden')")
    code = """
        import contextlib, functools
        from octis_atm.experiments.pools import open_pool
        with contextlib.closing(open_pool(functools.partial(pow, 2), 2, 2, gpus=())) as pool:
            print([future.result() for future in [pool.submit(3), pool.submit(10)]])
    """
    assert python(code).stdout == "[8, 1024]\n"


def test_a_model_gets_only_the_gpus_that_it_names(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    for device, numbers in {"auto": [], "cpu": [], "cuda": [0, 1, 2], "CUDA:0": [0], "cuda:1": [1]}.items():
        assert gpu_numbers(gpus_wanted(ATM(device=device), local=True)) == numbers
    with pytest.raises(InputError, match="finds 3 CUDA GPUs"):
        gpus_wanted(ATM(device="cuda:3"), local=True)
    with pytest.raises(InputError, match="Ray chooses"):
        gpus_wanted(ATM(device="cuda:1"), local=False)


def test_cores_and_gpus_are_shared_out():
    assert share_out(16, [], most_runs=5, workers=None) == [(3, None)] * 5
    assert share_out(2, [], most_runs=9, workers=None) == [(1, None)] * 2
    assert share_out(16, [], most_runs=5, workers=None, threads=4) == [(4, None)] * 4
    assert share_out(16, [1], most_runs=9, workers=None) == [(4, 1)] * 4
    assert share_out(2, [1], most_runs=9, workers=None) == [(1, 1)] * 2
    assert share_out(16, [1], most_runs=9, workers=1) == [(16, 1)]
    assert share_out(16, [0, 2], most_runs=9, workers=None) == [(2, 0), (2, 2)] * 4


def test_a_worker_sees_the_same_gpus_as_its_parent():
    Path("two_gpus.py").write_text(
        "import os, torch\n"
        "torch.cuda.device_count, chosen = lambda: 2, []\n"
        "torch.cuda.set_device = chosen.append\n"
        "def view(): return chosen, os.environ['CUDA_VISIBLE_DEVICES']"
    )
    code = """
        import contextlib, os, two_gpus
        from octis_atm.experiments import pools
        pools._PRELOADED = ["two_gpus"]
        pools.warm_up()
        os.environ["CUDA_VISIBLE_DEVICES"] = "4,7"
        with contextlib.closing(pools.open_pool(two_gpus.view, 1, None, {"cuda:1"})) as pool:
            print(pool.submit().result())
    """
    assert python(code).stdout == "([1], '4,7')\n"


@needs_gpu
def test_workers_train_on_the_last_gpu(documents):
    last = torch.cuda.device_count() - 1

    def job():
        ATM(4, num_iterations=5, device=f"cuda:{last}", progress=False).fit(documents)
        return torch.cuda.current_device(), torch.cuda.max_memory_allocated(last) > 0

    with closing(open_pool(job, 2, 2, {f"cuda:{last}"})) as pool:
        assert [future.result() for future in (pool.submit(), pool.submit())] == [(last, True)] * 2
