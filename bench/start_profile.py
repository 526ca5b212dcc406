"""What each step of docs/speed-up-a-start.md does to the test service's start, size and speed."""

import contextlib
import http.client
import random
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench.harness import Launch
from bench.markdown import Section, header, judged, row
from bench.modes import InvalidRun
from bench.ratio import median_with_interval
from bench.service import started
from support import cli, dotnet, process, publishing, storefront

ROUNDS = 11
WARM_UP_SECONDS = 30
TURN_SECONDS = 1
IL, READY_TO_RUN, PROFILED = "IL only", "`PublishReadyToRun`", "With the profile"


@dataclass(frozen=True)
class Step:
    name: str
    dll: Path
    variables: dict[str, str]

    def launch(self, major: int) -> Launch:
        runtime = dotnet.runtime(major)
        return Launch(runtime.command(self.dll), process.environment(runtime.env | self.variables))


def record(major: int, dll: Path) -> cli.Recording:
    tour = {"STOREFRONT_TOUR": storefront.tour()}
    recording: cli.Recording = cli.record(dotnet.runtime(major), dll, env=tour)
    return recording


def time_start(launch: Launch) -> tuple[float, float]:
    """The time and the CPU time until each library has given one answer."""
    launch = launch.with_variables({"STOREFRONT_TOUR": storefront.tour()})
    before, begun = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    result = subprocess.run(launch.command, env=launch.environment, capture_output=True)
    took, after = time.perf_counter() - begun, resource.getrusage(resource.RUSAGE_CHILDREN)
    if result.returncode != 0:
        raise InvalidRun(f"the service exited with {result.returncode}")
    return took, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def throughput(connection: http.client.HTTPConnection, seconds: float) -> float:
    paths = storefront.tour().split()
    begun, answers = time.perf_counter(), 0
    while time.perf_counter() - begun < seconds:
        connection.request("GET", paths[answers % len(paths)])
        response = connection.getresponse()
        response.read()
        if response.status != 200:
            raise InvalidRun(f"the service answered {response.status}")
        answers += 1
    return answers / (time.perf_counter() - begun)


def measure_throughput(steps: list[Step], major: int, rounds: int) -> dict[str, list[float]]:
    with contextlib.ExitStack() as stack:
        connections = {}
        for step in steps:
            _, url = stack.enter_context(started(step.launch(major)))
            connections[step.name] = http.client.HTTPConnection(url.removeprefix("http://"))
            throughput(connections[step.name], WARM_UP_SECONDS)
        turns = [
            {name: throughput(each, TURN_SECONDS) for name, each in connections.items()}
            for _ in range(rounds)
        ]
    return {name: [turn[name] for turn in turns] for name in connections}


def make_steps(major: int, folder: Path) -> list[Step]:
    il = publishing.publish("Storefront", major, ready_to_run=False)
    plain = publishing.publish("Storefront", major)
    profile = publishing.profile_of(record(major, plain))
    cured = publishing.publish("Storefront", major, profile=profile)
    return [
        Step(IL, il, {}),
        Step(READY_TO_RUN, plain, {}),
        Step(PROFILED, cured, {}),
        Step("IL, and multicore JIT", il, {"DOTNET_MultiCoreJitProfile": f"{folder}/il"}),
        Step(
            "ReadyToRun, and multicore JIT", plain, {"DOTNET_MultiCoreJitProfile": f"{folder}/r2r"}
        ),
    ]


def describe_start_profile(major: int, rounds: int | None) -> Section:
    rounds = rounds or ROUNDS
    major = min(major, dotnet.SDK_MAJOR)
    shuffler = random.Random(0)
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        steps = make_steps(major, Path(folder))
        # The first round fills the page cache, and writes the profiles of multicore JIT.
        starts = [
            {
                step.name: time_start(step.launch(major))
                for step in shuffler.sample(steps, len(steps))
            }
            for _ in range(rounds + 1)
        ][1:]
    builds = [step for step in steps if not step.variables]
    speeds = measure_throughput(builds, major, rounds)
    compiled = {s.name: record(major, s.dll).report()["totals"]["compilations"] for s in builds}

    table = header("Step", "Compiled", "Size", "Start", "Its CPU time", "Warm requests a second")
    for step in steps:
        name, is_build = step.name, step in builds
        size = sum(file.stat().st_size for file in step.dll.parent.rglob("*") if file.is_file())
        ratios = [median_with_interval([s[name][i] / s[IL][i] for s in starts]) for i in (0, 1)]
        speed = [a / b for a, b in zip(speeds.get(name, []), speeds[IL])]
        cells = [f"{compiled[name]:,}", f"{size / 1e6:.0f} MB"] if is_build else ["", ""]
        if name == IL:
            cells += [f"{median(s[IL][i] for s in starts):.2f} s" for i in (0, 1)]
            cells.append(f"{median(speeds[IL]):,.0f}")
        else:
            cells += [*map(str, ratios), str(median_with_interval(speed)) if is_build else ""]
        table.append(row(name, *cells))
    left = compiled[PROFILED] / compiled[READY_TO_RUN]
    outcome = judged("Compilations that the profile leaves", "25%", f"{left:.0%}", left < 0.25)
    return Section(f"The test service's start on .NET {major}, {rounds} rounds", table, [outcome])
