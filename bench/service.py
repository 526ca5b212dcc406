"""What the agent costs a warmed-up service that is kept busy."""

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
from bench.markdown import Section, header, judged_ratio, row
from bench.modes import AGENT, InvalidRun, expect_whole_recording
from bench.ratio import median_with_interval

ROUNDS = 5
LIMIT = 1 / 0.99  # of the time for the same requests, when 1% of the throughput is lost
NONE = "No agent"
OTHER = "Another process without an agent"
STARTED = "Another process, recorded from its start"
RECORDING = "The same process, attached"
IDLE = "The same process, after the attach"

WARM_UP_TURNS = 10
MOST_WARM_UPS = 100
STRAGGLERS = 5  # compilations in those turns, by which a service still counts as warm
TURNS = 40
TURN_SECONDS = 0.05
CONNECTIONS = 4
TIMEOUT = 60

# Sent at once, so that the service is the bottleneck and this client is not. The last one throws
# and catches an exception, which a recording agent hears of.
PATHS = ["/cached"] * 199 + ["/order/9"]
BATCH = "".join(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n" for path in PATHS).encode()
LAST_ANSWER_END = b'is blocked"\r\n0\r\n\r\n'


@dataclass(frozen=True)
class Cost:
    """Seconds per request, or a ratio of those."""

    time: float
    cpu_time: float

    def __truediv__(self, other: "Cost") -> "Cost":
        return Cost(self.time / other.time, self.cpu_time / other.cpu_time)


def cpu_clock_of(pid: int) -> int:
    """What clock_getcpuclockid gives on Linux."""
    return ~pid << 3 | 2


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

    def cpu_seconds(self) -> float:
        return sum(time.clock_gettime(cpu_clock_of(process.pid)) for process in self.processes)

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


def measure_phase(subjects: list[Subject], shuffler: random.Random) -> list[Cost]:
    warm_up(subjects, shuffler)
    before = [subject.cpu_seconds() for subject in subjects]
    take_turns(subjects, TURNS, shuffler)
    return [
        Cost(each.seconds / each.requests, (each.cpu_seconds() - cpu) / each.requests)
        for each, cpu in zip(subjects, before, strict=True)
    ]


def run_round(launch: Launch, shuffler: random.Random) -> dict[str, Cost]:
    """The cost without an agent, and the other modes' as ratios.

    Two processes of one program differ by more than 1%, so the one that is attached is compared
    with its own past. A control that takes turns with it cancels the machine's drift.
    """
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-")))
        launch = launch.with_variables({"TMPDIR": str(folder)})
        launches = (launch, launch, AGENT.prepare(launch, folder / "started"))
        subjects = [start_service(each, stack) for each in launches]
        control, before, started_with = measure_phase(subjects, shuffler)
        AGENT.verify(folder / "started")
        pair, visited = subjects[:2], subjects[1]

        def change() -> Cost:
            control_now, now = measure_phase(pair, shuffler)
            return (now / control_now) / (before / control)

        attach(visited, folder / "attached", stack)
        recording = change()
        leave(visited, folder / "attached")
        idle = change()
    return {
        NONE: control,
        OTHER: before / control,
        STARTED: started_with / control,
        RECORDING: recording,
        IDLE: idle,
    }


def describe_service(major: int, rounds: int | None) -> Section:
    rounds = rounds or ROUNDS
    launch, shuffler = launch_of(major, "Service", ()), random.Random(0)
    results = [run_round(launch, shuffler) for _ in range(rounds)]
    plain = [result[NONE] for result in results]
    table = header("Mode", "Time per request (95% interval)", "CPU time per request")
    medians = (median(cost.time for cost in plain), median(cost.cpu_time for cost in plain))
    table.append(row(NONE, *(f"{seconds * 1e6:.2f} µs" for seconds in medians)))
    outcomes = []
    for mode in (OTHER, STARTED, RECORDING, IDLE):
        ratio = median_with_interval([result[mode].time for result in results])
        cpu_ratio = median_with_interval([result[mode].cpu_time for result in results])
        table.append(row(mode, str(ratio), str(cpu_ratio)))
        if mode != OTHER:
            outcomes.append(judged_ratio(f"{mode}: time per request", LIMIT, ratio))
    return Section(f"`Service` on .NET {runtime_version(major)}, {rounds} rounds", table, outcomes)
