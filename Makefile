PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: install demo ui test test-services generated bench

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "grb-assets needs Python 3.11 or later; set PYTHON=")'
	$(PYTHON) -m venv .venv
	$(PIP) --editable '.[test]'
	touch $@

.venv/installed-cluster: .venv/installed
	$(PIP) --editable '.[cluster]'
	touch $@

demo: install
	$(BIN)/grb demo

ui: install
	$(BIN)/grb ui

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# Needs PostgreSQL, Redis, Chromium and LaTeX: apt-get install postgresql redis-server chromium texlive-latex-base
test-services: .venv/installed-cluster
	$(BIN)/pytest -m services

generated: install
	$(BIN)/python -m grb_assets.lake.reference > docs/tables.md
	$(BIN)/python -m grb_assets.pipeline.publish.diagram > docs/assets.md
	$(BIN)/python -m grb_assets_tests.pipeline.stored_numbers

bench: install
	$(BIN)/python -m benchmarks $(ONLY)
