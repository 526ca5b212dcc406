"""A blocked disk stalls nothing, and a kill loses nothing, because records wait in the ring."""

import contextlib
import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from support import cli, service, steps
from support.oracle import NO_BACKGROUND_JIT
from support.process import expect_exit, finish, run, start, wait_until
from support.stalls import STALLS, stalled

pytestmark = pytest.mark.mostly_on(10)
OWN_SHARED_MEMORY = ["unshare", "--ipc", *([] if os.geteuid() == 0 else ["--map-current-user"])]
LAST_MOMENT = "last 20 ms"


def rings_made_by(pid):
    """The resident bytes of each, as the kernel lists them."""
    header, *rows = map(str.split, Path("/proc/sysvipc/shm").read_text().splitlines())
    segments = [dict(zip(header, row)) for row in rows]
    return [int(each["rss"]) for each in segments if int(each["cpid"]) == pid]


class Program(cli.Recording):
    """Steps.cs under the variables of `env`, so that no command watches over it."""

    def __init__(self, runtime, folder, prefix=()):
        super().__init__(folder / "recording")
        self.flag = folder / "stall"
        self.command = [*prefix, *runtime.command("Steps")]
        self.env = runtime.env | NO_BACKGROUND_JIT | STALLS | {"STALL_WRITES": self.flag}
        self.env |= json.loads(cli.jitledger("env", "-o", self.path, "--json").stdout)

    @contextlib.contextmanager
    def running(self):
        with start(self.command, self.env) as self.process:
            steps.take(self)
            yield

    def kill(self):
        self.process.kill()
        self.finish(expect=-signal.SIGKILL)

    def expect_whole(self, count):
        report, rows = self.report(), self.methods("--stacks")
        assert (report["totals"]["lost"], report["warnings"]) == (0, [])
        assert steps.numbers(rows) == list(range(count))
        assert all(row["il_hex"] and row["creator"] for row in rows if "step_" in row["name"])
        assert rings_made_by(self.process.pid) == [] and list(self.path.glob("*/ring")) == []
        return report


def test_compilations_go_on_while_the_disk_is_blocked_and_none_is_lost(runtime, tmp_path):
    program = Program(runtime, tmp_path)
    with program.running():
        with stalled(program.flag) as wait_until_held:
            steps.take(program, "compile", 10_000)
            wait_until_held()
        assert len(steps.numbers(program.methods())) > 0
        wait_until(lambda: cli.only(rings_made_by(program.process.pid)) < 1 << 20, "a small ring")
        program.finish()

    assert rings_made_by(program.process.pid) == []
    report = program.expect_whole(10_000)
    assert report["totals"]["compilations"] == steps.last_count(program.stdout)


@pytest.mark.parametrize("is_blocked_from_the_start", [False, True])
def test_the_program_exits_while_the_disk_is_blocked(runtime, tmp_path, is_blocked_from_the_start):
    program = Program(runtime, tmp_path)
    if is_blocked_from_the_start:
        program.flag.touch()
    with program.running(), stalled(program.flag):
        steps.take(program, "compile", 300)
        program.finish()
        assert bool(program.segments()) != is_blocked_from_the_start

    assert cli.only(program.expect_whole(300)["processes"])["orderly_exit"]


@pytest.mark.parametrize("ending", ["exit", "kill"])
def test_past_the_ring_records_are_dropped_and_counted(runtime, tmp_path, ending):
    program = Program(runtime, tmp_path)
    with program.running():
        steps.take(program, "large", 1)
        with stalled(program.flag):
            count = steps.take(program, "large", 1000)
            if ending == "kill":
                program.kill()
        if ending == "exit":
            count = steps.last_count(program.finish().stdout)

    report = program.report()
    assert report["totals"]["lost"] > 100
    assert report["totals"]["compilations"] + report["totals"]["lost"] == count
    assert "blocked or too slow" in cli.only(report["warnings"])


def test_a_kill_that_takes_the_command_too_loses_nothing(runtime, tmp_path):
    program = Program(runtime, tmp_path)
    env = runtime.env | NO_BACKGROUND_JIT | STALLS | {"STALL_WRITES": program.flag}
    with cli.recording(program.command, env=env) as recording:
        steps.take(recording)
        with stalled(program.flag):
            count = steps.take(recording, "compile", 500)
            pid = int(cli.only(recording.segments()).parent.name.partition("-")[0])
            recording.process.kill()
            os.kill(pid, signal.SIGKILL)
            finish(recording.process)

    report = recording.report()
    assert (report["totals"]["compilations"], report["warnings"]) == (count, [])
    assert rings_made_by(pid) == []


def test_a_copy_and_a_moved_original_both_get_the_last_records(runtime, tmp_path):
    program = Program(runtime, tmp_path)
    with program.running(), stalled(program.flag):
        steps.take(program, "compile", 100)
        program.kill()

    copy = cli.Recording(shutil.copytree(program.path, tmp_path / "copy"))
    assert steps.numbers(copy.methods()) == list(range(100))
    program.path = program.path.rename(tmp_path / "moved")
    program.expect_whole(100)


def test_the_next_process_of_a_crash_loop_saves_the_last_ones_records(runtime, tmp_path):
    program = Program(runtime, tmp_path)
    with program.running(), stalled(program.flag):
        steps.take(program, "compile", 100)
        program.kill()
    killed = program.process.pid
    assert len(rings_made_by(killed)) == 1

    with program.running():
        program.finish()
    assert rings_made_by(killed) == []
    program.expect_whole(100)


def test_a_ring_that_went_with_its_container_is_reported(runtime, tmp_path):
    program = Program(runtime, tmp_path, OWN_SHARED_MEMORY)
    with program.running():
        steps.take(program, "compile", 100)
        wait_until(lambda: len(steps.numbers(program.methods())) == 100, "the writer")
        assert program.report()["warnings"] == []
        program.kill()

    assert LAST_MOMENT in cli.only(program.report()["warnings"])
    assert steps.numbers(program.methods()) == list(range(100))


def test_a_container_that_exits_needs_no_ring(runtime, tmp_path):
    program = Program(runtime, tmp_path, OWN_SHARED_MEMORY)
    with program.running():
        steps.take(program, "compile", 100)
        program.finish()
    program.expect_whole(100)


def test_removing_the_ring_of_a_running_process_harms_nothing(runtime, tmp_path):
    program = Program(runtime, tmp_path)
    with program.running():
        name = cli.only(wait_until(lambda: list(program.path.glob("*/ring")), "the ring's file"))
        wait_until(lambda: name.stat().st_size, "its contents")
        expect_exit(run(["ipcrm", "-m", int.from_bytes(name.read_bytes()[:8], "little")]))
        name.write_bytes(b"")
        steps.take(program, "compile", 2000)
        program.finish()
    program.expect_whole(2000)


@pytest.mark.parametrize("prefix", [(), OWN_SHARED_MEMORY], ids=["host", "container"])
def test_an_attach_gets_the_last_records_of_a_killed_process(runtime, tmp_path, prefix):
    flag, spool = tmp_path / "stall", Path("recording")
    with service.short_tmpdir() as tmpdir:
        (tmpdir / spool).mkdir()
        env = NO_BACKGROUND_JIT | STALLS | {"STALL_WRITES": flag, "TMPDIR": tmpdir / spool}
        with service.running_steps(runtime, env, prefix) as target:
            with service.attached(target.pid, "--json") as attachment, stalled(flag):
                steps.take(target, "compile", 300)
                target.process.kill()
                attachment.finish()

    warnings = " ".join(attachment.printed_report()["warnings"])
    # Only root can follow a process into another namespace of shared memory.
    if prefix and os.geteuid() != 0:
        assert LAST_MOMENT in warnings
    else:
        assert LAST_MOMENT not in warnings
        assert steps.numbers(attachment.methods()) == list(range(300))
    assert rings_made_by(target.pid) == []
