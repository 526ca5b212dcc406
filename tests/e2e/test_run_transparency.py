"""A program cannot tell from its streams, descriptors or exit code that `run` started it."""

import os
import signal
import sys

import pytest

from support.cli import named, only, record, record_command, recording
from support.process import read_line, run, wait_until

SIGNAL_STATE = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]


@pytest.mark.parametrize("code", [0, 2, 255])
def test_streams_arguments_and_exit_code(runtime, code):
    args = ["echo", code, "", "two words", "--json", "-o", "é"]
    data = "text\n\udcff\0" * 30000
    plain = runtime.run("Conduct", args, input=data)
    assert plain.returncode == code and plain.stdout.startswith(data)

    quiet = record(runtime, "Conduct", args, ["--quiet"], input=data, expect=code)
    assert (quiet.stdout, quiet.stderr) == (plain.stdout, plain.stderr)
    assert named(quiet.methods(), "Conduct.Main")


def test_report_follows_the_programs_own_errors(runtime):
    text = record(runtime, "Conduct", ["echo", 3], expect=3)
    assert text.stdout == "echo|3\n"
    assert text.stderr.startswith("an unfinished line\n") and "ordinary methods" in text.stderr

    as_json = record(runtime, "Conduct", ["echo", 3], ["--json"], expect=3)
    assert as_json.run_report() == as_json.report()
    assert as_json.run_report()["recording"] == str(as_json.path)


def test_signal_mask_and_ignored_signals_are_inherited():
    def unusual():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
        for number in (signal.SIGHUP, signal.SIGCHLD, signal.SIGPIPE):
            signal.signal(number, signal.SIG_IGN)

    plain = [run(SIGNAL_STATE, preexec_fn=setup).stdout for setup in (None, unusual)]
    traced = [record_command(SIGNAL_STATE, preexec_fn=setup).stdout for setup in (None, unusual)]
    assert traced == plain and plain[0] != plain[1]


@pytest.mark.parametrize("highest", [None, 200, 600])
def test_the_table_of_descriptors_is_as_large_as_the_one_inherited(highest):
    command = ["grep", "FDSize", "/proc/self/status"]
    options = {"preexec_fn": lambda: highest and os.dup2(1, highest, inheritable=False)}
    plain = run(command, **options).stdout
    assert int(plain.split()[1]) > (highest or 0)
    assert record_command(command, **options).stdout == plain


@pytest.mark.parametrize("closed", [[], [0], [2], [0, 2]], ids=str)
def test_descriptors_are_exactly_those_inherited(closed):
    command = ["sh", "-c", "ls /proc/$$/fd; umask"]
    with open(os.devnull) as extra:
        options = {
            "pass_fds": [extra.fileno()],
            "preexec_fn": lambda: [os.close(descriptor) for descriptor in closed],
        }
        plain = run(command, **options).stdout
        assert str(extra.fileno()) in plain.split()
        assert record_command(command, **options).stdout == plain


def test_process_group_and_session_are_shared():
    script = "import os; print(os.getpgrp(), os.getsid(0))"
    with recording([sys.executable, "-c", script]) as live:
        assert live.finish().stdout.split() == [str(live.process.pid)] * 2


def test_closing_its_output_is_seen_while_the_program_runs():
    with recording(["sh", "-c", "echo last; exec >&-; read line"]) as live:
        assert read_line(live.process.stdout) == "last"
        with pytest.raises(AssertionError, match="the output ended"):
            read_line(live.process.stdout)
        live.finish("go\n")


def test_exit_code_survives_ignored_sigchld(runtime):
    def ignore():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    done = record(runtime, "Conduct", ["echo", 9], preexec_fn=ignore, expect=9)
    assert "ordinary methods" in done.stderr


@pytest.mark.parametrize("stderr", ["closed", "broken pipe", "full"])
def test_exit_code_survives_a_report_that_cannot_be_written(runtime, stderr):
    def spoil():
        if stderr == "closed":
            os.close(2)
        else:
            os.dup2(os.open("/dev/full", os.O_WRONLY) if stderr == "full" else os.pipe()[1], 2)

    command = ["sh", "-c", '"$@" 2>/dev/null; exit 9', "sh", *runtime.command("Hello")]
    done = record_command(command, preexec_fn=spoil, expect=9)
    assert done.stdout == "Hello, world\n" and named(done.methods(), "Hello.Main")


def test_script_without_an_interpreter_line_runs_as_in_the_shell(tmp_path):
    script = tmp_path / "script"
    script.write_text("echo $1")
    script.chmod(0o755)
    assert record_command([script, "word"]).stdout == "word\n"


def test_each_child_is_its_own_process(runtime):
    done = record(runtime, "Conduct", ["parent"])
    parent, *children = done.report()["processes"]
    assert parent["command"][-1] == "parent"
    assert [child["pid"] for child in children] == [int(pid) for pid in done.stdout.split()]
    assert len(children) == 2
    mains = named(done.methods(), "Conduct.Main")
    assert sorted(row["pid"] for row in mains) == sorted(p["pid"] for p in [parent, *children])
    assert "still recording" not in done.stderr


def test_lingering_child_is_not_waited_for_and_records_on(runtime, tmp_path):
    release = tmp_path / "release"
    try:
        done = record(runtime, "Conduct", ["abandon", release], timeout=60)
        pid = int(done.stdout)
        assert f"process {pid} outlived the program and is still recording" in done.stderr
        assert not named(done.methods(), "Conduct.AfterRelease")
    finally:
        release.touch()
    late = wait_until(lambda: named(done.methods(), "Conduct.AfterRelease"), "the child to go on")
    assert only(late)["pid"] == pid
