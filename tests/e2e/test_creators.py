"""A dynamic method never gets another's creator. Its IL holds the line that really made it."""

import pytest

from support import cli, dotnet
from support.cases import case_of, check_attribution, place, place_of, token_census

LEFT = place_of("DynamicMethod Left()", "Creators")
RIGHT = place_of("DynamicMethod Right()", "Creators")
FIRST = place_of("var first =", "Creators")
SECOND = place_of("var second =", "Creators")
CALL = place_of("int Call(", "Creators")


def true_place(row):
    constant = int.from_bytes(bytes.fromhex(row["il_hex"])[1:5], "little")
    return "Creators.cs", constant - 1000


def test_methods_of_one_name_compiled_on_other_threads(runtime):
    case = case_of(cli.record(runtime, "Creators", ["crossed", 2000]))
    rows = cli.named(case.rows, "same")
    assert sorted(map(true_place, rows)) == [LEFT] * 2000 + [RIGHT] * 2000
    assert case.facts()["sum"] == 2000 * (1000 + LEFT[1]) + 2000 * (1000 + RIGHT[1])

    makers = {cli.named(case.rows, name)[0]["thread"] for name in ("Maker.Left", "Maker.Right")}
    assert makers.isdisjoint(row["thread"] for row in rows)
    for row in rows:
        # Two waiting methods may share a hash code. Then the first use stands in, and says so.
        assert place(row["creator"]) == (CALL if row["creator_is_first_use"] else true_place(row))
    check_attribution(case)


@pytest.mark.parametrize("tiered", [1, 0], ids=["tiered", "optimized-at-once"])
def test_two_lines_of_one_method_stay_apart(runtime, tiered):
    env = {"DOTNET_TieredCompilation": tiered, "DOTNET_TC_CallCountingDelayMs": 0}
    case = case_of(cli.record(runtime, "Creators", ["lines", 500], ["--tiers"], env))
    rows = cli.named(case.rows, "same")
    assert len(rows) == 1000
    pairs = {(true_place(row), place(row["creator"])) for row in rows}
    assert pairs == {(FIRST, FIRST), (SECOND, SECOND)}

    versions = cli.named(case.rows, "Maker.Both")
    assert versions[-1]["tier"] == ("tier1" if tiered else "full-opts")
    optimized_ns = versions[-1]["start_ns"] + versions[-1]["jit_ns"]
    assert sum(row["start_ns"] > optimized_ns for row in rows) > 100
    assert [case.site(line)["compilations"] for line in (FIRST, SECOND)] == [500, 500]


@pytest.mark.parametrize("others, first", [(0, LEFT), (100_000, CALL)], ids=["kept", "forgotten"])
def test_a_waiting_method_is_not_taken_for_its_namesake(runtime, others, first):
    rows = cli.named(cli.record(runtime, "Creators", ["waiting", others]).methods(), "same")
    assert [true_place(row) for row in rows] == [LEFT, RIGHT]
    assert [place(row["creator"]) for row in rows] == [first, RIGHT]
    assert [row["creator_is_first_use"] for row in rows] == [first == CALL, False]


def test_without_hooks_the_first_use_stands_in_and_says_so(runtime):
    case = case_of(cli.record(runtime, "Creators", ["crossed", 20], ["--no-hooks"]))
    rows = cli.named(case.rows, "same")
    assert [(place(r["creator"]), r["creator_is_first_use"]) for r in rows] == [(CALL, True)] * 40
    assert token_census(case)[0]["il_only"] >= 40
    assert [row for row in case.rows if row["origin"] == "agent"] == []


def test_the_hooks_are_labelled_as_the_agents_own(runtime):
    rows = cli.record(runtime, "Creators", ["crossed", 20]).methods()
    own = [row for row in rows if row["origin"] == "agent"]
    assert "System.Reflection.Emit.DynamicMethod.Init" in {row["name"] for row in own}
    assert {row["module"] for row in own} == {"System.Private.CoreLib"}


def test_the_census_finds_a_token_that_stands_for_nothing():
    bogus = ("il.Emit(OpCodes.Add);", "il.Emit(OpCodes.Call, 0x06001234);")
    program = dotnet.build_variant("BadIl", bogus, ("(InvalidProgramException e)", "(Exception e)"))
    counts, faults = token_census(cli.record(dotnet.runtime(10), program, expect=None))
    assert counts["invalid"] > 0
    assert faults[0].startswith("06001234 in AddBroken")
