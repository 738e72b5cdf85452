# Set-up, demo and checks on a machine with no ROS install. docs/install.md has the other ways to install.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
# uv leaves bytecode out by default, which makes every start slow wherever Python may not write it itself.
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python
PRODUCT := requirements/build.txt requirements/ros-wheels.txt requirements/runtime.txt
# A file's tests stay on one worker, as some files run a whole campaign once for all of them.
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder
# The folders are listed too, so that deleting a message counts as a change.
INTERFACES := $(shell find action cmake compat msg srv) CMakeLists.txt package.xml setup.py

.PHONY: setup demo lint test test-all surface constraints clean

setup: $(VENV)/.warm

# The agent file starts its nodes with python3, which must be that of the environment.
demo: setup
	rm -rf runs/demo
	PATH="$(CURDIR)/$(BIN):$$PATH" anticarla run library/pedestrians --agent examples/ros_stack/agent_without_launch.yaml \
		--sampler halton --tests 14 --out runs/demo

lint: setup $(VENV)/.tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(PYTEST) -m "not slow"

test-all: test
	$(PYTEST) -m slow

# Writes additions to the public surface into test/surface.txt. It keeps whatever has gone missing.
surface: setup $(VENV)/.tools
	$(BIN)/python test/surface.py

# Pins what requirements/ has gained, for every supported Python, and keeps the other pins.
constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.10 --no-header --no-annotate \
		$(PRODUCT) requirements/dev.txt requirements/bench.txt --output-file constraints.txt
	$(BIN)/uv pip compile --quiet --universal --python-version 3.10 --no-header --no-annotate \
		requirements/colcon.in --output-file requirements/colcon.lock

clean:
	rm -rf $(VENV) build *.egg-info

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 10) <= sys.version_info < (3, 13) else \
		"anticarla needs Python 3.10 to 3.12: run make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt uv

$(VENV)/.dependencies: $(PRODUCT) constraints.txt | $(BIN)/uv
	$(INSTALL) --constraint constraints.txt $(PRODUCT:%=--requirement %)
	touch $@

$(VENV)/.tools: requirements/dev.txt constraints.txt | $(VENV)/.dependencies
	$(INSTALL) --constraint constraints.txt --requirement requirements/dev.txt
	touch $@

# Editable, so a change to Python needs no rebuild.
$(VENV)/.package: $(INTERFACES) | $(VENV)/.dependencies
	@echo "Building the ROS interfaces; the first time takes a few minutes."
	$(INSTALL) --no-deps --no-build-isolation --reinstall --editable .
	touch $@

# One test compiles the sensors and converts the bundled town, so that no later one has to.
$(VENV)/.warm: | $(VENV)/.package
	$(BIN)/python -m compileall -q anticarla_ros
	rm -rf build/warm-up && mkdir -p build
	$(BIN)/anticarla run --in-process --tests 1 --out build/warm-up >build/warm-up.log 2>&1 \
		|| { cat build/warm-up.log; false; }
	touch $@
