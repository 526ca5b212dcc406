"""What a walk of the heap costs the process, beside a forced collection without one."""

import json
import re
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from bench.harness import JITLEDGER, Launch, launch_of, runtime_version
from bench.markdown import Outcome, Section, header, judged, mebibytes, row
from bench.modes import InvalidRun, output_of

ROUNDS = 5
MILLIONS = 4
LEAKED = 2000
LIMIT_MS = 200
LIMIT_BYTES = 16_000_000
COLLECTORS = {"Workstation": "0", "Server": "1"}


def resident(pid: int, field: str) -> int:
    found = re.search(rf"{field}:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 if found else 0


def attach(pid: int, option: str) -> tuple[float, int]:
    """The mean pause in ms for a million objects, and by how much the process grew at its peak."""
    Path(f"/proc/{pid}/clear_refs").write_text("5")  # resets the peak
    before = resident(pid, "VmRSS")
    with tempfile.TemporaryDirectory(prefix="jitledger-bench-") as folder:
        words = ["attach", str(pid), option, "--duration", "0.6s", "--json", "-o", folder]
        report = json.loads(output_of(Launch([str(JITLEDGER), *words], {})))
    if option == "--heap" and not any(finding["held_by"] for finding in report["findings"]):
        raise InvalidRun("the walk found no holder")
    forced = report["forced_collections"]
    return forced["pause_ns"] / forced["count"] / 1e6 / MILLIONS, resident(pid, "VmHWM") - before


def measure(major: int, title: str, rounds: int) -> tuple[str, list[Outcome]]:
    arguments = ("dictionary", str(LEAKED), str(MILLIONS * 1_000_000), "0")
    launch = launch_of(major, "HeldBytes", arguments).with_variables(
        {"DOTNET_gcServer": COLLECTORS[title]}
    )
    pipe = subprocess.PIPE
    with subprocess.Popen(
        launch.command, env=launch.environment, stdin=pipe, stdout=pipe
    ) as program:
        assert program.stdout
        program.stdout.readline()
        pairs = [
            (attach(program.pid, "--gc"), attach(program.pid, "--heap")) for _ in range(rounds)
        ]
        program.communicate(b"\n")
    plain = median(collected[0] for collected, _ in pairs)
    walk = median(walked[0] for _, walked in pairs)
    growth = max(walked[1] for _, walked in pairs)
    return row(
        title, f"{plain:.0f} ms", f"{walk:.0f} ms", f"{walk / plain:.1f}", mebibytes(growth)
    ), [
        judged(
            f"{title}: pause for a million objects",
            f"{LIMIT_MS} ms",
            f"{walk:.0f} ms",
            walk <= LIMIT_MS,
        ),
        judged(f"{title}: growth", mebibytes(LIMIT_BYTES), mebibytes(growth), growth < LIMIT_BYTES),
    ]


def describe_heap_walk(major: int, rounds: int | None) -> Section:
    results = [measure(major, title, rounds or ROUNDS) for title in COLLECTORS]
    return Section(
        f"A walk of {MILLIONS} million objects on .NET {runtime_version(major)}, for each million",
        [
            *header("Collector", "Collection", "With the walk", "Ratio", "Growth in all"),
            *(line for line, _ in results),
        ],
        [outcome for _, outcomes in results for outcome in outcomes],
    )
