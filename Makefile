PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test faults lint requirements screenshots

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

requirements:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/pip install --quiet --editable ".[test,lint,benchmark]"
	echo "# The versions that are tested, for pip's --constraint. Made by: make requirements" > requirements.txt
	build/pins/bin/pip freeze --exclude-editable >> requirements.txt

screenshots: install
	$(BIN)/python -m docs.images.take
