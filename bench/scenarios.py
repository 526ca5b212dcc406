"""Programs that are timed from start to exit, and what tracing them may cost."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench.harness import Launch, compiler_launch, launch_of, runtime_version, sdk_version
from bench.markdown import Outcome, Section, header, judged_ratio, row
from bench.measure import Results, measure
from bench.modes import EVENTPIPE, RUN, UNTRACED, Mode
from bench.ratio import Ratio, added_share, paired_ratio


@dataclass(frozen=True)
class Target:
    """A figure of `jitledger run` against the mode `reference`."""

    title: str
    reference: Mode
    figure: Callable[[Results], Ratio]
    limit: float

    def outcome(self, results: Results) -> Outcome:
        if RUN not in results or self.reference not in results:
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


def time_target(limit: float) -> Target:
    return Target(
        "Time against no tracing",
        UNTRACED,
        lambda results: paired_ratio(results[RUN].seconds, results[UNTRACED].seconds),
        limit,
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
STORM_TARGETS = (time_target(1.15), ADDED_TIME, SIZE)
START_TARGETS = (time_target(1.05),)

SCENARIOS = (
    Scenario("storm", "Storm", ("10000", "1"), 11, STORM_TARGETS),
    Scenario("storm8", "Storm", ("10000", "8"), 11, STORM_TARGETS),
    Scenario("hello", "Hello", (), 60, START_TARGETS),
    Scenario("web", "FirstResponse", (), 21, START_TARGETS),
    Scenario("csc", "MetadataOracle", (), 11, START_TARGETS, is_compiled=True),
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
    else:
        command = " ".join((scenario.program, *scenario.arguments))
        subject = f"`{command}` on .NET {runtime_version(major)}"
        yield launch_of(major, scenario.program, scenario.arguments), subject


def describe_scenario(
    scenario: Scenario, modes: Sequence[Mode], major: int, rounds: int | None
) -> Section:
    rounds = rounds or scenario.rounds
    with launch_for(scenario, major) as (launch, subject):
        results = measure(launch, modes, rounds)
    outcomes = [target.outcome(results) for target in scenario.targets]
    return Section(f"{subject}, {rounds} rounds", list(cost_rows(results)), outcomes)
