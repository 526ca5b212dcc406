PREFIX ?= /usr/local
MINUTES ?= 20
# The distribution's own Python, for which scripts/setup installs pytest and the linters.
PYTHON ?= /usr/bin/python3
export PYTHON
# How long `make fuzz` runs each target.
SECONDS = 600

DOTNET = NUGET_PACKAGES="$(CURDIR)/.deps/nuget" DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 \
	.deps/sdk/dotnet
CTEST = ctest --output-on-failure --no-tests=error -j 2 --test-dir
PYTEST = $(PYTHON) -m pytest tests -n 2

# `make package` also builds for the processor that this machine is not.
ifeq ($(shell uname -m),x86_64)
OTHER = arm64
OTHER_PROCESSOR = aarch64
else
OTHER = x64
OTHER_PROCESSOR = x86_64
endif

.PHONY: all cross demo test test-full test-arm64 test-unit fuzz lint format bench soak package install clean
MAKEFLAGS += --no-print-directory

all: build/build.ninja
	@cmake --build build

build/build.ninja:
	@scripts/check-build-tools
	cmake -B build -G Ninja

build/sanitize/build.ninja:
	cmake -B build/sanitize -G Ninja -DJITLEDGER_SANITIZE=ON

cross: setup-package
	@test -f build/$(OTHER)/build.ninja || cmake -B build/$(OTHER) -G Ninja \
		-DCMAKE_TOOLCHAIN_FILE=cmake/cross.cmake -DPROCESSOR=$(OTHER_PROCESSOR)
	cmake --build build/$(OTHER)

demo: setup-demo
	@$(MAKE) all
	$(DOTNET) build examples/Shop -c Release --artifacts-path build/examples \
		--disable-build-servers -v quiet
	rm -rf build/demo-recording
	build/jitledger run --gc -o build/demo-recording -- \
		.deps/sdk/dotnet build/examples/bin/Shop/release/Shop.dll

test: test-unit
	scripts/fuzz brief
	$(PYTEST) -m "not full"

test-full: setup-test-full test-unit
	scripts/fuzz brief
	$(PYTEST)
	@$(MAKE) test-arm64

test-arm64: setup-test-full cross
	@$(MAKE) all
	cmake --build build --target test_helpers
	xargs -d '\n' tests/ports/in-arm64 $(PYTHON) -m pytest -n 2 <tests/ports/arm64_tests.txt

test-unit: setup-test
	@$(MAKE) build/build.ninja build/sanitize/build.ninja
	cmake --build build --target all unit_tests test_helpers
	cmake --build build/sanitize --target all unit_tests
	$(CTEST) build
	$(CTEST) build/sanitize

fuzz: setup-fuzz
	scripts/fuzz $(SECONDS) $(TARGETS)

lint: setup-lint
	@$(MAKE) all
	scripts/lint

format: setup-lint
	scripts/lint --fix

soak: setup-test
	@$(MAKE) all
	@cmake --build build --target test_helpers
	PYTHONPATH=tests $(PYTHON) -m soak --minutes $(MINUTES) $(ARGS)

bench: setup-bench
	@$(MAKE) all
	@cmake --build build --target synthetic_recording other_profiler floor_agent
	PYTHONPATH=tests $(PYTHON) -m bench $(ARGS)

package: cross
	@$(MAKE) all
	rm -rf build/dist
	scripts/package build/dist build build/$(OTHER)

install: all
	DESTDIR="$(DESTDIR)" cmake --install build --prefix "$(PREFIX)"

clean:
	rm -rf build

setup-%:
	@scripts/setup $*
