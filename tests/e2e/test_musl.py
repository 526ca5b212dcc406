"""The agent cannot run on musl. The program must go on unharmed, and the user must learn why."""

import json
import os

import pytest

from support import DEPS, cli, dotnet
from support.process import expect_exit
from support.targets import doctor, refusal, resident


@pytest.fixture(scope="module")
def musl():
    launcher = dotnet.required(DEPS / "musl" / "dotnet")
    framework = cli.only(launcher.parent.glob("shared/Microsoft.NETCore.App/*"))
    return dotnet.Runtime(10, launcher, framework)


# The machine's ICU is built for glibc.
NO_ICU = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}


@pytest.mark.parametrize("wrapper", [[], ["timeout", "60"]], ids=["direct", "wrapped"])
def test_run(musl, wrapper):
    recording = cli.record_command([*wrapper, *musl.command("Hello")], ["--json"], NO_ICU)
    report = recording.run_report()
    assert (recording.stdout, report["nothing_recorded"]) == ("Hello, world\n", "musl")
    assert "needs glibc" in cli.only(report["warnings"])


def test_env_and_doctor(musl, tmp_path):
    on_path = {"PATH": f"{musl.dotnet.parent}:{os.environ['PATH']}"}
    printed = cli.jitledger("env", "-o", tmp_path / "rec", "--json", env=on_path)
    assert "musl" in printed.stderr
    assert "musl" in doctor(env=on_path)["runtime"]["cause"]

    env = NO_ICU | json.loads(printed.stdout)
    assert expect_exit(musl.run("Hello", env=env)).stdout == "Hello, world\n"
    with resident(musl, env) as process:
        assert "musl" in doctor(process.pid, expect=1)["platform"]["cause"]
    assert process.returncode == 0
    assert "musl" in cli.jitledger("report", tmp_path / "rec", expect=2).stderr


def test_attach(musl):
    with resident(musl, NO_ICU) as process:
        assert "musl" in refusal(process.pid, "platform")
    assert process.returncode == 0
