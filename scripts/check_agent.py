"""Checks that the agent can be loaded, harmlessly, into any process that .NET can run in."""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ENTRY_POINT = "DllGetClassObject"
NEWEST_GLIBC = (2, 23)
PART_OF_GLIBC = re.compile(r"libc\.so\.6|libpthread\.so\.0|libdl\.so\.2|ld-linux[\w-]*\.so\.\d")
ENDS_OR_PRINTS = {
    *("exit", "_exit", "_Exit", "quick_exit", "abort", "__assert_fail"),
    *("printf", "__printf_chk", "puts", "putchar", "perror", "stdout", "stderr"),
}


def inspect(*command: str | Path) -> str:
    environment = {**os.environ, "LC_ALL": "C"}
    return subprocess.run(
        command, env=environment, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def dynamic_symbols(library: Path, which: str) -> list[str]:
    return inspect("nm", "--dynamic", "--format=just-symbols", which, library).split()


def is_old_enough(version: str) -> bool:
    match = re.fullmatch(r"GLIBC_([\d.]+)", version)
    return match is not None and tuple(map(int, match[1].split("."))) <= NEWEST_GLIBC


def symbol_faults(library: Path) -> Iterator[str]:
    exports = dynamic_symbols(library, "--defined-only")
    if exports != [ENTRY_POINT]:
        yield f"must export only {ENTRY_POINT}, but exports: {' '.join(exports) or 'nothing'}"

    imports = [symbol.partition("@") for symbol in dynamic_symbols(library, "--undefined-only")]
    for name in sorted(ENDS_OR_PRINTS.intersection(name for name, _, _ in imports)):
        yield f"uses {name}, but must never print or end the process"
    # Read apart from the symbols, because the linker can demand a version that no symbol has.
    for version in re.findall(r"Name: (\S+)\s+Flags", inspect("readelf", "-W", "-V", library)):
        if not is_old_enough(version):
            users = " ".join(name for name, _, needed in imports if needed == version)
            yield f"needs {version} for {users or 'its loader'}; see src/os/glibc.h"


def loading_faults(library: Path) -> Iterator[str]:
    headers = inspect("readelf", "-W", "--dynamic", "--program-headers", library)
    for needed in re.findall(r"\(NEEDED\).*\[(.*)\]", headers):
        if not PART_OF_GLIBC.fullmatch(needed):
            yield f"needs {needed}, which the recorded machine may lack"
    if not re.search(r"\(FLAGS_1\).*NODELETE", headers):
        yield "can be unloaded while threads still call it; link with -z nodelete"
    if not re.search(r"\(FLAGS_1\).*\bNOW\b", headers):
        yield "would load where a function is missing, and then crash the program; link with -z now"
    if not re.search(r"GNU_STACK.* RW  ", headers):
        yield "makes the program's stacks executable; link with -z noexecstack"


def musl_faults(library: Path, loader: Path | None) -> Iterator[str]:
    if not loader:
        yield "cannot be checked against musl; scripts/setup lint installs it"
        return
    listing = subprocess.run([loader, "--list", library.resolve()], capture_output=True, text=True)
    names = re.findall(r"(\S+): symbol not found", listing.stderr)
    for name in names:
        yield f"uses {name}, which musl lacks"
    if listing.returncode and not names:
        yield f"does not load under musl: {listing.stderr.strip()}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="libjitledger-agent.so")
    installed = next(Path("/lib").glob("ld-musl-*.so.1"), None)
    parser.add_argument(
        "--musl", type=Path, default=installed, help="its loader for that processor"
    )
    arguments = parser.parse_args()
    library = arguments.library
    try:
        faults = [
            *symbol_faults(library),
            *loading_faults(library),
            *musl_faults(library, arguments.musl),
        ]
    except subprocess.CalledProcessError:
        parser.error(f"{library} is not a shared library; build it with make")
    for fault in faults:
        print(f"{library}: {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
