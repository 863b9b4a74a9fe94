PYTHON ?= python3
BIN := .venv/bin
# The release that the shipped weights and the reference tests were checked with.
TORCH := torch==2.13.0

.PHONY: demo test test-slow lint speed docs

demo: .venv/installed
	$(BIN)/fusionmetrics run --dataset demo

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist loadfile

test-slow: .venv/installed-dev
	$(BIN)/pytest -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-dev
	RENEW_DOCS=1 $(BIN)/pytest tests/docs -k "_tables or tutorial"

speed: .venv/installed-dev
	$(BIN)/pip install --quiet --no-deps piq
	$(BIN)/pytest tests/speed --benchmark-quiet

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(TORCH) --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet $(TORCH) --editable '.[dev]'
	touch $@
