"""How `attach` reaches a process, joins a recording, and gives up."""

import json
import os
import shutil
import signal
import socket
import stat

import pytest

from support import cli, dotnet, service, steps
from support.cli import JITLEDGER, Recording, jitledger, only
from support.process import expect_exit, finish, wait_until
from support.service import attached, leftovers, running_steps

SEGMENT_HEADER_SIZE = 12


@pytest.fixture
def newest():
    return dotnet.runtime(max(dotnet.MAJORS))


def check_attach(target, name=None):
    with attached(name or target.pid, "--quiet") as attachment:
        steps.take(target, "compile", 3)
        attachment.interrupt()
    assert len(steps.numbers([r for r in attachment.methods() if r["creator"]])) >= 3
    return attachment


def refusal(*words):
    """Why `attach` fails. It must leave no folder."""
    parent = cli.scratch()
    result = jitledger("attach", *words, "-o", parent / "made" / "recording", expect=2)
    assert list(parent.iterdir()) == []
    assert result.stdout == ""
    return result.stderr


def env_variables(path, *options):
    return json.loads(jitledger("env", "-o", path, "--json", *options).stdout)


@pytest.mark.parametrize("launcher", ["run", "env"])
def test_joins_a_launched_recording(runtime, tmp_path, launcher):
    original = Recording(tmp_path / "original")
    prefix = [JITLEDGER, "run", "-q", "-o", original.path, "--"] if launcher == "run" else []
    env = env_variables(original.path) if launcher == "env" else {}
    with running_steps(runtime, env | {"JITLEDGER_SEGMENT_BYTES": 20000}, prefix) as target:
        steps.take(target, "compile", 300)
        pid = only(original.report()["processes"])["pid"]
        with attached(pid, "--json", "--code") as copy:
            steps.take(target, "compile", 100)
            copy.interrupt()
        assert len(service.mapped_agents(pid)) == 1
        expect_exit(finish(target.process, steps.script(("compile", 100))))
        assert leftovers(target.tmpdir) == []

    assert str(original.path) in copy.stderr
    assert len(copy.segments()) > 1
    assert steps.numbers(copy.methods()) == list(range(400))
    assert steps.numbers(original.methods()) == list(range(500))
    report = copy.printed_report()
    assert report["totals"]["earlier"] == 0
    assert "despite --code" in only(report["warnings"])
    assert copy.report()["warnings"] == report["warnings"]
    assert original.report()["warnings"] == []


def test_will_not_join_a_recording_with_strings(newest):
    with running_steps(newest) as target, attached(target.pid) as first:
        assert "--no-strings" in refusal(target.pid, "--no-strings")
        steps.take(target, "compile", 3)
        assert steps.numbers(first.interrupt().methods()) == [0, 1, 2]


def test_agent_that_declined_at_launch_is_not_loaded_twice(newest, tmp_path):
    env = env_variables(tmp_path / "unused") | {"JITLEDGER_DIR": None}
    with running_steps(newest, env) as target:
        before = service.mapped_agents(target.pid)
        check_attach(target)
        assert service.mapped_agents(target.pid) == before != set()


def test_copy_is_private_and_holds_its_lines(newest, tmp_path):
    folder = tmp_path / "program"
    shutil.copytree(dotnet.build_program("Steps").parent, folder)
    with running_steps(newest, program=folder / "Steps.dll") as target:
        attachment = check_attach(target)
    shutil.rmtree(folder)
    assert only(cli.named(attachment.methods(), "step_0"))["creator"]["line"]
    process = only(attachment.path.glob("*-*"))
    assert stat.S_IMODE(process.stat().st_mode) == 0o700
    assert {stat.S_IMODE(file.stat().st_mode) for file in process.iterdir()} == {0o600}


def test_tmpdir_with_awkward_name(runtime):
    with service.short_tmpdir() as parent:
        tmpdir = parent / "é ü"
        tmpdir.mkdir()
        with running_steps(runtime, {"TMPDIR": f"{tmpdir}/"}) as target:
            check_attach(target)
            assert only(service.mapped_agents(target.pid)).startswith(str(tmpdir))


def test_very_long_tmpdir(newest, tmp_path):
    """No diagnostics socket fits there, but an agent from the launch can still be joined."""
    tmpdir = tmp_path / ("long" * 50) / ("longer" * 40)
    tmpdir.mkdir(parents=True)
    with running_steps(newest, env_variables(tmp_path / "rec") | {"TMPDIR": tmpdir}) as target:
        check_attach(target)
    with running_steps(newest, {"TMPDIR": tmpdir}) as target:
        assert "TMPDIR" in refusal(target.pid)


def test_stale_sockets_go_and_live_ones_stay(newest):
    def listen(folder):
        folder.mkdir(mode=0o700)
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(str(folder / "control"))
        listener.listen()
        return listener

    with running_steps(newest) as target:
        dead, foreign = (target.tmpdir / f"jitledger-{target.pid}-{c * 6}" for c in "ab")
        listen(dead).close()
        (dead / "1-2").mkdir()
        (dead / "1-2" / "00000001.seg").touch()
        with listen(foreign):
            check_attach(target)
        assert not dead.exists()
        assert (foreign / "control").exists()


def test_deleted_socket_is_waited_for(newest):
    with running_steps(newest) as target:
        check_attach(target)
        only(target.tmpdir.glob("jitledger-*/control")).unlink()
        check_attach(target)
        assert len(service.mapped_agents(target.pid)) == 1


def test_by_name(newest):
    name = f"Named{os.getpid()}"
    program = dotnet.build_program("Steps")
    folder = cli.scratch()
    for suffix in (".dll", ".runtimeconfig.json"):
        shutil.copy(program.with_name(f"Steps{suffix}"), folder / f"{name}{suffix}")
    with running_steps(newest, program=folder / f"{name}.dll") as target:
        assert only(check_attach(target, name).report()["processes"])["pid"] == target.pid
    assert name in refusal(name)


def test_process_that_is_stopped_midway(newest):
    with running_steps(newest) as target:
        with attached(target.pid, "--json") as attachment:
            # The agent's writer waits 10 ms between batches, so the second is still in the ring.
            steps.take(target, "compile", 1)
            steps.take(target, "compile", 2)
            service.stop(target.pid)
            report = attachment.interrupt().printed_report()
        assert "kill -CONT" in refusal(target.pid)
        os.kill(target.pid, signal.SIGCONT)
        wait_until(lambda: len(leftovers(target.tmpdir)) == 2, "the spool to go")
        check_attach(target)
    assert "is stopped" in only(report["warnings"])
    assert steps.numbers(attachment.methods()) == [0, 1, 2]


@pytest.mark.parametrize("kind", ["link", "fifo"])
def test_only_plain_segments_are_copied(newest, tmp_path, kind):
    other = tmp_path / "other"
    other.write_text("not part of the recording, " * 4)
    with running_steps(newest) as target, attached(target.pid, "--json") as attachment:
        planted = only(target.tmpdir.glob("jitledger-*/*-*")) / "00000009.seg"
        planted.symlink_to(other) if kind == "link" else os.mkfifo(planted)
        report = attachment.finish(expect=2).printed_report()
    assert "not a plain file" in only(report["warnings"])
    assert [path.name for path in attachment.segments()] == ["00000001.seg"]


def test_copy_follows_a_segment_that_is_cut_back(newest):
    with running_steps(newest) as target, attached(target.pid, "--json") as attachment:
        steps.take(target, "compile", 3)
        service.stop(target.pid)
        original = only(target.tmpdir.glob("jitledger-*/*/*.seg"))
        copy, sound = only(attachment.segments()), original.read_bytes()
        # As a write that fails leaves it for a moment: whole records, then part of one.
        records = sound[SEGMENT_HEADER_SIZE:]
        with original.open("ab") as file:
            file.write(records + records[:5])
        wait_until(lambda: copy.read_bytes() == sound + records, "the whole records")
        os.truncate(original, len(sound))
        wait_until(lambda: copy.read_bytes() == sound, "the copy to be cut back")
        os.kill(target.pid, signal.SIGCONT)
        steps.take(target, "compile", 3)
        assert attachment.interrupt().printed_report()["warnings"] == []
    assert steps.numbers(attachment.methods()) == list(range(6))


def message(*payload):
    return (len(bytes(payload)).to_bytes(4, "little") + bytes(payload)).hex()


def hello(protocol, format):
    return message(1, protocol, format, 5, *b"9.9.9")


@pytest.mark.parametrize(
    "replies, words",
    [
        ([hello(1, 1)], "jitledger 9.9.9, which speaks protocol 1"),
        ([hello(2, 99)], "jitledger 9.9.9, which writes format 99"),
        ([hello(2, 1), message(8, 5, *b"no\x1b[m")], "refused to start recording: no\\"),
        ([hello(2, 1), message(3)], "could not hand over its folder"),
        (["ffffffff"], "cannot read"),
    ],
    ids=["protocol", "format", "refusal", "no-folder", "oversized"],
)
def test_agent_of_another_version(newest, replies, words):
    with running_steps(newest, {"REPLIES": " ".join(replies)}, program="OtherAgent") as target:
        assert words in refusal(target.pid)


def test_wrong_usage(newest, tmp_path):
    assert "jitledger ps" in refusal()
    assert ".NET" in refusal(os.getpid())
    with running_steps(newest) as target:
        assert "--duration" in refusal(target.pid, "--duration", "soon")
        assert "--max-size" in refusal(target.pid, "--max-size", "big")
        env_variables(tmp_path)
        assert str(tmp_path) in jitledger("attach", target.pid, "-o", tmp_path, expect=2).stderr
        assert service.mapped_agents(target.pid) == set()
