"""The agent has no data race and no inverted lock order, on the real runtime with many threads.

Only the agent is instrumented. Locks of the runtime that order its calls are seen too, so a race
shows only where the runtime really lets two calls overlap.
"""

import contextlib
import functools
import os
import re
import signal
import time

import pytest

from support import cli, dotnet, service, variants
from support.process import expect_exit, finish, read_line, run, start

SECONDS = float(os.environ.get("RACE_SECONDS", 0.5))
PROBE = ("Crowd!Probed.*", "--slower-than", "1us")


@functools.cache
def sanitizer():
    libraries = expect_exit(run(["ldd", variants.agent("watched_agent")])).stdout
    return re.search(r"libtsan\S* => (\S+)", libraries)[1]


class Watch:
    def __init__(self, runtime, agent="watched_agent"):
        self.runtime = runtime
        self.library = variants.agent(agent)
        self.jitledger = variants.jitledger_with(agent)
        self.folder = cli.scratch()

    def command(self, program, args=()):
        options = f"log_path={self.folder}/race ignore_noninstrumented_modules=1 exitcode=0"
        # The locks of .NET 10 itself bring a flood of reports.
        options += f" detect_deadlocks={int(self.runtime.major < 10)}"
        return [
            # With more random address bits than it knows, the sanitizer finds no room.
            *("setarch", "-R", "env", f"LD_PRELOAD={sanitizer()}"),
            f"TSAN_OPTIONS={options} report_signal_unsafe=0 report_thread_leaks=0",
            "DOTNET_GCHeapHardLimit=0x40000000",
            # The sanitizer delivers signals late. The runtime, which suspends threads by one, then
            # walks a stack that is no longer there, and may never finish.
            "DOTNET_INTERNAL_ThreadSuspendInjection=0",
            *self.runtime.command(program, args),
        ]

    def reports(self):
        """Those that involve the agent."""
        text = "".join(path.read_text() for path in self.folder.glob("race.*"))
        return [report for report in text.split("=" * 18) if "libjitledger-agent" in report]

    @contextlib.contextmanager
    def client(self, first_word, *words):
        path = cli.scratch() / "recording"
        with start([self.jitledger, *words, "-o", path]) as client:
            line = read_line(client.stderr)
            assert line.startswith(first_word), line + finish(client).stderr
            yield cli.Recording(path)
            client.send_signal(signal.SIGINT)
            expect_exit(finish(client))

    def visit(self, pid, *options):
        """Returns the report of an attach during which a probe came and went."""
        with self.client("recording", "attach", pid, "--quiet") as recording:
            with self.client("probing", "probe", pid, *PROBE, *options):
                time.sleep(SECONDS)
        return recording.report()

    def with_names(self, report):
        """The sanitizer cannot name the frames of an attached agent, whose file is gone."""

        def name(frame):
            return expect_exit(run(["addr2line", "-fps", "-e", self.library, frame[1]])).stdout

        return re.sub(r"<null> <null> \(libjitledger-agent\.so\+(0x\w+)\)\n", name, report)

    def check(self):
        if reports := self.reports():
            shown = self.with_names("".join(reports[:5]))
            pytest.fail(f"{len(reports)} reports:\n{shown}", pytrace=False)


def check_was_busy(report):
    assert report["totals"]["dynamic"] > report["totals"]["failed"] > 0
    assert any(probe["calls"] for probe in report["probes"])


@pytest.mark.mostly_on(9)
def test_from_the_launch(runtime):
    watch, path = Watch(runtime), cli.scratch() / "recording"
    options = ["-o", path, "--quiet", "--tiers", "--gc", "--assemblies", "--max-size", "1M"]
    command = [watch.jitledger, "run", *options, "--probe", *PROBE, "--tree", "--"]
    with service.short_tmpdir() as tmpdir:
        env = runtime.env | {"TMPDIR": tmpdir, "JITLEDGER_SEGMENT_BYTES": 65536}
        with start([*command, *watch.command("Crowd", ["unload"])], env) as process:
            assert read_line(process.stdout) == "ready"
            time.sleep(2 * SECONDS)
            watch.visit(cli.Recording(path).report()["processes"][0]["pid"])
            expect_exit(finish(process))

    watch.check()
    report = cli.Recording(path).report()
    check_was_busy(report)
    assert any(module["unloads"] for module in report["modules"])
    assert int(cli.Recording(path).segments()[-1].stem) > 2


# A race with the start of a session shows only where the two meet within microseconds.
@pytest.mark.parametrize("visits", [2, pytest.param(15, marks=pytest.mark.full)])
@pytest.mark.mostly_on(10)
def test_with_sessions_that_come_and_go(runtime, visits):
    watch = Watch(runtime)
    with service.short_tmpdir() as tmpdir:
        with start(watch.command("Crowd"), runtime.env | {"TMPDIR": tmpdir}) as process:
            assert read_line(process.stdout) == "ready"
            reports = [watch.visit(process.pid, "--tree") for _ in range(visits)]
            expect_exit(finish(process))

    watch.check()
    for report in reports:
        check_was_busy(report)


def test_a_planted_race_is_reported():
    watch = Watch(dotnet.runtime(9), "racing_agent")
    command = watch.command("Sampler")
    cli.record_command(command, ["--quiet"], watch.runtime.env, binary=watch.jitledger, expect=3)

    assert set(re.findall(r"global '(\w+)'", "".join(watch.reports()))) == {
        "planted_count",
        "planted_copy",
    }
