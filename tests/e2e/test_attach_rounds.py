"""Attaching and leaving again and again, at bad moments too, harms nothing and leaves nothing."""

import contextlib
import fcntl
import os
import random
import signal
import time
from pathlib import Path

import pytest

from support import cli, hazards, oracle, service, steps
from support.process import expect_exit, finish, wait_until
from support.service import attached, leftovers, running_steps, wait_until_idle


def rounds(few, many):
    return pytest.mark.parametrize("count", [few, pytest.param(many, marks=pytest.mark.full)])


def moment(chance):
    """Seconds, spread evenly over the scales at which the stages of an attach pass."""
    return 0.002 * 200 ** chance.random()


def holdings(pid):
    """The agent's threads, and the descriptors that attaching could leave open."""
    links, names = [], []
    for path in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            links.append(os.readlink(path))
    for path in Path(f"/proc/{pid}/task").glob("*/comm"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            names.append(path.read_text())
    descriptors = sum(link.startswith("socket:") or "jitledger-" in link for link in links)
    return descriptors, sum(name.startswith("jitledger") for name in names)


def one_round(target, chance, ending):
    """Returns the report, unless the command is killed."""
    options = ["--json", *(option for option in ("--gc", "--code") if chance.random() < 0.2)]
    with attached(target.pid, *options, wait=ending != "killed early") as attachment:
        time.sleep(moment(chance))
        if ending == "orderly":
            return attachment.interrupt().printed_report()
        if ending == "killed late":
            attachment.process.send_signal(signal.SIGINT)
            time.sleep(moment(chance) / 10)
        attachment.interrupt(signal.SIGKILL, expect=None)
        assert attachment.returncode in (0, -signal.SIGKILL), attachment.stderr
    return None


def endings(count):
    cycle = ("killed early", "orderly", "killed", "killed late", "orderly")
    return [cycle[turn % len(cycle)] for turn in range(count)]


@rounds(5, 100)
@pytest.mark.mostly_on(10)
def test_rounds_under_load(runtime, count):
    chance = random.Random(runtime.major)
    with service.running(runtime) as target, target.load(pause=0.005) as load:
        load.wait_for(5)
        before, _ = holdings(target.pid)
        for ending in endings(count):
            if report := one_round(target, chance, ending):
                assert (report["totals"]["lost"], report["warnings"]) == (0, []), ending
            load.wait_for(1)
        wait_until_idle(target)
        wait_until(lambda: holdings(target.pid) == (before + 1, 2), "the descriptors to go", 30)
        assert len(service.mapped_agents(target.pid)) == 1

        with attached(target.pid, "--gc", "--json") as attachment:
            load.wait_for(120)
            attachment.interrupt()
        assert service.verdicts(attachment.printed_report()) == service.right_verdicts()


@rounds(2, 40)
def test_killed_while_loading_the_agent(runtime, count):
    chance = random.Random(runtime.major)
    for _ in range(count):
        with running_steps(runtime) as target:
            with attached(target.pid, wait=False) as attachment:
                time.sleep(chance.uniform(0, 0.03))
                attachment.interrupt(signal.SIGKILL, expect=-signal.SIGKILL)
            with attached(target.pid, "--quiet") as attachment:
                steps.take(target, "compile", 3)
                attachment.interrupt()
            assert steps.numbers(attachment.methods()) == [0, 1, 2]
            wait_until_idle(target)
            assert len(service.mapped_agents(target.pid)) == 1
            expect_exit(finish(target.process))


def test_abandoned_copy_of_the_agent_goes_and_one_in_use_stays(runtime):
    with running_steps(runtime) as target:
        abandoned, in_use = (target.tmpdir / f"jitledger-{target.pid}-{c * 6}" for c in "ab")
        for folder in (abandoned, in_use):
            folder.mkdir()
            (folder / "libjitledger-agent.so").touch()
        lock = os.open(in_use, os.O_RDONLY)
        fcntl.flock(lock, fcntl.LOCK_EX)
        with attached(target.pid, "--quiet") as attachment:
            attachment.interrupt()
        os.close(lock)
        assert (abandoned.exists(), in_use.exists()) == (False, True)


def test_hooked_method_gets_its_own_code_back(runtime):
    with running_steps(runtime, oracle.NO_BACKGROUND_JIT, program="Restless") as target:
        original = steps.take(target, "entry")
        for ending, code in ((signal.SIGINT, 0), (signal.SIGKILL, -signal.SIGKILL)):
            with attached(target.pid, "--quiet") as attachment:
                assert steps.take(target, "entry") != original
                attachment.interrupt(ending, expect=code)
            wait_until_idle(target)
            assert steps.take(target, "entry") == original


@rounds(5, 100)
@pytest.mark.mostly_on(8)
def test_rounds_while_assemblies_unload(runtime, count):
    chance = random.Random(runtime.major)
    with running_steps(runtime, program="Restless") as target:
        steps.take(target, "unload", 40)
        wait_until(lambda: steps.take(target, "unloaded"), "an unload")
        for ending in endings(count):
            before = steps.take(target, "unloaded")
            if report := one_round(target, chance, ending):
                assert report["totals"]["lost"] == 0
                assert "has unloaded assemblies" in cli.only(report["warnings"])
            wait_until(lambda: steps.take(target, "unloaded") > before, "an unload", 30)
        wait_until_idle(target)
        expect_exit(finish(target.process))


def test_earlier_methods_beside_a_collectible_assembly_at_rest(runtime):
    with hazards.running(runtime) as target:
        assert target.answers("load")
        with attached(target.pid, "--json") as attachment:
            attachment.interrupt()
        expect_exit(finish(target.process))
    for name in ("Hazards.Main", "Hazards.Twice"):
        assert cli.only(cli.named(attachment.methods(), name))["origin"] == "earlier"
    warnings = attachment.printed_report()["warnings"]
    assert "Dynamic methods from before the attach are missing" in cli.only(warnings)


@pytest.mark.full
def test_ceaseless_unloading_costs_nothing_unsaid(runtime):
    with running_steps(runtime, program="Restless") as target:
        steps.take(target, "unload", 1)
        wait_until(lambda: steps.take(target, "unloaded") > 10, "unloads")
        with attached(target.pid, "--json") as attachment:
            before = steps.take(target, "unloaded")
            wait_until(lambda: steps.take(target, "unloaded") > before + 10, "unloads")
            attachment.interrupt()
        expect_exit(finish(target.process))
    rows, warnings = attachment.methods(), " ".join(attachment.printed_report()["warnings"])
    assert "Methods from before the attach are missing" in warnings
    assert not cli.named(rows, "restless")[-1]["creator_is_first_use"]


@rounds(3, 60)
def test_program_exits_during_the_attach(runtime, count):
    chance = random.Random(runtime.major)
    for turn in range(count):
        with running_steps(runtime, program="Restless") as target:
            if turn % 2:
                steps.take(target, "unload", 40)
            steps.take(target, "exit", round(moment(chance) * 300))
            with attached(target.pid, "--json", wait=False) as attachment:
                attachment.finish(expect=None)
            # Only now is its pid free for another process.
            target.process.wait(30)
            assert expect_exit(finish(target.process), 7).stderr == ""
            assert leftovers(target.tmpdir) == [], attachment.stderr
        if attachment.returncode == 0:
            assert cli.only(attachment.printed_report()["processes"])["pid"] == target.pid
        else:
            assert attachment.returncode == 2
            assert "ended" in attachment.stderr or "exiting" in attachment.stderr
