PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint bench lock

install: .venv/installed

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

demo: install
	$(BIN)/gc demo

test: install
	$(BIN)/pytest --numprocesses 3 --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m benchmarks

# Needs uv.
lock:
	uv pip compile pyproject.toml --group dev --group browser --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock
