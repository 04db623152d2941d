PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint format bench bench-quick soak

demo: .venv/ready
	$(BIN)/halvetune plan configs/demo.yaml
	$(BIN)/halvetune run configs/demo.yaml --out runs/demo --fresh

test: lint
	$(BIN)/pytest --numprocesses 2

lint: .venv/ready
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/ready
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

# TABLES names a folder of further tables; see docs/benchmarks.md.
bench: .venv/ready
	$(BIN)/python -m benchmarks $(if $(TABLES),--tables $(TABLES))

bench-quick: .venv/ready
	$(BIN)/python -m benchmarks --quick $(if $(TABLES),--tables $(TABLES))

soak: .venv/ready
	$(BIN)/python -m benchmarks.soak

.venv/ready: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.txt --editable .
	touch $@
