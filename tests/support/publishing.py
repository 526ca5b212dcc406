"""Publishes a test project in each of the steps of docs/speed-up-a-start.md."""

import re

from support import ROOT, cli, dotnet

_OPTIONS = ("-r", "linux-x64", "--no-self-contained")


def _recipe(language):
    page = (ROOT / "docs" / "speed-up-a-start.md").read_text()
    return cli.only(re.findall(rf"```{language}\n(.*?)```", page, re.S))


def publish(project, major, *, ready_to_run=True, profile=None):
    """Returns the dll. With `profile`, a path, the manual's recipe is added to the project."""
    name = f"{project}.csproj"
    text = (dotnet.PROJECTS / project / name).read_text().replace("net8.0", f"net{major}.0")
    changes = {name: text.encode()}
    options = ["-p:PublishReadyToRun=true"] if ready_to_run else []
    if profile:
        text = text.replace("</Project>", _recipe("xml") + "</Project>")
        changes, options = {name: text.encode(), "start.mibc": profile.read_bytes()}, []
        changes["ExactVersions.cs"] = _recipe("csharp").encode()
    folder = dotnet.build_project(project, *_OPTIONS, *options, publish=True, changes=changes)
    return folder / f"{project}.dll"


def profile_of(*recordings):
    path = cli.scratch() / "start.mibc"
    cli.jitledger("export", *(each.path for each in recordings), "--format", "mibc", "-o", path)
    return path
