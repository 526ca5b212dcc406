"""Beside tests/native/other_profiler.c, which holds the profiler slot."""

import json
import struct
from collections import namedtuple

import pytest

from support import cli, dotnet, oracle, steps
from support.cli import JITLEDGER, Recording, jitledger
from support.process import expect_exit, finish
from support.service import attached, running_steps

Counts = namedtuple("Counts", "initialized compiled dynamic allowed forbidden shut_down")
LAYOUT = struct.Struct("6Q")
SMALL_FORBIDDEN = "0x06000001"
ONLY_PLAIN, BOTH = 1, 3


class OtherProfiler:
    def __init__(self):
        self._file = cli.scratch() / "counts"
        self._file.write_bytes(bytes(LAYOUT.size))
        library = dotnet.required(JITLEDGER.parent / "tests" / "libother_profiler.so")
        self.env = oracle.NO_BACKGROUND_JIT | {
            "CORECLR_ENABLE_PROFILING": "1",
            "CORECLR_PROFILER": "{11111111-2222-3333-4444-555555555555}",
            "CORECLR_PROFILER_PATH": library,
            "OTHER_PROFILER_COUNTS": self._file,
            "OTHER_PROFILER_FORBID": SMALL_FORBIDDEN,
        }

    def counts(self):
        return Counts(*LAYOUT.unpack(self._file.read_bytes()))


def launch(launcher, path, env):
    """The variables and the prefix that record a program."""
    if launcher == "run":
        return env, [JITLEDGER, "run", "-o", path, "--"]
    return env | json.loads(jitledger("env", "-o", path, "--json", env=env).stdout), []


def check_first_uses(recording, numbers):
    rows = [row for row in recording.methods() if row["origin"] != "earlier"]
    assert steps.numbers(rows) == list(numbers)
    made = [row for row in rows if row["name"].startswith("step_")]
    sites = {(row["creator"]["method"], row["creator_is_first_use"]) for row in made}
    assert sites == {("Steps.Compile", True)}
    shown = json.loads(jitledger("show", recording.path, made[0]["name"], "--json").stdout)
    methods = [frame["method"] for frame in shown["jit_stack"]]
    assert "Steps.Compile" in methods and "Steps.Main" in methods


def check_says_what_is_off(text):
    assert text.count("another profiler is loaded") == 1, text
    assert "creators" in text and "tokens" in text


@pytest.mark.parametrize("launcher", ["run", "env"])
def test_both_see_every_compilation_from_launch(runtime, tmp_path, launcher):
    other, perf, recording = OtherProfiler(), oracle.Oracle(), Recording(tmp_path)
    with running_steps(runtime, *launch(launcher, tmp_path, other.env | perf.env)) as target:
        result = expect_exit(finish(target.process, steps.script(("compile", 200))))
    rows, counts = recording.methods(), other.counts()
    perf.check_code(rows)
    oracle.check_totals(recording.report(), rows)
    assert (counts.initialized, counts.shut_down) == (1, 1)
    assert counts.compiled + counts.dynamic == len(rows)
    check_first_uses(recording, range(200))
    text = result.stderr if launcher == "run" else jitledger("report", tmp_path).stderr
    check_says_what_is_off(" ".join(text.split()))


def test_both_see_every_compilation_across_attaches(runtime):
    other, perf = OtherProfiler(), oracle.Oracle()
    env = other.env | perf.env | {"DOTNET_GCgen0size": "4000000"}
    with running_steps(runtime, env) as target:
        for turn in range(2):
            steps.take(target, "compile", 50)
            with attached(target.pid, "--json") as attachment:
                steps.take(target, "compile", 50)
                attachment.interrupt()
            perf.check_code(attachment.methods())
            check_first_uses(attachment, range(turn * 100 + 50, turn * 100 + 100))
            check_says_what_is_off(" ".join(attachment.printed_report()["warnings"]))
            check_says_what_is_off(" ".join(attachment.report()["warnings"]))
        expect_exit(finish(target.process, steps.script(("compile", 50))))
    counts = other.counts()
    assert (counts.initialized, counts.shut_down) == (1, 1)
    assert counts.compiled + counts.dynamic == len(perf.entries())


def check_inlining(target, other):
    before = other.counts()
    assert steps.take(target, "inlined") == ONLY_PLAIN
    assert other.counts().forbidden > before.forbidden
    assert other.counts().allowed > before.allowed


def test_without_the_other_profiler_both_are_inlined(runtime):
    with running_steps(runtime, oracle.NO_BACKGROUND_JIT, program="Restless") as target:
        assert steps.take(target, "inlined") == BOTH


@pytest.mark.parametrize("launcher", ["run", "env"])
def test_its_word_on_inlining_stands_from_launch(runtime, tmp_path, launcher):
    other = OtherProfiler()
    env, prefix = launch(launcher, tmp_path, other.env)
    with running_steps(runtime, env, prefix, program="Restless") as target:
        check_inlining(target, other)
        expect_exit(finish(target.process))
    assert cli.named(Recording(tmp_path).methods(), "Small.Forbidden")


def test_its_word_on_inlining_stands_across_an_attach(runtime):
    other = OtherProfiler()
    with running_steps(runtime, other.env, program="Restless") as target:
        check_inlining(target, other)
        with attached(target.pid, "--quiet") as attachment:
            check_inlining(target, other)
            attachment.interrupt()
        check_inlining(target, other)
