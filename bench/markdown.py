"""The results, in the form that docs/performance.md holds them."""

import os
import platform
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench.measure import Samples
from bench.modes import UNTRACED, Mode
from bench.ratio import paired_ratio
from bench.scenarios import Scenario


def describe_machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    return (
        f"{model[1] if model else 'Unnamed processor'} ({platform.machine()}), "
        f"{len(os.sched_getaffinity(0))} cores, {memory:.0f} GiB, {system}. "
        f"Load average at the start: {os.getloadavg()[0]:.1f}."
    )


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def cost_rows(results: dict[Mode, Samples]) -> Iterator[str]:
    yield row("Mode", "Median time", "Against no tracing (95% interval)", "Written")
    yield "|---|--:|--:|--:|"
    for mode, samples in results.items():
        time = f"{median(samples.seconds) * 1000:,.1f} ms"
        if mode == UNTRACED:
            yield row(mode.title, time, "", "")
        else:
            ratio = paired_ratio(samples.seconds, results[UNTRACED].seconds)
            written = f"{median(samples.bytes_written) / 1024:,.1f} KiB"
            yield row(mode.title, time, str(ratio), written)


def target_rows(scenario: Scenario, results: dict[Mode, Samples]) -> Iterator[str]:
    yield row("Target for", "Against", "Limit", "Measured", "Result")
    yield "|---|---|--:|--:|---|"
    for target in scenario.targets:
        goal = (target.mode.title, target.reference.title, f"{target.limit:.2f}")
        if target.mode in results and target.reference in results:
            ratio = paired_ratio(results[target.mode].seconds, results[target.reference].seconds)
            yield row(*goal, str(ratio), ratio.verdict(target.limit))
        else:
            yield row(*goal, "", "not measured")


def describe_results(scenario: Scenario, version: str, results: dict[Mode, Samples]) -> str:
    command = " ".join((scenario.program, *scenario.arguments))
    heading = f"### `{command}` on .NET {version}, {len(results[UNTRACED].seconds)} rounds"
    return "\n".join(("", heading, "", *cost_rows(results), "", *target_rows(scenario, results)))
