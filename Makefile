PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
BENCHMARK ?= crawl

# What the tests need besides Python. Any Java that is already there will do for OpenSearch.
TEST_PACKAGES = chromium chromium-headless-shell curl mariadb-server tesseract-ocr nginx-light postgresql-15 postgresql-doc-15 \
	$(if $(shell command -v java),,default-jre-headless)
# What only the benchmarks need.
BENCHMARK_PACKAGES = apache2-doc debian-handbook git-doc libeigen3-doc libglib2.0-doc mkdocs-doc openjdk-17-doc \
	python-django-doc python3.11-doc sqlite3-doc \
	$(if $(filter formats,$(BENCHMARK)),libreoffice-writer libreoffice-calc libreoffice-impress) \
	$(if $(filter real_software,$(BENCHMARK)),$(REAL_SOFTWARE_PACKAGES))
# With php-cgi and nginx-light there, apt adds neither Apache nor php-fpm, which would run as services.
REAL_SOFTWARE_PACKAGES = php-cgi php-cli php-apcu php-mysql php-sqlite3 mediawiki dokuwiki wordpress \
	wordpress-theme-twentytwentyone $(if $(shell command -v npm),,npm)

.PHONY: demo test quick lint benchmark debian-packages benchmark-packages

# An empty value keeps the demo's pages out of the user's cluster.
EMBEDDED := SEARCHBOT_ELASTICSEARCH_URL=
DEMO_HINT := $(if $(SEARCHBOT_ELASTICSEARCH_URL),$(EMBEDDED) )$(BIN)/searchbot

demo: $(VENV)/installed
	$(EMBEDDED) $(BIN)/python config/demo/serve.py $(BIN)/scrapy crawl site -a profile=demo
	@echo
	$(EMBEDDED) $(BIN)/searchbot search demo compost --limit 3
	@printf '%s\n' '' 'Try next:' \
		'  Narrow the search by a facet:' \
		'    $(DEMO_HINT) search demo compost --facet Section=Forum' \
		'  Open the search page:' \
		'    $(DEMO_HINT) serve demo' \
		'  See which line decided what for one page:' \
		"    $(DEMO_HINT) explain demo $$($(BIN)/python config/demo/serve.py --url)help/composting.html" \
		'  Uncomment the /forum/ line in config/demo/index-name-mapping.txt, then see what would move:' \
		'    $(DEMO_HINT) apply demo --dry-run'

# Each test starts the commands afresh, which is slow where Python is told not to keep compiled modules.
test: debian-packages lint
	$(BIN)/python -m compileall -q searchbot
	$(BIN)/pytest -n 2 $(ARGS)

# For daily work: the rules, extraction, queries and the plainest crawls.
QUICK_TESTS = tests/rules tests/profile tests/extract tests/search tests/indexing tests/cli tests/curation \
	tests/backends/test_contract.py tests/crawl/test_documents.py tests/test_architecture.py tests/test_document.py
quick:
	$(MAKE) test ARGS='$(QUICK_TESTS)'

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict searchbot

benchmark: benchmark-packages $(VENV)/installed-benchmark
	$(BIN)/python -m compileall -q searchbot
	$(BIN)/python -m benchmarks.$(BENCHMARK) $(ARGS)

# As constraints, the pins fix versions without adding packages.
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.txt

$(VENV)/installed: pyproject.toml requirements.txt | $(BIN)/pip
	$(PIP_INSTALL) --editable .
	@touch $@

$(VENV)/installed-dev: pyproject.toml requirements.txt | $(BIN)/pip
	$(PIP_INSTALL) --editable '.[dev]'
	@touch $(VENV)/installed $@

$(VENV)/installed-benchmark: pyproject.toml requirements.txt | $(BIN)/pip
	$(PIP_INSTALL) --editable '.[dev,benchmark]'
	@touch $(VENV)/installed $(VENV)/installed-dev $@

# pip arrives last, so a half-made environment is made again.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "searchbot needs Python 3.11 or newer, but '$(PYTHON) --version' says: $$($(PYTHON) --version 2>&1)"; \
		echo "Name a newer one, as in: make $(MAKECMDGOALS) PYTHON=python3.12"; \
		exit 1; } >&2
	$(PYTHON) -m venv $(VENV)

# Slim container images drop /usr/share/doc, which is all that the documentation packages hold.
APT_INSTALL := apt-get install --yes --no-install-recommends -o 'Dpkg::Options::=--path-include=/usr/share/doc/*'

debian-packages: DEBIAN_PACKAGES = $(TEST_PACKAGES)
benchmark-packages: DEBIAN_PACKAGES = $(TEST_PACKAGES) $(BENCHMARK_PACKAGES)
debian-packages benchmark-packages:
	@missing=; \
	for package in $(DEBIAN_PACKAGES); do \
		dpkg-query --show --showformat='$${Status}' $$package 2>/dev/null | grep -q 'ok installed' \
			|| missing="$$missing $$package"; \
	done; \
	[ -n "$$missing" ] || exit 0; \
	sudo=; [ "$$(id -u)" = 0 ] || sudo='sudo '; \
	echo "Installing Debian packages:$$missing"; \
	command -v apt-get >/dev/null && $${sudo}apt-get update --quiet \
		&& $${sudo}env DEBIAN_FRONTEND=noninteractive $(APT_INSTALL) $$missing || { \
		echo "The tests and benchmarks need packages that could not be installed. On Debian 12, run:"; \
		echo "    $${sudo}apt-get update && $${sudo}$(APT_INSTALL)$$missing"; \
		exit 1; } >&2
