PYTHON ?= python3
BIN = .venv/bin
# The workers fill the cores, so threads of BLAS would only wait for each other.
PYTEST = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal

.PHONY: demo test quick versions lint docs bench calibration

demo: .venv/base
	$(BIN)/nxtrade report -o demo --overwrite

test: .venv/dev
	$(PYTEST)

quick: .venv/dev
	$(PYTEST) -m "not slow"

versions: .venv/dev
	bash .ci/versions

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/dev
	$(BIN)/zensical build --clean --strict

bench: .venv/dev
	set -e; for script in tests/benchmarks/bench_*.py; do $(BIN)/python $$script; done

calibration: .venv/dev
	$(BIN)/python tests/calibration/table.py --publish

.venv/base: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable ".[dev]"
	touch .venv/base $@
