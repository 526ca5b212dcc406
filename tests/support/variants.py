"""The agents that cmake/faults.cmake builds for tests."""

import functools
import shutil
from pathlib import Path

from support import cli, dotnet
from support.targets import AGENT


def agent(name):
    return dotnet.required(cli.JITLEDGER.parent / "tests" / name / AGENT.name)


@functools.cache
def jitledger_with(name):
    """A copy of the command that has this agent beside it."""
    folder = cli.scratch()
    shutil.copy(agent(name), folder)
    return Path(shutil.copy(cli.JITLEDGER, folder))
