PREFIX ?= /usr/local
# The distribution's own Python, for which scripts/setup installs pytest and the linters.
PYTHON ?= /usr/bin/python3
export PYTHON

DOTNET = NUGET_PACKAGES="$(CURDIR)/.deps/nuget" DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 \
	.deps/sdk/dotnet
CTEST = ctest --output-on-failure --no-tests=error -j 2 --test-dir
PYTEST = $(PYTHON) -m pytest tests -n 2

.PHONY: all demo test test-full test-unit lint format bench install clean
MAKEFLAGS += --no-print-directory

all: build/build.ninja
	@cmake --build build

build/build.ninja:
	@scripts/check-build-tools
	cmake -B build -G Ninja

build/sanitize/build.ninja:
	cmake -B build/sanitize -G Ninja -DJITLEDGER_SANITIZE=ON

demo: setup-demo
	@$(MAKE) all
	$(DOTNET) build examples/Shop -c Release --artifacts-path build/examples \
		--disable-build-servers -v quiet
	rm -rf build/demo-recording
	build/jitledger run --gc -o build/demo-recording -- \
		.deps/sdk/dotnet build/examples/bin/Shop/release/Shop.dll

test: test-unit
	$(PYTEST) -m "not full"

test-full: setup-test-full test-unit
	$(PYTEST)

test-unit: setup-test
	@$(MAKE) build/build.ninja build/sanitize/build.ninja
	cmake --build build --target all unit_tests test_helpers
	cmake --build build/sanitize --target all unit_tests
	$(CTEST) build
	$(CTEST) build/sanitize

lint: setup-lint
	@$(MAKE) all
	scripts/lint

format: setup-lint
	scripts/lint --fix

bench: setup-bench
	@$(MAKE) all
	PYTHONPATH=tests $(PYTHON) -m bench $(ARGS)

install: all
	DESTDIR="$(DESTDIR)" cmake --install build --prefix "$(PREFIX)"

clean:
	rm -rf build

setup-%:
	@scripts/setup $*
