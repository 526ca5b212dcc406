"""Runtimes and programs, borrowed from the end-to-end tests and given types."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from support import DEPS, cli, dotnet, process, storefront

MAJORS: Sequence[int] = dotnet.MAJORS
LONG_TERM_MAJOR: int = dotnet.LONG_TERM_MAJOR
JITLEDGER: Path = cli.JITLEDGER
IDLE_PROFILER: Path = JITLEDGER.parent / "tests" / "libother_profiler.so"
FLOOR_AGENT: Path = JITLEDGER.parent / "tests" / "floor_agent" / "libjitledger-agent.so"
DOTNET_TRACE: Path = DEPS / "dotnet-trace" / "dotnet-trace"


@dataclass(frozen=True)
class Launch:
    command: list[str]
    environment: dict[str, str]

    def with_variables(self, variables: dict[str, str]) -> "Launch":
        return Launch(self.command, self.environment | variables)


def launch_of(major: int, program: str, arguments: Sequence[str]) -> Launch:
    runtime = dotnet.runtime(major)
    command = [str(runtime.dotnet), str(dotnet.build_program(program)), *arguments]
    return Launch(command, process.environment(runtime.env))


def storefront_launch(major: int) -> Launch:
    """The test service, which asks itself for one answer from each library and exits."""
    runtime = dotnet.runtime(major)
    environment = process.environment(runtime.env | {"STOREFRONT_TOUR": storefront.tour()})
    return Launch([str(runtime.dotnet), str(storefront.build())], environment)


def compiler_launch(program: str, output: Path) -> Launch:
    """The SDK's C# compiler, on the SDK's own runtime, compiling one of the test programs."""
    sdk = dotnet.SDK.resolve()
    options = ["-nologo", "-noconfig", "-nostdlib", "-optimize+", "-unsafe+", "-debug:portable"]
    options += [f"-reference:{path}" for path in dotnet.references()]
    options += [f"-out:{output / program}.dll", str(dotnet.PROGRAMS / f"{program}.cs")]
    command = [str(sdk), str(dotnet.compiler()), *options]
    return Launch(command, process.environment({"DOTNET_ROOT": sdk.parent}))


def sdk_version() -> str:
    return str(dotnet.compiler().parents[2].name)


def runtime_version(major: int) -> str:
    return str(dotnet.runtime(major).framework_dir.name)
