"""Methods that .NET 11 itself suspends and resumes are timed to their end, and do as before."""

import pytest

from support import dotnet, probes
from support.probes import LEVELS, OPTIMISED, act, by_method, check_times, field

CALLS = 10
ASYNC_FLAG = 0x2000
RECURSIONS = ("Down", "Leafy", "Forwards", "Awaited")
# Calls and throws in a round of ProbeAwaits.cs.
FIGURES = {
    "Awaits.Wide": (CALLS, 0),
    "Awaits.Generic<T>": (2 * CALLS, 0),
    "Awaits.AtOnce": (CALLS, 0),
    "Awaits.Forwards": (CALLS, 0),
    "Awaits.Scoped": (CALLS, 0),
    "Awaits.Fails": (CALLS, CALLS // 2),
    "Awaits.Cleans": (CALLS, 0),
    "Counter.Next": (CALLS, 0),
    "Shape.Sides": (CALLS, 0),
}
PATTERNS = [name.removesuffix("<T>") for name in FIGURES]
# What to probe; and one of those methods, with its timing and its calls for the five requests.
FRAMEWORK = {
    "server": (
        ["Microsoft.AspNetCore.Server.Kestrel.Core!*", "Microsoft.AspNetCore.Mvc.Core!*"],
        "Microsoft.AspNetCore.Mvc.ModelBinding.ParameterBinder.BindModelAsync",
        "task",
        3,
    ),
    "client": (
        ["System.Net.Http!*", "System.Net.Sockets!*", "System.IO.Pipelines!*"],
        "System.Net.Http.HttpConnection.SendAsync",
        "task",
        5,
    ),
    "tasks": (
        ["System.Runtime.CompilerServices.*", "System.Threading.Tasks.*", "Web.Prices.Look"],
        "Web.Prices.Look",
        "call",
        2,
    ),
}

each_level = pytest.mark.parametrize(
    "level", [pytest.param(n, marks=() if n == "slow" else pytest.mark.full) for n in LEVELS]
)


@pytest.fixture
def net11():
    return dotnet.runtime(11)


def program():
    return probes.runtime_async_program("ProbeAwaits")


def check_round(result, level):
    rows = by_method(result)
    assert field(rows, "calls") == {name: calls for name, (calls, _) in FIGURES.items()}
    assert result["rejit_errors"] == []
    for name, (_, throws) in FIGURES.items() if level != "count" else ():
        timing = "synchronous-part" if name == "Awaits.Forwards" else "task"
        assert (rows[name]["timing"], rows[name]["throws"]) == (timing, throws), name
        check_times(rows[name])


@pytest.mark.full
@each_level
def test_from_the_start(net11, level):
    acts = ["Flags", act("Round", CALLS)]
    recording = probes.record(net11, program(), acts, PATTERNS, LEVELS[level], OPTIMISED)

    assert recording.stdout == probes.unprobed(net11, program(), *acts)
    assert int(recording.stdout.split()[0]) & ASYNC_FLAG
    check_round(recording.report(), level)


@each_level
def test_in_a_warm_process(net11, level):
    with probes.staged(net11, program()) as stage:
        stage.act("Warm")
        answer = stage.act("Round", CALLS)
        with probes.probing(stage, *PATTERNS, *LEVELS[level]) as probing:
            assert stage.act("Round", CALLS) == answer
            result = probing.end()
        assert stage.act("Round", CALLS) == answer

    check_round(result, level)


@each_level
@pytest.mark.parametrize(
    "env", [{}, pytest.param(OPTIMISED, marks=pytest.mark.full)], ids=["tiered", "optimised"]
)
def test_recursions_that_nearly_fill_the_stack(net11, level, env):
    def recurse():
        return {shape: stage.act("Recurse", shape, depth) for shape, depth in depths.items()}

    with probes.staged(net11, program(), env) as stage:
        depths = {shape: int(stage.act("Filling", shape)) for shape in RECURSIONS}
        answers = recurse()
        patterns = ["Deep.Down", "Deep.Leaf", "Deep.Forwards"]
        with probes.probing(stage, *patterns, *LEVELS[level]) as probing:
            assert recurse() == answers
            assert recurse() == answers
            result = probing.end()
        assert recurse() == answers

    rows = by_method(result)
    assert rows["Deep.Down"]["calls"] == 2 * (depths["Down"] + 1)
    assert probing.report()["totals"]["failed"] == 0


@pytest.mark.full
@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("part", FRAMEWORK)
def test_the_frameworks_own(net11, part, level):
    patterns, method, timing, per_round = FRAMEWORK[part]
    with probes.staged(net11, probes.runtime_async_program("ProbeWeb")) as stage:
        stage.act("Start")
        answers = stage.act("Send", CALLS)
        with probes.probing(stage, *patterns, "--limit", 20_000, *LEVELS[level]) as probing:
            for _ in range(20):
                assert stage.act("Send", CALLS) == answers
            result = probing.end()
        assert stage.act("Send", CALLS) == answers

    assert result["rejit_errors"] == [] and probing.report()["totals"]["failed"] == 0
    assert not [row for row in result["probes"] if "rewritten" in (row["reason"] or "")]
    rows = [row for row in result["probes"] if row["method"] == method and row["calls"]]
    assert sum(row["calls"] for row in rows) == 20 * CALLS * per_round
    for row in rows if level != "count" else ():
        assert row["timing"] == timing
        check_times(row)
