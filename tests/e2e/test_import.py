"""`import` reads real traces. The oracle is TraceEvent, on the same file."""

import functools
import json

import pytest

from support import cli, dotnet, nettrace
from support.cases import place, place_of
from support.process import expect_exit, run

PROVIDER = "Microsoft-Windows-DotNETRuntime:0x20019:5"


@functools.cache
def trace(major, provider=PROVIDER, program="Traced", args=("500",), **variables):
    runtime, path = dotnet.runtime(major), cli.scratch() / "app.nettrace"
    env = {"EnableEventPipe": "1", "EventPipeOutputPath": path, "EventPipeConfig": provider}
    env = {f"DOTNET_{name}": value for name, value in (env | variables).items()}
    expect_exit(run(runtime.command(program, args), runtime.env | env))
    return path


def saved(data):
    path = cli.scratch() / "changed.nettrace"
    path.write_bytes(data)
    return path


def imported(path, *options, expect=0):
    recording = cli.Recording(cli.scratch() / "recording")
    result = cli.jitledger("import", path, "-o", recording.path, *options, expect=expect)
    assert recording.path.exists() == (expect == 0)
    return recording, result.stderr


def counted_by_trace_event(path):
    program = dotnet.build_project("TraceCounts") / "TraceCounts.dll"
    runtime = dotnet.runtime(10)
    return json.loads(expect_exit(run([runtime.dotnet, program, path], runtime.env)).stdout)


def check_counts(recording, expected):
    rows = recording.methods()
    compiled = [row for row in rows if row["status"] == "ok"]
    assert len(rows) == expected["started"] and len(compiled) == expected["compiled"]
    assert sum(row["kind"] != "method" for row in compiled) == expected["dynamic"] >= 4000
    assert sum(row["code_bytes"] for row in compiled) == expected["bytes"]
    assert sum(row["freed_ns"] is not None for row in rows) == expected["freed"] > 0


def check_verdicts(recording):
    findings = {each["kind"]: each for each in recording.report()["findings"]}
    assert set(findings) == {"leak", "churn"}
    for kind, count in {"leak": 2000, "churn": 2000}.items():
        assert place(findings[kind]["site"]) == place_of(f"// site: {kind}", "Traced")
        assert findings[kind]["count"] == count


def test_counts_sites_and_verdicts(runtime):
    recording, said = imported(trace(runtime.major))
    assert len(said.splitlines()) == 1
    check_counts(recording, counted_by_trace_event(trace(runtime.major)))
    check_verdicts(recording)
    assert "holds no IL" in cli.jitledger("report", recording.path).stderr


@pytest.mark.parametrize("is_compressed", [True, False])
def test_version_6(is_compressed):
    path = saved(nettrace.as_version_6(trace(10).read_bytes(), is_compressed))
    recording, _ = imported(path)
    check_counts(recording, counted_by_trace_event(path))
    check_verdicts(recording)


def test_assemblies_that_unload_free_their_code():
    recording, _ = imported(trace(10, program="Judged", args=("sound-plugins", "0")))
    report = recording.report()
    assert sum(module["unloads"] for module in report["modules"]) == 3
    assert report["findings"] == []


def test_lost_events_are_counted():
    dropped = []

    def keeps(event):
        return event[1] % 50 or dropped.append(event)

    path = saved(nettrace.as_version_6(trace(10).read_bytes(), keeps=keeps))
    lost = len(dropped)
    recording, said = imported(path)
    assert lost > 0 and f"lost {lost} events" in said
    assert any(f"lost {lost} events" in text for text in recording.report()["warnings"])


def test_a_cut_or_damaged_file_gives_what_is_whole():
    data = trace(10).read_bytes()
    whole = len(imported(trace(10))[0].methods())
    block = data.index(b"EventBlock", len(data) // 8)
    damaged = data[: block - 15] + b"\xff" * 15 + data[block:]
    for changed, word in ((data[: block + 999], "cut off"), (damaged, "damaged")):
        recording, said = imported(saved(changed))
        assert f"is {word} near byte" in said and "no rundown" in said
        assert 0 < len(recording.methods()) < whole


def test_it_names_the_events_that_are_missing():
    assert PROVIDER in imported(trace(10, PROVIDER[:-1] + "4"), expect=2)[1]
    assert "no collections" in imported(trace(10, PROVIDER.replace("20019", "20018")))[1]
    assert "no stacks" in imported(trace(10, EventPipeEnableStackwalk="0"))[1]


def test_growth_gets_advice_that_a_trace_can_follow():
    recording, _ = imported(trace(10, PROVIDER.replace("20019", "20018")))
    advice = [each["advice"] for each in recording.report()["findings"] if each["kind"] == "growth"]
    assert advice and all(text.startswith("A trace forces no collection.") for text in advice)


def test_one_process_of_several_is_chosen():
    path = saved(
        nettrace.as_version_6(trace(10).read_bytes(), pid_of=lambda thread: 7 + thread % 2)
    )
    assert "Choose one with --pid" in imported(path, expect=2)[1]
    parts = [len(imported(path, "--pid", pid)[0].methods()) for pid in (7, 8)]
    assert sum(parts) == len(imported(trace(10))[0].methods())
    assert "of that process" in imported(path, "--pid", 9, expect=2)[1]


@pytest.mark.parametrize(
    "data, cause",
    [
        (b"", "does not start"),
        (b"{}\n" * 99, "does not start"),
        (b"Nettrace\0\0\0\0\7\0\0\0\0\0\0\0", "after 6"),
    ],
)
def test_other_files_are_refused(data, cause):
    assert cause in imported(saved(data), expect=2)[1]
