"""An attach does not harm a process that unloads plug-ins, or that another tool traces."""

import contextlib
import os
import random
import signal
import threading
import time
from pathlib import Path

import pytest

from support import cli, control, dotnet, hazards, service, tracing
from support.process import read_line
from support.service import attached

HOOKS = 2


def provoked(usual, few, many):
    """A few rounds on the runtime that the hazard strikes soonest, and many on each."""
    cases = [pytest.param(usual, few, id=f"net{usual}-short")] + [
        pytest.param(major, many, id=f"net{major}-long", marks=pytest.mark.full)
        for major in dotnet.MAJORS
    ]
    return pytest.mark.parametrize("major, rounds", cases)


def visit(target):
    return attached(target.pid, "--duration", "1ms", "--json", wait=False)


def starve_agent(pid):
    """The agent's threads get little CPU, as on a busy machine, and so hold locks for longer."""
    for comm in Path(f"/proc/{pid}/task").glob("*/comm"):
        with contextlib.suppress(OSError):
            if comm.read_text().startswith("jitledger"):
                os.setpriority(os.PRIO_PROCESS, int(comm.parent.name), 10)


@provoked(8, few=6, many=40)
def test_attaching_while_another_tool_ends_its_traces(major, rounds):
    with hazards.running(dotnet.runtime(major), 5000) as target:
        with tracing.Tracer(target.tmpdir) as tracer:
            for _ in range(rounds):
                with visit(target) as attachment:
                    attachment.finish()
                starve_agent(target.pid)
                assert target.answers()
        assert tracer.sessions > 0
    assert cli.named(attachment.methods(), "Hazards.Main")


@provoked(11, few=3, many=20)
def test_attaching_as_the_first_plugins_unload(major, rounds):
    chance = random.Random(major)
    for turn in range(rounds):
        with hazards.running(dotnet.runtime(major), 5000) as target, visit(target) as attachment:
            time.sleep(chance.random() * 0.25)
            assert target.answers("jobs") and target.answers("jobs"), f"harmed in round {turn}"
            attachment.finish()


@provoked(10, few=1, many=6)
def test_attaching_after_an_unload_met_another_tools_rundown(major, rounds):
    survived = 0
    while survived < rounds:
        with hazards.running(dotnet.runtime(major), 20_000) as target:
            assert all(map(target.answers, ("load", "unload", "load")))
            unloading = threading.Timer(0.015, target.answers, ["unload"])
            with contextlib.suppress(OSError):
                with tracing.session(target.tmpdir, on_ending=unloading.start):
                    pass
            unloading.join()
            # That rundown may itself kill the process, with no jitledger anywhere near.
            if not target.answers():
                continue
            survived += 1
            with visit(target) as attachment:
                attachment.finish()
            assert target.answers()
        assert "has unloaded assemblies" in cli.only(attachment.printed_report()["warnings"])


@pytest.mark.mostly_on(11)
def test_new_code_is_judged_where_nothing_earlier_can_be_listed(runtime):
    with hazards.running(runtime) as target:
        assert target.answers("jobs")
        with attached(target.pid, "--gc", "--json") as attachment:
            assert target.answers("leak") and target.answers("jobs")
            attachment.interrupt()
    report = attachment.printed_report()
    assert [(kind, method) for kind, method, _ in service.verdicts(report) if kind == "leak"] == [
        ("leak", "Hazards.Leak")
    ]
    assert report["totals"]["earlier"] == 0
    assert "Methods from before the attach are missing" in cli.only(report["warnings"])
    assert "Methods from before the attach are missing" in attachment.stderr


@contextlib.contextmanager
def allowed_a_rundown(target):
    """Yields a client that the agent has asked to take a rundown."""
    with visit(target) as attachment:
        attachment.finish()
    service.wait_until_idle(target)
    with control.Client(control.socket_path(target.tmpdir)) as client:
        client.hello()
        client.ask(control.START, HOOKS)
        assert client.ask(control.LIST).wants_rundown
        yield client


@pytest.mark.mostly_on(10)
@pytest.mark.parametrize("seconds", [0.5, pytest.param(12, marks=pytest.mark.full)])
def test_unloads_wait_for_the_rundown_of_a_client_that_has_died(runtime, seconds):
    with hazards.running(runtime) as target, allowed_a_rundown(target) as client:
        with tracing.session(target.tmpdir, control.RUNDOWN_PROVIDER):
            client.close()
            service.wait_until_idle(target)
            assert target.answers("load")
            target.tell("unload")
            assert not target.has_answered(seconds)
        assert target.has_answered(30)


@pytest.mark.mostly_on(9)
def test_unloads_do_not_wait_for_a_rundown_that_will_not_come(runtime):
    with hazards.running(runtime) as target, allowed_a_rundown(target) as client:
        assert target.answers("load")
        target.tell("unload")
        assert not target.has_answered(0.5)
        client.close()
        assert target.has_answered(30)


@pytest.mark.mostly_on(10)
def test_unloads_do_not_wait_for_a_tool_that_traces_every_provider(runtime):
    with hazards.running(runtime) as target:
        with visit(target) as attachment:
            attachment.finish()
        with tracing.session(target.tmpdir, ("*", 1)):
            assert target.answers("load")
            target.tell("unload")
            assert target.has_answered(30)


@pytest.mark.parametrize(
    "scope, has_ordinary, has_dynamic, warning",
    [
        ("quick", True, False, "could hold up the program's first calls"),
        ("all", True, True, None),
        ("none", False, False, "they were not asked for"),
    ],
)
@pytest.mark.mostly_on(8)
def test_what_is_listed_of_a_large_process(runtime, scope, has_ordinary, has_dynamic, warning):
    methods = 10_000 if runtime.major == 8 else 40_000
    with hazards.running(runtime, methods) as target:
        assert target.answers("leak")
        with attached(target.pid, "--earlier", scope, "--json") as attachment:
            attachment.interrupt()
    report = attachment.printed_report()
    assert (report["totals"]["earlier"] > methods) == has_ordinary
    assert len(attachment.methods("--name", "lambda_method*")) == (120 if has_dynamic else 0)
    assert [warning in text for text in report["warnings"]] == ([True] if warning else [])


def test_interruption_is_answered_while_the_process_cannot_answer():
    with hazards.running(dotnet.runtime(10)) as target, attached(target.pid) as attachment:
        service.stop(target.pid)
        attachment.process.send_signal(signal.SIGINT)
        # The first line comes before the complaint that ends the wait.
        line = read_line(attachment.process.stderr)
        os.kill(target.pid, signal.SIGCONT)
        attachment.finish()
    assert line.startswith("jitledger: interrupted; waiting for the process to end the recording")
