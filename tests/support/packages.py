"""Builds and installs the packages, and checks that an installation works."""

import json
import re

from support import ROOT, cli, dotnet
from support.cases import place, place_of
from support.process import expect_exit, run

SHOP = ROOT / "examples" / "Shop"
SAMPLE = ROOT / "tests" / "samples" / "recording-1"


def output(*command, **options):
    return expect_exit(run(command, **options)).stdout


def build(*builds):
    """The folder with the packages of these build folders, made once for all test processes."""

    def make(folder):
        output(ROOT / "scripts" / "package", folder, *builds)

    inputs = [folder / name for folder in builds for name in ("jitledger", "libjitledger-agent.so")]
    inputs += [ROOT / "scripts" / "package", *sorted((ROOT / "packaging").rglob("*"))]
    return dotnet.cached("packages", [(path, path.stat().st_mtime_ns) for path in inputs], make)


def unpack(dist, folder, platform="linux-x64"):
    folder.mkdir(parents=True, exist_ok=True)
    tarball = cli.only(dist.glob(f"*-{platform}.tar.gz"))
    output("tar", "-xf", tarball, "-C", folder, "--strip-components=1")
    return folder


def install_tool(dist, folder, platform=None):
    """With `platform`, the SDK believes that it runs there."""
    words = [dotnet.SDK, "tool", "install", "jitledger", "--tool-path", folder, "--source", dist]
    output(*words, cwd="/", env=dotnet.sdk_env() | {"DOTNET_RUNTIME_ID": platform})
    return folder / "jitledger"


def demo():
    return dotnet.build_project(SHOP) / "Shop.dll"


def assert_works(words, program, folder, env=None):
    """`words` start jitledger, and `program` the demo. The recording goes into `folder`."""
    recording = f"{folder}/recording"

    def ask(*more):
        return output(*words, *more, cwd="/", env=env)

    assert json.loads(ask("run", "--gc", "-o", recording, "--", *program))["Orders"] == 500
    findings = json.loads(ask("report", recording, "--json"))["findings"]
    leak = cli.only(finding for finding in findings if finding["kind"] == "leak")
    assert place(leak["site"]) == place_of("ToExpression().Compile()", SHOP / "Catalog.cs")
    assert re.search(r"\n +0x\w+ +(c3|c0035fd6) +ret\n", ask("show", recording, leak["example"]))
    rows = cli.json_lines(ask("export", recording, "--format", "jsonl"))
    assert sum(place(row["creator"]) == place(leak["site"]) for row in rows) == 500
    ask("export", recording, "--format", "sqlite", "-o", f"{folder}/methods.db")
    assert "complete -F" in ask("completion", "bash")


def assert_works_here(binary, folder):
    runtime = dotnet.runtime(10)
    assert_works([binary], runtime.command(demo()), folder, runtime.env)
