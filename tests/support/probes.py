"""The Probe*.cs programs, `jitledger probe` as it runs, and the rows of its results."""

import contextlib
import functools
import json
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support import cli, dotnet, service
from support.process import expect_exit, finish, read_line, start

MS = 1_000_000
# The ways in which a method is rewritten.
LEVELS = {"count": ("--count",), "timed": (), "slow": ("--slower-than", "1ms"), "tree": ("--tree",)}
OPTIMISED = {"DOTNET_TieredCompilation": "0"}


def _source(name):
    return dotnet.program_source(name) + "\n" + dotnet.program_source("ProbeStage")


@functools.cache
def program(name, debug=False):
    return dotnet.build_source(name, _source(name), flags=("-optimize-",) if debug else ())


@functools.cache
def runtime_async_program(name, debug=False):
    """A build for .NET 11 whose async methods have no state machines."""
    shared = dotnet.runtime(11).framework_dir.parents[1]
    assemblies = [file for file in sorted(shared.glob("*/*/*.dll")) if "Native" not in file.stem]
    flags = ["-langversion:preview", "-features:runtime-async=on", *["-optimize-"] * debug]
    return dotnet.build_source(name, _source(name), flags=flags, assemblies=assemblies)


def plugin():
    return dotnet.build_program("ProbePlugin", library=True)


def line_of(name, text):
    lines = dotnet.program_source(name).split("\n")
    return cli.only(number for number, line in enumerate(lines, 1) if text in line)


def act(*words):
    return "\t".join(map(str, words))


@functools.cache
def unprobed(runtime, dll, *args):
    """What the program prints without jitledger."""
    return expect_exit(runtime.run(dll, args)).stdout


def by_method(result):
    """The probes of a report or of `probe --json`. No two may share a name."""
    rows = {row["method"]: row for row in result["probes"]}
    assert len(rows) == len(result["probes"]), [row["method"] for row in result["probes"]]
    return rows


def field(rows, name):
    return {method: row[name] for method, row in rows.items()}


def check_times(row, at_least_ns=1):
    """The figures agree with each other, and with calls that each took that long or longer."""
    assert row["completed"] == row["calls"], row
    # A percentile is only as fine as the histogram.
    assert at_least_ns * 0.9 <= row["p50_ns"] <= row["p99_ns"] <= row["max_ns"], row
    assert row["calls"] * at_least_ns <= row["total_ns"] <= row["calls"] * row["max_ns"], row
    assert row["max_ns"] <= row["total_ns"], row


def record(runtime, dll, args, patterns, options=(), env=None):
    """`run --probe`."""
    probes = [word for pattern in patterns for word in ("--probe", pattern)]
    return cli.record(runtime, dll, args, [*probes, *options], env)


@dataclass
class Stage:
    """A program that waits for acts; see ProbeStage.cs."""

    process: subprocess.Popen
    pid: int
    tmpdir: Path

    def act(self, *words):
        self.process.stdin.write(act(*words) + "\n")
        self.process.stdin.flush()
        return read_line(self.process.stdout)


@contextlib.contextmanager
def staged(runtime, dll=None, env=None, prefix=()):
    """Yields a Stage, by default of ProbeTargets.cs, which must then exit in good order."""
    command = [*prefix, *runtime.command(dll or program("ProbeTargets"))]
    with service.short_tmpdir() as tmpdir:
        with start(command, runtime.env | {"TMPDIR": tmpdir} | (env or {})) as process:
            yield Stage(process, int(read_line(process.stdout)), tmpdir)
            expect_exit(finish(process))


class Probing(cli.Recording):
    """A `probe` that is under way."""

    def printed(self):
        return json.loads(self.stdout)

    def end(self, number=signal.SIGINT, expect=0):
        """The object that it prints."""
        self.process.send_signal(number)
        return self.finish(expect=expect).printed()


@contextlib.contextmanager
def probing(target, *words, duration="10m", form=("--json",)):
    """Yields `jitledger probe` once its probes are in place."""
    path = cli.scratch() / "recording"
    options = ["--duration", duration, "-o", path, *form]
    with start([cli.JITLEDGER, "probe", target.pid, *words, *options]) as process:
        while (line := read_line(process.stderr)).startswith("placing"):
            continue
        assert line.startswith("probing"), f"{line}\n{finish(process).stderr}"
        yield Probing(path, process=process)


def probe(target, *words, expect=0):
    """A `probe` that ends by itself."""
    path = cli.scratch() / "recording"
    return Probing(path, cli.jitledger("probe", target.pid, *words, "-o", path, expect=expect))
