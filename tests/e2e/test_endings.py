"""However the program ends, it ends as it would have, and what had compiled is on record."""

import os
import signal
from collections import Counter

import pytest

from support import cli, steps
from support.oracle import NO_BACKGROUND_JIT, Oracle, check_totals, code_of, has_code

THREADS = 4


@pytest.mark.parametrize(
    "ending, death",
    [("kill", signal.SIGKILL), ("throw", signal.SIGABRT), ("failfast", signal.SIGABRT)],
)
def test_sudden_death_loses_nothing(runtime, ending, death):
    oracle = Oracle()
    script = steps.script(("compile", 300), (ending,))
    env = oracle.env | NO_BACKGROUND_JIT
    recording = cli.record(runtime, "Steps", env=env, input=script, expect=128 + death)
    rows, report = recording.methods(), recording.report()

    assert steps.numbers(rows) == list(range(300))
    oracle.check_code(rows)
    check_totals(report, rows)
    assert cli.only(report["processes"])["orderly_exit"] is False


def test_sigkill_while_threads_compile(runtime):
    oracle = Oracle()
    env = runtime.env | oracle.env | NO_BACKGROUND_JIT
    with cli.recording(runtime.command("Steps"), env=env) as recording:
        steps.take(recording)
        counted = steps.take(recording, "storm", THREADS)
        os.kill(oracle.pid, signal.SIGKILL)
        recording.finish(expect=128 + signal.SIGKILL)

    # A thread tells the agent first and the perf map next, so it can die between the two.
    ours = Counter(code_of(row) for row in recording.methods() if has_code(row))
    theirs = Counter(entry.code for entry in oracle.entries())
    assert theirs.total() >= counted - THREADS
    assert theirs - ours == Counter()
    assert (ours - theirs).total() <= THREADS


@pytest.mark.parametrize("exits", [6, pytest.param(200, marks=pytest.mark.full)])
def test_exits_while_threads_compile(runtime, exits):
    for attempt in range(exits):
        ending, code = ([("exit", 7)], 7) if attempt % 2 else ([], 0)
        options = ["--json", "--tiers"] if attempt % 3 == 2 else ["--json"]
        script = steps.script(("storm", THREADS), *ending)
        recording = cli.record(runtime, "Steps", options=options, input=script, expect=code)

        report = recording.run_report()
        totals = report["totals"]
        assert totals["compilations"] >= steps.last_count(recording.stdout) - THREADS
        assert (totals["lost"], totals["failed"]) == (0, 0)
        assert cli.only(report["processes"])["orderly_exit"]
