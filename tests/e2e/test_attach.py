"""What `attach` finds in a running process, checked against the runtime's own perf map."""

import json
import os
import signal
import time
from collections import Counter

import pytest

from support import cli, dotnet, oracle, service, steps
from support.cli import jitledger, only
from support.process import expect_exit, finish, read_line, wait_until
from support.service import attached, leftovers, running_steps

# Nothing is freed before a forced collection.
NO_COLLECTIONS = {"DOTNET_GCgen0size": "4000000"}


def test_finds_leak_and_churn_under_load(runtime):
    with service.running(runtime) as target, target.load() as load:
        load.wait_for(20)
        with attached(target.pid, "--gc", "--json") as attachment:
            load.wait_for(150)
            attachment.interrupt()
        load.wait_for(20)
        wait_until(lambda: len(leftovers(target.tmpdir)) == 2, "only the socket to be left")

    report = attachment.printed_report()
    assert service.verdicts(report) == service.right_verdicts()
    assert [finding["kind"] for finding in report["findings"]] == ["leak", "churn"]
    assert report["warnings"] == []
    process = only(report["processes"])
    assert process["pid"] == target.pid
    assert (process["attached"], process["detached"], process["orderly_exit"]) == (
        True,
        True,
        False,
    )
    assert service.verdicts(attachment.report()) == service.right_verdicts()

    rows = attachment.methods()
    oracle.check_totals(report, rows)
    earlier = [row for row in rows if row["origin"] == "earlier"]
    assert report["totals"]["earlier"] == len(earlier)
    assert sum(row["name"].startswith("lambda_method") for row in earlier) >= 20
    buckets = report["timeline"]["buckets"]
    assert sum(bucket["compilations"] for bucket in buckets) == len(rows) - len(earlier)
    assert not {method["id"] for method in report["methods"]} & {row["id"] for row in earlier}


def test_earlier_and_later_rows_are_the_perf_map(runtime):
    perf = oracle.Oracle()
    env = perf.env | oracle.NO_BACKGROUND_JIT | NO_COLLECTIONS
    with running_steps(runtime, env) as target:
        # More than one message's worth.
        steps.take(target, "compile", 2500)
        with attached(target.pid, "--quiet") as attachment:
            steps.take(target, "compile", 200)
            attachment.interrupt()
        rows = attachment.methods()
        perf.check_code(rows)

    assert attachment.stdout == attachment.stderr == ""
    earlier = [row for row in rows if row["origin"] == "earlier"]
    later = [row for row in rows if row["origin"] == "program"]
    assert steps.numbers(earlier) == list(range(2500))
    assert steps.numbers(later) == list(range(2500, 2700))
    assert only(cli.named(earlier, "Steps.Main"))["module"] == "Steps"
    unknown = {(r["creator"], r["start_ns"], r["jit_ns"], r["thread"]) for r in earlier}
    assert unknown == {(None, None, None, None)}
    made = [row for row in later if row["name"].startswith("step_")]
    assert {(r["creator"]["method"], r["creator_is_first_use"]) for r in made} == {
        ("Steps.Compile", False)
    }
    assert "before the attach" in jitledger("show", attachment.path, "step_2499").stdout
    shown = json.loads(jitledger("show", attachment.path, "step_2600", "--json").stdout)
    assert [(i["op"], str(i["operand"])) for i in shown["il"]][0] == ("ldc.i4", "2600")


def test_a_busy_service_has_each_method_once(runtime):
    perf = oracle.Oracle()
    with service.running(runtime, perf.env) as target:
        with target.load() as load:
            load.wait_for(40)
            with attached(target.pid, "--quiet") as attachment:
                load.wait_for(40)
                compiled = perf.entries()
                load.wait_for(40)
                attachment.interrupt()
        everything = {entry.code for entry in perf.entries()}

    rows = [row for row in attachment.methods("--kind", "method") if oracle.has_code(row)]
    ours = Counter(map(oracle.code_of, rows))
    assert [code for code, count in ours.items() if count > 1 or code not in everything] == []
    ordinary = [entry for entry in compiled if "dynamicClass::" not in entry.text]
    ordinary = [entry for entry in ordinary if "IL_STUB" not in entry.text]
    assert len(ordinary) > 100
    assert [entry.text for entry in ordinary if entry.code not in ours] == []


def test_earlier_frees_are_followed(runtime):
    with running_steps(runtime, NO_COLLECTIONS) as target:
        steps.take(target, "compile", 1200)
        path = cli.scratch() / "recording"
        text = jitledger("attach", target.pid, "-o", path, "--duration", "10ms", "--gc").stdout
    recording = cli.Recording(path)
    freed = [row for row in recording.methods() if row["freed_ns"] is not None]
    assert steps.numbers(freed) == list(range(1200))
    report = recording.report()
    assert f"Attached. Totals include {report['totals']['earlier']:,} earlier methods" in text
    assert "no shutdown seen" not in text
    assert report["findings"] == []


def test_earlier_methods_alone_are_no_finding():
    with running_steps(dotnet.runtime(10), NO_COLLECTIONS) as target:
        steps.take(target, "compile", 1200)
        with attached(target.pid, "--json", "--duration", "10ms") as attachment:
            report = attachment.finish().printed_report()
    assert report["totals"]["earlier"] > 1200
    assert report["findings"] == []


def test_second_attach_wakes_the_agent(runtime):
    with running_steps(runtime, NO_COLLECTIONS) as target:
        for turn, ending in enumerate((signal.SIGINT, signal.SIGKILL, signal.SIGTERM)):
            with attached(target.pid, "--quiet") as attachment:
                steps.take(target, "compile", 10)
                attachment.interrupt(ending, expect=-9 if ending == signal.SIGKILL else 0)
            wait_until(lambda: len(leftovers(target.tmpdir)) == 2, "the spool to go")
            steps.take(target, "compile", 5)
            if ending != signal.SIGKILL:
                rows = attachment.methods()
                assert steps.numbers(rows) == list(range(turn * 15 + 10))
                made = [row for row in rows if row["creator"] and not row["creator_is_first_use"]]
                assert steps.numbers(made) == list(range(turn * 15, turn * 15 + 10))
        assert only(service.mapped_agents(target.pid)).endswith(" (deleted)")
        expect_exit(finish(target.process))
        assert leftovers(target.tmpdir) == []


@pytest.mark.parametrize("ending", ["exit", "kill"])
def test_process_ends_meanwhile(runtime, ending):
    with running_steps(runtime) as target:
        with attached(target.pid, "--json", "--gc") as first, attached(target.pid, "-q") as second:
            finish(target.process, steps.script(("compile", 300), (ending, 3)))
            first.finish(), second.finish()
        assert leftovers(target.tmpdir) == []
    assert "has ended" in first.stderr
    report = first.printed_report()
    assert report["warnings"] == []
    process = only(report["processes"])
    assert (process["orderly_exit"], process["detached"]) == (ending == "exit", False)
    assert steps.numbers(first.methods()) == steps.numbers(second.methods()) == list(range(300))


def test_clients_that_race_share_one_agent(runtime):
    with running_steps(runtime, NO_COLLECTIONS) as target:
        steps.take(target, "compile", 10)
        with attached(target.pid, wait=False) as first, attached(target.pid, wait=False) as second:
            first.wait_until_recording(), second.wait_until_recording()
            steps.take(target, "compile", 10)
            first.interrupt()
            steps.take(target, "compile", 10)
            second.interrupt()
        assert len(service.mapped_agents(target.pid)) == 1
    assert ("joined" in first.stderr) != ("joined" in second.stderr)
    assert "no shutdown seen" not in first.stdout + second.stdout
    assert steps.numbers(first.methods()) == list(range(20))
    assert steps.numbers(second.methods()) == list(range(30))


def test_second_interruption_skips_the_collections():
    with running_steps(dotnet.runtime(10)) as target:
        with attached(target.pid, "--gc", "--json") as attachment:
            # While the process stands still, its collections cannot end before the second signal.
            service.stop(target.pid)
            attachment.process.send_signal(signal.SIGINT)
            assert "Ctrl-C skips" in read_line(attachment.process.stderr)
            time.sleep(0.05)  # two signals within 20 ms count as one
            report = attachment.interrupt().printed_report()
            os.kill(target.pid, signal.SIGCONT)
        steps.take(target, "compile", 1)
    assert "interrupted" in only(report["warnings"])
    assert only(report["processes"])["detached"]


def test_cap_holds_for_the_copy():
    with running_steps(dotnet.runtime(10)) as target:
        with attached(target.pid, "--max-size", "3M", "--json") as attachment:
            steps.take(target, "compile", 40000)
            report = attachment.interrupt().printed_report()
    segments = attachment.segments()
    assert segments[0].name != "00000001.seg"
    assert sum(path.stat().st_size for path in segments) <= 3 * 2**20
    assert report["totals"]["dynamic"] >= 40000
    assert report["totals"]["earlier"] > 0
