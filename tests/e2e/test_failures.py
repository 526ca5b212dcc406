"""A compilation that the JIT rejects is recorded as failed, with its IL."""

import signal

from support import cli, dotnet
from support.cli import named, only
from support.oracle import record_exactly

ABORTED = 128 + signal.SIGABRT


def failures(rows):
    found = [row for row in rows if row["status"] != "ok"]
    for row in found:
        assert (row["status"], row["address"], row["code_bytes"]) == ("failed", None, None)
    return [(row["kind"], row["name"], row["il_hex"], row["il_bytes"]) for row in found]


def test_dynamic_method(runtime):
    recording = cli.record(runtime, "BadIl", [3])
    rows = recording.methods("--stacks")

    assert failures(rows) == [("dynamic", "AddBroken", "02582a", 3)] * 3
    for row in named(rows, "AddBroken"):
        assert "BadIl.Main" in [frame["method"] for frame in row["jit_stack"]]
    valid = only(named(rows, "AddValid"))
    assert (valid["status"], valid["il_hex"]) == ("ok", "0203582a")
    assert recording.report()["totals"]["failed"] == 3


def test_dynamic_method_whose_exception_kills_the_process(runtime):
    catch = "catch (InvalidProgramException e)"
    program = dotnet.build_variant("BadIl", (catch, "catch (FormatException e)"))
    recording = cli.record(runtime, program, expect=ABORTED)

    assert "Unhandled exception. System.InvalidProgramException" in recording.stderr
    assert failures(recording.methods()) == [("dynamic", "AddBroken", "02582a", 3)]


def test_method_of_a_type_builder(runtime):
    recording, rows = record_exactly(runtime, "Failures")

    assert recording.stdout == "rejected\n" * 2
    assert failures(rows) == [("method", "Made.Sums.Add", "03582a", 3)] * 2
    assert {row["module"] for row in named(rows, "Made.Sums.Add")} == {"Faulty"}


def test_method_of_a_type_builder_whose_exception_kills_the_process(runtime):
    recording = cli.record(runtime, "Failures", ["uncaught"], expect=ABORTED)
    assert failures(recording.methods()) == [("method", "Made.Sums.Add", "03582a", 3)]
