BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal
PYTHONS := python3.15 python3.14 python3.13 python3.12 python3.11 python3 python

.PHONY: demo test test-postgresql test-slow bench lint screenshots pins

demo: .venv/installed-app
	$(BIN)/goldsmith serve --demo $(ARGS)

test: .venv/installed-test
	$(PYTEST) -m 'not slow and not long' $(ARGS)

test-postgresql: .venv/installed-test
	$(BIN)/python -m tests.on_postgresql $(PYTEST) -m 'not slow' $(ARGS)

test-slow: .venv/installed-test
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder -m 'slow or long' $(ARGS)

bench: .venv/installed-test
	$(BIN)/python -m benchmarks.server $(ARGS)

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/goldsmith makemigrations --check --dry-run

screenshots: .venv/installed-test
	$(BIN)/python -m docs.screenshots

pins:
	uv pip compile --quiet --upgrade --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml --output-file constraints.txt

PACKAGE_app := .
PACKAGE_test := .[test]
PACKAGE_lint := .[lint]

.venv/installed-%: pyproject.toml client/pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv"
	@if command -v uv >/dev/null; then \
		uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt --editable '$(PACKAGE_$*)' --editable ./client; \
	else \
		$(BIN)/python -m ensurepip >/dev/null && \
		$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '$(PACKAGE_$*)' --editable ./client; \
	fi
	@touch $@

$(BIN)/python:
	@if command -v uv >/dev/null; then exec uv venv --quiet --python '>=3.11' .venv; fi; \
	for python in $(PYTHONS); do \
		$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || continue; \
		newest=$${newest:-$$python}; \
		$$python -c 'import ensurepip, venv' 2>/dev/null && exec $$python -m venv .venv; \
	done; \
	if [ -n "$$newest" ]; then \
		echo "$$newest has no venv module. Install it (on Debian or Ubuntu: apt install $$newest-venv), or install uv." >&2; \
	else \
		echo "Goldsmith needs Python 3.11 or newer. Install it, or install uv, which brings its own." >&2; \
	fi; \
	exit 1
