"""Divides the CPU time that `jitledger run` adds, by where Linux perf's samples fall."""

import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from bench.harness import Launch
from bench.markdown import Section, header, row
from bench.modes import RUN, UNTRACED, InvalidRun, Mode, output_of
from bench.ratio import Ratio, bootstrap
from bench.scenarios import SCENARIOS, Scenario, launch_for

SAMPLES_A_SECOND = 5000
# A thread's name, its process, an address, and the file that the address lies in.
SAMPLE = re.compile(r"\s*(.*?)\s+(\d+)\s+[0-9a-f]+ \((.*)\)")

AGENT = "The agent's own code"
SYSTEM = "The kernel and libc"
RUNTIME = "The runtime"
UNCHANGED = "The JIT and managed code"
BACKGROUND = "The runtime's tiering thread"
COMMAND = "The command and its report"
PARTS = (AGENT, SYSTEM, RUNTIME, UNCHANGED, BACKGROUND, COMMAND)


def part_of(thread: str, file: str) -> str:
    if thread.startswith(".NET Tiered"):
        return BACKGROUND
    name = Path(file).name
    if name == "libjitledger-agent.so":
        return AGENT
    if name.startswith(("[kernel", "[vdso", "libc.so", "ld-linux")):
        return SYSTEM
    return RUNTIME if name == "libcoreclr.so" else UNCHANGED


def count_samples(lines: Iterable[str]) -> Counter[str]:
    samples = [found.groups() for line in lines if (found := SAMPLE.fullmatch(line))]
    programs = {pid for _, pid, file in samples if file.endswith("/libcoreclr.so")}
    if not programs:
        raise InvalidRun("perf saw no .NET runtime")
    if not any(file.startswith("[kernel") for _, _, file in samples):
        raise InvalidRun("perf may not sample the kernel. Run as root")
    return Counter(
        part_of(thread, file) if pid in programs else COMMAND for thread, pid, file in samples
    )


def profile(launch: Launch, mode: Mode) -> Counter[str]:
    with tempfile.TemporaryDirectory(prefix="jitledger-bench-") as name:
        data, folder = f"{name}/perf.data", Path(name) / "recording"
        prepared = mode.prepare(launch, folder)
        record = ["perf", "record", "-q", "-e", "cpu-clock", "-F", str(SAMPLES_A_SECOND)]
        record += ["--no-buildid", "--no-bpf-event", "-o", data, "--"]
        output_of(Launch(record + prepared.command, prepared.environment))
        mode.verify(folder)
        script = ["perf", "script", "-i", data, "-F", "comm,pid,ip,dso"]
        return count_samples(output_of(Launch(script, launch.environment)).splitlines())


def added(
    parts: Sequence[str], traced: Sequence[Counter[str]], plain: Sequence[Counter[str]]
) -> Ratio:
    """In percent of the untraced time. Sums, unlike medians, let the parts add up to the whole."""

    def percent(rounds: Sequence[int]) -> float:
        extra = sum(traced[i][part] - plain[i][part] for i in rounds for part in parts)
        return 100 * extra / sum(plain[i].total() for i in rounds)

    return bootstrap(len(plain), percent)


def column(scenario: Scenario, major: int, rounds: int | None) -> list[Ratio]:
    counts: dict[Mode, list[Counter[str]]] = {RUN: [], UNTRACED: []}
    shuffler = random.Random(0)
    with launch_for(scenario, major) as (launch, _):
        profile(launch, RUN)  # fills the file cache
        for _round in range(rounds or 2 * scenario.rounds):
            for mode in shuffler.sample(list(counts), len(counts)):
                counts[mode].append(profile(launch, mode))
    groups = [*([part] for part in PARTS), list(PARTS)]
    return [added(group, counts[RUN], counts[UNTRACED]) for group in groups]


def describe_shares(major: int, rounds: int | None) -> Section:
    scenarios = [scenario for scenario in SCENARIOS if not scenario.is_pinned]
    columns = [column(scenario, major, rounds) for scenario in scenarios]
    lines = list(header("Part", *(f"`{scenario.name}`" for scenario in scenarios)))
    for title, *figures in zip((*PARTS, "All"), *columns):
        lines.append(
            row(title, *(f"{x.median:.1f} ({x.low:.1f} to {x.high:.1f})" for x in figures))
        )
    return Section(f"Added CPU time on .NET {major}, in percent of the untraced", lines)
