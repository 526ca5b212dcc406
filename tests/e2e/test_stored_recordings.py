"""A recording of each released format version must open whole in every later release.

The samples are never made again. recording-1 holds `Leak 60`, `Suspicious` and `BadIl` on .NET 8,
recorded with `--assemblies --probe PriceRules.Get --slower-than 1us` and 16 KiB segments.
"""

import hashlib
import json

import pytest

from support import ROOT, cli

SAMPLE = cli.Recording(ROOT / "tests" / "samples" / "recording-1")


@pytest.fixture(scope="module")
def report():
    return SAMPLE.report()


def test_every_row_is_read(report):
    assert report["warnings"] == []
    assert [process["compilations"] for process in report["processes"]] == [126, 45, 38]
    totals = report["totals"]
    assert [totals[key] for key in ("dynamic", "stubs", "failed", "lost")] == [88, 1, 1, 0]
    assert len(SAMPLE.methods()) == totals["compilations"] == 209


def test_findings_keep_their_lines_without_the_programs(report):
    assert [(f["kind"], f["site"], f["count"]) for f in report["findings"]] == [
        ("leak", {"method": "OrderFilter.Matches", "file": "/src/Leak.cs", "line": 22}, 60),
        ("failed", {"method": "Emitter.BuildBroken", "file": "/src/BadIl.cs", "line": 27}, 1),
    ]


def test_bodies_are_read():
    shown = json.loads(cli.jitledger("show", SAMPLE.path, "ReadNote", "--json").stdout)
    assert shown["calls"] == ["System.IO.File.ReadAllText", "System.String.Concat"]
    assert shown["strings"] == ["audit-marker:"]
    assert shown["machine_code"]


def test_probes_are_read(report):
    probe = cli.only(report["probes"])
    assert (probe["method"], probe["state"], probe["calls"]) == ("PriceRules.Get", "applied", 60)
    assert probe["slow_calls"][0]["arguments"] == [{"name": "tier", "value": 0}]


def test_assemblies_and_native_targets_are_read(tmp_path):
    options = ["--json", "--save-assemblies", tmp_path]
    audit = json.loads(cli.jitledger("audit", SAMPLE.path, *options, expect=1).stdout)
    rules = {violation["rule"] for violation in audit["violations"]}
    assert rules >= {"raw-pointer", "assembly-from-bytes", "file-access"}
    saved = cli.only(tmp_path.glob("Suspicious-*.dll")).read_bytes()
    assert hashlib.sha256(saved).hexdigest().startswith("5e90d99b7331f859")
