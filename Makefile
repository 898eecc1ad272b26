PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test quick versions lint docs bench calibration

demo: .venv/base
	$(BIN)/nxtrade report -o demo --overwrite

test: .venv/dev
	$(BIN)/pytest -n auto

quick: .venv/dev
	$(BIN)/pytest -n auto -m "not slow"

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
