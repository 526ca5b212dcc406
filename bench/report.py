"""The time and memory that `report` needs for very large recordings."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench.harness import JITLEDGER, Launch
from bench.markdown import MIB, Outcome, Section, header, judged, judged_ratio, mebibytes, row
from bench.modes import InvalidRun, bytes_in, output_of
from bench.ratio import median_with_interval, paired_ratio

ROUNDS = 5
SMALL, LARGE = 1_000_000, 10_000_000
LIMIT_SECONDS = 2
LIMIT_BYTES = 256 * MIB
LINEAR = 1.2 * LARGE / SMALL  # with a fifth for caches and noise
WRITER = JITLEDGER.parent / "tests" / "synthetic_recording"
VARIANTS = {
    "same": "One body, all freed",
    "freed": "Every body differs, all freed",
    "live": "Every body differs, all live",
    "ordinary": "Ordinary methods",
}


@dataclass(frozen=True)
class Reading:
    seconds: float
    peak_bytes: int  # Linux counts this process's own peak as the least for its children


def write_recording(folder: Path, variant: str, compilations: int) -> dict[str, int]:
    """Returns the totals that a report must show."""
    command = [str(WRITER), str(folder), variant, str(compilations)]
    return dict(json.loads(output_of(Launch(command, {}))))


def read_recording(folder: Path, totals: dict[str, int]) -> Reading:
    start = time.perf_counter()
    with subprocess.Popen([JITLEDGER, "report", folder, "--json"], stdout=subprocess.PIPE) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    seconds = time.perf_counter() - start
    if child.returncode != 0:
        raise InvalidRun(f"report exited with {child.returncode}")
    report = json.loads(output)
    if report["warnings"]:
        raise InvalidRun(f"report warned: {report['warnings']}")
    if not totals.items() <= report["totals"].items():
        raise InvalidRun(f"report counted {report['totals']}, not {totals}")
    return Reading(seconds, usage.ru_maxrss * 1024)


@dataclass(frozen=True)
class Trial:
    title: str
    large_bytes: int
    small: list[Reading]
    large: list[Reading]

    def row(self) -> str:
        cells = [mebibytes(self.large_bytes)]
        for readings in (self.small, self.large):
            cells.append(f"{median(each.seconds for each in readings):.2f} s")
            cells.append(mebibytes(max(each.peak_bytes for each in readings)))
        return row(self.title, *cells)

    def outcomes(self) -> Iterator[Outcome]:
        seconds = [each.seconds for each in self.large]
        peak = max(each.peak_bytes for each in self.large)
        growth = paired_ratio(seconds, [each.seconds for each in self.small])
        yield judged_ratio(f"{self.title}: seconds", LIMIT_SECONDS, median_with_interval(seconds))
        yield judged(
            f"{self.title}: memory", mebibytes(LIMIT_BYTES), mebibytes(peak), peak < LIMIT_BYTES
        )
        yield judged_ratio(f"{self.title}: time against 1 million", LINEAR, growth)


def try_variant(variant: str, rounds: int) -> Trial:
    with tempfile.TemporaryDirectory(prefix="jitledger-bench-") as name:
        small, large = Path(name, "small"), Path(name, "large")
        small_totals = write_recording(small, variant, SMALL)
        large_totals = write_recording(large, variant, LARGE)
        # Or the kernel would write them out meanwhile, on a core that `report` needs.
        for segment in Path(name).rglob("*.seg"):
            with segment.open("rb") as file:
                os.fsync(file)
        trial = Trial(VARIANTS[variant], bytes_in(large), [], [])
        for _ in range(rounds):
            trial.small.append(read_recording(small, small_totals))
            trial.large.append(read_recording(large, large_totals))
    return trial


def describe_report(rounds: int | None) -> Section:
    rounds = rounds or ROUNDS
    trials = [try_variant(variant, rounds) for variant in VARIANTS]
    table = header("Recording", "Size", "1 million", "Memory", "10 million", "Memory")
    return Section(
        f"`report` on 10 million compilations, {rounds} rounds",
        table + [trial.row() for trial in trials],
        [outcome for trial in trials for outcome in trial.outcomes()],
    )
