"""`export --format chrome`, as speedscope reads it. It ignores counters and instants."""

import json
import re

import pytest

from support import cli, dotnet, profiles, segments, service, targets
from support.cli import named, only
from support.profiles import export, speedscope

ARGUMENTS = re.compile(r' \{"id":.*')


def events_of(path, phase):
    return [event for event in json.loads(path.read_text())["traceEvents"] if event["ph"] == phase]


def counter(path, name):
    return [(event["ts"], event["args"]["bytes"]) for event in named(events_of(path, "C"), name)]


def calls_of(path):
    """By compilation id. speedscope puts an event's arguments after its name."""
    calls = [call for profile in speedscope(path) for call in profile["calls"]]
    by_id = {}
    for call in calls:
        call["args"] = json.loads(ARGUMENTS.search(call["stack"][-1])[0])
        call["stack"] = [ARGUMENTS.sub("", name) for name in call["stack"]]
        by_id[call["args"]["id"]] = call
    assert len(by_id) == len(calls)
    return by_id


def record_nested(scenario):
    libraries = [
        dotnet.build_source(
            name, f"public class {name} {{ public static int Value() => 1; }}", library=True
        )
        for name in ("Left", "Right")
    ]
    flags = [f"-reference:{library}" for library in libraries]
    program = dotnet.build_source("Nested", dotnet.program_source("Nested"), flags=flags)
    return cli.record(dotnet.runtime(10), program, [scenario, *libraries])


def test_each_compilation_is_one_call_with_its_own_time():
    recording = record_nested("nest")
    rows, calls = recording.methods(), calls_of(export(recording, "chrome"))
    own_ns = {number: round(call["own"] * 1000) for number, call in calls.items()}
    assert own_ns == {row["id"]: row["jit_ns"] for row in rows}
    stack = calls[only(named(rows, "Nested.Inner"))["id"]]["stack"]
    assert stack == ["Nested.Outer", "Nested.Middle", "Nested.Inner"]


def test_an_unfinished_compilation_is_marked_and_holds_those_inside_it():
    recording = record_nested("exit-inside")
    outer = only(named(recording.methods(), "Nested.Outer"))
    calls = calls_of(export(recording, "chrome"))
    assert calls[outer["id"]]["stack"] == ["[unfinished] Nested.Outer"]
    later = [
        calls[row["id"]]
        for row in recording.methods()
        if row["thread"] == outer["thread"] and row["start_ns"] > outer["start_ns"]
    ]
    assert {call["stack"][0] for call in later} == {"[unfinished] Nested.Outer"}


def test_code_from_before_an_attach_has_no_made_up_duration(tmp_path):
    recording = cli.Recording(tmp_path / "recording")
    with service.short_tmpdir() as tmpdir:
        with targets.resident(dotnet.runtime(10), {"TMPDIR": tmpdir}) as target:
            cli.jitledger("attach", target.pid, "-o", recording.path, "--duration", "200ms")
    rows, path = recording.methods(), export(recording, "chrome")
    instants = {event["args"].get("id") for event in events_of(path, "i")} - {None}
    assert instants == {row["id"] for row in rows if row["jit_ns"] is None} != set()
    slices = {event["args"]["id"] for event in events_of(path, "X")}
    assert slices == {row["id"] for row in rows} - instants


def test_processes_threads_and_sites_are_named():
    case = profiles.two_processes()
    path = export(case, "chrome")
    titles = {profile["name"] for profile in speedscope(path)}
    pids = [process["pid"] for process in case.summary["processes"]]
    assert titles >= {f"Leak (pid {pid}), main thread (tid {pid})" for pid in pids}
    calls = calls_of(path)
    assert calls.keys() == {row["id"] for row in case.rows}
    site = "OrderFilter.Matches (Leak.cs:22)"
    leaked = [row for row in case.rows if calls[row["id"]]["args"].get("site") == site]
    assert len(leaked) == 30 + 40
    for row in leaked:
        args = calls[row["id"]]["args"]
        assert (args["kind"], args["code_bytes"]) == ("dynamic", row["code_bytes"])


def test_many_processes_with_one_pid_stay_apart_in_32_bits(tmp_path):
    count = 1100
    first = only(profiles.leak().segments()).read_bytes()
    _, (segment, _, started, *rest) = next(segments.read(first))
    for later in range(started, started + count):
        folder = tmp_path / f"1-{later}"
        folder.mkdir()
        process = segments.frame(segments.PROCESS, [segment, 1, later, *rest])
        (folder / "00000001.seg").write_bytes(segments.HEADER + process)
    titles = named(events_of(export(cli.Recording(tmp_path), "chrome"), "M"), "process_name")
    pids = {title["pid"] for title in titles}
    assert len(pids) == count and max(pids) < 2**31


@pytest.mark.parametrize("part", ["whole", "since", "capped"])
def test_the_counter_ends_at_the_generated_code_that_lives(part):
    case = profiles.long_run()
    since_us = case.rows[-300]["start_ns"] // 1000 if part == "since" else 0
    recording = profiles.without_segments(case, slice(0, -2)) if part == "capped" else case
    path = export(recording, "chrome", *(["--since", f"{since_us}us"] if since_us else []))
    samples = counter(path, "live generated code")
    made = [row for row in case.rows if row["creator"] and row["kind"] != "stub"]
    assert samples[-1][1] == sum(row["code_bytes"] or 0 for row in made if not row["freed_ns"])
    assert samples[-1][1] < max(size for _, size in samples)
    times = [time for time, _ in samples]
    assert times == sorted(times) and times[0] >= since_us
    assert min(event["ts"] for event in events_of(path, "X")) >= since_us


def test_collections_and_memory():
    case = profiles.leak()
    path = export(case, "chrome")
    full = named(events_of(path, "i"), "gen 2 collection")
    assert len(full) == case.summary["collections"]["gen2"] >= 3
    assert min(size for _, size in counter(path, "resident memory")) > 1 << 20


def test_awkward_names_stay_text_and_patterns_need_with_strings():
    case = profiles.profiled()
    path = export(case, "chrome")
    calls = calls_of(path).values()
    assert {call["stack"][-1] for call in calls} >= {*profiles.AWKWARD_NAMES, "[failed] Broken"}
    sites = {call["args"].get("site") for call in calls}
    assert profiles.site_name("awkward", profiles.AWKWARD_SITE) in sites
    calls = calls_of(export(case, "chrome", "--with-strings")).values()
    assert {call["args"].get("pattern") for call in calls} == {None, "hunter2-[0-9]+"}
