VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
LOCK := requirements.lock
INSTALL := $(BIN)/python -m pip install --quiet --constraint $(LOCK)
PROTOC := $(BIN)/python -m grpc_tools.protoc -Iproto proto/recalld/v1/*.proto

.PHONY: run test bench lint generate lock

run: .venv/has-recalld
	$(BIN)/recalld demo

test: .venv/has-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

# pytest's options go in ARGS, as in `make bench ARGS='--rows 100000 -k search'`.
bench: .venv/has-dev
	$(BIN)/pytest bench/suites $(ARGS)

# mypy checks the benchmarks' adapters against the peers' own types.
lint: .venv/has-dev .venv/has-peers
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	rm -rf build/generated && mkdir -p build/generated
	$(PROTOC) --python_out=build/generated --pyi_out=build/generated
	diff -r -x __init__.py -x __pycache__ engine/recalld/v1 build/generated/recalld/v1 \
		|| { echo 'The generated code is stale. Run `make generate`.' >&2; exit 1; }

generate: .venv/has-dev
	$(PROTOC) --python_out=engine --pyi_out=engine

# Keeps each pin that pyproject.toml still allows. Delete the file first to move them all.
lock: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --universal --python-version $(VERSION) \
		--fork-strategy fewest --no-annotate --custom-compile-command 'make lock' -o $(LOCK)

$(BIN)/python:
	@command -v $(PYTHON) >/dev/null || \
		{ echo 'recalld needs Python $(VERSION). Name one: make PYTHON=/path/to/python' >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/has-recalld: pyproject.toml $(LOCK) | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

.venv/has-dev .venv/has-peers: .venv/has-%: .venv/has-recalld
	$(INSTALL) --editable '.[$*]'
	@touch $@
