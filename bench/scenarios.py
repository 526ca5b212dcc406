"""What is measured, and what it may cost. To add a scenario, add it to SCENARIOS."""

from dataclasses import dataclass

from bench.modes import AGENT, EVENTPIPE, RUN, UNTRACED, Mode


@dataclass(frozen=True)
class Target:
    """The time of `mode` must stay within `limit` times that of `reference`."""

    mode: Mode
    reference: Mode
    limit: float


@dataclass(frozen=True)
class Scenario:
    name: str
    program: str  # in tests/programs; its standard output must be the same in every run
    arguments: tuple[str, ...]
    rounds: int
    targets: tuple[Target, ...]


SCENARIOS = (
    Scenario(
        name="storm",
        program="Storm",
        arguments=("10000", "1"),
        rounds=15,
        targets=(Target(RUN, EVENTPIPE, 1.0), Target(AGENT, EVENTPIPE, 1.0)),
    ),
    Scenario(
        name="hello",
        program="Hello",
        arguments=(),
        rounds=100,
        targets=(Target(RUN, UNTRACED, 1.10), Target(AGENT, UNTRACED, 1.10)),
    ),
)
