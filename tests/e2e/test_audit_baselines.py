"""Baselines of real programs: quiet from run to run, and loud at one added call."""

import json

import pytest

from support import cli, dotnet

READ = "System.IO.File.ReadAllText"
NOTE = "what the note says"
SCRIPT = """
param($Seed, $Addition)
class Basket {
    [int] $Count
    [void] Add([int] $more) { $this.Count += $more }
}
$basket = [Basket]::new()
1..(200 + 37 * $Seed) | Where-Object { $_ % 3 } | ForEach-Object { $basket.Add([Math]::Abs($_)) }
($basket | ConvertTo-Json -Compress) -replace '\\d+', 'many'

function New-Reader($Callee) {
    $method = [Reflection.Emit.DynamicMethod]::new('Reader', [string], [Type[]] @([string]))
    $il = $method.GetILGenerator()
    $il.Emit([Reflection.Emit.OpCodes]::Ldarg_0)
    $il.Emit([Reflection.Emit.OpCodes]::Call, [Reflection.MethodInfo] $Callee)
    $il.Emit([Reflection.Emit.OpCodes]::Ret)
    $method
}
$callee = [string].GetMethod('Intern', [Type[]] @([string]))
if ($Addition -eq 'nested') { $callee = [IO.File].GetMethod('ReadAllText', [Type[]] @([string])) }
(New-Reader (New-Reader $callee)).CreateDelegate([Func[string, string]]).Invoke('note.txt')
if ($Addition -eq 'direct') { [IO.File]::ReadAllText('note.txt') }
"""


def audit(recording, *options, expect):
    result = cli.jitledger("audit", recording.path, "--json", *options, expect=None)
    assert result.returncode in (0, 1), result.stderr
    violations = json.loads(result.stdout)["violations"]
    assert result.returncode == expect, violations
    return violations


def verdicts(violations):
    return sorted((violation["rule"], violation["site"]["method"]) for violation in violations)


def learn(folder, *recordings):
    baseline = folder / "baseline.txt"
    cli.jitledger("audit", *(recording.path for recording in recordings), "--learn", "-o", baseline)
    return baseline


def check_baseline(folder, record, *, learned, quiet, additions):
    """Returns the violations of each addition. `record(seed, addition)` runs in `folder`."""
    (folder / "note.txt").write_text(NOTE)
    baseline = learn(folder, *(record(seed, "none") for seed in range(learned)))
    assert READ not in baseline.read_text()
    for seed in range(learned, learned + quiet):
        assert audit(record(seed, "none"), "--baseline", baseline, expect=0) == []

    found = {}
    for addition in additions:
        recording = record(0, addition)
        assert NOTE in recording.stdout
        found[addition] = audit(recording, "--baseline", baseline, expect=1)
        # The wrapper is code from a file, so the audit names it and does not look inside.
        callee = "Labels.Read" if addition == "inlined" else READ
        assert any(
            v["rule"] == "new-callee" and callee in v["detail"] for v in found[addition]
        ), found
    return found


def check_service(folder, runtime, **plan):
    dll = dotnet.build_project("Audited") / "Audited.dll"

    def record(seed, addition):
        return cli.record(runtime, dll, [seed, addition], cwd=folder)

    for addition, violations in check_baseline(folder, record, **plan).items():
        rules = ["new-callee"] if addition == "inlined" else ["file-access", "new-callee"]
        assert verdicts(violations) == [(rule, "Labels.Compile") for rule in rules]
    assert "| EF Core\n    calls " in (folder / "baseline.txt").read_text()


def check_powershell(folder, **plan):
    script = folder / "basket.ps1"
    script.write_text(SCRIPT)
    offline = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    env = dotnet.runtime(10).env | offline | {"HOME": folder}
    command = [dotnet.required(dotnet.POWERSHELL), "-NoProfile", "-File", script]

    def record(seed, addition):
        return cli.record_command([*command, str(seed), addition], env=env, cwd=folder)

    check_baseline(folder, record, **plan)
    assert "calls System.Math.Abs\n" in (folder / "baseline.txt").read_text()


@pytest.mark.full
def test_service_briefly(tmp_path):
    check_service(tmp_path, dotnet.runtime(10), learned=2, quiet=1, additions=["nested"])


@pytest.mark.full
def test_service(tmp_path, runtime):
    check_service(tmp_path, runtime, learned=3, quiet=10, additions=["direct", "inlined", "nested"])


@pytest.mark.full
def test_powershell(tmp_path):
    check_powershell(tmp_path, learned=3, quiet=10, additions=["direct", "nested"])


def test_moved_lines_and_numbering_do_not_count(tmp_path, runtime):
    baseline = learn(tmp_path, cli.record(runtime, "Suspicious", [2]))
    # A copy of itself is among what the program loads, so those bytes do change.
    moved = dotnet.build_variant(
        "Suspicious",
        ("static class Tricks", "\n\n\nclass Early { void First() { } }\nstatic class Tricks"),
        ('"ReadNote"', '"ReadNote17"'),
    )
    violations = audit(cli.record(runtime, moved, [40]), "--baseline", baseline, expect=1)
    assert verdicts(violations) == [
        ("assembly-from-bytes", "Tricks.LoadFromBytes"),
        ("new-bytes", "Tricks.LoadFromBytes"),
    ]
