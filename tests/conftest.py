import os
import signal
from pathlib import Path

import pytest
import torch
from corpora import needs_gpu, needs_gpu_kernels, planted, write_folder
from hypothesis import HealthCheck, settings

from octis_atm import ops

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(params=ops.available_kernels())
def kernels(request):
    """Runs the test on the twins and on every instruction set that this CPU has."""
    with ops.using_kernels(request.param):
        yield request.param


@pytest.fixture(
    params=["cpu", pytest.param("cuda-twins", marks=needs_gpu), pytest.param("cuda-kernels", marks=needs_gpu_kernels)]
)
def device(request):
    with ops.using_gpu_kernels("float32" if request.param == "cuda-kernels" else "torch"):
        yield request.param.partition("-")[0]


@pytest.fixture
def threads():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


@pytest.fixture(autouse=True, scope="session")
def hear_ctrl_c():
    """A job started in the background inherits a deaf ear, and would pass it on."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def scratch_folders(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("OCTIS_ATM_DATA"):
        pytest.skip("OCTIS_ATM_DATA does not name a folder of corpora")
    return Path(os.environ["OCTIS_ATM_DATA"])


@pytest.fixture(scope="session")
def documents():
    return planted()[0]


@pytest.fixture(scope="session")
def texts(documents):
    return [" ".join(tokens) for tokens in documents]


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return write_folder(tmp_path_factory.mktemp("planted"), *planted())


@pytest.fixture(scope="session")
def dataset(folder):
    dataset = pytest.importorskip("octis.dataset.dataset").Dataset()
    dataset.load_custom_dataset_from_folder(str(folder))
    return dataset


@pytest.fixture
def cli(capfd):
    """Runs the command in this process, and returns its exit code, output and errors."""
    from octis_atm.cli import main

    def run(*arguments):
        capfd.readouterr()
        status = main(list(map(str, arguments)))
        return status, *capfd.readouterr()

    return run
