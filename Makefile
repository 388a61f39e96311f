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

# With the table of what each kind of clue adds: make accuracy ACCURACY=--ablation
.PHONY: accuracy
accuracy: install
	$(BIN)/python -m benchmarks.accuracy $(DATA) $(ACCURACY)

# The built-in model, from the research data. Some parts only: make model PARTS=words
DATA ?= ../shared/data
.PHONY: model neural test-extras
model: neural
	$(BIN)/python -m benchmarks.default_model $(DATA) $(PARTS)

neural: install
	$(BIN)/python -m pip install --quiet --editable ".[neural]"

test-extras: neural
	$(BIN)/pytest -q tests/extras/test_neural.py
	$(PYTHON) -m venv .venv/hanlp
	.venv/hanlp/bin/python -m pip install --quiet --editable ".[hanlp]" pytest
	.venv/hanlp/bin/pytest -q tests/extras/test_hanlp.py

.PHONY: services services-stop test-services faults

services: install
	@$(BIN)/python -m services start

services-stop: install
	@$(BIN)/python -m services stop

test-services: install
	$(BIN)/pytest -q tests/services

# The fault tests at full size and with default timeouts. FAULT_ARTICLES names files that hold 21,000 real articles.
FAULT_ARTICLES ?= $(addprefix $(DATA)/corpus/,en-wire.jsonl.gz zh-articles.jsonl.gz zh-flashes.jsonl.gz)
faults: install
	FAULT_ARTICLES="$(FAULT_ARTICLES)" $(BIN)/pytest -v -s tests/services/test_faults.py

# These drive the page in a browser. They need Chromium on the PATH; on Debian, apt-get install chromium
.PHONY: browser test-page bench-page
browser: install
	$(BIN)/python -c "import PIL, playwright" 2>/dev/null || $(BIN)/python -m pip install --quiet --editable ".[browser]"

test-page: browser
	$(BIN)/pytest -q tests/page

bench-page: browser
	$(BIN)/python -m benchmarks.page $(DATA)
