"""Methods without metadata: their IL, the stack at JIT time, their thread, and when they go."""

import re
from collections import Counter, defaultdict

import pytest

from support import cli
from support.cli import named, only
from support.oracle import code_of, end_of


def lambdas(rows):
    return [row for row in rows if row["name"].startswith("lambda_method")]


def callers(row, module):
    """The frames of the row's stack that are in the module, innermost first."""
    return [frame["method"] for frame in row["jit_stack"] if frame["module"] == module]


@pytest.fixture(scope="module")
def deferred(runtime):
    return cli.record(runtime, "Deferred", [40]).methods("--stacks")


def test_il_is_what_was_emitted(deferred):
    for family in ("eager", "bound", "late", "invoke"):
        for i in range(40):
            row = only(named(deferred, f"{family}_{i}"))
            short_form = f"{0x16 + i:02x}" if i <= 8 else f"1f{i:02x}"  # of ldc.i4
            assert (row["il_hex"], row["il_bytes"]) == (short_form + "2a", 2 if i <= 8 else 3)
            assert (row["kind"], row["token"], row["signature"]) == ("dynamic", None, "(): int")


def test_stack_and_thread_are_those_of_the_compilation(deferred):
    compiled_in = {
        "eager": "Factory.Bind",
        "bound": "Worker.Call",
        "late": "Worker.BindAndCall",
        "invoke": "Worker.Reflect",
    }
    builder, worker, main = (
        only(row for row in named(deferred, name) if not row["background"])["thread"]
        for name in ("Factory.BuildEager", "Worker.Call", "Deferred.Main")
    )
    assert len({builder, worker, main}) == 3 and main == deferred[0]["pid"]
    for family, caller in compiled_in.items():
        rows = [row for row in deferred if re.fullmatch(rf"{family}_\d+", row["name"])]
        assert [callers(row, "Deferred")[0] for row in rows] == [caller] * 40
        assert {row["thread"] for row in rows} == {builder if family == "eager" else worker}


def test_deep_stacks_on_several_threads(runtime):
    rows = lambdas(cli.record(runtime, "Storm", [600, 3]).methods("--stacks"))

    assert len({row["il_hex"] for row in rows}) == 600
    assert list(Counter(row["thread"] for row in rows).values()) == [200] * 3
    expected = ["Storm.CompileOne"] + ["Storm.Descend"] * 20
    assert [row["id"] for row in rows if callers(row, "Storm")[:-1] != expected] == []


def test_call_sites_in_one_method_have_their_own_offsets(runtime):
    rows = cli.record(runtime, "Leak", [20]).methods("--stacks")
    main = only(named(rows, "Leak.Main"))
    offsets = defaultdict(set)
    for row in lambdas(rows):
        # .NET 11 calls Main from managed code.
        frames = [f for f in row["jit_stack"] if f["method"] != "System.Environment.CallEntryPoint"]
        outermost = frames[-1]
        assert outermost["method"] == "Leak.Main"
        offsets[callers(row, "Leak")[0]].add(outermost["il_offset"])

    first, second = only(offsets["PriceRules.Get"]), only(offsets["OrderFilter.Matches"])
    assert 0 < first < second < main["il_bytes"]


def test_kept_methods_are_never_freed(runtime):
    rows = lambdas(cli.record(runtime, "Leak", [100]).methods())
    assert [row["freed_ns"] for row in rows] == [None] * 120


def test_dropped_methods_are_freed_before_their_address_is_reused(runtime):
    recording = cli.record(runtime, "Churn", [300], env={"DOTNET_GCgen0size": "100000"})
    rows = recording.methods("--kind", "dynamic", "--sort", "start")
    rows = [row for row in rows if row["name"].startswith(("lambda_method", "Regex"))]

    assert len(rows) == 1200
    assert [row for row in rows if row["freed_ns"] is None or row["freed_ns"] < end_of(row)] == []
    tenants = {}
    for row in rows:
        address, _ = code_of(row)
        if address in tenants:
            assert tenants[address]["freed_ns"] <= end_of(row)
        tenants[address] = row


def test_stubs_are_told_from_dynamic_methods(runtime):
    rows = cli.record(runtime, "Suspicious").methods()
    stubs = [row for row in rows if row["kind"] == "stub"]

    assert stubs and stubs == [row for row in rows if row["name"].startswith("IL_STUB_")]
    assert all(len(row["il_hex"]) == 2 * row["il_bytes"] > 0 for row in stubs)
    assert only(named(rows, "ReadNote"))["kind"] == "dynamic"
