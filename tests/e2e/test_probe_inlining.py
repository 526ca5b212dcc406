"""Calls that were inlined before the probe are counted, or the figure says that they may not be."""

import pytest

from support import cli, dotnet, probes
from support.cli import only
from support.oracle import Oracle
from support.probes import LEVELS, act, by_method
from support.process import wait_until

SDK_MAJOR = 10
THREADS, EACH = 4, 200_000
SUM = str(THREADS * EACH * EACH)
# Precompiled HashCode.ToHashCode holds an inlined copy of it.
IN_FRAMEWORK = "System.HashCode.MixFinal"


@pytest.mark.parametrize("level", ["count", "timed"])
def test_inlined_at_tier_1(runtime, level):
    with probes.staged(runtime) as stage:
        assert stage.act("Warm") == "Caller"
        with probes.probing(stage, "Hot.Callee", *LEVELS[level]) as probing:
            assert stage.act("Call", THREADS, EACH) == SUM
            row = only(probing.end()["probes"])
        assert stage.act("Call", THREADS, EACH) == SUM
        assert stage.act("Host") == "Caller"

    assert row["calls"] == THREADS * EACH
    assert "running-loop" not in row["gaps"], "the only loop calls it through Caller"


@pytest.mark.mostly_on(10)
def test_the_count_stays_exact_through_the_tiers(runtime):
    oracle = Oracle()
    with probes.staged(runtime, env=oracle.env) as stage:
        with probes.probing(stage, "Hot.Callee") as probing:
            rounds = 0
            while not any("::Caller(" in e.text and e.tier == "tier1" for e in oracle.entries()):
                rounds += 1
                assert stage.act("Call", 2, 10_000) == str(2 * 10_000**2) and rounds < 10_000
            assert stage.act("Call", THREADS, EACH) == SUM
            row = only(probing.end()["probes"])

    assert row["calls"] == rounds * 20_000 + THREADS * EACH


def test_inlined_into_the_precompiled_framework(runtime):
    oracle = Oracle()

    def is_caller_jitted():
        return any("::ToHashCode(" in entry.text for entry in oracle.entries())

    with probes.staged(runtime, env=oracle.env) as stage:
        assert stage.act("Hash", 3) == "3"
        assert not is_caller_jitted()
        with probes.probing(stage, IN_FRAMEWORK) as probing:
            assert stage.act("Hash", 20) == "20"
            assert only(probing.end()["probes"])["calls"] == 20
        assert is_caller_jitted()


def test_inlined_into_the_framework_before_its_type_has_loaded(runtime):
    dll = probes.program("ProbeTargets")
    recording = probes.record(runtime, dll, [act("Hash", 20)], [IN_FRAMEWORK])

    assert recording.stdout == "20\n"
    assert only(recording.report()["probes"])["calls"] == 20


def precompiled(runtime):
    options = [f"-p:Major={min(runtime.major, SDK_MAJOR)}"]
    if runtime.major > SDK_MAJOR:
        options.append(f"-p:Crossgen={runtime.framework_dir.name}")
    folder = dotnet.build_project("Precompiled", *options, publish=True)
    return folder / "Precompiled.dll"


@pytest.mark.full
@pytest.mark.parametrize("when", ["at-start", "before-use", "after-use"])
def test_inlined_into_precompiled_code_of_the_program(runtime, when):
    dll = precompiled(runtime)
    total, host = runtime.run(dll, input="\n").stdout.split()[1:]
    assert host == "Total"

    if when == "at-start":
        recording = cli.record(runtime, dll, options=["--probe", "Prices.Net"], input="\n")
        printed, result = recording.stdout.split()[1:], recording.report()
    else:
        with probes.staged(runtime, dll) as stage:
            assert when == "before-use" or stage.act() == f"{total} Total"
            with probes.probing(stage, "Prices.Net") as probing:
                printed, result = stage.act().split(), probing.end()
            assert stage.act().split()[0] == total
    assert printed == [total, "Net"]
    assert by_method(result)["Prices.Net"]["calls"] == 2000


@pytest.mark.full
def test_inlined_into_a_precompiled_module_that_loads_after_the_attach(runtime):
    dll = precompiled(runtime)
    with probes.staged(runtime) as stage:
        with probes.probing(stage, "Prices.Net", "Hot.Idle") as probing:
            stage.act("Load", dll, False)
            wait_until(lambda: stage.act("Work", 0).endswith("Net"), "the inliners", timeout=20)
            stage.act("Work", 0)
            row = by_method(probing.end())["Prices.Net"]

    # The round in which the inliners changed is counted in part.
    assert 2000 < row["calls"] <= 4000
    assert "after its module loaded" in only(row["notes"])


def test_a_dynamic_caller_is_noted_beside_the_figure(runtime):
    path = cli.scratch() / "recording"
    with probes.staged(runtime, prefix=[cli.JITLEDGER, "run", "-o", path, "--"]) as stage:
        assert stage.act("Compile").startswith("lambda_method")
        with probes.probing(stage, "Hot.*") as probing:
            assert stage.act("CallLambda", 10) == "100"
            assert stage.act("Compile") == "Callee"
            assert stage.act("CallLambda", 20) == "400"
            rows = by_method(probing.end())

    assert rows["Hot.Callee"]["calls"] == 21, "only the lambda compiled since is seen"
    assert rows["Hot.Callee"]["gaps"] == ["generated-code"]
    note = only(rows["Hot.Callee"]["notes"])
    assert rows["Hot.Caller"]["notes"] == rows["Hot.Idle"]["notes"] == []
    assert " ".join(note.split()[:4]) in " ".join(cli.jitledger("report", path).stdout.split())


@pytest.mark.mostly_on(10)
def test_a_module_that_loads_later(runtime):
    with probes.staged(runtime) as stage:
        with probes.probing(stage, "Hot.Caller", "Plugin.Entry.*") as probing:
            stage.act("Load", probes.plugin(), False)
            assert stage.act("Work", 500) == "1000"
            result = probing.end()

    rows = by_method(result)
    assert (rows["Plugin.Entry.Work"]["calls"], rows["Plugin.Entry.Step"]["calls"]) == (1, 500)
    assert rows["Plugin.Entry.Step"]["notes"] == []
    assert result["unmatched"] == []


def test_a_module_that_loads_later_under_run(runtime):
    dll = probes.program("ProbeTargets")
    acts = [act("Load", probes.plugin(), False), act("Work", 500)]
    recording = probes.record(runtime, dll, acts, ["ProbePlugin!*"], env=probes.OPTIMISED)

    assert recording.stdout == "ProbePlugin\n1000\n"
    calls = probes.field(by_method(recording.report()), "calls")
    assert calls == {"Plugin.Entry.Work": 1, "Plugin.Entry.Step": 500}


UNTRACKED = {"DOTNET_ProfApi_RejitOnAttach": "0"}


@pytest.mark.mostly_on(10)
def test_from_the_start_in_a_runtime_that_tracks_no_inlining(runtime):
    dll, acts = probes.program("ProbeTargets"), [act("Call", 1, 50), act("Hash", 20)]
    env = UNTRACKED | probes.OPTIMISED
    report = probes.record(runtime, dll, acts, ["Hot.Callee", IN_FRAMEWORK], env=env).report()

    assert probes.field(by_method(report), "calls") == {"Hot.Callee": 50, IN_FRAMEWORK: 20}
    assert report["rejit_errors"] == []


@pytest.mark.mostly_on(10)
def test_later_in_a_runtime_that_tracks_no_inlining(runtime):
    prefix = [cli.JITLEDGER, "run", "-o", cli.scratch() / "recording", "--"]
    with probes.staged(runtime, env=UNTRACKED, prefix=prefix) as stage:
        with probes.probing(stage, "Hot.Calle?") as probing:
            assert stage.act("Call", 1, 5) == "25"
            rows = by_method(probing.end())

    assert rows["Hot.Caller"]["calls"] == 5, "it cannot be inlined"
    assert rows["Hot.Callee"]["status"] == "CORPROF_E_REJIT_INLINING_DISABLED"
    assert "DOTNET_ProfApi_RejitOnAttach=0" in rows["Hot.Callee"]["reason"]


@pytest.mark.mostly_on(10)
def test_attaching_to_a_runtime_that_tracks_no_inlining(runtime):
    with probes.staged(runtime, env=UNTRACKED) as stage:
        result = cli.jitledger("attach", stage.pid, "-o", cli.scratch(), expect=2)
        assert stage.act("Call", 1, 5) == "25"
    assert "DOTNET_ProfApi_RejitOnAttach=0" in result.stderr
