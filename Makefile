PYTHON ?= python3
BIN := .venv/bin

.PHONY: bench install demo test lint

install: .venv/installed

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

demo: install
	@$(BIN)/samestory run examples/news.jsonl

test: install
	$(BIN)/pytest -q

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Some parts only, or at a tenth of the size: make bench BENCH="run floods --quick"
bench: install
	$(BIN)/python -m pip install --quiet --editable ".[bench]"
	$(BIN)/python -m benchmarks.speed $(BENCH)

# The built-in model, from the research data. Some parts only: make model PARTS=words
DATA ?= ../shared/data
.PHONY: model neural test-extras
model: neural
	$(BIN)/python -m benchmarks.default_model $(DATA) $(PARTS)

neural: install
	$(BIN)/python -m pip install --quiet --editable ".[neural]"

test-extras: neural
	$(BIN)/pytest -q tests/extras/test_neural.py
