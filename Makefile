PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/sclang run specs/multiple_baseline.sc

test: .venv/installed-test
	$(BIN)/python -m pytest -q -n auto

lint: .venv/installed-lint .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -e .
	$(BIN)/python -m compileall -q sclang
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/python -m pip install -q -e ".[$*]"
	touch $@
