PYTHON ?= python3
TESTS ?= tests
BIN := .venv/bin
SLOW := tests/cli tests/encoders tests/training tests/api/test_description.py

.PHONY: run test test-slow test-browser test-cluster test-integrations install openapi

run: install
	$(BIN)/nucleate serve --example --data-dir nucleate-data

test: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest $(TESTS) -n 2 --dist loadfile \
		$(addprefix --ignore ,$(SLOW) tests/browser tests/cluster tests/integrations)

test-slow: install
	$(BIN)/pytest $(SLOW) -n 2 --dist loadfile

test-browser: install
	npx --yes @biomejs/biome@2.6.12 ci --error-on-warnings
	$(BIN)/pytest tests/browser -n 2 --dist loadfile

test-cluster: install .tools/cluster/installed
	$(BIN)/pytest tests/cluster

test-integrations: install .tools/integrations/installed
	$(BIN)/pytest tests/integrations

openapi: install
	$(BIN)/nucleate openapi > openapi/v1.json

install: .venv/installed

.venv/installed: pyproject.toml clients/python/pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]' --editable clients/python
	touch $@

.tools/%/installed: tests/install-tools
	tests/install-tools $*
