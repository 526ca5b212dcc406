"""Under `run` a program gets each signal once, whoever sends it and to whom."""

import contextlib
import fcntl
import os
import signal
import sys
import termios
from pathlib import Path

import pytest

from support.cli import JITLEDGER, named, recording
from support.process import finish, read_line, start, wait_until

# Real-time signals queue, so a doubled one cannot merge with its twin. They arrive in numerical
# order and after the others, so nothing sent before FENCE is still on its way when that arrives.
QUEUED = signal.SIGRTMIN + 5
FENCE = signal.SIGRTMIN + 6

# Names each signal and its sender, which tells a forwarded one from the original.
LISTENER = f"""
import os, signal
signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
print("ready", flush=True)
while (info := signal.sigwaitinfo(signal.valid_signals())).si_signo != {FENCE}:
    print(info.si_signo, info.si_pid, flush=True)
"""


def state(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]


def children(pid):
    return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


@contextlib.contextmanager
def ready(command, **options):
    """A recording whose program has printed "ready", and whose `run` has settled down to wait."""
    with recording(command, **options) as live:
        assert read_line(live.process.stdout).endswith("ready")
        wait_until(lambda: len(children(live.process.pid)) == 2, "the signal witness")
        yield live


def heard(live):
    return tuple(int(word) for word in read_line(live.process.stdout).split())


def assert_heard_nothing_more(live):
    live.process.send_signal(FENCE)
    assert live.finish().stdout == ""


@pytest.fixture
def terminal():
    """The keyboard's end of a terminal, and the options that make it a process's own."""
    master, slave = os.openpty()
    with open(master, "wb", buffering=0) as keyboard, open(slave) as device:
        yield keyboard, {"stdin": device, "preexec_fn": lambda: fcntl.ioctl(0, termios.TIOCSCTTY)}


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGUSR1"])
def test_unhandled_signal_ends_the_program_as_without_run(runtime, name):
    command, number = runtime.command("Conduct", ["sleep"]), signal.Signals[name]

    # A suite that runs in the background of a shell inherits some of these as ignored.
    def by_default():
        signal.signal(number, signal.SIG_DFL)

    with start(command, preexec_fn=by_default) as plain:
        assert read_line(plain.stdout) == "ready"
        plain.send_signal(number)
        code = finish(plain).returncode
    with ready(command, preexec_fn=by_default) as live:
        live.process.send_signal(number)
        live.finish(expect=128 - code if code < 0 else code)
    assert "ordinary methods" in live.stderr and named(live.methods(), "Conduct.Main")


def test_handled_signals_leave_the_program_running(runtime):
    numbers = [signal.SIGINT, signal.SIGHUP, signal.SIGQUIT, signal.SIGTERM]

    def by_default():
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)

    with ready(runtime.command("Conduct", ["handle"]), preexec_fn=by_default) as live:
        for number in numbers:
            live.process.send_signal(number)
            assert read_line(live.process.stdout) == number.name
        assert live.finish(expect=7).stdout == ""


def test_ctrl_c_is_seen_once(runtime, terminal):
    keyboard, options = terminal

    def take_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        options["preexec_fn"]()

    command = runtime.command("Conduct", ["handle"])
    with ready(command, stdin=options["stdin"], preexec_fn=take_terminal) as live:
        keyboard.write(b"\x03")
        assert read_line(live.process.stdout) == "SIGINT"
        live.process.terminate()
        assert live.finish(expect=7).stdout == "SIGTERM\n"
    assert "ordinary methods" in live.stderr


@pytest.mark.parametrize("key, number", [(b"\x03", signal.SIGINT), (b"\x1c", signal.SIGQUIT)])
def test_keys_come_from_the_terminal_alone(terminal, key, number):
    keyboard, options = terminal
    with ready([sys.executable, "-c", LISTENER], **options) as live:
        # Held back, `run` could send its copy only after the original was taken.
        live.process.send_signal(signal.SIGSTOP)
        wait_until(lambda: state(live.process.pid) == "T", "run to stop")
        keyboard.write(key)
        assert heard(live) == (number, 0)
        live.process.send_signal(signal.SIGCONT)
        assert heard(live) == (signal.SIGCONT, live.process.pid)
        assert_heard_nothing_more(live)


def test_hang_up_reaches_the_program_when_run_leads_the_session(terminal):
    keyboard, options = terminal
    with ready([sys.executable, "-c", LISTENER], **options) as live:
        keyboard.close()
        assert {heard(live)[0], heard(live)[0]} == {signal.SIGHUP, signal.SIGCONT}
        assert_heard_nothing_more(live)


def test_signal_to_the_group_is_not_doubled_and_hides_no_later_one():
    with ready([sys.executable, "-c", LISTENER]) as live:
        pid = live.process.pid
        for _ in range(3):
            witness = children(pid)[1]
            os.killpg(pid, QUEUED)
            assert heard(live) == (QUEUED, os.getpid())
            wait_until(lambda gone=witness: gone not in children(pid), "a new witness")
            os.kill(pid, QUEUED)
            assert heard(live) == (QUEUED, pid)
        assert_heard_nothing_more(live)


def test_signal_to_the_group_follows_a_program_that_left_it():
    with ready([sys.executable, "-c", "import os; os.setpgid(0, 0)" + LISTENER]) as live:
        os.killpg(live.process.pid, signal.SIGINT)
        assert heard(live) == (signal.SIGINT, live.process.pid)
        assert_heard_nothing_more(live)


def test_signal_from_the_program_to_its_parent_does_not_come_back():
    script = "import os, signal; os.kill(os.getppid(), signal.SIGUSR1)" + LISTENER
    with ready([sys.executable, "-c", script]) as live:
        assert_heard_nothing_more(live)


def test_job_stops_and_continues_as_a_whole(tmp_path):
    # As a shell does it: the kernel stops no group that lacks a parent elsewhere in its session.
    shell = """
import os, signal, subprocess, sys
signal.signal(signal.SIGTSTP, signal.SIG_DFL)
job = subprocess.Popen(sys.argv[1:], preexec_fn=os.setpgrp, stdout=subprocess.PIPE)
job.stdout.readline()
os.killpg(job.pid, signal.SIGTSTP)
print(os.WSTOPSIG(os.waitpid(job.pid, os.WUNTRACED)[1]), flush=True)
os.killpg(job.pid, signal.SIGCONT)
sys.exit(job.wait())
"""
    job = [JITLEDGER, "run", "-o", tmp_path, "--", "sh", "-c", "echo; read line; exit 5"]
    with start([sys.executable, "-c", shell, *job]) as process:
        assert read_line(process.stdout) == str(int(signal.SIGTSTP))
        assert finish(process).returncode == 5


def test_program_outlives_a_killed_run(runtime):
    with ready(runtime.command("Conduct", ["handle"])) as live:
        program = children(live.process.pid)[0]
        live.process.kill()
        wait_until(lambda: state(live.process.pid) == "Z", "run to die")
        os.kill(program, signal.SIGTERM)
        assert live.finish(expect=-signal.SIGKILL).stdout == "SIGTERM\n"
    assert live.report()["processes"][0]["orderly_exit"]
