# `make demo` and `make test` install whatever is missing, and say so.
UV := $(shell command -v uv 2>/dev/null || echo .tools/bin/uv)

# Where Homebrew keeps Pango. macOS drops this variable from the shells that make starts.
ifeq ($(shell uname -s),Darwin)
RUN := $(UV) run env DYLD_FALLBACK_LIBRARY_PATH=/opt/homebrew/lib:/usr/local/lib:/usr/lib
else
RUN := $(UV) run
endif

.PHONY: demo test lint lowest reference setup

demo: setup
	@$(RUN) edgesieve demo

test: setup
	$(RUN) pytest -n 2 --dist loadgroup

lint: setup
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	@rm -rf build/typecheck && mkdir -p build/typecheck/edgesieve
	@cd build/typecheck/edgesieve && ln -s $(addprefix ../../../,$(wildcard src/edgesieve/*) flows tasks schemas reports) .
	$(RUN) mypy

# After a change to a setting or a public docstring.
reference: setup
	$(RUN) python -m scripts.reference

# The demo at the lowest declared versions. Outside the checkout, its pinned versions do not apply.
lowest: setup
	folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && cd "$$folder" && \
	$(abspath $(UV)) venv --python 3.11 && \
	$(abspath $(UV)) pip install --compile-bytecode --resolution lowest-direct --editable "$(CURDIR)[dask]" && \
	.venv/bin/edgesieve demo

setup:
	@command -v $(UV) >/dev/null || sh scripts/install-uv.sh
	@echo "Installing any missing Python packages into .venv"
	@$(UV) sync
	@$(RUN) python -c "import weasyprint" >/dev/null 2>&1 || sh scripts/install-pango.sh
