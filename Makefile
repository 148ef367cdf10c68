PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
DEMO := work_dirs/demo_yolov8n_rfmd

.PHONY: venv demo test lint

venv: .venv/installed

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --only-binary :all: -e ".[dev]"
	touch $@

demo: venv
	$(BIN)/python tools/train.py configs/rfmd/yolov8n_rfmd.py --data demo --epochs 14 --imgsz 224 --optimizer adamw \
		--work-dir $(DEMO) --overwrite
	$(BIN)/python tools/test.py $(DEMO)/best.pth --show-dir $(DEMO)/pictures --overwrite

test: venv
	$(BIN)/python -m pytest -n 2 --dist loadgroup

lint: venv
	$(BIN)/python -m ruff check .
	$(BIN)/python -m ruff format --check .
	$(BIN)/python -m mypy
