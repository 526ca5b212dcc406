"""Methods that compile slowly or run unoptimised, and what the JIT inlined."""

import os
import signal

import pytest

from support import cli
from support.cases import case_of, expect, place, place_of
from support.process import read_line, wait_until

pytestmark = pytest.mark.mostly_on(10)


def site(name):
    return place_of(f"// site: {name}", "Hard")


def hard(runtime, scenario, *options):
    return case_of(cli.record(runtime, "Hard", [scenario], options))


def test_one_slow_compilation_is_a_finding(runtime):
    case = hard(runtime, "slow")
    finding = cli.only(case.summary["findings"])
    slowest = max(case.rows, key=lambda row: row["jit_ns"])
    expect(finding, kind="slow-compile", example=slowest["id"])
    assert place(finding["site"]) == site("made")
    assert finding["evidence"].startswith("Project, with")
    cli.jitledger("report", case.path, "--fail-on", "slow-compile", expect=1)


def test_so_is_one_that_the_process_was_killed_in(runtime):
    with cli.recording(runtime.command("Hard", ["endless"]), env=runtime.env) as recording:

        def report():
            asked = cli.jitledger("report", recording.path, "--json", expect=None)
            return asked.returncode == 0 and cli.json_lines(asked.stdout)[0]

        wait_until(lambda: (now := report()) and now["findings"], "the finding")
        os.kill(report()["processes"][0]["pid"], signal.SIGKILL)
        case = case_of(recording.finish(expect=None))
    finding = cli.only(case.findings("slow-compile"))
    assert place(finding["site"]) == site("made")
    assert "had been compiling for" in finding["evidence"]
    assert case.show(finding["example"])["status"] == "unfinished"


def test_the_il_alone_tells_what_the_jit_finds_too_large(runtime):
    """The oracle is the tier that the runtime itself reports."""
    told, found = (hard(runtime, "limits", *options) for options in (["--tiers"], []))
    tiers = {row["name"]: row["tier"] for row in told.made_at(site("made"))}
    large = {name for name, tier in tiers.items() if tier == "min-opts"}
    assert large == {"PastBytes", "PastInstructions", "PastUses", "PastBlocks"} and len(tiers) == 8
    for case in (told, found):
        assert {row["name"] for row in case.rows if row["hindrance"] == "too-large"} == large
        assert cli.only(case.findings("unoptimized"))["count"] == 4


def test_a_giant_regex_is_to_be_split_and_its_pattern_stays_secret(runtime):
    case = hard(runtime, "regex")
    finding = cli.only(case.findings("unoptimized"))
    assert place(finding["site"]) == site("regex")
    assert "too large to optimise" in finding["evidence"] and "secret" in finding["evidence"]
    assert "drop RegexOptions.Compiled" in finding["advice"]
    rows = cli.jitledger("export", case.path, "--format", "jsonl").stdout
    assert "too-large" in rows and "secret" not in rows


def test_methods_that_miss_tier_1_get_their_cause(runtime):
    command = runtime.command("Hard", ["tiering"])
    with cli.recording(command, ["--tiers"], runtime.env) as recording:
        assert read_line(recording.process.stdout) == "ready"
        wait_until(
            lambda: "tier1"
            in [row["tier"] for row in cli.named(recording.methods(), "Hard.Often")],
            "tier 1",
        )
        case = case_of(recording.finish("\n"))
    found = {finding["site"]["method"]: finding for finding in case.findings("unoptimized")}
    causes = {
        "Hard.Once": "OSR version",
        "Hard.Digits": "a stackalloc and a loop",
        "Hard.Retry": "a loop in a catch",
        "Hard.Eager": "AggressiveOptimization",
    }
    assert set(found) == set(causes)
    assert all(cause in found[name]["evidence"] for name, cause in causes.items())
    assert place(found["Hard.Digits"]["site"]) == site("stackalloc")
    assert cli.named(case.rows, "Hard.Often")[1]["reason"] == "tier-up"
    assert "move the loop" in " ".join(
        cli.jitledger("show", case.path, "Hard.Digits").stdout.split()
    )


def test_without_tiering_nothing_has_bypassed_it(runtime):
    env = {"DOTNET_TieredCompilation": "0"}
    case = case_of(cli.record(runtime, "Hard", ["tiering"], ["--tiers"], env, input="\n"))
    assert cli.only(cli.named(case.rows, "Hard.Digits"))["tier"] == "full-opts"
    assert case.findings("unoptimized") == []


def test_show_lists_what_was_inlined_and_refused(runtime):
    case = hard(runtime, "inlining", "--inlining")
    decisions = case.show("Hard.Eager")["inlining"]
    assert sorted((each["method"], each["inlined"]) for each in decisions) == [
        ("Hard.Apart", False),
        ("Hard.Apart", False),
        ("Hard.Inner", True),
        ("Hard.Pick", True),
    ]
    assert all("noinline" in each["reason"] for each in decisions if not each["inlined"])
    text = cli.jitledger("show", case.path, "Hard.Eager").stdout
    assert "Inlined\n  Hard.Inner\n  Hard.Pick\n" in text
    assert "Not inlined\n  Hard.Apart (2 calls): noinline" in text
    assert hard(runtime, "inlining").show("Hard.Eager")["inlining"] is None
