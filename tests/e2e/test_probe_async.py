"""An async method is timed until its task completes, and what cannot be is labelled."""

import pytest

from support import dotnet, probes
from support.cli import only
from support.probes import LEVELS, MS, act, by_method, check_times, field

WAIT = 20 * MS
CALLS = 6
# For each method of ProbeAsync.cs: calls, throws and the least duration.
FOLLOWED = {
    "Followed.Plain": (CALLS, 0, WAIT),
    "Followed.Result": (CALLS, 0, WAIT),
    "Followed.Value": (CALLS, 0, WAIT),
    "Followed.BareValue": (CALLS, 0, WAIT),
    "Followed.Pooled": (CALLS, 0, WAIT),
    "Followed.Generic<T>": (2 * CALLS, 0, WAIT),
    "Followed.Box<T>.Instance": (CALLS, 0, WAIT),
    "Followed.Twice": (CALLS, 0, 2 * WAIT),
    "Followed.Lambda": (CALLS, 0, WAIT),
    "Followed.Catches": (CALLS, 0, WAIT),
    "Followed.AtOnce": (CALLS, 0, 1),
    "Followed.FaultsAtOnce": (CALLS, CALLS, 1),
    "Followed.FaultsLater": (CALLS, CALLS // 2, WAIT),
    "Followed.Cancelled": (CALLS, CALLS, WAIT),
}
LABELLED = ["Labelled.Void", "Labelled.Forwards", "Labelled.Stream", "Labelled.Sequence"]
PATTERNS = [name.removesuffix("<T>") for name in FOLLOWED] + LABELLED

each_build = pytest.mark.parametrize("debug", [False, True], ids=["release", "debug"])


def record_round(runtime, debug, level, build=probes.program):
    dll = build("ProbeAsync", debug)
    recording = probes.record(runtime, dll, [act("Round", CALLS)], PATTERNS, LEVELS[level])
    assert recording.stdout == probes.unprobed(runtime, dll, act("Round", CALLS))
    return recording


@each_build
@pytest.mark.parametrize("level", [pytest.param("timed", marks=pytest.mark.full), "slow"])
def test_timed_until_the_task_completes(runtime, debug, level):
    check_round(record_round(runtime, debug, level), level)


@pytest.mark.parametrize("debug", [False, pytest.param(True, marks=pytest.mark.full)])
def test_runtime_async_methods_are_timed_alike(debug):
    recording = record_round(dotnet.runtime(11), debug, "slow", probes.runtime_async_program)
    check_round(recording, "slow")


def check_round(recording, level):
    rows = by_method(recording.report())
    for name, (calls, throws, least_ns) in FOLLOWED.items():
        row = rows[name]
        assert (row["timing"], row["calls"], row["throws"]) == ("task", calls, throws), row
        check_times(row, least_ns)
    for name in LABELLED:
        assert (rows[name]["timing"], rows[name]["calls"]) == ("synchronous-part", CALLS), name
    assert "synchronous" in recording.stderr
    if level == "slow":
        calls = rows["Followed.Result"]["slow_calls"]
        values = [[argument["value"] for argument in call["arguments"]] for call in calls]
        assert sorted(values) == [[number, "text"] for number in range(CALLS)]
        faults = rows["Followed.FaultsLater"]["slow_calls"]
        assert {call["arguments"][0]["value"] for call in faults if call["threw"]} == {0, 2, 4}


def test_counting_takes_no_resumption_for_a_call(runtime):
    rows = by_method(record_round(runtime, False, "count").report())

    expected = {name: calls for name, (calls, _, _) in FOLLOWED.items()}
    assert field(rows, "calls") == expected | dict.fromkeys(LABELLED, CALLS)


@each_build
@pytest.mark.mostly_on(9)
def test_many_in_flight(runtime, debug):
    dll = probes.program("ProbeAsync", debug)
    # Enough of them that some share a hash code.
    acts = [act("InFlight", 50_000), act("Racing", 20_000)]
    recording = probes.record(runtime, dll, acts, ["Crowd.Gated", "Crowd.Yields"])

    assert recording.stdout == "50000\n60000\n"
    rows = by_method(recording.report())
    assert field(rows, "calls") == {"Crowd.Gated": 50_000, "Crowd.Yields": 60_000}
    check_times(rows["Crowd.Gated"], WAIT)
    check_times(rows["Crowd.Yields"])


def test_a_call_from_before_and_a_continuation_are_left_out(runtime):
    with probes.staged(runtime, probes.program("ProbeAsync")) as stage:
        assert stage.act("Begin") == "False"
        with probes.probing(stage, "Crowd.Gated") as probing:
            assert stage.act("End") == "1"
            until_continuation_ns = int(stage.act("Continued"))
            row = only(probing.end()["probes"])

    assert (row["calls"], row["completed"]) == (1, 1)
    assert 0 < row["total_ns"] <= until_continuation_ns
