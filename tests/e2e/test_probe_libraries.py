"""Code that we did not write does the same with thousands of its methods probed."""

from collections import Counter

import pytest

from support import cli, dotnet, probes
from support.probes import LEVELS

# The only reasons for which a method of these libraries may be left out.
NO_BODY_OF_ITS_OWN = ("abstract", "delegate", "state machine")
RUNTIME_SPACES = ("System", "System.Runtime", "System.Threading", "System.Reflection")


def check_all_probed(report, at_least_applied):
    states = Counter(row["state"] for row in report["probes"])
    for row in report["probes"]:
        if row["state"] not in ("applied", "pending"):
            assert row["state"] == "refused", row
            assert any(word in row["reason"] for word in NO_BODY_OF_ITS_OWN), row
    assert states["applied"] >= at_least_applied, states
    assert report["rejit_errors"] == [] and report["totals"]["failed"] == 0
    return states["applied"] + states["pending"]


@pytest.mark.parametrize(
    "level",
    [pytest.param(level, marks=pytest.mark.full) for level in ("count", "slow")] + ["timed"],
)
@pytest.mark.mostly_on(10)
def test_newtonsoft_json(runtime, level):
    dll = dotnet.build_project("Probed") / "Probed.dll"
    options = ["--limit", 10_000, *LEVELS[level]]
    recording = probes.record(runtime, dll, ["json"], ["Newtonsoft.Json!*"], options)

    assert recording.stdout == probes.unprobed(runtime, dll, "json")
    report = recording.report()
    assert check_all_probed(report, 1200) > 3500
    for row in report["probes"]:
        if row["state"] == "applied" and level != "count":
            probes.check_times(row)


@pytest.mark.parametrize(
    "space",
    ["System.Runtime.CompilerServices"]
    + [pytest.param(space, marks=pytest.mark.full) for space in RUNTIME_SPACES],
)
@pytest.mark.mostly_on(8)
def test_what_the_runtime_itself_calls(runtime, space):
    dll = probes.program("ProbeShapes")
    options = ["--limit", 20_000, "--slower-than", "1ns"]
    patterns = [f"System.Private.CoreLib!{space}.*"]
    recording = probes.record(runtime, dll, ["Round"], patterns, options)

    assert recording.stdout == probes.unprobed(runtime, dll, "Round")
    states = {row["state"] for row in recording.report()["probes"]}
    assert states == {"applied", "pending", "refused"}


@pytest.mark.full
@pytest.mark.parametrize("level", LEVELS)
def test_csharp_compiler(tmp_path, level):
    def command(name):
        (tmp_path / name).mkdir()
        args = ["-nologo", "-noconfig", "-deterministic", "-optimize+", "-unsafe+"]
        args += [f"-reference:{path}" for path in dotnet.references()]
        args += [dotnet.PROGRAMS / f"{source}.cs" for source in ("ProbeShapes", "ProbeStage")]
        return [dotnet.compiler(), *args, f"-out:{tmp_path / name / 'Out.dll'}"]

    space = "Microsoft.CodeAnalysis.CSharp"
    parts = ["Binder", "LocalRewriter", "CodeGen", "OverloadResolution", "ConversionsBase"]
    parts += ["Syntax.InternalSyntax.LanguageParser", "Syntax.InternalSyntax.Lexer"]
    parts += ["CSharpCompilation", "MethodCompiler", "Symbols.SourceMemberContainerTypeSymbol"]
    parts += ["NullableWalker", "DefiniteAssignmentPass", "Emit", "SyntheticBoundNodeFactory"]
    options = [word for part in parts for word in ("--probe", f"{space}!{space}.{part}.*")]
    options += ["--limit", 20_000, *LEVELS[level]]
    dotnet.sdk(*command("plain"))
    recording = cli.record_command([dotnet.SDK, *command("probed")], options, timeout=600)

    assert (tmp_path / "probed/Out.dll").read_bytes() == (tmp_path / "plain/Out.dll").read_bytes()
    assert check_all_probed(recording.report(), 1500) >= 5000
