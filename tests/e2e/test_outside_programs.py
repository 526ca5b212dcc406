"""Programs that we did not write are recorded exactly too, each on the runtime that it needs."""

import http.client
import json
import os
import signal

import pytest

from support import cli, dotnet
from support.oracle import Oracle, check_recording
from support.process import read_line

AT_ONCE = {"QUIET_EXIT_AT_ONCE": "1"}

SCRIPT = """
class Basket { [int] $Count; [void] Add([int] $n) { $this.Count += $n } }
$basket = [Basket]::new()
foreach ($n in 1..200) { if ("item-$n" -match '^item-\\d+0$') { $basket.Add($n) } }
$basket | ConvertTo-Json -Compress
"""


def test_powershell(tmp_path):
    script = tmp_path / "basket.ps1"
    script.write_text(SCRIPT)
    oracle = Oracle()
    offline = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    env = dotnet.runtime(10).env | oracle.quiet_env | AT_ONCE | offline | {"HOME": tmp_path}
    command = [dotnet.required(dotnet.POWERSHELL), "-NoProfile", "-File", script]
    recording = cli.record_command(command, env=env)

    assert json.loads(recording.stdout) == {"Count": 2100}
    rows = check_recording(recording, oracle, asks_for_multicore_jit=True)
    assert any(row["name"] == "CallSite.Target" and row["kind"] == "dynamic" for row in rows)
    assert any(row["name"] == "Basket.Add" and row["kind"] == "method" for row in rows)


@pytest.mark.parametrize(
    "precompiled", [1, pytest.param(0, marks=pytest.mark.full)], ids=["precompiled", "all-jitted"]
)
def test_csharp_compiler(tmp_path, precompiled):
    oracle = Oracle()
    output = tmp_path / "Leak.dll"
    args = ["-nologo", "-noconfig", f"-out:{output}", dotnet.PROGRAMS / "Leak.cs"]
    args += [f"-reference:{path}" for path in dotnet.references()]
    env = oracle.quiet_env | AT_ONCE | {"DOTNET_ReadyToRun": precompiled}
    recording = cli.record_command([dotnet.SDK, dotnet.compiler(), *args], env=env)

    assert output.read_bytes().startswith(b"MZ")
    rows = check_recording(recording, oracle)
    assert any(row["module"] == "Microsoft.CodeAnalysis.CSharp" for row in rows)


def build_web_api(folder):
    sdk_template = ["new", "webapi", "--no-https", "--no-openapi", "--no-update-check"]
    dotnet.sdk(*sdk_template, "--no-restore", "--name", "WebApi", "-o", "source", cwd=folder)
    dotnet.sdk("build", "source", "-c", "Release", "-o", "out", cwd=folder)


@pytest.mark.full
def test_web_api_template():
    runtime = dotnet.runtime(10)
    folder = dotnet.cached("WebApi", (), build_web_api) / "out"
    oracle = Oracle()
    command = runtime.command(folder / "WebApi.dll", ["--urls", "http://127.0.0.1:0"])
    with cli.recording(
        command, env=runtime.env | oracle.quiet_env | AT_ONCE, cwd=folder
    ) as recording:
        while "Now listening on" not in (line := read_line(recording.process.stdout)):
            pass
        client = http.client.HTTPConnection("127.0.0.1", int(line.rpartition(":")[2]), timeout=60)
        for _ in range(200):
            client.request("GET", "/weatherforecast")
            assert len(json.load(client.getresponse())) == 5
        client.close()
        os.kill(oracle.pid, signal.SIGTERM)
        recording.finish()

    rows = check_recording(recording, oracle)
    assert any(row["module"] == "WebApi" and "WeatherForecast" in row["name"] for row in rows)
    assert any(row["kind"] == "dynamic" for row in rows)
