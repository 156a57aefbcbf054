PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test faults lint requirements

install: .venv/installed

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.txt --editable ".[test]"
	touch $@

demo: install
	$(BIN)/openrank demo

test: install
	$(BIN)/pytest --numprocesses 2 --ignore tests/faults $(TEST_OPTIONS)

faults: install
	$(BIN)/pytest tests/faults $(TEST_OPTIONS)

lint: install
	$(BIN)/pip install --quiet --constraint requirements.txt --editable ".[lint]"
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	OPENRANK_DATA=.venv/data $(BIN)/mypy
