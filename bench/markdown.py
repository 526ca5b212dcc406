"""The results, in the form that docs/performance.md holds them."""

import os
import platform
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from bench.ratio import Ratio

MIB = 1 << 20


@dataclass(frozen=True)
class Outcome:
    """How one target fared."""

    measure: str
    limit: str
    measured: str
    verdict: str


@dataclass(frozen=True)
class Section:
    heading: str
    table: list[str]
    outcomes: list[Outcome] = field(default_factory=list)

    def __str__(self) -> str:
        targets = ["", *outcome_rows(self.outcomes)] if self.outcomes else []
        return "\n".join(("", f"### {self.heading}", "", *self.table, *targets))


def judged(measure: str, limit: str, measured: str, is_met: bool) -> Outcome:
    return Outcome(measure, limit, measured, "met" if is_met else "missed")


def judged_ratio(measure: str, limit: float, ratio: Ratio) -> Outcome:
    return Outcome(measure, f"{limit:.3g}", str(ratio), ratio.verdict(limit))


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


def header(*cells: str) -> list[str]:
    """For a table with figures in all columns but the first."""
    return [row(*cells), "|---|" + "--:|" * (len(cells) - 1)]


def mebibytes(size: float) -> str:
    return f"{size / MIB:,.1f} MiB"


def outcome_rows(outcomes: Iterable[Outcome]) -> list[str]:
    rows = [row(each.measure, each.limit, each.measured, each.verdict) for each in outcomes]
    return [row("Target", "Limit", "Measured", "Result"), "|---|--:|--:|---|", *rows]
