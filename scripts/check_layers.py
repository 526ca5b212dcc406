"""Checks the layout of src/: which way includes run, and where certain facts may be known."""

import argparse
import graphlib
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

PLATFORM = {"base", "os", "arch"}
READERS = PLATFORM | {"metadata", "cil", "record"}
MAY_INCLUDE: dict[str, set[str]] = {
    "base": set(),
    "os": {"base"},
    "arch": {"base"},
    "clr": set(),
    "metadata": {"base"},
    "cil": {"base", "metadata"},
    "record": {"base", "os"},
    "control": {"base", "record"},
    "diagnostics": {"base", "os"},
    "import": {"base", "os", "clr", "record", "diagnostics"},
    "agent": READERS | {"clr", "control"},
    "analysis": READERS,
    "view": READERS | {"analysis"},
    "export": READERS | {"analysis", "view"},
    "cli": READERS | {"clr", "control", "diagnostics", "import", "analysis", "view", "export"},
}

# A folder of a part may include only the folders before it. "." is the part's own folder.
FOLDER_ORDER: dict[str, str] = {
    "agent": "core journal runtime stacks jit heap hooks calls probes session",
    "analysis": "common source il read figures probes heap findings cpu audit report",
    "view": ". findings methods report",
    "export": ". html prometheus",
    "cli": "common heap cpu obstacles attachment completion probe report show methods audit "
    "diff export import attach top launch doctor .",
}
MOST_C_FILES = 25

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

PLATFORM_FACT = re.compile(
    r"""
    "/(?:proc|sys)\b | <linux/
    | \b (?: __x86_64__ | __aarch64__ | __linux__ | __GLIBC__ | SYS_[a-z]\w* | SO_PEERCRED ) \b
    """,
    re.VERBOSE,
)
VERSION_COMPARISON = re.compile(r"major\s*(?:[<>]=?|[=!]=)\s*[1-9]")

Fault = tuple[int, str]


def line_of(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1


def blank(match: re.Match[str]) -> str:
    return " " + "\n" * match[0].count("\n")


def folders_of(part: str) -> list[PurePosixPath]:
    return [PurePosixPath(part, name) for name in FOLDER_ORDER.get(part, ".").split()]


def include_faults(folder: PurePosixPath, text: str) -> Iterator[Fault]:
    part = folder.parts[0]
    order = folders_of(part)
    for match in INCLUDE.finditer(text):
        quoted, bracketed = match.groups()
        header = PurePosixPath(quoted or bracketed)
        if ".." in header.parts or (quoted and header.parts[0] not in MAY_INCLUDE):
            yield line_of(match), 'name a header by its folder in src/, as in "base/buffer.h"'
        elif header.parts[0] in MAY_INCLUDE.keys() - MAY_INCLUDE[part] - {part}:
            yield line_of(match), f"src/{part} may not include from src/{header.parts[0]}"
        elif header.parent in order[order.index(folder) + 1 :]:
            yield line_of(match), f"src/{folder} may not include from src/{header.parent}"


def terminal_faults(text: str) -> Iterator[Fault]:
    for match in PRINTS_OR_EXITS.finditer(COMMENT_OR_LITERAL.sub(blank, text)):
        yield line_of(match), f"only src/cli may use {match[0]}; return an error instead"


def misplaced_facts(name: PurePosixPath, text: str) -> Iterator[Fault]:
    code = COMMENT_OR_LITERAL.sub(lambda m: blank(m) if m[0][0] == "/" else m[0], text)
    if name.parts[0] not in ("os", "arch"):
        for match in PLATFORM_FACT.finditer(code):
            yield line_of(match), f"only src/os and src/arch may know of {match[0]}"
    for match in VERSION_COMPARISON.finditer(code):
        yield line_of(match), "compare no runtime version; add a column to src/clr/versions.h"


def faults_in(name: PurePosixPath, text: str) -> Iterator[Fault]:
    part = name.parts[0]
    if part not in MAY_INCLUDE or name.parent not in folders_of(part):
        yield 1, f"src/{name.parent} is not a known part; add it to {Path(__file__).name}"
        return
    yield from include_faults(name.parent, text)
    yield from misplaced_facts(name, text)
    if part != "cli":
        yield from terminal_faults(text)


def crowded_folders(texts: dict[PurePosixPath, str]) -> Iterator[str]:
    for folder, count in Counter(name.parent for name in texts if name.suffix == ".c").items():
        if count > MOST_C_FILES:
            yield f"src/{folder} has {count} .c files, and {MOST_C_FILES} is the most; split it"


def circles(texts: dict[PurePosixPath, str]) -> Iterator[str]:
    """A module is a header together with the .c file of the same name."""
    uses: dict[str, set[str]] = {}
    for name, text in texts.items():
        module = str(name.with_suffix(""))
        headers = {quoted.removesuffix(".h") for quoted, _ in INCLUDE.findall(text) if quoted}
        uses.setdefault(module, set()).update(headers - {module})
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        yield "these modules include each other: " + " > ".join(reversed(error.args[1]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("src", type=Path, help="the src folder")
    src = parser.parse_args().src
    texts = {
        PurePosixPath(source.relative_to(src)): source.read_text("utf-8-sig", errors="replace")
        for source in sorted(src.rglob("*.[ch]"))
    }
    if not texts:
        parser.error(f"there are no C files under {src}")
    faults = [
        f"{src / name}:{line}: {message}"
        for name, text in texts.items()
        for line, message in faults_in(name, text)
    ]
    faults += [*crowded_folders(texts), *circles(texts)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
