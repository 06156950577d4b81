# `make run ARGS="--port 9000"` and `make test ARGS="-k robots"` pass ARGS on.
VENV ?= .venv
BIN = $(VENV)/bin
PIP = $(BIN)/python -m pip install --quiet --disable-pip-version-check
PIN = $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
READING = $(wildcard lacewing/reading/*.py lacewing/reading/*/*.py)

.PHONY: run dashboard docs docs-serve test test-quick test-install lint programs requirements

run: programs $(VENV)/.installed
	@exec $(BIN)/lacewing serve $(ARGS)

dashboard: $(VENV)/.installed
	@exec $(BIN)/scrapyd --pidfile= $(ARGS)

# The tests mostly wait for the many processes that they start, which need cached bytecode.
test: programs $(VENV)/.installed-dev
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 5 --dist loadfile $(ARGS)

# Under a minute: reading, link rules, and the basics of the API, the command and the client.
QUICK = sites tests/reading tests/content tests/formats tests/retrieval tests/discovery \
	tests/http_api/test_scrape.py tests/http_api/test_jobs.py tests/command_line/test_one_page.py \
	tests/python_client/test_pages_and_jobs.py
test-quick: programs $(VENV)/.installed-dev
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 3 --dist loadfile $(QUICK) $(ARGS)

# Installs both distributions, as wheels and from the git URL, in clean venvs, and runs them.
test-install: programs $(VENV)/.installed-dev
	$(BIN)/pytest tests/shipping/install_cases.py $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/mypy tests/python_client/typing_cases.py

# Builds the manual into build/manual. A broken link or anchor fails it.
docs: $(VENV)/.installed-dev
	$(BIN)/zensical build --clean --strict

docs-serve: $(VENV)/.installed-dev
	@exec $(BIN)/zensical serve $(ARGS)

programs:
	@sh scripts/setup.sh programs

# Pins what pyproject.toml asks for. Existing pins stay, unless ARGS=--upgrade.
requirements: $(VENV)/.created
	$(PIP) uv
	$(PIN) $(ARGS) pyproject.toml -o requirements.txt
	$(PIN) $(ARGS) pyproject.toml --extra dev -c requirements.txt -o requirements-dev.txt

$(VENV)/.created:
	@sh scripts/setup.sh venv "$(VENV)"
	@touch $@

# Installing compiles part of lacewing/reading/, if that has changed.
$(VENV)/.installed: $(VENV)/.created requirements.txt pyproject.toml $(READING)
	$(PIP) -r requirements.txt -e .
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed requirements-dev.txt
	$(PIP) -r requirements-dev.txt
	@touch $@
