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

# On a GPU machine, with its own $(PYTHON) and no network. docs/operators.md says what it needs.
GPU_TESTS := -m pytest -q tests/ops tests/models -k "cuda or gpu"
gpu: export PYTHONPATH := $(CURDIR):$(CURDIR)/build/site:$(PYTHONPATH)
gpu:
	$(if $(wildcard wheels/*.whl),$(PYTHON) -m pip install -q --no-index --no-deps -U --target build/site wheels/*.whl)
	$(PYTHON) setup.py --quiet build_ext --inplace
	$(PYTHON) -c "import torch; from octis_atm import ops; torch.cuda.init(); ops.select_gpu_kernels('tf32')"
	$(PYTHON) $(GPU_TESTS)
	for tool in memcheck racecheck; do PYTORCH_NO_CUDA_MEMORY_CACHING=1 compute-sanitizer --tool $$tool \
		--error-exitcode 1 --kernel-name kns=octis_atm $(PYTHON) -m pytest -q tests/ops \
		-k "cuda_kernel_equals or tf32" || exit; done
	$(PYTHON) benchmarks/gpu.py $(CORPUS)

clean:
	rm -rf build dist *.egg-info octis_atm/*.so $(VENV)/.installed
