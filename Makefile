PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
export PATH := $(abspath $(BIN)):$(PATH)

.PHONY: install compiled demo lab book test lint bench bench-against compare mutants diagnosis test-secrets test-slow test-hub test-upgrade
install: $(VENV)/installed

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/textcat demo

lab: install
	$(BIN)/jupyter lab notebooks

book: install
	$(BIN)/textcat book textcat-book

# The tests start hundreds of processes, which may not be allowed to keep what they compile.
compiled: install
	$(BIN)/python -m compileall -q autograde textcat_utils

test: compiled
	$(BIN)/pytest --numprocesses auto --dist loadfile -m "not (slow or hub or elsewhere)"

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/textcat build --check

bench: install
	$(BIN)/python benchmarks/speed.py

bench-against: install
	$(BIN)/python benchmarks/against_commit.py $(FROM)

compare: install
	$(BIN)/python benchmarks/compare_cases.py

mutants: install
	$(BIN)/python benchmarks/mutants.py

diagnosis: install
	$(BIN)/python benchmarks/diagnosis.py

test-slow: compiled
	$(BIN)/pytest --numprocesses auto --dist loadfile -m slow

test-secrets: install
	TEXTCAT_SECRETS=20 $(BIN)/pytest --numprocesses auto tests/authoring/test_independent_answers.py

# Needs root, Chromium and configurable-http-proxy.
test-hub: install
	$(BIN)/pytest -m hub tests/hub/live

test-upgrade: install
	TEXTCAT_UPGRADE_FROM=$(FROM) $(BIN)/pytest -m hub tests/hub/live/upgrade.py

# These three build another system, and CI leaves them out. docs/testing.md says what each needs.
.PHONY: test-gradescope test-colab test-windows
test-gradescope test-colab test-windows: test-%: install
	$(BIN)/pytest --capture=no -m elsewhere tests/elsewhere/test_$*.py
