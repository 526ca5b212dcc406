"""Verdicts follow how a site's population moves and what it costs, and not how many it made."""

import re
from pathlib import Path

import pytest

from support import cli, service
from support.cases import case_of, expect, place, place_of

pytestmark = pytest.mark.mostly_on(10)


def site(name):
    return place_of(f"// site: {name}", "Judged")


def judged(runtime, scenario, seconds=0, options=("--gc",)):
    return case_of(cli.record(runtime, "Judged", [scenario, seconds], options))


def attached_to(runtime, scenario, *options):
    with service.running_program(runtime, "Judged", [scenario, 120]) as process:
        with service.attached(process.pid, *options) as attachment:
            return case_of(attachment.finish())


def test_a_few_heavy_assemblies_are_a_leak(runtime):
    case = judged(runtime, "few-heavy", options=())
    finding = case.finding(site("few-heavy"))
    expect(finding, kind="leak", count=15, unit="assemblies", memory_is_estimate=True)
    assert finding["memory_bytes"] == pytest.approx(15 * 5_000_000, rel=0.2)
    assert "an estimated" in case.text()


@pytest.mark.parametrize("option", ["--gc", "--heap"])
def test_contexts_that_were_told_to_unload_are_one_finding(runtime, option):
    case = judged(runtime, "plugins", options=[option])
    assert case.verdicts() == {site("plugins"): "leak"}
    finding = case.finding(site("plugins"))
    assert finding["evidence"].startswith("3 load contexts were told to unload")
    assert "System.Text.Json generated holds their types" in finding["evidence"]
    assert "share" not in finding["advice"].lower()
    if option == "--heap":
        assert finding["held_by"]["root"] == "static Judged.SharedOptions"


@pytest.mark.parametrize("option", ["--gc", "--heap"])
def test_contexts_that_do_unload_are_no_finding(runtime, option):
    assert judged(runtime, "sound-plugins", options=[option]).verdicts() == {}


def test_a_leak_of_assemblies_tells_of_their_mappings(runtime):
    case = judged(runtime, "mappings", 3.5, ["--heap"])
    finding = case.finding(site("mappings"))
    each = int(re.search(r"each takes about (\d+) mappings", finding["evidence"])[1])
    assert each == pytest.approx(case.facts()["mappings"] / case.facts()["assemblies"], abs=1.5)
    limit = int(Path("/proc/sys/vm/max_map_count").read_text())
    assert f"{limit:,} that vm.max_map_count allows" in finding["evidence"]
    assert "Unload()" not in finding["advice"]
    assert finding["held_by"]["root"] == "static Judged.Kept"


def test_types_without_code_are_a_leak(runtime):
    case = judged(runtime, "types", 1, options=())
    assert case.verdicts() == {site("types"): "leak"}
    expect(case.finding(site("types")), unit="types", count=case.site(site("types"))["types"])


def test_memory_that_grows_without_code_is_said_to(runtime):
    case = judged(runtime, "thunks", 4.5)
    assert [finding["kind"] for finding in case.summary["findings"]] == ["other-memory"]


@pytest.mark.parametrize("option", ["--gc", "--heap"])
def test_a_cache_that_levels_off_is_no_finding(runtime, option):
    assert judged(runtime, "tenants", options=[option]).verdicts() == {}


def test_a_table_of_regexes_is_a_cost_of_the_start(runtime):
    case = judged(runtime, "regexes")
    assert case.verdicts() == {}
    finding = cli.only(case.findings("start-cost"))
    assert place(finding["site"]) == site("regexes")
    assert finding["advice"].startswith("Drop RegexOptions.Compiled")


@pytest.mark.parametrize(
    "scenario, seconds, where, kind",
    [
        ("distinct", 2, "distinct", "churn"),
        ("late-churn", 1.7, "churn", "churn"),
        ("late-leak", 2.4, "leak", "leak"),
        ("json", 4.6, "json", "churn"),
    ],
)
def test_what_comes_late_or_varies_or_is_small_is_found(runtime, scenario, seconds, where, kind):
    assert judged(runtime, scenario, seconds).verdicts() == {site(where): kind}


def test_a_stuck_finalizer_is_the_cause_and_the_site_no_leak(runtime):
    case = judged(runtime, "stuck", 2.5)
    assert case.verdicts() == {site("churn"): "churn"}
    assert case.summary["findings"][0]["kind"] == "stuck-finalizer"
    assert "Connection.Finalize" in case.summary["findings"][0]["evidence"]


@pytest.mark.parametrize(
    "options", [["--gc"], ["--gc", "--earlier", "none"], ["--heap"]], ids=" ".join
)
def test_a_full_cache_is_churn_after_an_attach(runtime, options):
    case = attached_to(runtime, "bounded", "--duration", "3s", *options)
    assert case.verdicts() == {site("bounded"): "churn"}
    assert "a bounded cache" in case.finding(site("bounded"))["evidence"]


@pytest.mark.parametrize("option", ["--gc", "--heap"])
def test_an_old_slow_leak_shows_in_a_short_attach(runtime, option):
    case = attached_to(runtime, "already-leaked", "--duration", "2s", option)
    assert case.verdicts() == {site("leak"): "leak"}
    assert 3000 <= case.finding(site("leak"))["earlier"] <= 3020


@pytest.mark.parametrize("options", [[], ["--gc"]], ids=["plain", "gc"])
def test_too_little_evidence_is_growth_and_never_advises_what_was_done(runtime, options):
    case = case_of(cli.record(runtime, "Verdicts", ["kept", 60], options))
    finding = cli.only(case.findings("leak", "churn", "growth"))
    assert finding["kind"] == "growth"
    assert re.search(r"Record for .*\d", finding["advice"])
    assert ("--gc" in finding["advice"]) == (not options)
