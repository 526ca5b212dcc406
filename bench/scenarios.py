"""Programs that are timed from start to exit, and what tracing them may cost."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench.harness import Launch, compiler_launch, launch_of, runtime_version, sdk_version
from bench.harness import storefront_launch
from bench.markdown import Outcome, Section, header, judged_ratio, row
from bench.measure import Results, measure
from bench.modes import AGENT, EVENTPIPE, PERF_MAP, RUN, SAMPLED, UNTRACED, Mode
from bench.ratio import Ratio, added_share, paired_ratio


@dataclass(frozen=True)
class Target:
    """A figure of the mode `subject` against the mode `reference`."""

    title: str
    reference: Mode
    figure: Callable[[Results], Ratio]
    limit: float
    subject: Mode = RUN

    def outcome(self, results: Results) -> Outcome:
        if self.subject not in results or self.reference not in results:
            return Outcome(self.title, f"{self.limit:.3g}", "", "not measured")
        return judged_ratio(self.title, self.limit, self.figure(results))


@dataclass(frozen=True)
class Scenario:
    name: str
    program: str  # in tests/programs; its standard output must be the same in every run
    arguments: tuple[str, ...]
    rounds: int
    targets: tuple[Target, ...]
    is_compiled: bool = False  # the C# compiler is timed on the program, which does not run
    is_pinned: bool = False  # to one core, so that work on other threads shows
    modes: tuple[Mode, ...] = ()  # in place of the usual ones


def time_target(limit: float, subject: Mode = RUN, reference: Mode = UNTRACED) -> Target:
    return Target(
        f"Time of `{subject.name}` against `{reference.name}`",
        reference,
        lambda results: paired_ratio(results[subject].seconds, results[reference].seconds),
        limit,
        subject,
    )


ADDED_TIME = Target(
    "Added time, as a share of what EventPipe adds",
    EVENTPIPE,
    lambda results: added_share(*(results[mode].seconds for mode in (RUN, EVENTPIPE, UNTRACED))),
    1 / 2,
)
SIZE = Target(
    "Size, as a share of EventPipe's",
    EVENTPIPE,
    lambda results: paired_ratio(results[RUN].bytes_written, results[EVENTPIPE].bytes_written),
    1 / 3,
)
STORM_TARGETS = (time_target(1.10), time_target(1, reference=PERF_MAP), ADDED_TIME, SIZE)
TEST_SERVICE = "Storefront"

SCENARIOS = (
    Scenario("storm", "Storm", ("10000", "1"), 11, STORM_TARGETS),
    Scenario("storm8", "Storm", ("10000", "8"), 11, STORM_TARGETS),
    Scenario("pinned", "Storm", ("10000", "1"), 11, (), is_pinned=True),
    Scenario("calls", "CallStorm", ("3000",), 11, (time_target(1.12),)),
    Scenario("hello", "Hello", (), 60, (time_target(1.08), time_target(1.05, AGENT))),
    Scenario("web", "FirstResponse", (), 21, (time_target(1.05),)),
    Scenario("csc", "MetadataOracle", (), 11, (time_target(1.08),), is_compiled=True),
    Scenario("storefront", TEST_SERVICE, (), 7, (time_target(1.08),)),
    Scenario(
        "cpu",
        "Busy",
        ("work", "2000"),
        21,
        (time_target(1.02, SAMPLED, RUN),),
        modes=(RUN, SAMPLED),
    ),
)


def cost_rows(results: Results) -> Iterator[str]:
    plain = results[UNTRACED]
    yield from header("Mode", "Median", "Time (95% interval)", "CPU time", "Written")
    for mode, samples in results.items():
        time = f"{median(samples.seconds) * 1000:,.1f} ms"
        if mode == UNTRACED:
            yield row(mode.title, time, "", f"{median(plain.cpu_seconds) * 1000:,.1f} ms", "")
        else:
            yield row(
                mode.title,
                time,
                str(paired_ratio(samples.seconds, plain.seconds)),
                str(paired_ratio(samples.cpu_seconds, plain.cpu_seconds)),
                f"{median(samples.bytes_written) / 1024:,.1f} KiB",
            )


@contextmanager
def launch_for(scenario: Scenario, major: int) -> Iterator[tuple[Launch, str]]:
    """What to run, and its description."""
    if scenario.is_compiled:
        with tempfile.TemporaryDirectory(prefix="jitledger-bench-") as folder:
            subject = f"`csc {scenario.program}.cs` of SDK {sdk_version()}"
            yield compiler_launch(scenario.program, Path(folder)), subject
    elif scenario.program == TEST_SERVICE:
        yield storefront_launch(major), f"The test service on .NET {runtime_version(major)}"
    else:
        command = " ".join((scenario.program, *scenario.arguments))
        subject = f"`{command}` on .NET {runtime_version(major)}"
        yield launch_of(major, scenario.program, scenario.arguments), subject


@contextmanager
def on_cores_for(scenario: Scenario) -> Iterator[None]:
    """Children inherit this process's cores."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)} if scenario.is_pinned else cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def describe_scenario(
    scenario: Scenario, modes: Sequence[Mode], major: int, rounds: int | None
) -> Section:
    rounds = rounds or scenario.rounds
    with launch_for(scenario, major) as (launch, subject), on_cores_for(scenario):
        results = measure(launch, modes, rounds)
    subject += ", on one core" if scenario.is_pinned else ""
    outcomes = [target.outcome(results) for target in scenario.targets]
    return Section(f"{subject}, {rounds} rounds", list(cost_rows(results)), outcomes)
