"""Probes go when their time or their client does, and disturb no other client."""

import signal

import pytest

from support import cli, probes, service
from support.cli import named, only
from support.probes import OPTIMISED, act, by_method, field
from support.process import read_line, start, wait_until


def test_every_ending_takes_the_probe_out(runtime):
    with probes.staged(runtime) as stage:
        original = stage.act("Offset")
        for number in (signal.SIGINT, signal.SIGTERM):
            with probes.probing(stage, "Hot.Marked") as probing:
                assert stage.act("Offset") != original
                assert only(probing.end(number)["probes"])["calls"] == 1
            assert stage.act("Offset") == original

        with probes.probing(stage, "Hot.Marked") as probing:
            assert stage.act("Offset") != original
            probing.process.kill()
            wait_until(lambda: stage.act("Offset") == original, "the revert")

        probes.probe(stage, "Hot.Marked", "--duration", "100ms")
        assert stage.act("Offset") == original


@pytest.mark.full  # the agent waits some seconds longer than the client
def test_expiry_while_the_client_is_stopped(runtime):
    with probes.staged(runtime) as stage:
        original = stage.act("Offset")
        with probes.probing(stage, "Hot.Marked", duration="2s") as probing:
            service.stop(probing.process.pid)
            offsets = []
            wait_until(lambda: offsets.append(stage.act("Offset")) or original in offsets, "expiry")
            probing.process.send_signal(signal.SIGCONT)
            row = only(probing.finish().printed()["probes"])

    assert row["calls"] == len(offsets) - 1 > 0


def test_the_process_exits_first(runtime):
    with probes.staged(runtime) as stage, probes.probing(stage, "Hot.Caller") as probing:
        stage.act("Call", 2, 50)
        stage.process.stdin.close()
        stage.process.stdin = None
        assert only(probing.finish().printed()["probes"])["calls"] == 100


@pytest.mark.mostly_on(10)
def test_the_process_dies_first(runtime):
    with service.short_tmpdir() as tmpdir:
        command = runtime.command(probes.program("ProbeTargets"))
        with start(command, runtime.env | {"TMPDIR": tmpdir}) as process:
            stage = probes.Stage(process, int(read_line(process.stdout)), tmpdir)
            with probes.probing(stage, "Hot.Idle") as probing:
                process.kill()
                result = probing.finish(expect=2).printed()

    row = only(result["probes"])
    assert (row["state"], row["calls"]) == ("unknown", None)
    assert any(f"process {stage.pid} died" in warning for warning in result["warnings"])
    text = cli.jitledger("report", probing.path).stdout
    assert "PROCESS DIED" in text and "PENDING" not in text


@pytest.mark.parametrize(
    "first, second",
    [
        (["Hot.Callee", "--count"], ["Hot.Callee"]),
        (["Hot.Callee"], ["Hot.Caller"]),
        (["Hot.Caller"], ["Hot.Callee"]),
    ],
    ids=["same-method", "inliner-second", "inliner-first"],
)
@pytest.mark.mostly_on(8)
def test_two_clients(runtime, first, second):
    def calls(probing):
        row = only(probing.end()["probes"])
        assert row["timing"] == "none" or row["completed"] == row["calls"], row
        return row["calls"]

    def call(count):
        assert stage.act("Call", 1, count) == str(count * count)

    with probes.staged(runtime, env=OPTIMISED) as stage:
        for older_leaves_first in (True, False):
            assert stage.act("Host") == "Caller"
            with probes.probing(stage, *first) as older:
                call(1)
                with probes.probing(stage, *second) as newer:
                    call(10)
                    leaves, stays = (older, newer) if older_leaves_first else (newer, older)
                    counts = [calls(leaves)]
                    call(100)
                    counts.append(calls(stays))
            assert counts == ([11, 110] if older_leaves_first else [10, 111])
        assert stage.act("Host") == "Caller"


@pytest.mark.mostly_on(9)
def test_the_agents_hooks_and_a_probe_leave_each_other_alone(runtime):
    generators = "System.Private.CoreLib!System.Reflection.Emit.DynamicMethod.*"
    with probes.staged(runtime) as stage, service.attached(stage.pid) as attachment:
        with probes.probing(stage, generators, "Acts.NewLambda") as probing:
            stage.act("Compile")
            rows = probing.end()["probes"]
        stage.act("Compile")
        attachment.interrupt()

    assert only(row for row in rows if row["method"] == "Acts.NewLambda")["calls"] == 1
    assert any("hook" in row["reason"] for row in rows if row["state"] == "refused")
    methods = attachment.methods("--stacks")
    line = probes.line_of("ProbeTargets", "Expression.Lambda<")
    for name in ("lambda_method1", "lambda_method2"):
        creator = only(named(methods, name))["creator"]
        assert (creator["method"], creator["line"]) == ("Acts.NewLambda", line)
    assert [row["origin"] for row in named(methods, "Acts.NewLambda")][0] == "agent"


@pytest.mark.mostly_on(10)
def test_the_recording_does_not_grow_with_the_calls(runtime):
    def size(calls):
        dll, acts = probes.program("ProbeTargets"), [act("Call", 1, calls)]
        options = ["--slower-than", "1ns"]
        recording = probes.record(runtime, dll, acts, ["Hot.Calle?"], options, OPTIMISED)
        counted = field(by_method(recording.report()), "calls")
        assert counted == {"Hot.Caller": calls, "Hot.Callee": calls}
        return sum(segment.stat().st_size for segment in recording.segments())

    assert size(1_000_000) < size(100) + 20_000
