"""Runtimes and programs, borrowed from the end-to-end tests and given types."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from support import cli, dotnet, process

MAJORS: Sequence[int] = dotnet.MAJORS
JITLEDGER: Path = cli.JITLEDGER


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


def runtime_version(major: int) -> str:
    return str(dotnet.runtime(major).framework_dir.name)
