"""Recordings sent to two ClickHouse shards add up to their reports, however often they are sent."""

import json
import os
import re
import shutil
import signal
import time
from pathlib import Path

import pytest

from support import ROOT, cli, clickhouse, dotnet, steps
from support.cases import case_of, shared
from support.clickhouse import INSERT, TABLES, shipped
from support.process import expect_exit, finish, read_line, run, start, wait_until

FIGURES = ("compilations", "dynamic", "stubs", "failed", "code_bytes", "live_code_bytes", "jit_ns")
TOTALS = "SELECT {} FROM jitledger.processes FINAL".format(
    ", ".join(f"sum({name}) AS {name}" for name in FIGURES)
)
ROW_TOTALS = """
    SELECT count() AS compilations, countIf(kind = 'dynamic') AS dynamic,
        countIf(kind = 'stub') AS stubs, countIf(status = 'failed') AS failed,
        sum(jit_ns) AS jit_ns, sum(size) AS code_bytes, sum(size * is_live) AS live_code_bytes
    FROM (
        SELECT kind, status, jit_ns, code_bytes AS size,
            (started_ns, pid, id) GLOBAL NOT IN (SELECT started_ns, pid, id FROM jitledger.frees)
                AS is_live
        FROM jitledger.compilations FINAL)
"""
NAMES = "SELECT name FROM jitledger.compilations FINAL WHERE startsWith(name, '=1+1') ORDER BY id"
HOSTILE = ["=1+1<b>&\"'\\", "=1+1\n\t}{\x1b[2J\u202e", "=1+1é😀", "=1+1\ufffd."]
HOSTILE_PROGRAM = r"""
using System;
using System.Reflection.Emit;
using System.Text.RegularExpressions;

foreach (var name in new[] { "<b>&\"'\\", "\n\t}{\u001b[2J\u202e", "é😀", "\ud800." })
{
    var method = new DynamicMethod("=1+1" + name, typeof(string), Type.EmptyTypes);
    method.GetILGenerator().Emit(OpCodes.Ldstr, "secret-literal");
    method.GetILGenerator().Emit(OpCodes.Ret);
    method.CreateDelegate<Func<string>>()();
}
for (int i = 0; i < 30; i++) new Regex("secret-pattern+", RegexOptions.Compiled).IsMatch("secret");
for (int i = 0; i < 3; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
AppDomain.CurrentDomain.AssemblyResolve += (_, _) => { Environment.Exit(0); return null; };
Last.Unfinished();

static class Last { public static int Unfinished() => Absent.Value(); }
"""
PROGRAMS = {"Leak": [300], "XmlLeak": [60], "Churn": [60], "Hello": [], "LongRun": [1200]}
DAY = 86400


@shared
def recorded(name):
    runtime = dotnet.runtime(10)
    if name != "Hostile":
        env = {"JITLEDGER_SEGMENT_BYTES": 65536}
        return cli.record(runtime, name, PROGRAMS[name], env=env)
    source = "public static class Absent { public static int Value() => 1; }"
    absent = dotnet.build_source("Absent", source, library=True)
    program = dotnet.build_source(name, HOSTILE_PROGRAM, flags=[f"-reference:{absent}"])
    return cli.record(runtime, program, ["secret-argument"])


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    with clickhouse.cluster(tmp_path_factory.mktemp("clickhouse")) as started:
        yield started


@pytest.fixture
def fleet(servers):
    """One of the two servers, with all tables empty."""
    for server in servers:
        for table in TABLES:
            server.post(f"TRUNCATE TABLE jitledger.{table}_local")
    return servers[0]


def export(recording, *options, **labels):
    words = [word for name, value in labels.items() for word in ("--label", f"{name}={value}")]
    return cli.jitledger("export", recording.path, "--format=clickhouse", *options, *words).stdout


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def totals_of(*reports):
    return [{name: sum(report["totals"][name] for report in reports) for name in FIGURES}]


def pick(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def recipe(holding):
    """The one block of the manual that holds the text."""
    blocks = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs" / "fleet.md").read_text(), re.S)
    return cli.only(block for block in blocks if holding in block)


def planted(pid, age, host, **fields):
    started_ns = int(time.time() - age) * 10**9
    return {"started_ns": started_ns, "pid": pid, "host": host, "service": "shop"} | fields


def planted_fleet():
    """Rows, and for each shipped query some columns and their right values."""

    def process(pid, age, host, release, jit_ms, *findings):
        row = planted(pid, age, host, type="process", release=release, jit_ns=jit_ms * 10**6)
        columns = ("kind", "site", "line", "generator", "pattern", "compilations", "jit_ns")
        columns += ("live_methods", "live_assemblies", "live_code_bytes")
        full = [(kind, site, "", "", "", 0, 0, live, 0, live) for kind, site, live in findings]
        return row | {f"findings.{name}": values for name, *values in zip(columns, *full)}

    def made(pid, age, host, site, body, generated=1):
        row = planted(pid, age, host, type="compilation", id=1, version=1, status="ok")
        return row | {"site": site, "body": body, "generated": generated}

    rows = [
        process(1, 9 * DAY, "a", "1.0", 100, ("leak", "Mended", 900)),
        process(2, 60, "a", "2.0", 200, ("leak", "Wide", 50), ("churn", "Busy", 0)),
        process(3, 60, "a", "2.0", 300, ("leak", "Wide", 60)),
        process(4, 60, "b", "2.0", 700, ("leak", "Narrow", 500), ("leak", "Wide", 70)),
        made(5, 9 * DAY, "a", "Old", "01"),
        made(6, 60, "b", "Old", "01"),
        made(7, DAY, "a", "Odd", "02"),
        made(8, 60, "a", "Odd", "02"),
        made(9, 60, "a", "Ordinary", "03", generated=0),
        made(10, 50, "b", "Fresh", "04"),
        made(11, 50, "b", "Fresh", "05"),
        *(made(20 + i, 40, f"host-{i}", "Released", "06") for i in range(12)),
    ]
    answers = {
        "leaking_sites": (
            ("site", "hosts", "processes", "live_methods", "worst_host"),
            [("Wide", 2, 3, 180, "b"), ("Narrow", 1, 1, 500, "b")],
        ),
        "jit_cost_by_release": (
            ("release", "hosts", "processes", "all_jit_ms", "jit_ms_each"),
            [("2.0", 2, 3, 1200, 400), ("1.0", 1, 1, 100, 100)],
        ),
        "first_seen_today": (
            ("site", "new_bodies", "compilations"),
            [("Released", 1, 12), ("Fresh", 2, 2)],
        ),
        "bodies_on_one_host": (
            ("host", "site", "bodies", "compilations"),
            [("a", "Odd", 1, 2), ("b", "Fresh", 2, 2)],
        ),
    }
    assert set(answers) == {path.stem for path in (clickhouse.FLEET / "queries").iterdir()}
    return lines(rows), answers


def check_leaks(found, cases):
    local = [
        (name, finding["site"]["method"], finding["live"], finding["unit"])
        for name, case in cases.items()
        for finding in case.findings("leak")
    ]
    assert {name for name, *_ in local} == {"Leak", "XmlLeak", "LongRun"}
    by_site = {(row["service"], row["site"]): row for row in found}
    assert len(found) == len(local)
    for name, method, live, unit in local:
        assert by_site[name, method][f"live_{unit}"] == live
    assert by_site["Leak", "OrderFilter.Matches"]["line"] == "Leak.cs:22"


def test_totals_and_leaks_are_those_of_the_reports(fleet, servers):
    cases = {name: recorded(name) for name in [*PROGRAMS, "Hostile"]}
    expected = totals_of(*(case.summary for case in cases.values()))
    fleet.insert("".join(export(case, service="other", host="x") for case in cases.values()))
    again = "".join(export(case, service=name, zone="eu") for name, case in cases.items())
    servers[1].client("--insert_distributed_sync=1", "--query", INSERT, input=again)

    assert fleet.query(TOTALS) == fleet.query(ROW_TOTALS) == expected
    check_leaks(fleet.query(shipped("leaking_sites")), cases)
    for table in ("processes", "compilations"):
        columns = "host, labels.name, labels.value"
        labels = f"SELECT {columns} FROM jitledger.{table} FINAL GROUP BY {columns}"
        assert [list(row.values()) for row in fleet.query(labels)] == [
            [run(["uname", "-n"]).stdout.strip(), ["zone"], ["eu"]]
        ]


def test_any_part_of_a_recording_may_be_sent_in_any_order(fleet, tmp_path):
    whole = recorded("LongRun")
    early, capped = (case_of(cli.Recording(tmp_path / name)) for name in ("early", "capped"))
    for copy, missing in (early, slice(2, None)), (capped, slice(-1)):
        shutil.copytree(whole.path, copy.path)
        for segment in copy.segments()[missing]:
            segment.unlink()
    expected = totals_of(whole.summary)

    fleet.insert(export(early))
    assert fleet.query(TOTALS) == totals_of(early.summary) != expected
    only_totals = export(whole, "--since=9999s", "--mine=System.*")
    assert pick(cli.json_lines(only_totals), "type") == [("process",)]
    for rows in export(capped), export(early), only_totals:
        fleet.insert(rows)
        assert fleet.query(TOTALS) == expected
    assert fleet.query(ROW_TOTALS) != expected
    fleet.insert(export(whole))
    assert fleet.query(ROW_TOTALS) == expected
    assert len(fleet.query(shipped("leaking_sites"))) == len(whole.findings("leak")) > 0


def test_keys_outlast_the_removal_of_a_process(fleet, tmp_path):
    both = cli.Recording(tmp_path / "both")
    for name in "Hello", "Leak":
        shutil.copytree(recorded(name).path, both.path, dirs_exist_ok=True)
    expected = totals_of(both.report())
    fleet.insert(export(both))
    shutil.rmtree(min(both.path.glob("*-*"), key=lambda path: path.name.partition("-")[2]))
    fleet.insert(export(both))
    assert fleet.query(TOTALS) == fleet.query(ROW_TOTALS) == expected


def test_finished_compilation_replaces_unfinished(fleet):
    rows = cli.json_lines(export(recorded("Hostile")))
    unfinished = cli.only(row for row in rows if row.get("status") == "unfinished")
    finished = next(row for row in rows if row.get("status") == "ok")
    status = "SELECT status, jit_ns FROM jitledger.compilations FINAL"
    fleet.insert(lines([unfinished]))
    assert fleet.query(status) == [{"status": "unfinished", "jit_ns": None}]
    fleet.insert(lines([finished | {key: unfinished[key] for key in ("id", "time_ns")}]))
    fleet.insert(lines([unfinished]))
    assert fleet.query(status) == [{"status": "ok", "jit_ns": finished["jit_ns"]}]


def test_names_stay_text_and_secrets_stay_home(fleet):
    rows = export(recorded("Hostile"), service="a'b\"c\\")
    assert "secret" not in rows and rows.replace("\n", "").isprintable()
    fleet.insert(rows)
    assert [row["name"] for row in fleet.query(NAMES)] == HOSTILE
    assert fleet.query("SELECT service FROM jitledger.processes") == [{"service": "a'b\"c\\"}]

    rows = export(recorded("Hostile"), "--with-strings")
    assert set(re.findall(r"secret-\w+", rows)) == {"secret-pattern"}
    fleet.insert(rows)
    patterns = "SELECT findings.pattern AS patterns FROM jitledger.processes FINAL"
    assert "secret-pattern+" in cli.only(fleet.query(patterns))["patterns"]


def test_queries_on_planted_rows(fleet, servers):
    rows, answers = planted_fleet()
    for server in servers:
        server.insert(rows)
    for server in servers:
        assert server.query("SELECT id FROM jitledger.compilations_local")
    for name, (columns, expected) in answers.items():
        assert pick(fleet.query(shipped(name)), *columns) == expected, name


def test_dropping_partitions_as_the_manual_says(fleet, servers):
    def at(unix_seconds, **fields):
        return {"started_ns": unix_seconds * 10**9, "pid": 1} | fields

    november_2025, that_week, next_week = 1763200000, 1793800000, 1794400000
    kinds = [{"type": "free"}, *({"type": "compilation", "generated": g} for g in (0, 1))]
    rows = [at(when, **kind) for when in (that_week, next_week) for kind in kinds]
    fleet.insert(lines(rows + [at(when, type="process") for when in (november_2025, next_week)]))
    for server in servers:
        server.client("--multiquery", input=recipe("DROP PARTITION"))
    for table in TABLES:
        left = fleet.query(f"SELECT DISTINCT started_ns FROM jitledger.{table}")
        assert left == [{"started_ns": next_week * 10**9}]


def test_following_as_the_manual_says_outlasts_an_outage(fleet, servers, tmp_path):
    runtime = dotnet.runtime(10)
    recording = cli.Recording(tmp_path / "rec")
    env = runtime.env | json.loads(cli.jitledger("env", "-o", recording.path, "--json").stdout)
    shell_env = {"URL": fleet.url, "PATH": f"{cli.JITLEDGER.parent}:/usr/bin:/bin", "no_proxy": "*"}

    def has_steps(count):
        stepped = "SELECT id FROM jitledger.compilations FINAL WHERE startsWith(name, 'step_')"
        return len(fleet.query(stepped)) == count

    with start(["sh", "-c", recipe("--follow")], shell_env, cwd=tmp_path) as shell:
        with start(runtime.command("Steps"), env) as process:
            program = cli.Recording(recording.path, process=process)
            steps.take(program)
            steps.take(program, "compile", 5)
            wait_until(lambda: has_steps(5), "the rows of a running process", 30)
            for server in servers:
                server.kill()
            steps.take(program, "compile", 7)
            assert "curl" in read_line(shell.stderr)
            expect_exit(run(runtime.command("Leak", [60]), env))
            for server in servers:
                server.start()
            for server in servers:
                wait_until(server.answers, "ClickHouse to start again")
            program.finish()
        expected = totals_of(recording.report())
        wait_until(lambda: fleet.query(TOTALS) == expected, "the totals of both processes", 30)
        wait_until(lambda: fleet.query(ROW_TOTALS) == expected, "their rows", 30)
        assert has_steps(12)


def follow(recording):
    return start([cli.JITLEDGER, "export", recording.path, "--format=clickhouse", "--follow"])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_follower_sends_what_one_export_does_and_ends_on_a_signal(number):
    case = recorded("LongRun")
    with follow(case) as follower:
        first = read_line(follower.stdout)
        follower.send_signal(number)
        result = expect_exit(finish(follower))
    assert result.stdout.endswith("}\n\n")
    assert cli.json_lines(f"{first}\n{result.stdout}") == cli.json_lines(export(case))


def test_follower_ends_although_its_reader_is_stalled():
    with follow(recorded("LongRun")) as follower:
        read_line(follower.stdout)
        follower.terminate()
        assert follower.wait(30) == 0
        assert follower.stdout.read().endswith("}\n")


def test_idle_follower_holds_no_ended_process_and_sees_its_reader_go():
    case = recorded("Hello")
    with follow(case) as follower:
        while read_line(follower.stdout):
            pass
        held = [path.resolve() for path in Path(f"/proc/{follower.pid}/fd").iterdir()]
        assert not [path for path in held if path.suffix == ".seg"]
        follower.stdout.close()
        assert follower.wait(30) == 2
        assert "reader has gone" in follower.stderr.read()


def next_process_row(follower):
    while True:
        line = read_line(follower.stdout)
        if line and (row := json.loads(line))["type"] == "process":
            return row


def copy_all_but_the_end(case, folder):
    """Returns the copy, and the segment that it cuts short."""
    copy = cli.Recording(shutil.copytree(case.path, folder))
    segment = copy.segments()[-1]
    os.truncate(segment, segment.stat().st_size // 2)
    return copy, segment


def test_follower_goes_on_when_a_process_is_removed(tmp_path):
    copy, segment = copy_all_but_the_end(recorded("Hello"), tmp_path / "rec")
    with follow(copy) as follower:
        first = next_process_row(follower)
        shutil.rmtree(segment.parent)
        last = next_process_row(follower)
        assert (last["pid"], last["compilations"]) == (first["pid"], first["compilations"])
        assert last["version"] > first["version"]
        follower.terminate()
        assert "was removed" in expect_exit(finish(follower)).stderr


@pytest.mark.full
def test_follower_returns_to_a_silent_process_that_grows(tmp_path):
    case = recorded("Hello")
    copy, segment = copy_all_but_the_end(case, tmp_path / "rec")
    os.utime(segment, (0, 0))
    with follow(copy) as follower:
        assert next_process_row(follower)["ended"] == 0
        shutil.copy(case.segments()[-1], segment)
        assert next_process_row(follower) == cli.json_lines(export(case))[-1]


@pytest.mark.full
def test_current_engine_takes_real_rows():
    cases = {name: recorded(name) for name in [*PROGRAMS, "Hostile"]}
    batches = [export(case, service=name, zone="eu") for name, case in cases.items()]
    queries = [TOTALS, ROW_TOTALS, shipped("leaking_sites"), NAMES]
    totals, row_totals, leaks, names = clickhouse.on_current_engine(batches * 2, queries)
    assert totals == row_totals == totals_of(*(case.summary for case in cases.values()))
    check_leaks(leaks, cases)
    assert [row["name"] for row in names] == HOSTILE


@pytest.mark.full
def test_current_engine_answers_the_queries():
    rows, answers = planted_fleet()
    found = clickhouse.on_current_engine([rows, rows], [shipped(name) for name in answers])
    for each, (columns, expected) in zip(found, answers.values(), strict=True):
        assert pick(each, *columns) == expected
