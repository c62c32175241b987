PYTHON ?= python3
VENV ?= .venv
# The release that the tests and benchmarks use. Any torch from 2.10 works.
TORCH ?= torch==2.13.0
CORPUS ?= wiki

BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet
SOURCES := setup.py $(shell find csrc -type f)

.PHONY: demo test lint generate corpora install sanitize gpu clean

demo: install
	$(BIN)/python examples/demo.py

test: install
	$(BIN)/python -m pytest $(TESTS)

lint: install
	$(PIP) ruff mypy types-PyYAML import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

corpora: install
	$(BIN)/python benchmarks/public_corpora --output "$(or $(OCTIS_ATM_DATA),data)"

# The files that derive from the settings' declarations and the docstrings.
generate: install
	$(BIN)/python tools/generate.py

install: $(VENV)/.installed

$(VENV)/.tools:
	$(PYTHON) -m venv $(VENV)
	$(PIP) $(TORCH) numpy "setuptools>=77" wheel pybind11 ninja
	touch $@

# Without isolation, which would download a second torch for its headers.
$(VENV)/.installed: $(VENV)/.tools pyproject.toml $(SOURCES)
	$(PIP) --no-build-isolation --no-warn-conflicts --editable ".[test,documents,japanese,korean,thai]"
	$(PIP) --no-deps octis==1.14.0
	touch $@

# The compiled code's tests under AddressSanitizer and UBSan, on a copy of the package. Needs GCC.
sanitize: install
	rm -rf build/sanitize
	OCTIS_ATM_SANITIZE=1 $(BIN)/python setup.py --quiet build --build-base build/sanitize \
		--build-lib build/sanitize/lib > /dev/null
	cd build/sanitize/lib && ASAN_OPTIONS=detect_leaks=0 \
		LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" \
		$(abspath $(BIN))/python -m pytest --capture=sys \
		$(abspath tests/ops tests/text/test_tokens.py tests/metrics/test_measures.py \
		tests/fitted/test_mixture.py tests/corpus/test_copies.py)

# These are for a GPU machine, with its own $(PYTHON) and no network. docs/operators.md explains it.
GPU_STAGES := gpu-test gpu-sanitize gpu-speed gpu-profile gpu-quality gpu-scaling
# What the stages need beyond a usual image for machine learning, and pydantic.
GPU_WHEELS ?= gensim smart_open scikit-optimize pyaml octis==1.14.0
GPU_PYTHON_VERSION ?= 3.12
DEVICE ?= cuda
ON_GPU := PYTHONUNBUFFERED=1 PYTHONPATH=$(CURDIR):$(CURDIR)/build/site$(if $(PYTHONPATH),:$(PYTHONPATH))
DOWNLOAD := $(PYTHON) -m pip download --quiet --dest wheels --only-binary=:all: --python-version $(GPU_PYTHON_VERSION) \
	--platform manylinux_2_28_x86_64 --platform manylinux2014_x86_64

.PHONY: gpu-wheels gpu-build $(GPU_STAGES)

gpu: $(GPU_STAGES)

# Run this one beforehand, where there is a network. Only pydantic brings its dependencies along.
gpu-wheels:
	rm -rf wheels
	$(DOWNLOAD) pydantic
	$(DOWNLOAD) --no-deps $(GPU_WHEELS)

build/site: $(wildcard wheels/*.whl)
	mkdir -p $@
	$(if $^,$(PYTHON) -m pip install --quiet --no-index --no-deps --no-compile --upgrade --target $@ $^)
	touch $@

build/gpu-built: $(SOURCES) | build/site
	$(ON_GPU) OCTIS_ATM_CUDA_ARCH=native $(PYTHON) setup.py --quiet build_ext --inplace > build/gpu.log \
		|| (tail -n 40 build/gpu.log; false)
	$(ON_GPU) $(PYTHON) -c "from octis_atm import ops; ops.select_gpu_kernels('tf32')"
	touch $@

# Without a GPU every test would be skipped, and so pass.
gpu-build: build/gpu-built
	$(PYTHON) -c "import torch; print(torch.zeros(1, device='$(DEVICE)').device, torch.__version__)"

gpu-test: gpu-build
	$(ON_GPU) OMP_NUM_THREADS=2 $(PYTHON) -m pytest -q --tb=short --numprocesses=logical --maxprocesses=8 \
		tests/ops tests/models tests/experiments/test_pools.py -k "$(DEVICE) or gpu"

gpu-sanitize: gpu-build
	for tool in memcheck racecheck; do $(ON_GPU) PYTORCH_NO_CUDA_MEMORY_CACHING=1 compute-sanitizer --tool $$tool \
		--error-exitcode 1 --kernel-name kns=octis_atm $(PYTHON) -m pytest -q tests/ops/test_gpu.py \
		-k edge_shapes || exit; done

gpu-speed gpu-profile gpu-quality gpu-scaling: gpu-%: gpu-build
	$(ON_GPU) $(PYTHON) benchmarks/gpu.py $* --corpus $(CORPUS) --device $(DEVICE)

clean:
	rm -rf build dist *.egg-info octis_atm/*.so $(VENV)/.installed
