PYTHON ?= python3
TESTS ?= tests
BIN := .venv/bin

.PHONY: run test test-browser install openapi

run: install
	$(BIN)/nucleate serve --example --data-dir nucleate-data

test: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest $(TESTS) --ignore tests/browser

test-browser: install
	$(BIN)/pytest tests/browser

openapi: install
	$(BIN)/nucleate openapi > openapi/v1.json

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
