"""Records tests/programs/Shown.cs, and runs `show`."""

import functools
import json

from support import cli, dotnet

LITERAL = "hunter2-Xq7-literal"
PATTERN_WORD = "zebra9Kpattern"
PATTERN = PATTERN_WORD + r"\d+"


@functools.cache
def record(runtime, *options):
    return cli.record(runtime, "Shown", (), options, {"LITERAL": LITERAL, "PATTERN": PATTERN})


def emitted(recording, name):
    """What the program says that it emitted."""
    return cli.only(cli.named(cli.json_lines(recording.stdout), name))


def line_of(marker):
    lines = dotnet.program_source("Shown").splitlines()
    return cli.only(n for n, line in enumerate(lines, 1) if line.endswith(f"// {marker}"))


def show_text(recording, query, *options):
    return cli.jitledger("show", recording.path, query, *options).stdout


def show(recording, query, *options):
    return json.loads(show_text(recording, query, "--json", *options))
