# Sets up .venv and calls figtrack's own commands. `make eval DATASET=davis SPLIT=val TRACKERS=amct`
PYTHON ?= python3
VENV ?= .venv
EXTRAS ?=
BIN := $(VENV)/bin

# Values reach the shell through the environment, so spaces and quotes in them stay text.
export DATASET ROOT SPLIT SEQUENCES TRACKERS INIT JOBS
option = $(if $(value $(1)),--$(2) "$$$(1)")
DATA = $(call option,DATASET,dataset) $(call option,ROOT,root) $(call option,SPLIT,split) \
       $(call option,SEQUENCES,sequences) $(call option,TRACKERS,trackers)
RUN = $(DATA) $(call option,INIT,init) $(call option,JOBS,jobs)

INSTALLED := $(VENV)/.installed-$(or $(EXTRAS),base)
DEVELOPING := $(VENV)/.installed-dev
VOS := $(VENV)/vos-benchmark

.PHONY: eval tables regress bench test lint install

eval: $(INSTALLED)
	@$(BIN)/figtrack eval $(RUN) $(if $(ROOT),,--download) $(ARGS)

tables: $(INSTALLED)
	@$(BIN)/figtrack tables $(call option,JOBS,jobs) $(ARGS)

regress: $(INSTALLED)
	@$(BIN)/figtrack regress $(RUN) $(ARGS)

bench: $(INSTALLED) $(VOS)/.installed
	@$(BIN)/figtrack bench $(DATA) --vos-python $(VOS)/bin/python $(ARGS)

test: $(INSTALLED) $(DEVELOPING)
	$(BIN)/pytest --numprocesses auto --dist worksteal $(ARGS)

# mypy and the import checker do not follow the package mapping, so they get a tree laid out as installed.
lint: $(DEVELOPING)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/lint && mkdir -p build/lint/figtrack
	cp -pR src/figtrack/* core datasets experiments metrics trackers build/lint/figtrack
	cd build/lint && $(abspath $(BIN))/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache figtrack
	cd build/lint && $(abspath $(BIN))/lint-imports --no-cache ../../pyproject.toml

install: $(INSTALLED)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "figtrack needs Python 3.11 or later: set PYTHON=")'
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }

$(sort $(INSTALLED) $(DEVELOPING)): $(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.$(if $(filter base,$*),,[$*])'
	@touch $@

# The scorer that `make bench` compares with, given the OpenCV that needs no display.
$(VOS)/.installed: | $(BIN)/python
	$(PYTHON) -m venv $(VOS)
	$(VOS)/bin/python -m pip install --quiet numpy opencv-python-headless pillow scikit-image tqdm
	$(VOS)/bin/python -m pip install --quiet --no-deps vos-benchmark
	@touch $@
