PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 3 --dist worksteal

.PHONY: install demo test test-agents test-browser test-corpus test-cluster chaos lint bench docs lock

install: .venv/installed

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

demo: install
	$(BIN)/gc demo

test: install
	$(PYTEST)

# The real agent CLIs, against a scripted model. See docs/development.md for what each suite needs.
test-agents: install
	tests/agents/run

test-browser: install
	GC_TEST_BROWSER=1 $(BIN)/pytest tests/browser

test-corpus: install
	GC_CORPUS=$(abspath $(CORPUS)) $(PYTEST) tests/corpus

test-cluster: install
	tests/cluster/run

chaos: install
	$(BIN)/python -m tests.chaos --faults 1000

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m benchmarks $(ROWS) $(if $(UPSTREAM),--upstream $(UPSTREAM))

docs: install
	$(BIN)/python -m tools.docs

# Needs uv.
lock:
	uv pip compile pyproject.toml --group dev --group browser --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock
