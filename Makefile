PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
MEALPY := .venv-mealpy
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

bench: .venv/installed-dev $(MEALPY)/installed
	$(BENCH) kernels tuning serving fleet tables outputs interfaces formats plant

accuracy: .venv/installed-dev
	$(BENCH) fingerprint kinematic monitoring

reproduce: .venv/installed-dev $(MEALPY)/installed
	$(BIN)/python -m benchmarks --write reproduce

resilience: .venv/installed-dev
	$(BENCH) resilience soak

lock:
	uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header \
		--extra dev pyproject.toml -o requirements-dev.lock
	uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header \
		--no-annotate -c requirements-dev.lock pyproject.toml -o requirements.lock

.venv/installed: requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Brinell needs Python 3.11 or later")'
	@echo "Installing into .venv; the first time takes a minute or two."
	$(PYTHON) -m venv .venv
	$(PIP) --require-hashes -r requirements.lock
	$(PIP) --no-deps --editable .
	touch $@

.venv/installed-dev: requirements-dev.lock .venv/installed
	$(PIP) --require-hashes -r requirements-dev.lock
	touch $@

node_modules/installed: package.json
	npm install --silent --no-package-lock --no-audit --no-fund
	touch $@

# mealpy needs an older NumPy than Brinell does.
$(MEALPY)/installed:
	$(PYTHON) -m venv $(MEALPY)
	$(MEALPY)/bin/python -m pip install --quiet mealpy==3.0.3 scikit-learn
	touch $@
