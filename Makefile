# Every target installs into .venv just what it needs, at the versions in requirements.txt.
# The tests need onnxruntime, which has no build for a Python newer than that in .python-version.
PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
export PATH := $(CURDIR)/.venv/bin:$(PATH)
BIN := .venv/bin
# `make` takes this file to mean that the extra of that name in pyproject.toml is installed.
HAS := .venv/.has-

.PHONY: book lab check test lint browser handouts homework pdf bench try pins clean

book: $(HAS)book
	$(BIN)/jupyter-book build . --warningiserror --keep-going

lab: $(HAS)lab
	$(BIN)/jupyter lab book/00-welcome.ipynb --notebook-dir=.

# With a worker on every core, further threads only compete.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses=auto --maxprocesses=4 \
	--dist=loadgroup

check: lint
	$(PYTEST) lib tests/test_*.py

test: lint browser book
	$(PYTEST)

lint: $(HAS)test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

browser: $(HAS)test
	$(BIN)/python -m scripts.browser

handouts: $(HAS)lab
	$(BIN)/python -m scripts.handouts

homework: $(HAS)homework
	$(BIN)/python -m homework --seed="$(SEED)" --students="$(STUDENTS)" $(OPTIONS)

pdf: $(HAS)book
	rm -f _build/latex/*.pdf _build/latex/*.tex
	$(BIN)/jupyter-book build . --builder pdflatex --warningiserror --keep-going
	for tex in _build/latex/*.tex; do test -s "$${tex%.tex}.pdf"; done

bench: browser book
	$(BIN)/python -m benchmarks $(ONLY)

# ON is binder, colab or firefox.
try: browser $(if $(filter firefox,$(ON)),book)
	$(BIN)/python -m scripts.elsewhere $(ON)

# UPGRADE=1 moves to the newest versions. Binder gets a subset, and brings its own JupyterLab.
COMPILE := $(BIN)/uv pip compile pyproject.toml --quiet --no-annotate --python-version 3.12 \
	--custom-compile-command "make pins"
pins: $(HAS)pins
	$(COMPILE) --all-extras --universal $(if $(UPGRADE),--upgrade) -o requirements.txt
	$(COMPILE) --python-platform linux -c requirements.txt -o binder/requirements.txt
	grep '^jupyterlab-myst==' requirements.txt >> binder/requirements.txt

# Handouts may hold a student's answers.
clean:
	test ! -d _build || find _build -mindepth 1 -maxdepth 1 ! -name handouts -exec rm -rf {} +

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(HAS)%: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable ".[$*]"
	touch $@
