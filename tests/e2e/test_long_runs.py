"""The size cap drops old segments, and totals and verdicts stay those of the whole run."""

import json
import os
import pty
import re
import resource
import shutil
import signal
import time

import pytest

from support import cli, dotnet, segments
from support.cases import case_of, expect, place, place_of, shared
from support.oracle import NO_BACKGROUND_JIT
from support.process import finish, read_to_end, run, start

MIB = 1 << 20
CHURNED = 6000
LEAK, CHURN, FAILED, ASSEMBLIES, PLUGINS = (
    place_of(f"site: {name}", "LongRun")
    for name in ("leak", "churn", "failed", "assemblies", "plugins")
)


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


@shared
def capped(runtime):
    return cli.record(runtime, "LongRun", [CHURNED], ["--max-size", "1m"], NO_BACKGROUND_JIT)


@shared
def uncapped(runtime):
    env = {"JITLEDGER_SEGMENT_BYTES": 32768}
    return cli.record(runtime, "LongRun", [1500], ["--tiers"], env)


def copy_without(recording, folder, numbers):
    copy = case_of(cli.Recording(shutil.copytree(recording.path, folder)))
    files = copy.segments()
    for segment in files[numbers]:
        segment.unlink()
    assert 0 < len(copy.segments()) < len(files)
    return copy


def whole_run_figures(report):
    """Without the ids of rows, and what is said of rows, since those can be dropped."""
    findings = [
        finding
        | {"example": None, "evidence": finding["evidence"].partition("; the largest")[0]}
        | ({"evidence": None, "advice": None} if finding["kind"] == "failed" else {})
        for finding in report["findings"]
    ]
    parts = ("totals", "kinds", "tiers", "collections", "sites", "warnings")
    return {part: report[part] for part in parts} | {"findings": findings}


def test_capped_run_keeps_totals_and_verdicts(runtime):
    case = capped(runtime)
    assert size_of(case.path) <= MIB
    assert int(case.segments()[0].stem) > 1
    expect(case.summary["totals"], failed=3, lost=0, unfinished=0)
    assert case.summary["totals"]["compilations"] - 3 == case.facts()["jitted"]
    assert case.summary["warnings"] == []

    verdicts = case.verdicts()
    verdicts.pop(PLUGINS, None)
    assert verdicts.pop(ASSEMBLIES, "leak") == "leak"
    assert verdicts == {LEAK: "leak", CHURN: "churn"}
    expect(case.finding(LEAK), count=1200, live=1200, bodies=1)
    expect(case.finding(CHURN), count=CHURNED, live=0)
    expect(case.site(PLUGINS), assemblies=60, compilations=60, live=0)
    expect(case.site(ASSEMBLIES), assemblies=60)
    failure = cli.only(case.findings("failed"))
    assert (place(failure["site"]), failure["count"]) == (FAILED, 3)


def test_readers_say_what_was_dropped(runtime):
    case = capped(runtime)
    detail_from = cli.only(case.summary["processes"])["detail_from_ns"]
    assert 0 < detail_from <= min(row["start_ns"] + row["jit_ns"] for row in case.rows[1:])
    dropped = case.summary["totals"]["compilations"] - len(case.rows)
    sentence = f"{dropped:,} older rows were dropped"
    assert sentence in case.text()
    assert sentence in cli.jitledger("methods", case.path, "--limit", "1").stderr
    assert sentence in cli.jitledger("show", case.path, "5", expect=2).stderr

    assert "--status failed" not in case.text()
    assert case.finding(LEAK)["example"] is None
    assert place(case.show(case.finding(CHURN)["example"])["creator"]) == CHURN


def test_a_selection_keeps_to_its_window(runtime):
    case = capped(runtime)
    middle = case.rows[len(case.rows) // 2]["start_ns"]
    later = sum(row["start_ns"] >= middle for row in case.rows)
    since, until = (case.report(option, f"{middle}ns") for option in ("--since", "--until"))
    assert since["totals"]["compilations"] == later
    assert until["totals"]["compilations"] == case.summary["totals"]["compilations"] - later
    assert since["warnings"] == until["warnings"] == []

    cut = case.report("--since", "1ms")
    assert cut["totals"]["compilations"] == len(case.rows)
    assert "no rows left for some of the selected time" in cli.only(cut["warnings"])


@pytest.mark.parametrize(
    "numbers",
    [slice(1), slice(4), slice(-1), slice(2, 7), slice(1, -1, 2)],
    ids=["first", "leading", "all-but-last", "middle", "every-other"],
)
def test_deleting_segments_changes_no_total_or_finding(runtime, tmp_path, numbers):
    whole = uncapped(runtime)
    assert cli.only(whole.summary["processes"])["detail_from_ns"] is None
    assert whole.verdicts()[CHURN] == "churn"
    copy = copy_without(whole, tmp_path / "copy", numbers)
    assert whole_run_figures(copy.summary) == whole_run_figures(whole.summary)
    starts = {row["id"]: row["start_ns"] for row in whole.rows}
    assert all(starts[row["id"]] == row["start_ns"] for row in copy.rows)
    for finding in copy.summary["findings"]:
        assert finding["example"] in {None, *(row["id"] for row in copy.rows)}


def test_a_slow_start_and_notices_outlast_their_segments(tmp_path):
    env = NO_BACKGROUND_JIT | {"DOTNET_ReadyToRun": "0", "JITLEDGER_SEGMENT_BYTES": 262144}
    whole = case_of(cli.record(dotnet.runtime(10), "Service", [1], ["--no-hooks"], env))
    assert whole.findings("slow-start")
    assert whole.summary["warnings"]
    copy = copy_without(whole, tmp_path / "copy", slice(-1))
    assert whole_run_figures(copy.summary) == whole_run_figures(whole.summary)


def test_a_checkpoint_too_large_for_the_file_size_limit_costs_no_rows(runtime):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (24576, 24576))

    env = NO_BACKGROUND_JIT | {"DOTNET_EnableWriteXorExecute": "0"}
    case = case_of(cli.record(runtime, "LongRun", [100], env=env, preexec_fn=limit_files))
    assert len(case.rows) - 3 == case.facts()["jitted"]
    assert len(case.segments()) < len(case.rows) / 10


def test_a_crash_loop_stays_under_the_cap(runtime, tmp_path):
    recording = cli.Recording(tmp_path / "recording")
    printed = cli.jitledger("env", "-o", recording.path, "--max-size", "1MiB", "--json").stdout
    env = runtime.env | json.loads(printed)
    starts = 30

    def crash():
        # The missing argument is an unhandled exception.
        assert run(runtime.command("LongRun"), env).returncode == -6

    # Copies of a real crash stand in for the earlier rounds.
    crash()
    first = cli.only(recording.path.glob("*-*"))
    real = cli.only(recording.segments())
    (_, process), *records = segments.read(real.read_bytes())
    os.truncate(real, 100_000)
    for earlier in range(1, starts - 2):
        started = process[2] - earlier * 10**9
        opening = segments.PROCESS, [1, 1, started, *process[3:]]
        frames = b"".join(segments.frame(*record) for record in (opening, *records))
        copy = shutil.copytree(first, recording.path / f"1-{started}")
        (copy / real.name).write_bytes((segments.HEADER + frames).ljust(100_000, b"\0"))
    before = cli.only(
        recording.methods("--name", "LongRun.Main", "--pid", first.name.split("-")[0])
    )
    # A crash does not wait for the disk, so on a busy one the trimming takes several starts.
    crash()
    crash()
    while size_of(recording.path) > MIB and starts < 40:
        crash()
        starts += 1

    assert size_of(recording.path) <= MIB
    report = recording.report()
    assert report["dropped_processes"] > 0
    assert report["dropped_processes"] + len(report["processes"]) == starts
    assert before in recording.methods("--name", "LongRun.Main")
    assert "ended processes were dropped" in cli.jitledger("report", recording.path).stdout


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_on_a_terminal_alone(is_terminal):
    ours, theirs = pty.openpty() if is_terminal else os.pipe()
    rows = cli.scratch() / "rows"
    command = [cli.JITLEDGER, "methods", capped(dotnet.runtime(10)).path, "--json"]
    with rows.open("w") as out, start(command, stdout=out, stderr=theirs) as process:
        # A pause in the middle of the reading makes the work long on any machine.
        while not rows.stat().st_size and process.poll() is None:
            pass
        process.send_signal(signal.SIGSTOP)
        time.sleep(0.6)
        process.send_signal(signal.SIGCONT)
        assert finish(process).returncode == 0
    os.close(theirs)
    shown = read_to_end(ours)
    assert bool(re.search(r"Reading the recording: +\d+%\r+ +\r", shown)) == is_terminal, shown


@pytest.mark.parametrize(
    ("text", "size"),
    [("64M", 64 * MIB), ("1g", 1024 * MIB), ("500mib", 500 * MIB), ("1.5 GB", 1536 * MIB)]
    + [("1048576", MIB)],
)
def test_sizes(tmp_path, text, size):
    printed = cli.jitledger("env", "-o", tmp_path, "--max-size", text, "--json").stdout
    assert json.loads(printed)["JITLEDGER_MAX_BYTES"] == str(size)


@pytest.mark.parametrize("text", ["", "64", "1023K", "-1G", "1X", "1GG", "G", "1e9", "9999999T"])
def test_bad_sizes(tmp_path, text):
    result = cli.jitledger("run", "-o", tmp_path / "r", "--max-size", text, "--", "true", expect=2)
    assert "from 1M" in result.stderr
    assert not (tmp_path / "r").exists()
