"""What an idle and a recording agent cost a warmed-up service that is kept busy."""

import contextlib
import json
import random
import re
import selectors
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench.harness import JITLEDGER, Launch, launch_of, runtime_version
from bench.markdown import Section, row
from bench.modes import InvalidRun, expect_whole_recording
from bench.ratio import paired_ratio

ROUNDS = 20
LIMIT = 1 / 0.99  # of the time for the same requests, when 1% of the throughput is lost
NONE, CONTROL, IDLE, RECORDING = "No agent", "No agent, again", "Idle agent", "Recording agent"
MODES = (NONE, CONTROL, IDLE, RECORDING)

WARM_UP_TURNS = 4
MOST_WARM_UPS = 50
STRAGGLERS = 5  # compilations in those turns, by which a service still counts as warm
TURNS = 20
TURN_SECONDS = 0.25
CONNECTIONS = 4
TIMEOUT = 60

# Sent at once, so that the service is the bottleneck and this client is not. The last one throws
# and catches an exception, which a recording agent hears of.
PATHS = ["/cached"] * 199 + ["/order/9"]
BATCH = "".join(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n" for path in PATHS).encode()
LAST_ANSWER_END = b'is blocked"\r\n0\r\n\r\n'


@dataclass
class Subject:
    """A service, and the `attach` that records it, if any. They run only during their turns."""

    connections: list[socket.socket]
    processes: list[subprocess.Popen[str]]
    requests: int = 0
    seconds: float = 0

    def pause(self) -> None:
        for process in reversed(self.processes):
            process.send_signal(signal.SIGSTOP)

    def resume(self) -> None:
        for process in self.processes:
            process.send_signal(signal.SIGCONT)

    def compilations(self) -> int:
        self.resume()
        connection, answer = self.connections[0], b""
        connection.sendall(b"GET /stats HTTP/1.1\r\nHost: localhost\r\n\r\n")
        while not answer.endswith(b"\r\n0\r\n\r\n") and (part := connection.recv(1 << 10)):
            answer += part
        self.pause()
        found = re.search(rb"jitted=(\d+)", answer)
        if not found:
            raise InvalidRun(f"/stats answered {answer!r}")
        return int(found[1])

    def take_turn(self) -> None:
        self.resume()
        start = time.perf_counter()
        self.requests += keep_busy(self.connections, start + TURN_SECONDS)
        self.seconds += time.perf_counter() - start
        self.pause()


def keep_busy(connections: list[socket.socket], until: float) -> int:
    """Returns how many requests were answered."""
    answered = 0
    with selectors.DefaultSelector() as selector:
        for number, connection in enumerate(connections):
            selector.register(connection, selectors.EVENT_READ, (number, bytearray()))
            connection.sendall(BATCH)
        while selector.get_map():
            ready = selector.select(TIMEOUT)
            if not ready:
                raise InvalidRun("the service stopped answering")
            for key, _ in ready:
                connection, answers = connections[key.data[0]], key.data[1]
                part = connection.recv(1 << 16)
                if not part:
                    raise InvalidRun("the service hung up")
                answers += part
                if not answers.endswith(LAST_ANSWER_END):
                    continue
                if answers.count(b"HTTP/1.1 200 ") != len(PATHS) - 1:
                    raise InvalidRun("a request failed")
                answered += len(PATHS)
                answers.clear()
                if time.perf_counter() < until:
                    connection.sendall(BATCH)
                else:
                    selector.unregister(connection)
    return answered


@contextlib.contextmanager
def started(launch: Launch) -> Iterator[tuple[subprocess.Popen[str], str]]:
    """Yields a process and its first line."""
    with subprocess.Popen(
        launch.command,
        env=launch.environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ) as process:
        try:
            assert process.stdout
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def start_service(launch: Launch, stack: contextlib.ExitStack) -> Subject:
    process, url = stack.enter_context(started(launch))
    if not url.startswith("http://127.0.0.1:"):
        raise InvalidRun(f"the service printed {url!r}")
    address = ("127.0.0.1", int(url.rpartition(":")[2]))
    connections = [socket.create_connection(address, TIMEOUT) for _ in range(CONNECTIONS)]
    for connection in connections:
        stack.enter_context(connection)
    return Subject(connections, [process])


def attach(subject: Subject, folder: Path, stack: contextlib.ExitStack) -> None:
    subject.resume()
    command = [str(JITLEDGER), "attach", str(subject.processes[0].pid), "-o", str(folder), "--json"]
    process, line = stack.enter_context(started(Launch(command, {})))
    if not line.startswith("recording"):
        raise InvalidRun(f"attach printed {line!r}")
    subject.processes.append(process)


def leave(subject: Subject, folder: Path) -> None:
    subject.resume()
    process = subject.processes.pop()
    if process.poll() is not None:
        raise InvalidRun("attach ended early")
    process.send_signal(signal.SIGINT)
    output, _ = process.communicate(timeout=TIMEOUT)
    if process.returncode != 0 or json.loads(output.splitlines()[-1])["warnings"]:
        raise InvalidRun(f"attach exited with {process.returncode}:\n{output}")
    expect_whole_recording(folder)


def take_turns(subjects: list[Subject], turns: int, shuffler: random.Random) -> None:
    for subject in subjects:
        subject.pause()
        subject.requests, subject.seconds = 0, 0
    for _ in range(turns):
        for subject in shuffler.sample(subjects, len(subjects)):
            subject.take_turn()


def warm_up(subjects: list[Subject], shuffler: random.Random) -> None:
    """Until the JIT has finished with each. Tiering up makes the service many times faster."""
    for _ in range(MOST_WARM_UPS):
        before = [subject.compilations() for subject in subjects]
        take_turns(subjects, WARM_UP_TURNS, shuffler)
        if all(s.compilations() - n <= STRAGGLERS for s, n in zip(subjects, before, strict=True)):
            return
    raise InvalidRun("the services never stopped compiling")


def run_round(launch: Launch, shuffler: random.Random) -> dict[str, float]:
    """Seconds per request, in fresh processes: two of the same program differ by more than 1%."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-")))
        launch = launch.with_variables({"TMPDIR": str(folder)})
        subjects = {m: start_service(launch, stack) for m in shuffler.sample(MODES, len(MODES))}
        everyone = list(subjects.values())
        warm_up(everyone, shuffler)
        attach(subjects[IDLE], folder / "idle", stack)
        leave(subjects[IDLE], folder / "idle")
        attach(subjects[RECORDING], folder / "recording", stack)
        warm_up(everyone, shuffler)
        take_turns(everyone, TURNS, shuffler)
        leave(subjects[RECORDING], folder / "recording")
    return {mode: subject.seconds / subject.requests for mode, subject in subjects.items()}


def describe_service(major: int, rounds: int | None) -> Section:
    rounds = rounds or ROUNDS
    launch, shuffler = launch_of(major, "Service", ()), random.Random(0)
    results = [run_round(launch, shuffler) for _ in range(rounds)]
    times = {mode: [result[mode] for result in results] for mode in MODES}
    lines = [
        row("Mode", "Requests a second", "Time per request (95% interval)", "Limit", "Result"),
        "|---|--:|--:|--:|---|",
    ]
    for mode in MODES:
        ratio = paired_ratio(times[mode], times[NONE])
        goal = (f"{LIMIT:.3f}", ratio.verdict(LIMIT)) if mode in (IDLE, RECORDING) else ("", "")
        rate = f"{1 / median(times[mode]):,.0f}"
        lines.append(row(mode, rate, "" if mode == NONE else str(ratio), *goal))
    return Section(f"`Service` on .NET {runtime_version(major)}, {rounds} rounds", lines)
