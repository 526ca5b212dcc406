"""Where a fault begins: caches and sound programs are left in peace, and 50 of a kind suffice."""

import json

import pytest

from support import cli, dotnet
from support.cases import case_of, check_attribution, expect, place_of

CACHED = place_of("// site: cached", "Verdicts")

COLLECTIONS = {"own": (["collect"], []), "forced": ([], ["--gc"]), "none": ([], [])}


@pytest.mark.parametrize("collections", COLLECTIONS)
@pytest.mark.mostly_on(10)
def test_a_cache_that_fills_and_stays_flat_is_no_finding(runtime, collections):
    args, options = COLLECTIONS[collections]
    case = case_of(cli.record(runtime, "Verdicts", ["cache", 2000, *args], options))
    rows = case.made_at(CACHED)
    assert [len({row[field] for row in rows}) for field in ("body", "shape")] == [300, 1]
    assert case.verdicts() == {}


def test_the_same_cache_without_a_bound_is_a_leak(runtime):
    case = case_of(cli.record(runtime, "Verdicts", ["unbounded", 600, "collect"]))
    assert case.verdicts() == {CACHED: "leak"}
    bodies = pytest.approx(600, rel=3 * 0.13)  # an estimate, with that standard error
    expect(case.finding(CACHED), count=600, live=600, bodies=bodies, shapes=1)


@pytest.mark.parametrize(
    "scenario, kind, live, unit",
    [
        ("kept", "leak", 50, "methods"),
        ("dropped", "churn", 0, "methods"),
        ("assemblies", "leak", 50, "assemblies"),
    ],
)
def test_fifty_needless_ones_are_a_finding_and_three_are_not(runtime, scenario, kind, live, unit):
    where = place_of(f"// site: {scenario}", "Verdicts")
    case = case_of(cli.record(runtime, "Verdicts", [scenario, 50, "collect"]))
    assert case.verdicts() == {where: kind}
    expect(case.finding(where), count=50, live=live, unit=unit)
    assert case_of(cli.record(runtime, "Verdicts", [scenario, 3, "collect"])).verdicts() == {}


@pytest.mark.parametrize("scenario, kind", [("kept", "leak"), ("dropped", "churn")])
def test_three_closing_collections_decide_also_right_after_another(runtime, scenario, kind):
    # The first of the three follows the early one too closely to count.
    case = case_of(cli.record(runtime, "Verdicts", [scenario, 50, "collect", "early"]))
    assert case.verdicts() == {place_of(f"// site: {scenario}", "Verdicts"): kind}


# The loop makes PowerShell compile its script, and the pause lets forced collections run.
SCRIPT = """
class Basket { [int] $Count; [void] Add([int] $n) { $this.Count += $n } }
$basket = [Basket]::new()
foreach ($n in 1..200) { if ("item-$n" -match '^item-\\d+0$') { $basket.Add($n) } }
$orders = 1..300 | ForEach-Object { [pscustomobject]@{ Id = $_; Size = $_ % 7 } }
$groups = $orders | Where-Object Size -gt 1 | Group-Object Size | Sort-Object Name
Start-Sleep -Milliseconds $args[0]
[ordered]@{ Count = $basket.Count; Groups = $groups.Count } | ConvertTo-Json -Compress
"""

forced_or_not = pytest.mark.parametrize("options", [[], ["--gc"]], ids=["plain", "gc"])


@forced_or_not
def test_powershell_has_no_leak(tmp_path, options):
    script = tmp_path / "basket.ps1"
    script.write_text(SCRIPT)
    offline = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    env = dotnet.runtime(10).env | offline | {"HOME": tmp_path}
    command = [dotnet.required(dotnet.POWERSHELL), "-NoProfile", "-File", script]
    case = case_of(cli.record_command([*command, 1500 if options else 0], options, env))

    assert json.loads(case.stdout) == {"Count": 2100, "Groups": 5}
    assert case.summary["totals"]["dynamic"] > 20
    assert not options or case.summary["collections"]["gen2"] >= 2
    assert case.findings("leak") == []
    check_attribution(case)


@forced_or_not
def test_the_csharp_compiler_has_no_leak(tmp_path, options):
    output = tmp_path / "Leak.dll"
    command = [dotnet.SDK, dotnet.compiler(), "-nologo", "-noconfig", "-deterministic"]
    command += [f"-out:{output}", dotnet.PROGRAMS / "Leak.cs"]
    command += [f"-reference:{path}" for path in dotnet.references()]
    case = case_of(cli.record_command(command, options))
    assert case.findings("leak") == []
    check_attribution(case)

    recorded = output.read_bytes()
    output.unlink()
    dotnet.sdk(*command[1:])
    assert recorded == output.read_bytes()
