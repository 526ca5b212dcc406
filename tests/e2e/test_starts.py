"""Where a start ends, what it was spent on, and when warm-up is over."""

import json
import os

import pytest

from support import cli, dotnet, service
from support.cases import case_of, expect, place, place_of
from support.process import finish, read_line, start, wait_until

pytestmark = pytest.mark.mostly_on(10)


def started(runtime, *arguments, options=(), env=None):
    return case_of(cli.record(runtime, "Starts", arguments, options, env))


def process_of(report):
    return cli.only(report["processes"])


def check_ends_between_the_marks(case, how):
    before, after = (
        cli.only(cli.named(case.rows, f"Starts.{name}"))["start_ns"] for name in ("Before", "After")
    )
    found = process_of(case.summary)["start"]
    assert found["ended_by"] == how
    assert before <= found["end_ns"] <= after
    return found["end_ns"]


@pytest.mark.parametrize("env", [{}, {"DOTNET_ReadyToRun": "0"}], ids=["precompiled", "jitted"])
def test_a_start_ends_when_the_host_is_ready_though_it_paused(runtime, env):
    case = started(runtime, "hosted", env=env)
    end_ns = check_ends_between_the_marks(case, "ready")
    early = [
        row
        for row in case.rows
        if row["kind"] == "method" and row["origin"] == "program" and row["start_ns"] < end_ns
    ]
    finding = cli.only(case.findings("slow-start"))
    assert finding["count"] == len(early) < len(case.rows)
    assert "until the host was ready" in finding["evidence"]
    assert "The start lasted until the host was ready" in case.text()


def test_work_after_the_first_pause_is_no_start_unless_the_user_says_so(runtime):
    case = started(runtime, "paused", 0, 700)
    check_ends_between_the_marks(case, "pause")
    assert case.findings("slow-start") == []
    assert "Why ordinary methods were compiled" in case.text()
    report = case.report("--start-ends", "50s")
    assert process_of(report)["start"] == {"end_ns": 50 * 10**9, "ended_by": "given"}
    assert cli.only(report["findings"])["kind"] == "slow-start"


def test_an_attach_sees_no_start_though_it_lists_nothing_earlier(runtime):
    with service.running_program(runtime, "Starts", ["asked"]) as process:
        with service.attached(process.pid, "--earlier", "none") as attachment:
            finish(process, "\n")
            case = case_of(attachment.finish())
    assert case.summary["totals"]["blocking_ns"] > 500e6
    assert case.findings("slow-start") == []


def test_a_start_whose_rows_were_dropped_keeps_its_end_and_its_reasons(runtime):
    case = started(runtime, "paused", 700, 2000, options=["--max-size", "1M", "--code"])
    process = process_of(case.summary)
    assert process["start"]["ended_by"] == "pause"
    assert process["start"]["end_ns"] < process["detail_from_ns"]
    finding = cli.only(case.findings("slow-start"))
    assert 600e6 < finding["jit_ns"] <= process["start"]["end_ns"]
    assert "PublishReadyToRun=true" in finding["advice"]


def test_precompiled_code_that_is_switched_off_is_not_to_be_published_again(runtime):
    case = started(runtime, "paused", 0, 0, env={"DOTNET_ReadyToRun": "0"})
    core = {
        r["reason"] for r in case.rows if r["token"] and r["module"] == "System.Private.CoreLib"
    }
    assert (
        {"ready-to-run-off"} <= core <= {"ready-to-run-off", "aggressive-optimization", "tier-up"}
    )
    assert "DOTNET_ReadyToRun=0 disables" in case.summary["reasons"][0]["remedy"]
    text = " ".join(case.text().split())
    assert "DOTNET_ReadyToRun=0 disables" in text
    assert "System.Private.CoreLib (no ReadyToRun code)" not in text


@pytest.mark.parametrize("where", ["nowhere", "in the program", "one core"])
def test_multicore_jit_is_advised_only_where_it_is_off_and_has_a_core(runtime, where):
    # The framework's generic instantiations are what publishing leaves.
    source = ("new T[i].Length", "new T[i].Distinct().ToList().Count")
    command = runtime.command(
        dotnet.build_variant("Starts", source, ("NewMethod()(1)", "NewMethod()(2)")),
        ["paused", 1000, 0, "multicore" if where == "in the program" else ""],
    )
    cores = os.sched_getaffinity(0)
    pin = ["taskset", "-c", str(min(cores))] if where == "one core" else []
    case = case_of(cli.record_command(pin + command, env=runtime.env))
    advice = cli.only(case.findings("slow-start"))["advice"]
    assert "--format mibc" in advice
    assert ("DOTNET_MultiCoreJitProfile" in advice) == (where == "nowhere" and len(cores) > 1)


def test_a_start_that_emits_types_is_charged_for_that(runtime):
    case = started(runtime, "proxies")
    facts = case.facts()
    finding = cli.only(case.summary["findings"])
    expect(finding, kind="start-cost", unit="types", count=facts["types"])
    assert place(finding["site"]) == place_of("// site: types", "Starts")
    sites = case.summary["sites"]
    assert sum(site["types"] for site in sites) == facts["types"]
    assert 0.7 < sum(site["emit_ns"] for site in sites) / (facts["ms"] * 1e6) < 1.05


def test_a_program_that_ends_while_the_jit_optimises_was_not_warm(runtime):
    case = case_of(cli.record(runtime, "Starts", ["warm"], input="\n"))
    background = [r for r in case.rows if r["background"] and r["origin"] == "program"]
    expect(process_of(case.summary)["warm_up"], is_over=False, compilations=len(background))
    assert "Warm-up is not over" in case.text()


def test_top_and_the_report_see_a_warm_up_begin_and_end(runtime):
    path = cli.scratch() / "recording"
    with service.running_program(runtime, "Starts", ["warm", "settles"]) as process:
        top = [cli.JITLEDGER, "top", process.pid, "--json", "--interval", "200ms", "-o", path]
        with start(top) as watcher:

            def warm_up():
                return json.loads(read_line(watcher.stdout))["warm_up"]

            assert warm_up()["is_over"] is None
            process.stdin.write("\n")
            process.stdin.flush()
            wait_until(lambda: warm_up()["is_over"] is False, "the warm-up to begin")
            wait_until(lambda: warm_up()["is_over"], "the warm-up to end")
            finish(process, "\n")
            finish(watcher)
    case = case_of(cli.Recording(path))
    assert "Warm-up was over at" in case.text()
    assert process_of(case.summary)["start"] is None
    assert case.summary["reasons"] is None
    assert {row["reason"] for row in case.rows} == {None}
