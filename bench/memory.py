"""The agent's memory, as the difference between a recorded process and an untraced one."""

import tempfile
from pathlib import Path
from statistics import median

from bench.harness import Launch, launch_of, runtime_version
from bench.markdown import MIB, Outcome, Section, header, mebibytes, row
from bench.modes import AGENT, InvalidRun, output_of, totals_of
from bench.ratio import median_with_interval

ROUNDS = 3  # the figures hardly vary
FIXED_BYTES = 4 * MIB
BYTES_PER_METHOD = 128
# The last is just past three quarters of a power of two, where the agent's tables have doubled.
COUNTS = (0, 100_000, 197_000)
MEASURES = ("allocated", "resident")

Memory = dict[tuple[int, str], int]  # bytes, by live methods and measure


def memory_of(launch: Launch) -> Memory:
    lines = [[int(word) for word in line.split()] for line in output_of(launch).splitlines()]
    return {
        (live, measure): size
        for live, *sizes in lines
        for measure, size in zip(MEASURES, sizes, strict=True)
    }


def recorded_memory_of(launch: Launch) -> Memory:
    with tempfile.TemporaryDirectory(prefix="jitledger-bench-") as name:
        memory = memory_of(AGENT.prepare(launch, Path(name)))
        totals = totals_of(Path(name))
    if totals["dynamic"] < COUNTS[-1] or totals["lost"]:
        raise InvalidRun(f"the recording is incomplete: {totals}")
    return memory


def outcome_of(live: int, measure: str, extras: list[int]) -> Outcome:
    limit = FIXED_BYTES + BYTES_PER_METHOD * live
    extra = median_with_interval(extras)
    figure = f"{mebibytes(extra.median)} ({extra.low / MIB:.1f} to {extra.high / MIB:.1f})"
    title = f"Extra memory {measure}, with {live:,} live methods"
    return Outcome(title, mebibytes(limit), figure, extra.verdict(limit))


def describe_memory(major: int, rounds: int | None) -> Section:
    rounds = rounds or ROUNDS
    launch = launch_of(major, "Hoard", [str(count) for count in COUNTS])
    pairs = [(memory_of(launch), recorded_memory_of(launch)) for _ in range(rounds)]
    extras = {key: [traced[key] - plain[key] for plain, traced in pairs] for key in pairs[0][0]}
    table = header("Live methods", *(f"Extra {measure} for each" for measure in MEASURES))
    for live in COUNTS[1:]:
        added = [median(extras[live, each]) - median(extras[0, each]) for each in MEASURES]
        table.append(row(f"{live:,}", *(f"{size / live:.0f} B" for size in added)))
    outcomes = [outcome_of(live, measure, sizes) for (live, measure), sizes in extras.items()]
    return Section(f"`Hoard` on .NET {runtime_version(major)}, {rounds} rounds", table, outcomes)
