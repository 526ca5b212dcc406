"""For how long an attach holds up the first calls of a large process."""

import subprocess
import tempfile
import time
from collections.abc import Iterator

from bench.harness import JITLEDGER, launch_of, runtime_version
from bench.markdown import Outcome, Section, header, judged, row
from bench.modes import InvalidRun

ROUNDS = 5
LIMIT_MS = 250
STAY_SECONDS = 0.3
# Ordinary and dynamic methods. The smaller sizes lie near where the rundown is left out.
SIZES = ((100_000, 0), (0, 100_000), (20_000, 0), (5_000, 0), (0, 30_000))


def longest_call_ms(program: subprocess.Popen[str]) -> float:
    """Since this was last asked."""
    assert program.stdin and program.stdout
    print(file=program.stdin, flush=True)
    if not (answer := program.stdout.readline()):
        raise InvalidRun(f"the program exited with {program.wait()}")
    return int(answer) / 1000


def attach(program: subprocess.Popen[str], *options: str) -> tuple[float, bool]:
    """The longest call meanwhile, and whether every earlier method was listed."""
    longest_call_ms(program)
    with tempfile.TemporaryDirectory(prefix="jitledger-bench-") as folder:
        command = [str(JITLEDGER), "attach", str(program.pid), "-q", "-o", folder, *options]
        command += ["--duration", f"{STAY_SECONDS}s"]
        result = subprocess.run(command, capture_output=True, encoding="utf-8")
    if result.returncode != 0:
        raise InvalidRun(f"attach exited with {result.returncode}:\n{result.stderr}")
    return longest_call_ms(program), "are missing" not in result.stderr


def idle(program: subprocess.Popen[str]) -> float:
    longest_call_ms(program)
    time.sleep(STAY_SECONDS)
    return longest_call_ms(program)


def measure(major: int, rounds: int) -> Iterator[tuple[str, Outcome]]:
    for ordinary, dynamic in SIZES:
        launch = launch_of(major, "Large", (str(ordinary), str(dynamic)))
        pipe = subprocess.PIPE
        with subprocess.Popen(
            launch.command, env=launch.environment, stdin=pipe, stdout=pipe, encoding="utf-8"
        ) as program:
            assert program.stdout
            program.stdout.readline()
            time.sleep(1)
            without = max(idle(program) for _ in range(rounds))
            usual = [attach(program) for _ in range(rounds)]
            whole, _ = attach(program, "--earlier", "all")
        title = f"{ordinary:,} ordinary methods" if ordinary else f"{dynamic:,} dynamic methods"
        longest = max(milliseconds for milliseconds, _ in usual)
        rundowns = f"{sum(is_listed for _, is_listed in usual)} of {rounds}"
        yield (
            row(title, f"{without:.0f} ms", f"{longest:.0f} ms", rundowns, f"{whole:.0f} ms"),
            judged(title, f"{LIMIT_MS} ms", f"{longest:.0f} ms", longest <= LIMIT_MS),
        )


def describe_attach_hold(major: int, rounds: int | None) -> Section:
    rows, outcomes = zip(*measure(major, rounds or ROUNDS))
    return Section(
        f"The longest first call during an attach, on .NET {runtime_version(major)}",
        [*header("Process", "No attach", "Attach", "Took a rundown", "`--earlier all`"), *rows],
        list(outcomes),
    )
