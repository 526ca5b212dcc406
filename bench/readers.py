"""Whether each reader and format takes ten times as long for ten times as much, and no more."""

import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from bench.harness import JITLEDGER, Launch, launch_of
from bench.markdown import Outcome, Section, header, judged_ratio, row
from bench.modes import InvalidRun, output_of, under_run
from bench.ratio import paired_ratio
from bench.report import write_recording

ROUNDS = 5
GROWTH = 10
LINEAR = 2 * GROWTH  # leaves room for sorting and caches; a square would be a hundred
FORMATS = (
    "jsonl",
    "csv",
    "sqlite",
    "pprof",
    "folded",
    "chrome",
    "perfmap",
    "clickhouse",
    "prometheus",
    "mibc",
    "dll",
)
# REC stands for the recording, and OUT for a new file.
READERS = (
    "report REC",
    "report REC --json",
    "report REC --html OUT",
    "methods REC",
    "methods REC --json --stacks",
    "methods REC --sort time",
    "show REC 1 --json",
    "audit REC --format sarif",
    "audit REC --learn -o OUT",
    "diff REC REC",
    *(f"export REC --format {name} -o OUT" for name in FORMATS),
)


def with_many_stacks(major: int, folder: Path, scale: int) -> None:
    output_of(under_run(launch_of(major, "ManyStacks", [str(4000 * scale)]), folder))


def with_many_rows(_: int, folder: Path, scale: int) -> None:
    write_recording(folder, "freed", 10_000 * scale)


SHAPES: dict[str, Callable[[int, Path, int], None]] = {
    "40,000 stacks": with_many_stacks,
    "100,000 bodies": with_many_rows,
}


def seconds_for(reader: str, recording: Path) -> float:
    with tempfile.TemporaryDirectory(prefix="jitledger-bench-") as folder:
        paths = {"REC": str(recording), "OUT": f"{folder}/out"}
        command = [str(JITLEDGER), *(paths.get(word, word) for word in reader.split())]
        start = time.perf_counter()
        result = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        seconds = time.perf_counter() - start
    if result.returncode != 0:
        raise InvalidRun(f"`{reader}` exited with {result.returncode}: {result.stderr.decode()}")
    return seconds


def trace_storm(major: int, path: Path, scale: int) -> None:
    launch = launch_of(major, "Storm", [str(10_000 * scale)])
    variables = {
        "DOTNET_EnableEventPipe": "1",
        "DOTNET_EventPipeOutputPath": str(path),
        "DOTNET_EventPipeConfig": "Microsoft-Windows-DotNETRuntime:0x20019:5",
    }
    output_of(Launch(launch.command, launch.environment | variables))


def judge_import(major: int, rounds: int) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="jitledger-bench-") as folder:
        small, large = Path(folder, "small.nettrace"), Path(folder, "large.nettrace")
        trace_storm(major, small, 1)
        trace_storm(major, large, GROWTH)
        reader = "import REC -o OUT"
        pairs = [(seconds_for(reader, large), seconds_for(reader, small)) for _ in range(rounds)]
    larger, smaller = zip(*pairs)
    title = f"`import` of a trace of 100,000 methods, in {median(larger):.2f} s"
    return judged_ratio(title, LINEAR, paired_ratio(larger, smaller))


def describe_readers(major: int, rounds: int | None) -> Section:
    rounds = rounds or ROUNDS
    cells: dict[str, list[str]] = {reader: [] for reader in READERS}
    outcomes: list[Outcome] = []
    for title, make in SHAPES.items():
        with tempfile.TemporaryDirectory(prefix="jitledger-bench-") as folder:
            small, large = Path(folder, "small"), Path(folder, "large")
            make(major, small, 1)
            make(major, large, GROWTH)
            growths = {}
            for reader in READERS:
                # These need assemblies and types, which a made-up recording has not.
                if ("mibc" in reader or "dll" in reader) and make is with_many_rows:
                    cells[reader] += ["", ""]
                    continue
                pairs = [
                    (seconds_for(reader, large), seconds_for(reader, small)) for _ in range(rounds)
                ]
                larger, smaller = zip(*pairs)
                growths[reader] = paired_ratio(larger, smaller)
                cells[reader] += [f"{median(larger):.2f} s", f"{growths[reader].median:.1f}"]
        worst = max(growths, key=lambda reader: growths[reader].median)
        outcomes.append(judged_ratio(f"{title}: the worst, `{worst}`", LINEAR, growths[worst]))
    outcomes.append(judge_import(major, rounds))
    table = header("Reader", *(cell for title in SHAPES for cell in (title, "Against a tenth")))
    table += [row(f"`{reader}`", *figures) for reader, figures in cells.items()]
    return Section(f"Readers at ten times the size, {rounds} rounds", table, outcomes)
