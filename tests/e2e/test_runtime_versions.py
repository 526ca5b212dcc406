"""What differs between versions of the runtime, and what is said of one that we do not know."""

import json
from collections import defaultdict

import pytest

from support import cli, dotnet, oracle, variants
from support.cases import shared
from support.cli import named, only

NEWEST = max(dotnet.MAJORS)
RUNTIME_ASYNC = [
    "Shop.Slow",
    "Shop.Same<int>",
    "Shop.Same<System.__Canon>",
    "Box<System.__Canon>.Open",
    "Store.IStore.Count",
    "Shop.Awaited",
]


def async_program():
    return dotnet.build_runtime_async("AsyncVariants", dotnet.program_source("AsyncVariants"))


def shown(recording, name):
    return cli.jitledger("show", recording.path, name).stdout


def audit(recording, *options, expect):
    result = cli.jitledger("audit", recording.path, "--json", *options, expect=expect)
    return json.loads(result.stdout)


def check_only_copies_are_equal(recording):
    names = defaultdict(list)
    for row in recording.methods():
        if row["name"].startswith(("field ", "type ", "array ")):
            names["body", row["body"]].append(row["name"])
            names["shape", row["shape"]].append(row["name"])
    assert len(names) == 2 * 9
    assert all(first == second for first, second in names.values())


def test_bodies_that_differ_in_one_token_are_not_equal(runtime):
    recording = cli.record(runtime, "SimilarBodies")
    check_only_copies_are_equal(recording)
    assert "SimilarBodies.second" in shown(recording, "field second")
    assert recording.report()["warnings"] == []


def test_each_variant_of_an_async_method_has_its_own_name():
    perf = oracle.Oracle()
    runtime = dotnet.runtime(NEWEST)
    recording = cli.record(runtime, async_program(), options=["--code"], env=perf.env)
    rows = [row for row in recording.methods() if not row["background"]]
    lines = {entry.code: entry.text for entry in perf.entries()}

    def returns_task(name):
        """The perf map has the signature with which a variant is really called."""
        return "Task" in lines[oracle.code_of(only(named(rows, name)))].partition("::")[0]

    for name in RUNTIME_ASYNC:
        assert not returns_task(name) and returns_task(f"{name}.<task thunk>")
        assert only(named(rows, name))["il_bytes"] > 0
        assert only(named(rows, f"{name}.<task thunk>"))["il_bytes"] is None
    assert returns_task("Shop.Plain") and not returns_task("Shop.Plain.<async copy>")
    assert lines[oracle.code_of(only(named(rows, "CountingStore.Save.<void thunk>")))].startswith(
        "instance void"
    )
    methods = [(row["name"], row["signature"]) for row in rows if row["kind"] == "method"]
    assert len(set(methods)) == len(methods)

    assert "Task.Delay" in shown(recording, "Shop.Slow")
    thunk = shown(recording, "Shop.Slow.<task thunk>")
    assert "Task.Delay" not in thunk and "only passes a call on" in thunk


def test_async_variants_from_memory_are_no_copies_and_no_gaps():
    program = async_program()
    recording = cli.record(dotnet.runtime(NEWEST), program, [program])
    rows = recording.methods()
    plain, copy = only(named(rows, "Shop.Plain")), only(named(rows, "Shop.Plain.<async copy>"))
    assert plain["body"] != copy["body"] and plain["shape"] != copy["shape"]
    assert only(named(rows, "Shop.Slow.<task thunk>"))["body"] is None
    assert audit(recording, expect=1)["gaps"] == []


@shared
def recorded_on_unknown(program):
    binary = variants.jitledger_with("outdated_agent")
    return cli.record(dotnet.runtime(NEWEST), program, binary=binary)


def test_an_unknown_runtime_is_named_in_the_report():
    recording = recorded_on_unknown("SimilarBodies")
    warning = only(recording.report()["warnings"])
    assert ".NET 99." in warning and f"8 to {NEWEST}" in warning and "Update jitledger" in warning
    assert "Update jitledger" in " ".join(recording.stderr.split())


def test_on_an_unknown_runtime_fields_are_unnamed_but_not_equal():
    recording = recorded_on_unknown("SimilarBodies")
    check_only_copies_are_equal(recording)
    listing = shown(recording, "field second")
    assert "unnamed token" in listing and "SimilarBodies.second" not in listing


def test_on_an_unknown_runtime_a_thunk_is_not_given_the_il_of_its_method():
    rows = named(recorded_on_unknown(async_program()).methods(), "Shop.Slow")
    assert [row["il_bytes"] for row in rows] == [None, None]


@pytest.mark.parametrize("options", [[], ["--learn"]], ids=["check", "learn"])
def test_an_audit_of_an_unknown_runtime_lacks_evidence(options, tmp_path):
    recording = recorded_on_unknown("SimilarBodies")
    words = ["audit", recording.path, *options, *(["-o", tmp_path / "file"] if options else [])]
    refused = cli.jitledger(*words, expect=1)
    assert "unknown-runtime" in refused.stdout + refused.stderr
    assert not (tmp_path / "file").exists()
    cli.jitledger(*words, "--allow-gaps", "unknown-runtime")
