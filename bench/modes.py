"""The ways of running a program that are compared."""

import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.harness import DOTNET_TRACE, FLOOR_AGENT, IDLE_PROFILER, JITLEDGER, Launch

JIT_AND_LOADER_EVENTS = "Microsoft-Windows-DotNETRuntime:0x18:5"


class InvalidRun(Exception):
    """A run did not do its job, so its time says nothing."""


@dataclass(frozen=True)
class Mode:
    """Both functions get the run's own folder, empty at first, and neither is timed."""

    name: str
    title: str
    prepare: Callable[[Launch, Path], Launch]
    verify: Callable[[Path], None]
    is_talkative: bool = False  # it prints lines of its own among the program's


def output_of(launch: Launch) -> str:
    result = subprocess.run(
        launch.command,
        env=launch.environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode != 0:
        command = " ".join(launch.command)
        raise InvalidRun(f"{command} exited with {result.returncode}:\n{result.stderr}")
    return result.stdout


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def under_run(launch: Launch, folder: Path, options: tuple[str, ...] = ()) -> Launch:
    prefix = [str(JITLEDGER), "run", *options, "-o", str(folder), "--"]
    return Launch(prefix + launch.command, launch.environment)


def under_agent(launch: Launch, folder: Path) -> Launch:
    ask = Launch([str(JITLEDGER), "env", "-o", str(folder), "--json"], launch.environment)
    return launch.with_variables(json.loads(output_of(ask)))


def in_place_of_agent(library: Path, launch: Launch, folder: Path) -> Launch:
    if not library.exists():
        raise InvalidRun(f"{library} is missing; `make bench` builds it")
    agent = under_agent(launch, folder)
    paths = {name: str(library) for name in agent.environment if "PROFILER_PATH" in name}
    return agent.with_variables(paths)


def under_idle_profiler(launch: Launch, folder: Path) -> Launch:
    idle = launch.with_variables({"OTHER_PROFILER_IDLE": "1"})
    return in_place_of_agent(IDLE_PROFILER, idle, folder)


def under_floor(launch: Launch, folder: Path) -> Launch:
    return in_place_of_agent(FLOOR_AGENT, launch, folder)


def under_eventpipe(launch: Launch, folder: Path) -> Launch:
    return launch.with_variables(
        {
            "DOTNET_EnableEventPipe": "1",
            "DOTNET_EventPipeConfig": JIT_AND_LOADER_EVENTS,
            "DOTNET_EventPipeOutputPath": str(folder / "trace.nettrace"),
        }
    )


def under_dotnet_trace(launch: Launch, folder: Path) -> Launch:
    prefix = [str(DOTNET_TRACE), "collect", "--providers", JIT_AND_LOADER_EVENTS, "--show-child-io"]
    prefix += ["-o", str(folder / "trace.nettrace"), "--"]
    return Launch(prefix + launch.command, launch.environment)


def under_perf_map(launch: Launch, folder: Path) -> Launch:
    return launch.with_variables(
        {"DOTNET_PerfMapEnabled": "3", "DOTNET_PerfMapJitDumpPath": str(folder)}
    )


def expect_output(folder: Path) -> None:
    if bytes_in(folder) == 0:
        raise InvalidRun("the tracer wrote nothing")


def totals_of(folder: Path) -> dict[str, int]:
    report = output_of(Launch([str(JITLEDGER), "report", str(folder), "--json"], {}))
    return dict(json.loads(report)["totals"])


def expect_whole_recording(folder: Path) -> None:
    totals = totals_of(folder)
    if totals["compilations"] == 0 or totals["lost"] != 0:
        raise InvalidRun(f"the recording is empty or incomplete: {totals}")


def expect_samples(folder: Path) -> None:
    if not any(folder.glob("*/cpu")):
        raise InvalidRun("nothing was sampled")


UNTRACED = Mode("none", "No tracing", lambda launch, _: launch, lambda _: None)
RUN = Mode("run", "`jitledger run`, with its report", under_run, expect_whole_recording)
SAMPLED = Mode(
    "cpu", "`jitledger run --cpu`", partial(under_run, options=("--cpu",)), expect_samples
)
AGENT = Mode("agent", "The agent alone", under_agent, expect_whole_recording)
FLOOR = Mode("floor", "The floor", under_floor, expect_output)
IDLE = Mode("idle", "A profiler that does nothing", under_idle_profiler, lambda _: None)
EVENTPIPE = Mode("eventpipe", "EventPipe", under_eventpipe, expect_output)
DOTNET_TRACE_TOOL = Mode("dotnet-trace", "dotnet-trace", under_dotnet_trace, expect_output, True)
PERF_MAP = Mode("perfmap", "Perf map", under_perf_map, expect_output)

TRACED = (RUN, AGENT, FLOOR, IDLE, EVENTPIPE, DOTNET_TRACE_TOOL, PERF_MAP)
