"""Checks that includes in src/ run one way, and that only src/cli prints or exits."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

MAY_INCLUDE: dict[str, set[str]] = {
    "base": set(),
    "clr": set(),
    "metadata": {"base"},
    "cil": {"base", "metadata"},
    "record": {"base"},
    "control": {"base"},
    "diagnostics": {"base"},
    "agent": {"base", "clr", "metadata", "cil", "record", "control"},
    "analysis": {"base", "metadata", "cil", "record"},
    "export": {"base", "metadata", "cil", "record", "analysis"},
    "cli": {"base", "metadata", "cil", "record", "control", "diagnostics", "analysis", "export"},
}

INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(?:"([^"\n]+)"|<([^>\n]+)>)', re.MULTILINE)
COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.DOTALL
)
PRINTS_OR_EXITS = re.compile(
    r"""
    (?<![\w.]) (?<!->)
    (?: (?: v?printf | puts | putchar | perror | psignal | v?(?:err|warn)x? | error | v?syslog
          | exit | _exit | _Exit | quick_exit | abort | assert ) (?=\s*\()
      | (?: writev? | v?dprintf ) \s*\(\s* (?: 1 | 2 | STDOUT_FILENO | STDERR_FILENO ) \b
      | (?: stdout | stderr ) \b
    )
    """,
    re.VERBOSE,
)

Fault = tuple[int, str]


def line_of(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1


def include_faults(folder: str, text: str) -> Iterator[Fault]:
    for match in INCLUDE.finditer(text):
        quoted, bracketed = match.groups()
        parts = (quoted or bracketed).split("/")
        if ".." in parts or (quoted and parts[0] not in MAY_INCLUDE):
            yield line_of(match), 'name a header by its folder in src/, as in "base/buffer.h"'
        elif parts[0] in MAY_INCLUDE.keys() - MAY_INCLUDE[folder] - {folder}:
            yield line_of(match), f"src/{folder} may not include from src/{parts[0]}"


def terminal_faults(text: str) -> Iterator[Fault]:
    code = COMMENT_OR_LITERAL.sub(lambda match: " " + "\n" * match[0].count("\n"), text)
    for match in PRINTS_OR_EXITS.finditer(code):
        yield line_of(match), f"only src/cli may use {match[0]}; return an error instead"


def faults_in(source: Path, folder: str) -> Iterator[Fault]:
    if folder not in MAY_INCLUDE:
        yield 1, f"src/{folder} is not a known part; add it to {Path(__file__).name}"
        return
    text = source.read_text(encoding="utf-8-sig", errors="replace")
    yield from include_faults(folder, text)
    if folder != "cli":
        yield from terminal_faults(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("src", type=Path, help="the src folder")
    src = parser.parse_args().src
    sources = sorted(src.rglob("*.[ch]"))
    if not sources:
        parser.error(f"there are no C files under {src}")
    faults = [
        f"{source}:{line}: {message}"
        for source in sources
        for line, message in faults_in(source, source.relative_to(src).parts[0])
    ]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
