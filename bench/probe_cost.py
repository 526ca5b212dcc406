"""What a probe adds to each call, and what is left of that after its revert."""

import json
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench.harness import JITLEDGER, launch_of, runtime_version
from bench.markdown import Section, row
from bench.modes import InvalidRun
from bench.ratio import Ratio, median_with_interval

ROUNDS = 301
COUNTING_NS = 10.0
TIMING_NS = 25.0  # beyond two clock reads
# Less than any call that a probe could leave behind.
UNMEASURABLE_NS = 0.5
KEEPS_INLINING_BAN = 8
METHODS = ("Probed.Small", "Probed.Inlined")
THREADS = {1: "one thread", 2: "two threads"}


@dataclass(frozen=True)
class Cost:
    title: str
    twin_ns: float
    added_ns: Ratio
    limit_ns: float | None

    def __str__(self) -> str:
        added = self.added_ns
        figure = f"{added.median:.2f} ns ({added.low:.2f} to {added.high:.2f})"
        limit = self.limit_ns
        goal = ("", "") if limit is None else (f"{limit:.1f} ns", added.verdict(limit))
        return row(self.title, f"{self.twin_ns:.2f} ns", figure, *goal)


def cost_of(title: str, times: list[float], limit_ns: float | None, bias_ns: float = 0) -> Cost:
    """`times` holds the subject's and then its twin's, for each round."""
    subject, twin = times[::2], times[1::2]
    added = [own - other - bias_ns for own, other in zip(subject, twin, strict=True)]
    return Cost(title, median(twin), median_with_interval(added), limit_ns)


@dataclass(frozen=True)
class Program:
    """A running ProbeCost.cs."""

    process: subprocess.Popen[str]
    rounds: int

    def ask(self, line: str) -> list[float]:
        assert self.process.stdin and self.process.stdout
        print(line, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not answer:
            raise InvalidRun(f"the program exited with {self.process.wait()}")
        return [float(word) for word in answer.split()]

    def times(self, what: str, threads: int = 1) -> list[float]:
        return self.ask(f"{what} {threads} {self.rounds}")


@contextmanager
def probed(program: Program, recording: Path, only_counts: bool) -> Iterator[None]:
    """Afterwards checks that the probes saw every call, or their cost would say nothing."""
    command = [str(JITLEDGER), "probe", str(program.process.pid), *METHODS, "--json"]
    command += ["--duration", "1h", "-o", str(recording), *(["--count"] if only_counts else [])]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, encoding="utf-8") as probe:
        assert probe.stderr
        try:
            if not (line := probe.stderr.readline()).startswith("probing"):
                raise InvalidRun(f"no probe was placed: {line}")
            before = program.ask("calls")
            program.ask("settle")
            yield
            after = program.ask("calls")
        finally:
            probe.send_signal(signal.SIGINT)
            output, errors = probe.communicate()
    if probe.returncode != 0:
        raise InvalidRun(f"probe exited with {probe.returncode}:\n{errors}")
    figure = "calls" if only_counts else "completed"
    seen = {entry["method"]: entry[figure] for entry in json.loads(output)["probes"]}
    made = {name: int(end - start) for name, start, end in zip(METHODS, before, after, strict=True)}
    if seen != made:
        raise InvalidRun(f"the probes saw {seen}, but the program made {made}")


@contextmanager
def under_tree(program: Program, recording: Path) -> Iterator[None]:
    command = [str(JITLEDGER), "probe", str(program.process.pid), "Probed.Root", "--tree"]
    command += ["--duration", "1h", "-o", str(recording)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as probe:
        assert probe.stderr
        try:
            if not probe.stderr.readline().startswith(b"probing"):
                raise InvalidRun("no tree was placed")
            program.ask("settle")
            yield
        finally:
            probe.send_signal(signal.SIGINT)


def measure_costs(program: Program, major: int, folder: Path) -> Iterator[Cost]:
    program.ask("settle")
    method = cost_of("Before any probe: the method", program.times("small"), None)
    inliner = cost_of("Before any probe: the inliner", program.times("inliner"), None)
    yield from (method, inliner)
    counting: dict[int, Cost] = {}
    with probed(program, folder / "counting", only_counts=True):
        for threads, words in THREADS.items():
            counting[threads] = cost_of(
                f"Counting, {words}", program.times("small", threads), COUNTING_NS
            )
            yield counting[threads]
    with probed(program, folder / "timing", only_counts=False):
        for threads, words in THREADS.items():
            title = f"Timing, {words}, against the twin and two clock reads"
            yield cost_of(title, program.times("clocked", threads), TIMING_NS)
    with under_tree(program, folder / "tree"):
        limit = counting[1].added_ns.median
        yield cost_of("A tree's callee, outside the root", program.times("small"), limit)
    program.ask("settle")
    # Identical methods differ by a cycle or two, according to where their code lies.
    times = program.times("small")
    yield cost_of("After revert: the method", times, UNMEASURABLE_NS, method.added_ns.median)
    times = program.times("inliner")
    limit_ns = None if major == KEEPS_INLINING_BAN else UNMEASURABLE_NS
    yield cost_of("After revert: the former inliner", times, limit_ns, inliner.added_ns.median)


def describe_probe_cost(major: int, rounds: int | None) -> Section:
    rounds = rounds or ROUNDS
    launch = launch_of(major, "ProbeCost", ())
    with (
        tempfile.TemporaryDirectory(prefix="jitledger-bench-") as name,
        subprocess.Popen(
            launch.command,
            env=launch.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        ) as process,
    ):
        costs = list(measure_costs(Program(process, rounds), major, Path(name)))
    table = [
        row("Case", "Unprobed twin", "Added per call (95% interval)", "Limit", "Result"),
        "|---|--:|--:|--:|---|",
        *map(str, costs),
    ]
    return Section(f"`ProbeCost` on .NET {runtime_version(major)}, {rounds} rounds", table)
