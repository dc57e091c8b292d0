VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# With WRITE=1, a benchmark also puts its figures into docs/.
BENCH := $(BIN)/python -m benchmarks $(if $(WRITE),--write)

.PHONY: run test lint models bench accuracy reproduce resilience lock

run: .venv/installed
	$(BIN)/brinell serve

test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: .venv/installed-dev node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

models: .venv/installed
	$(BIN)/python -m modelling

bench: .venv/installed-dev
	$(BENCH) kernels tuning serving fleet tables outputs interfaces formats plant

accuracy: .venv/installed-dev
	$(BENCH) fingerprint kinematic monitoring

reproduce: .venv/installed-dev
	$(BIN)/python -m benchmarks --write reproduce

resilience: .venv/installed-dev
	$(BENCH) resilience soak

lock:
	uv pip compile --quiet --universal --upgrade --python-version $(VERSION) --generate-hashes --no-header \
		--extra dev pyproject.toml -o requirements-dev.lock
	uv pip compile --quiet --universal --upgrade --python-version $(VERSION) --generate-hashes --no-header \
		--no-annotate -c requirements-dev.lock pyproject.toml -o requirements.lock

.venv/installed: requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14))' || { echo "Brinell needs Python $(VERSION): install it, or set PYTHON to its path."; exit 1; }
	@echo "Installing into .venv; the first time takes a minute or two."
	$(PYTHON) -m venv --clear .venv
	$(PIP) --require-hashes -r requirements.lock
	$(PIP) --no-deps --editable .
	touch $@

.venv/installed-dev: requirements-dev.lock .venv/installed
	$(PIP) --require-hashes -r requirements-dev.lock
	touch $@

node_modules/installed: package.json
	npm install --silent --no-package-lock --no-audit --no-fund
	touch $@
