"""--slower-than keeps the slowest calls, with their stacks and arguments."""

import struct

import pytest

from support import cli, probes
from support.cli import only
from support.probes import MS, act, by_method

KEPT_PER_PROBE = 10


def record(runtime, *acts, options=("--slower-than", "1ms")):
    return probes.record(runtime, probes.program("ProbeShapes"), acts, ["Slow.*"], options)


def arguments(call):
    return {argument["name"]: argument["value"] for argument in call["arguments"]}


def arguments_of(row):
    return arguments(only(row["slow_calls"]))


def test_every_kind_of_argument(runtime):
    recording = record(runtime, "Primitives", "Strings", "SlowFailure")

    assert recording.stdout == "after2\n100000\nthrew\n"
    rows = by_method(recording.report())
    assert arguments_of(rows["Slow.Integers"]) == {
        "i1": -128,
        "u1": 255,
        "i2": -32768,
        "u2": 65535,
        "i4": -(2**31),
        "u4": 2**32 - 1,
        "i8": -(2**63),
        "most": 2**63 - 1,
    }
    assert arguments_of(rows["Slow.Widest"]) == {"u8": str(2**64 - 1), "native": -7, "size": 7}
    others = arguments_of(rows["Slow.Others"])
    assert struct.pack("f", others.pop("r4")) == struct.pack("f", 0.1)
    assert others.pop("yes") is True and others.pop("no") is False
    assert others == {"letter": "é", "r8": -2.5e300, "nan": "NaN", "endless": "-Infinity"}
    assert arguments_of(rows["Slow.Mixed"]) == {"number": 5, "text": "kept"}
    assert arguments_of(rows["Slow.Assigns"]) == {"number": 1, "text": "before"}

    strings = arguments_of(rows["Slow.Strings"])
    huge = strings.pop("huge")
    assert huge.startswith("x" * 200) and len(huge) < 300
    assert strings == {
        "none": None,
        "empty": "",
        "plain": "s3cret-ü-😀",
        "hostile": '\x1b[2J"\\\n\0\ufffdend',
    }
    assert "s3cret" in recording.stderr
    assert "\x1b" not in recording.stderr and "\0" not in recording.stderr

    assert only(rows["Slow.Fails"]["slow_calls"])["threw"] is True
    assert arguments_of(rows["Slow.Fails"]) == {"code": 42}
    assert only(rows["Slow.Assigns"]["slow_calls"])["threw"] is False


@pytest.mark.mostly_on(8)
def test_no_strings(runtime):
    recording = record(runtime, "Strings", options=("--slower-than", "1ms", "--no-strings"))

    assert len(arguments_of(by_method(recording.report())["Slow.Strings"])) == 5
    written = b"".join(segment.read_bytes() for segment in recording.segments())
    assert b"hostile" in written
    assert b"s3cret" not in written and "s3cret".encode("utf-16-le") not in written


def test_only_the_slowest_are_kept_each_with_its_stack(runtime):
    with probes.staged(runtime, probes.program("ProbeShapes")) as stage:
        with probes.probing(stage, "Slow.Nap", "--slower-than", "1ms") as probing:
            with probes.probing(stage, "Slow.Nap", "--slower-than", "10m") as patient:
                stage.act("Naps", 30)
                assert only(patient.end()["probes"])["slow_calls"] == []
            row = only(probing.end()["probes"])

    calls = row["slow_calls"]
    assert (row["calls"], len(calls)) == (30, KEPT_PER_PROBE)
    assert len({arguments(call)["index"] for call in calls}) == KEPT_PER_PROBE
    durations = [call["duration_ns"] for call in calls]
    assert max(durations) == row["max_ns"] and min(durations) >= 2 * MS
    assert sum(durations) * 30 >= row["total_ns"] * KEPT_PER_PROBE
    line = probes.line_of("ProbeShapes", "// the call of Nap")
    for call in calls:
        assert call["thread"] == stage.pid
        assert [frame["method"] for frame in call["stack"][:2]] == ["Slow.Nap", "Acts.Naps"]
        assert call["stack"][1]["line"] == line
        # From .NET 11 on, a managed method of the runtime calls Main.
        assert "Stage.Main" in [frame["method"] for frame in call["stack"][-2:]]
    assert "Acts.Naps" in cli.jitledger("report", probing.path).stdout


@pytest.mark.mostly_on(10)
def test_strings_that_the_collector_moves(runtime):
    recording = record(runtime, act("Collecting", 24), options=("--slower-than", "1ns"))

    row = by_method(recording.report())["Slow.Collects"]
    assert (row["calls"], len(row["slow_calls"])) == (72, KEPT_PER_PROBE)
    for values in map(arguments, row["slow_calls"]):
        assert values["text"] == f"call {values['index']}"
