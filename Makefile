PYTHON ?= python3
BIN := .venv/bin
LOWEST ?= .venv-lowest
PYTEST_ARGS ?= --numprocesses 2

.PHONY: demo test test-install test-lowest lint format bench bench-quick replay soak oracle

demo: .venv/ready
	$(BIN)/halvetune plan configs/demo.yaml
	$(BIN)/halvetune run configs/demo.yaml --out runs/demo --fresh

test: lint
	$(BIN)/pytest $(PYTEST_ARGS)

oracle: .venv/ready
	ORACLE=all $(BIN)/pytest tests/oracle tests/live/peer_suite.py $(PYTEST_ARGS)

test-install: .venv/ready
	$(BIN)/pytest tests/install.py

# Old libraries call what newer ones beside them have deprecated.
test-lowest: $(LOWEST)/ready
	PYTHONWARNINGS=ignore::DeprecationWarning,ignore::FutureWarning \
		$(LOWEST)/bin/pytest --override-ini filterwarnings= $(PYTEST_ARGS)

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

replay: .venv/ready
	$(BIN)/python -m benchmarks.replay $(if $(TABLES),--tables $(TABLES))

bench-quick: .venv/ready
	$(BIN)/python -m benchmarks --quick $(if $(TABLES),--tables $(TABLES))

soak: .venv/ready
	$(BIN)/python -m benchmarks.soak

.venv/ready: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.txt --editable .
	touch $@

$(LOWEST)/ready: pyproject.toml | .venv/ready
	$(BIN)/uv venv --quiet --clear --python 3.11 $(LOWEST)
	$(BIN)/uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct --extra dask \
		pyproject.toml --output-file $(LOWEST)/lowest.txt
	$(BIN)/uv pip install --quiet --python $(LOWEST) --requirement $(LOWEST)/lowest.txt \
		--group test --editable .
	touch $@
