"""Every method that was asked for ends in a stated outcome, here from the real runtime."""

import pytest

from support import cli, probes
from support.cli import only
from support.probes import act, by_method

COLLECTIBLE = "CORPROF_E_FUNCTION_IS_COLLECTIBLE"
# Each has a word that its reason must hold.
SILENT = {
    "Odd.Shape.Sides": "abstract",
    "Odd.getpid": "P/Invoke",
    "Odd.Callback.Invoke": "delegate",
    "System.Runtime.CompilerServices.Unsafe.SizeOf<T>": "intrinsic",
}


def outcome(row):
    assert row["reason"] and row["advice"], row
    assert (row["calls"], row["total_ns"]) == (None, None), row
    return row["state"], row["status"]


def test_bad_methods_do_not_stop_the_rest(runtime):
    bad = [name.removesuffix("<T>") for name in SILENT]
    bad += ["ProbeTargets!0x06FFFFFF", "Made.Thing.Work"]
    with probes.staged(runtime) as stage:
        assert stage.act("Emit") == "14"
        with probes.probing(stage, *bad, "Odd.Fine", "Odd.Square.Sides", "Hot.Idle") as probing:
            assert stage.act("Oddities") == "7"
            result = probing.end()

    rows = by_method(result)
    for name in ("Odd.Fine", "Odd.Square.Sides"):
        assert (rows[name]["state"], rows[name]["calls"]) == ("applied", 1)
    idle = rows["Hot.Idle"]
    assert (idle["state"], idle["calls"], idle["p50_ns"]) == ("pending", 0, None)
    for name, word in SILENT.items():
        assert outcome(rows[name]) == ("refused", None)
        assert word in rows[name]["reason"]
    assert outcome(rows["0x06FFFFFF"]) == ("failed", "E_INVALIDARG")
    assert outcome(rows["Made.Thing.Work"]) == ("failed", "CORPROF_E_MODULE_IS_DYNAMIC")
    assert "call" in rows["Made.Thing.Work"]["advice"]

    errors = probing.report()["rejit_errors"]
    assert errors == result["rejit_errors"]
    assert sorted((error["module"], error["status"], error["foreseen"]) for error in errors) == [
        ("Emitted", "CORPROF_E_MODULE_IS_DYNAMIC", False),
        ("ProbeTargets", "E_INVALIDARG", False),
    ]
    text = cli.jitledger("report", probing.path).stdout
    assert "E_INVALIDARG" in text and "CORPROF_E_MODULE_IS_DYNAMIC" in text


@pytest.mark.mostly_on(10)
def test_a_dynamic_method(runtime):
    with probes.staged(runtime) as stage:
        stage.act("Emit")
        row = only(probes.probe(stage, "Conjured", "--json", expect=1).printed()["probes"])

    assert row["method"] == "Conjured"
    assert outcome(row) == ("refused", "CORPROF_E_MODULE_IS_DYNAMIC")
    assert "caller" in row["advice"]


def test_hot_reload(runtime):
    dll = probes.program("ProbeAsync", debug=True)
    with probes.staged(runtime, dll, {"DOTNET_MODIFIABLE_ASSEMBLIES": "debug"}) as stage:
        result = probes.probe(stage, "Crowd.Gated", "--json", expect=1).printed()
        assert stage.act("InFlight", 3) == "3"

    state = "refused" if runtime.major == 8 else "failed"
    assert outcome(only(result["probes"])) == (state, "CORPROF_E_MODULE_IS_ENC")
    reported = {error["status"] for error in result["rejit_errors"] if not error["foreseen"]}
    assert reported == (set() if runtime.major == 8 else {"CORPROF_E_MODULE_IS_ENC"})


@pytest.mark.mostly_on(8)
def test_hot_reload_spares_a_release_build(runtime):
    dll, env = probes.program("ProbeTargets"), {"DOTNET_MODIFIABLE_ASSEMBLIES": "debug"}
    recording = probes.record(runtime, dll, [act("Call", 1, 5)], ["Hot.Caller"], env=env)

    assert only(recording.report()["probes"])["calls"] == 5


@pytest.mark.mostly_on(9)
def test_a_collectible_module_is_refused_and_still_unloads(runtime):
    with probes.staged(runtime) as stage:
        stage.act("Load", probes.plugin(), True)
        with probes.probing(stage, "Plugin.Entry.Work", "Acts.Work") as probing:
            assert stage.act("Work", 5) == "10"
            assert stage.act("Unload") == "True"
            rows = by_method(probing.end())

    assert outcome(rows["Plugin.Entry.Work"]) == ("refused", COLLECTIBLE)
    assert rows["Acts.Work"]["calls"] == 1


def test_a_generic_over_a_collectible_struct(runtime):
    with probes.staged(runtime) as stage:
        stage.act("Load", probes.plugin(), True)
        # The instantiation is first compiled during the first probe, and so before the second.
        for _ in range(2):
            with probes.probing(stage, "Bag<T>.Add") as probing:
                assert (stage.act("FillCells", 7), stage.act("FillPlain", 10)) == ("7", "20")
                result = probing.end()

            row = only(result["probes"])
            assert (row["state"], row["calls"]) == ("applied", 20)
            failure = only(row["failures"])
            assert failure["instantiation"] == "Bag<Plugin.Cell>.Add"
            assert failure["status"] == COLLECTIBLE and "collectible" in failure["reason"]
            assert only(result["failures"])["instantiation"] == failure["instantiation"]
            assert only(result["rejit_errors"])["foreseen"] is True
        assert stage.act("Unload") == "True"
