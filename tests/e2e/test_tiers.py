"""Every version of a method is a row, with its tier and whether anyone waited for it."""

from support import cli
from support.cli import named, only
from support.oracle import Oracle, check_recording, code_of, end_of, has_code, record_exactly

# Otherwise promotion waits until the program has called nothing new for 100 ms.
PROMPT_PROMOTION = {"DOTNET_TC_CallCountingDelayMs": "0"}


def versions(rows, name, field):
    return [row[field] for row in sorted(named(rows, name), key=lambda row: row["start_ns"])]


def check_tiers(rows, oracle):
    """The runtime's events stop when it begins to exit; only from then may a tier be unknown."""
    exit_ns = only(named(rows, "StartupHook.OnExit"))["start_ns"]
    theirs = {(entry.code, entry.tier) for entry in oracle.entries()}
    wrong = [row for row in rows if has_code(row) and (code_of(row), row["tier"]) not in theirs]
    assert [row for row in wrong if row["tier"] or end_of(row) < exit_ns] == []


def test_tiers_are_those_of_the_perf_map(runtime):
    oracle = Oracle()
    recording = cli.record(runtime, "Tiers", options=["--tiers"], env=oracle.quiet_env)
    rows = check_recording(recording, oracle)

    check_tiers(rows, oracle)
    assert versions(rows, "Tiers.Cold", "tier") == ["tier0"]
    assert versions(rows, "Tiers.Hot", "tier") == ["tier0", "tier0-instrumented", "tier1"]
    assert versions(rows, "Tiers.Loop", "tier")[1:] == ["osr"]
    assert versions(rows, "Tiers.Aggressive", "background") == [False]
    assert versions(rows, "Tiers.Unoptimized", "tier") == ["min-opts"]
    assert versions(rows, "System.Version.CompareTo", "tier") == ["tier1-instrumented", "tier1"]


def test_dynamic_methods_and_stubs_have_tiers(runtime):
    oracle = Oracle()
    recording = cli.record(runtime, "Suspicious", options=["--tiers"], env=oracle.quiet_env)
    rows = check_recording(recording, oracle)

    check_tiers(rows, oracle)
    assert {row["kind"] for row in rows if row["tier"]} == {"method", "dynamic", "stub"}


def test_background_is_known_without_tiers(runtime):
    oracle = Oracle()
    recording = cli.record(runtime, "Tiers", env=oracle.quiet_env)
    rows = check_recording(recording, oracle)
    main = recording.facts()["main"]

    assert {row["tier"] for row in rows} == {None}
    assert versions(rows, "Tiers.Hot", "background") == [False, True, True]
    assert [thread == main for thread in versions(rows, "Tiers.Hot", "thread")] == [1, 0, 0]
    assert versions(rows, "Tiers.Loop", "background") == [False, False]
    assert versions(rows, "Tiers.Loop", "thread") == [main, main]
    assert versions(rows, "System.Version.CompareTo", "background") == [True, True]

    # The program has two threads of its own: the exit's handlers may run on the finalizer's.
    own = {main, only(named(rows, "StartupHook.Marker"))["thread"]}
    assert [row for row in rows if row["background"] == (row["thread"] in own)] == []
    promoted = {e.code for e in oracle.entries() if e.tier.endswith(("tier1", "instrumented"))}
    assert {code_of(row) for row in rows if row["background"]} <= promoted


def test_many_promotions_beside_the_programs_own_compilations(runtime):
    _, rows = record_exactly(runtime, "Storm", [500, 2], env=PROMPT_PROMOTION)
    assert sum(row["background"] for row in rows) > 20
    assert not any(row["background"] for row in rows if row["kind"] == "dynamic")
