"""Where each module came from, and that unloading one frees its code."""

import pytest

from support import cli, dotnet
from support.cli import named, only
from support.oracle import end_of, record_exactly


@pytest.fixture(scope="module")
def lifetimes(runtime):
    return record_exactly(runtime, "Lifetimes")


def describe(report, name):
    fields = ("source", "collectible", "ready_to_run", "path", "loads", "unloads")
    return sorted(tuple(module[f] for f in fields) for module in named(report["modules"], name))


def test_sources(runtime, lifetimes):
    report = lifetimes[0].report()
    core = str(runtime.framework_dir.resolve() / "System.Private.CoreLib.dll")

    assert describe(report, "System.Private.CoreLib") == [("disk", False, True, core, 1, 0)]
    assert describe(report, "Lifetimes") == [
        ("bytes", False, False, None, 1, 0),
        ("bytes", True, False, None, 1, 1),
        ("disk", False, False, str(dotnet.build_program("Lifetimes")), 1, 0),
    ]
    assert describe(report, "Permanent") == [("emitted", False, False, None, 1, 0)]
    assert describe(report, "Held") == [("emitted", True, False, None, 1, 0)]
    assert describe(report, "Dropped") == [("emitted", True, False, None, 1, 1)]


def test_unloading_frees_code(lifetimes):
    rows = lifetimes[1]
    for name in ("Lifetimes.InCollectibleBytes", "Dropped.Run", "Lifetimes.Generic<Dropped>"):
        row = only(named(rows, name))
        assert row["freed_ns"] is not None and row["freed_ns"] > end_of(row), row
    for name in ("Lifetimes.Main", "Lifetimes.InBytes", "Permanent.Run", "Held.Run"):
        assert only(named(rows, name))["freed_ns"] is None


def test_pinned_plugin_stays_loaded_through_the_exit(runtime):
    recording = cli.record(runtime, "Plugins", [6])
    rows = recording.methods("--module", "Plugins", "--sort", "start")

    plugins = only(m for m in named(recording.report()["modules"], "Plugins") if m["collectible"])
    assert (plugins["source"], plugins["loads"], plugins["unloads"]) == ("disk", 6, 5)
    alive = [row["freed_ns"] is None for row in named(rows, "Plugin.Run")]
    assert alive == [False, False, False, True, False, False]
    assert only(named(rows, "Plugin.Subscribe"))["freed_ns"] is None


def test_every_emitted_assembly_is_counted(runtime):
    modules = cli.record(runtime, "XmlLeak", [5]).report()["modules"]
    generated = named(modules, "Microsoft.GeneratedCode")

    assert {(m["source"], m["collectible"], m["unloads"]) for m in generated} == {
        ("emitted", False, 0)
    }
    assert sum(module["loads"] for module in generated) == 6
