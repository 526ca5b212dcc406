"""The one agent serves .NET's musl build too, from a command that runs on glibc."""

import json

import pytest

from support import DEPS, cli, dotnet, service
from support.cases import case_of, place_of
from support.process import expect_exit
from support.targets import doctor, listed

# The machine's ICU is built for glibc.
NO_ICU = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
LEAK, CHURN = (place_of(f"// site: {name}", "HeldBytes") for name in ("leak", "churn"))
DEEP_FAILURE = """
using System;
using System.Reflection.Emit;

static class Deep
{
    static int Descend(int levels)
    {
        Span<byte> frame = stackalloc byte[100_000];
        if (levels > 0)
            return Descend(levels - 1) + frame[levels];
        var method = new DynamicMethod("Broken", typeof(int), null);
        method.GetILGenerator().Emit(OpCodes.Ret);
        try { return method.CreateDelegate<Func<int>>()(); }
        catch (InvalidProgramException) { return 0; }
    }

    static int Main() => Descend(40);
}
"""


@pytest.fixture(scope="module")
def musl():
    launcher = dotnet.required(DEPS / "musl" / "dotnet")
    framework = cli.only(launcher.parent.glob("shared/Microsoft.NETCore.App/*"))
    return dotnet.Runtime(10, launcher, framework)


def test_run_finds_a_leak_and_its_line(musl):
    arguments = ["dictionary", 0, 0, 2.3]
    case = case_of(cli.record(musl, "HeldBytes", arguments, ["--gc"], NO_ICU, input="keep\n"))
    assert case.verdicts() == {LEAK: "leak", CHURN: "churn"}
    assert case.summary["warnings"] == []


def test_env(musl, tmp_path):
    printed = cli.jitledger("env", "-o", tmp_path / "rec", "--json")
    env = NO_ICU | json.loads(printed.stdout)
    assert expect_exit(musl.run("Hello", env=env)).stdout == "Hello, world\n"
    assert cli.named(cli.Recording(tmp_path / "rec").methods(), "Hello.Main")


def test_a_failure_deeper_than_the_first_thread_had_been(musl):
    case = case_of(cli.record(musl, dotnet.build_source("Deep", DEEP_FAILURE), env=NO_ICU))
    row = cli.only(cli.named(case.rows, "Broken"))
    assert (row["status"], row["creator"]["method"]) == ("failed", "Deep.Descend")


def test_a_running_process(musl):
    with service.running_program(musl, "HeldBytes", ["dictionary", 500, 0, 120], NO_ICU) as process:
        assert "x64 and musl" in doctor(process.pid)["platform"]["cause"]
        row = listed(process.pid)
        assert (row["libc"], row["architecture"], row["attachable"]) == ("musl", "x64", True)

        with service.attached(process.pid, "--heap", "--duration", "1s") as attachment:
            leak = case_of(attachment.finish()).finding(LEAK)
        assert leak["held_by"]["root"] == "static Shop.Search.Cache"

        def last_answer(command, *words):
            result = cli.jitledger(command, process.pid, *words, "--duration", "500ms", "--json")
            return cli.json_lines(result.stdout)[-1]

        lines = {site["site"]["line"] for site in last_answer("top")["sites"] if site["site"]}
        assert {LEAK[1], CHURN[1]} <= lines
        assert cli.only(last_answer("probe", "Shop.Search.Evaluate")["probes"])["calls"] > 0
        assert process.poll() is None
