"""A running Service.cs, HTTP load on it over loopback, and `jitledger attach` as it runs."""

import contextlib
import http.client
import itertools
import json
import os
import signal
import subprocess
import tempfile
import threading
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from support import cli, control, dotnet, oracle
from support.process import TIMEOUT, expect_exit, finish, read_line, start, wait_until

PATHS = ("/cached", "/churn", "/leak", "/order/1")


def line_of(method):
    """The line of Service.cs that declares `Rules.METHOD`, and also compiles its lambda."""
    lines = dotnet.program_source("Service").split("\n")
    return cli.only(n for n, line in enumerate(lines, 1) if f"static int {method}(" in line)


def verdicts(report):
    """The leak and churn findings of a JSON report, as (kind, method, line)."""
    return {
        (finding["kind"], finding["site"]["method"], finding["site"]["line"])
        for finding in report["findings"]
        if finding["kind"] in ("leak", "churn")
    }


def right_verdicts():
    return {("leak", "Rules.Leak", line_of("Leak")), ("churn", "Rules.Churn", line_of("Churn"))}


class Load:
    """Threads that request the paths in turn, each on a connection of its own."""

    def __init__(self, service, paths, threads, pause):
        self.failures = []
        self._counts = [Counter() for _ in range(threads)]
        self._stop = threading.Event()
        self._threads = [
            threading.Thread(target=self._work, args=(service, paths, pause, count), daemon=True)
            for count in self._counts
        ]

    def _work(self, service, paths, pause, count):
        with contextlib.closing(service.connect()) as connection:
            for path in itertools.cycle(paths):
                if self._stop.wait(pause):
                    return
                try:
                    _get(connection, path)
                except (OSError, http.client.HTTPException, AssertionError) as failure:
                    self.failures.append(f"{path}: {failure!r}")
                    return
                count[path] += 1

    def served(self, path):
        return sum(count[path] for count in self._counts)

    def wait_for(self, more, path="/leak"):
        """Returns when the path has been served `more` times from now."""
        goal = self.served(path) + more
        wait_until(lambda: self.failures or self.served(path) >= goal, f"{more} of {path}")
        assert self.failures == []

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, kind, *_):
        self._stop.set()
        if kind is None:
            for thread in self._threads:
                thread.join()
            assert self.failures == []


def _get(connection, path):
    connection.request("GET", path)
    response = connection.getresponse()
    body = response.read().decode()
    assert response.status == 200, f"{path} answered {response.status}: {body}"
    return body


@dataclass
class Service:
    process: subprocess.Popen
    port: int
    tmpdir: Path

    @property
    def pid(self):
        """Of the process that was started: with a `prefix` that forks, the service's ancestor."""
        return self.process.pid

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)

    def get(self, path, times=1):
        """The last body. Each answer must be 200."""
        with contextlib.closing(self.connect()) as connection:
            return [_get(connection, path) for _ in range(times)][-1]

    def load(self, paths=PATHS, threads=2, pause=0.002):
        """For `with`. Leaving the block checks that no request failed."""
        return Load(self, paths, threads, pause)

    def quit(self):
        """Asks for an orderly exit, and checks that it comes."""
        self.get("/quit")
        return expect_exit(finish(self.process))


@contextlib.contextmanager
def short_tmpdir():
    """An empty folder whose path leaves room for a socket's name, as pytest's may not."""
    with tempfile.TemporaryDirectory(prefix="tmpdir-") as folder:
        yield Path(folder)


def leftovers(tmpdir):
    """All that jitledger has in a process's TMPDIR, as names."""
    tops = list(tmpdir.glob("jitledger-*"))
    # The agent may be deleting them just now, which os.walk puts up with.
    inside = [
        name for top in tops for _, folders, files in os.walk(top) for name in folders + files
    ]
    return sorted([top.name for top in tops] + inside)


def wait_until_idle(target):
    """Returns when the agent has stopped recording, and keeps nothing but its socket."""
    # A kill just after mkdir leaves an empty folder, which looks like one being set up.
    for folder in target.tmpdir.glob("jitledger-*"):
        with contextlib.suppress(OSError):
            folder.rmdir()
    with contextlib.suppress(AssertionError):
        wait_until(lambda: len(leftovers(target.tmpdir)) == 2, "only the socket to be left", 30)
    assert [name for name in leftovers(target.tmpdir) if name != "control"][1:] == []
    assert control.state(target.tmpdir) == control.IDLE


@contextlib.contextmanager
def running(runtime, env=None, prefix=(), program="Service", **start_options):
    """Yields a Service that listens, with a TMPDIR of its own unless `env` names one.

    `prefix` goes before its command line, as in ("unshare", "--mount").
    """
    with short_tmpdir() as tmpdir:
        env = runtime.env | {"TMPDIR": tmpdir} | (env or {})
        with start([*prefix, *runtime.command(program)], env, **start_options) as process:
            url = urlsplit(read_line(process.stdout))
            assert url.hostname == "127.0.0.1", url
            yield Service(process, url.port, Path(env["TMPDIR"] or "/tmp"))


@contextlib.contextmanager
def running_warm(runtime):
    """Like `running`, for a service whose hot paths are at tier 1, as after days in production.

    The JIT has then inlined the runtime's own methods into each other, by the profile that it took.
    """
    perf_map = oracle.Oracle()
    hot = ("LambdaCompiler::Compile(", "Rules::Leak(", "Rules::Churn(", "Shop::Total(")

    def is_warm():
        optimised = [entry.text for entry in perf_map.entries() if "[OptimizedTier1]" in entry.text]
        return all(any(name in text for text in optimised) for name in hot)

    with running(runtime, perf_map.env) as target:
        with target.load() as load:
            wait_until(lambda: load.wait_for(20) or is_warm(), "tier 1")
        yield target


@dataclass
class Steps:
    """A running Steps.cs, for `steps.take`."""

    process: subprocess.Popen
    tmpdir: Path

    @property
    def pid(self):
        return self.process.pid


@contextlib.contextmanager
def running_steps(runtime, env=None, prefix=(), program="Steps"):
    """Like `running`, for a program that starts far sooner and compiles only when told."""
    with short_tmpdir() as tmpdir:
        env = runtime.env | {"TMPDIR": tmpdir} | (env or {})
        with start([*prefix, *runtime.command(program)], env) as process:
            read_line(process.stdout)
            yield Steps(process, Path(env["TMPDIR"] or "/tmp"))


@contextlib.contextmanager
def running_program(runtime, program, args=(), env=None):
    """Yields the process of any program, once it has printed "ready"."""
    with short_tmpdir() as tmpdir:
        env = runtime.env | {"TMPDIR": tmpdir} | (env or {})
        with start(runtime.command(program, args), env) as process:
            assert read_line(process.stdout) == "ready"
            yield process


def mapped_agents(pid):
    """The paths of the copies of the agent in a process, as /proc words them."""
    lines = Path(f"/proc/{pid}/maps").read_text().splitlines()
    return {line[line.index("/") :] for line in lines if "libjitledger-agent" in line}


def stop(pid):
    """Sends SIGSTOP, and returns once every thread has stopped."""

    def states():
        files = Path(f"/proc/{pid}/task").glob("*/stat")
        return {file.read_text().rpartition(")")[2].split()[0] for file in files}

    os.kill(pid, signal.SIGSTOP)
    wait_until(lambda: states() == {"T"}, "the process to stop")


class Attached(cli.Recording):
    """An `attach` that is under way, or its result."""

    def wait_until_recording(self):
        line = read_line(self.process.stderr)
        assert line.startswith("recording"), f"{line}\n{finish(self.process).stderr}"
        return self

    def interrupt(self, number=signal.SIGINT, expect=0):
        self.process.send_signal(number)
        return self.finish(expect=expect)

    def printed_report(self):
        """The object that `attach --json` printed."""
        return json.loads(self.stdout)


@contextlib.contextmanager
def attached(target, *options, path=None, wait=True, prefix=(), binary=cli.JITLEDGER):
    """Yields `jitledger attach` once events flow. End it with `.interrupt()` or `.finish()`."""
    path = path or cli.scratch() / "recording"
    with start([*prefix, binary, "attach", target, "-o", path, *options]) as process:
        attachment = Attached(path, process=process)
        yield attachment.wait_until_recording() if wait else attachment
