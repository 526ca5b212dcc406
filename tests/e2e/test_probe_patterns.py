"""Which methods a pattern names, and how `probe` exits."""

import pytest

from support import cli, dotnet, probes
from support.cli import only

ADD_ONE, ADD_TWO = "Add(int)", "Add(string, int)"
CART = {ADD_ONE, ADD_TWO, "Clear()", "get_Count()", "set_Count(int)", ".ctor()"}


@pytest.fixture(scope="module")
def stage():
    with probes.staged(dotnet.runtime(10)) as stage:
        yield stage


def short_names(result):
    return sorted(
        row["method"].removeprefix("Store.Orders.Cart.") + row["signature"].partition(":")[0]
        for row in result["probes"]
    )


@pytest.mark.parametrize(
    "patterns, expected",
    [
        (["Store.Orders.Cart.Add"], {ADD_ONE, ADD_TWO}),
        (["Store.*"], CART),
        (["ProbeTargets!*.Cart.?et_Count"], {"get_Count()", "set_Count(int)"}),
        (["Probe*!Store.Orders.Cart.Add(string,int)"], {ADD_TWO}),
        (["Store.Orders.Cart.*()"], {"Clear()", "get_Count()", ".ctor()"}),
        (["Store.Orders.Cart.Add(int)", "Store.Orders.Cart.A*"], {ADD_ONE, ADD_TWO}),
    ],
)
def test_list(stage, patterns, expected):
    result = probes.probe(stage, *patterns, "--list", "--json").printed()

    assert short_names(result) == sorted(expected)
    for row in result["probes"]:
        assert (row["state"], row["module"], row["calls"]) == ("listed", "ProbeTargets", None)


def test_listing_changes_no_code(stage):
    offset = stage.act("Offset")
    listing = probes.probe(stage, "Hot.Marked", "Odd.getpid", "--list")

    assert "Hot.Marked" in listing.stdout and "P/Invoke" in listing.stdout
    assert stage.act("Offset") == offset


def test_overloads_are_counted_apart(stage):
    with probes.probing(stage, "Store.Orders.Cart.Add") as probing:
        assert stage.act("Shop") == "5"
        rows = probing.end()["probes"]

    calls = {row["signature"]: row["calls"] for row in rows}
    assert calls == {"(int): void": 1, "(string, int): void": 2}


@pytest.mark.parametrize("pattern", ["Store.Orders.Cart.Claer", "Nowhere!Store.Orders.Cart.Clear"])
def test_no_match_suggests_near_names(stage, pattern):
    result = probes.probe(stage, pattern, "--json", expect=1).printed()

    assert result["probes"] == []
    unmatched = only(result["unmatched"])
    assert (unmatched["pattern"], unmatched["near"][0]) == (pattern, "Store.Orders.Cart.Clear")


def test_one_pattern_without_a_match_does_not_stop_the_others(stage):
    done = probes.probe(stage, "Hot.Idle", "Hot.Caler", "--duration", "100ms")

    assert "Hot.Idle" in done.stdout and "pending" in done.stdout
    assert "Hot.Caller" in done.stdout + done.stderr


def test_limit(stage):
    many = "System.Private.CoreLib!System.Convert.To*"
    assert "--limit" in probes.probe(stage, many, expect=2).stderr
    assert "--limit" in probes.probe(stage, "Store.*", "--limit", len(CART) - 1, expect=2).stderr

    brief = ["--duration", "100ms", "--json"]
    exact = probes.probe(stage, "Store.*", "--limit", len(CART), *brief)
    assert short_names(exact.printed()) == sorted(CART)
    assert len(probes.probe(stage, many, "--limit", 1000, *brief).printed()["probes"]) > 200


@pytest.mark.parametrize(
    "words, complaint",
    [
        ([], "pattern"),
        (["Hot.Caller(int"], "Hot.Caller(int"),
        (["Hot.Caller", "--count", "--slower-than", "1ms"], "--count"),
        (["Hot.Caller", "--slower-than", "soon"], "soon"),
        (["Hot.Caller", "--limit", "0"], "--limit"),
    ],
)
def test_wrong_usage(stage, words, complaint):
    refused = cli.jitledger("probe", stage.pid, *words, expect=2, cwd=cli.scratch())

    assert complaint.lower() in refused.stderr.lower() and refused.stdout == ""
