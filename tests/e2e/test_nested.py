"""Compilations inside and beside each other. `record_exactly` checks that their times add up."""

import pytest

from support import cli, dotnet
from support.cli import named, only
from support.oracle import Oracle, check_totals, end_of, has_code, record_exactly

SLEEP_NS = 100_000_000


@pytest.fixture(scope="module")
def scenario():
    """Maps a scenario of Nested.cs to the program and its arguments."""
    libraries = [
        dotnet.build_source(
            name, f"public class {name} {{ public static int Value() => 1; }}", library=True
        )
        for name in ("Left", "Right")
    ]
    flags = [f"-reference:{library}" for library in libraries]
    program = dotnet.build_source("Nested", dotnet.program_source("Nested"), flags=flags)
    return lambda name: (program, [name, *libraries])


def encloses(outer, inner):
    return outer["start_ns"] < inner["start_ns"] and end_of(inner) < end_of(outer)


def outer_middle_inner(rows):
    return [only(named(rows, f"Nested.{name}")) for name in ("Outer", "Middle", "Inner")]


def test_time_goes_to_the_innermost_compilation(runtime, scenario):
    recording, rows = record_exactly(runtime, *scenario("nest"))
    facts = recording.facts()
    outer, middle, inner = outer_middle_inner(rows)

    assert encloses(outer, middle) and encloses(middle, inner)
    assert outer["thread"] == middle["thread"] == inner["thread"] == facts["main"]
    assert middle["jit_ns"] >= SLEEP_NS
    assert outer["nested_ns"] >= middle["jit_ns"] + inner["jit_ns"]
    assert inner["nested_ns"] == 0
    assert outer["jit_ns"] + outer["nested_ns"] <= facts["elapsed"]


def test_another_threads_compilation_is_not_nested(runtime, scenario):
    recording, rows = record_exactly(runtime, *scenario("concurrent"))
    facts = recording.facts()
    outer, middle, _ = outer_middle_inner(rows)

    assert encloses(outer, middle)
    assert (outer["thread"], middle["thread"]) == (facts["main"], facts["other"])
    assert not outer["background"] and not middle["background"]
    assert min(outer["jit_ns"], middle["jit_ns"]) >= SLEEP_NS


@pytest.mark.parametrize("name, failures", [("catch", []), ("fail-inside", ["Broken"])])
def test_exception_caught_inside_does_not_fail_the_outer(runtime, scenario, name, failures):
    _, rows = record_exactly(runtime, *scenario(name))
    outer = only(named(rows, "Nested.Outer"))

    assert [row["name"] for row in rows if row["status"] != "ok"] == failures
    for inner in ["Nested.Inner", *failures]:
        assert encloses(outer, only(named(rows, inner)))


def test_compilation_that_loses_to_its_own_reentry(runtime, scenario):
    _, rows = record_exactly(runtime, *scenario("reenter"))
    loser, winner = sorted(named(rows, "Nested.Outer"), key=lambda row: row["start_ns"])

    assert encloses(loser, winner)
    assert has_code(winner) and loser["status"] == "ok"
    if runtime.major == 8:  # it discards neither, and its perf map has both addresses
        assert has_code(loser) and loser["address"] != winner["address"]
    else:
        assert (loser["discarded"], loser["address"], loser["code_bytes"]) == (True, None, None)


@pytest.mark.parametrize("name", ["abandon", "exit-inside"])
def test_compilation_in_flight_at_exit_is_unfinished(runtime, scenario, name):
    oracle = Oracle()
    recording = cli.record(runtime, *scenario(name), env=oracle.quiet_env)
    rows = recording.methods()
    outer = only(row for row in rows if row["status"] != "ok")

    assert (outer["name"], outer["status"]) == ("Nested.Outer", "unfinished")
    assert (outer["address"], outer["code_bytes"], outer["jit_ns"]) == (None, None, None)
    assert named(rows, "Nested.Outer") == [outer]
    oracle.check_code(rows)
    check_totals(recording.report(), rows)
