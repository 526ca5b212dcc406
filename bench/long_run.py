"""Whether totals stay exact, and the agent's memory flat, while the size cap drops segments."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.harness import JITLEDGER, Launch, launch_of, runtime_version
from bench.markdown import MIB, Section, header, judged, mebibytes, row
from bench.modes import InvalidRun, bytes_in, output_of

LAMBDAS = 2_000_000
CAP_MIB = 64
FLAT_BYTES = 1 * MIB
# JitInfo leaves out the program's failed compilations, and must not race a background one.
FAILURES = 3
NO_TIERS = {"DOTNET_TieredCompilation": "0"}


@dataclass(frozen=True)
class Sample:
    churned: int
    resident: int
    allocated: int  # by malloc, which all of the agent's memory comes from


def samples_in(output: str) -> list[Sample]:
    found = re.findall(r"churned=(\d+) resident=(\d+) allocated=(\d+)", output)
    return [Sample(*map(int, numbers)) for numbers in found]


def size_now(folder: Path) -> int:
    try:
        return bytes_in(folder)
    except FileNotFoundError:
        return 0


def run_watching(launch: Launch, folder: Path) -> tuple[str, int]:
    """The program's output, and the largest size that the recording was seen to have."""
    largest = 0
    with subprocess.Popen(
        launch.command, env=launch.environment, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:
        while True:
            try:
                output, _ = process.communicate(timeout=0.05)
                break
            except subprocess.TimeoutExpired:
                largest = max(largest, size_now(folder))
    if process.returncode != 0:
        raise InvalidRun(f"the recorded program exited with {process.returncode}")
    return output, max(largest, size_now(folder))


def memory_rows(pairs: list[tuple[Sample, Sample]]) -> Iterator[str]:
    yield from header("Lambdas", "Resident, untraced", "Resident, extra", "Allocated, extra")
    for plain, traced in pairs:
        yield row(
            f"{plain.churned:,}",
            mebibytes(plain.resident),
            mebibytes(traced.resident - plain.resident),
            mebibytes(traced.allocated - plain.allocated),
        )


def describe_long_run(major: int, lambdas: int) -> Section:
    """The cap shrinks with the count, so that a short trial drops segments too."""
    cap = max(MIB, CAP_MIB * MIB * lambdas // LAMBDAS)
    launch = launch_of(major, "LongRun", (str(lambdas), "measure")).with_variables(NO_TIERS)
    untraced = samples_in(output_of(launch))
    with tempfile.TemporaryDirectory(prefix="jitledger-bench-") as name:
        ask = [str(JITLEDGER), "env", "-o", name, "--max-size", str(cap), "--json"]
        variables = json.loads(output_of(Launch(ask, launch.environment)))
        output, largest = run_watching(launch.with_variables(variables), Path(name))
        report = json.loads(output_of(Launch([str(JITLEDGER), "report", name, "--json"], {})))
    if report["processes"][0]["detail_from_ns"] is None:
        raise InvalidRun("no segment was dropped; churn more lambdas")

    pairs = list(zip(untraced, samples_in(output), strict=True))
    extra = [traced.allocated - plain.allocated for plain, traced in pairs]
    growth = extra[-1] - extra[1]
    counted = int(output.rpartition("jitted=")[2]) + FAILURES
    recorded = report["totals"]["compilations"]
    outcomes = [
        judged("Compilations", f"exactly {counted:,}", f"{recorded:,}", recorded == counted),
        judged("Largest size seen", mebibytes(cap), mebibytes(largest), largest <= cap),
        judged(
            "Growth of the extra allocation after the first fifth",
            mebibytes(FLAT_BYTES),
            mebibytes(growth),
            growth <= FLAT_BYTES,
        ),
    ]
    heading = f"`LongRun {lambdas}` on .NET {runtime_version(major)}"
    return Section(heading, list(memory_rows(pairs)), outcomes)
