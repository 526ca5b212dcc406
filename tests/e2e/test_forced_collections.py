"""--gc keeps its pauses short of a tenth of the time, tells of them, and ends no no-GC region."""

import contextlib
import re

import pytest

from support import cli, segments, service
from support.cli import jitledger
from support.process import expect_exit, finish, read_line, start, wait_until
from support.service import attached

PUT_OFF = "were put off while the program was in a no-GC region"


@contextlib.contextmanager
def ready(runtime, *args):
    with service.short_tmpdir() as tmpdir:
        with start(runtime.command("Pauses", args), runtime.env | {"TMPDIR": tmpdir}) as process:
            assert read_line(process.stdout) == "ready"
            yield process


def pauses(recording):
    """The start and length of each forced collection."""
    collections = segments.fields_of(recording, segments.COLLECTION)
    return [(start_ns, pause_ns) for start_ns, _, _, pause_ns in collections if pause_ns]


@pytest.mark.mostly_on(10)
def test_pauses_are_spaced_by_their_length_and_reported(runtime):
    with ready(runtime, "heap", 2) as process:
        with attached(process.pid, "--gc", "--duration", "2s") as attachment:
            attachment.finish()
        theirs = dict(re.findall(r"(\w+)=(\d+)", expect_exit(finish(process)).stdout))

    forced = pauses(attachment)
    report = attachment.report()
    total_ns = sum(length for _, length in forced)
    assert report["forced_collections"] == {"count": int(theirs["full"]), "pause_ns": total_ns}
    assert total_ns == pytest.approx(int(theirs["paused"]), rel=0.3)
    assert f"{len(forced)} forced collections paused the program for" in attachment.stdout
    # When each began, the pauses since the first had left room for one more like the last.
    assert len(forced) >= 3
    for number, (start_ns, _) in enumerate(forced[1:], 1):
        spent_ns = sum(length for _, length in forced[1:number]) + forced[number - 1][1]
        assert spent_ns * 10 <= start_ns - sum(forced[0])
    assert [kind for kind, _, _ in service.verdicts(report)] == ["churn"]


@pytest.mark.mostly_on(10)
def test_jit_time_leaves_out_the_pauses(runtime):
    with ready(runtime, "storm", 1) as process:
        with attached(process.pid, "--gc", "--duration", "1s", "--quiet") as attachment:
            attachment.finish()
    rows = [row for row in attachment.methods("--kind", "dynamic") if row["origin"] == "program"]
    forced = pauses(attachment)
    # One thread compiles one lambda after another. Where a pause lies between two starts, the first
    # compilation either ended before the pause did, or waited for it and must not count that time.
    met = 0
    for row, following in zip(rows, rows[1:]):
        for start_ns, length in forced:
            if row["start_ns"] < start_ns and start_ns + length < following["start_ns"]:
                own_ns = following["start_ns"] - row["start_ns"] - length
                assert row["jit_ns"] <= max(own_ns, start_ns + length - row["start_ns"])
                met += 1
    assert met


def test_without_gc_nothing_is_forced(runtime):
    assert cli.record(runtime, "Hello").report()["forced_collections"] is None


@pytest.mark.parametrize("options", [[], ["--no-hooks"]])
@pytest.mark.mostly_on(9)
def test_a_region_that_opened_before_the_attach(runtime, options):
    with ready(runtime, "region") as process:
        with attached(process.pid, "--gc", "--json", *options) as attachment:
            wait_until(lambda: PUT_OFF in str(attachment.report()["warnings"]), "the warning")
            process.stdin.write("\n")
            process.stdin.flush()
            assert read_line(process.stdout) == "ended well"
            attachment.interrupt()
    assert attachment.printed_report()["forced_collections"]["count"] >= 2


@pytest.mark.mostly_on(8)
def test_a_region_under_run(runtime):
    command = runtime.command("Pauses", ["region"])
    with cli.recording(command, ["--gc"], runtime.env) as recording:
        assert read_line(recording.process.stdout) == "ready"
        wait_until(lambda: PUT_OFF in str(recording.report()["warnings"]), "the warning")
        recording.finish()
    assert recording.stdout == "ended well\n"
    assert "no-GC region" in recording.stderr


@pytest.mark.parametrize("rounds", [1, pytest.param(15, marks=pytest.mark.full)])
@pytest.mark.mostly_on(11)
def test_regions_that_come_and_go(runtime, rounds):
    with ready(runtime, "regions") as process:
        for _ in range(rounds):
            jitledger("attach", process.pid, "--gc", "--duration", "1ms", "-o", cli.scratch())
        assert expect_exit(finish(process)).stdout == "ended well\n"
