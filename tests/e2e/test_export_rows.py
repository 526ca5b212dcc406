"""jsonl, csv and sqlite, read by Python's own parsers and the sqlite3 shell."""

import csv
import io
import json
import re
import sqlite3

import pytest

from support import ROOT, dotnet
from support.cli import SANITIZED, jitledger, json_lines, only, record
from support.process import expect_exit, run

LEAKED = 300
CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e]")
# Each name of Hostile.cs, and its cell.
CELLS = {
    "<script>alert(1)</script><!--": "<script>alert(1)</script><!--",
    "quote\"'`\\": "quote\"'`\\",
    "two\r\nlines": "two\\x0d\\nlines",
    "\x1b[2J\x1b]0;t\x07\x9b31m": "\\x1b[2J\\x1b]0;t\\x07\\u009b31m",
    "=1+1": "'=1+1",
    " =2+2": "' =2+2",
    "+3": "'+3",
    "-4": "'-4",
    "@SUM(5)": "'@SUM(5)",
    "a;=6+6": "a;'=6+6",
    "a,b\tc": "a,b\\x09c",
    "lone\ufffd": "lone\ufffd",
    "\u202eround": "\\u202eround",
    "'); DROP TABLE methods; --": "'); DROP TABLE methods;' --",
    "ünï😀": "ünï😀",
}


@pytest.fixture(scope="module")
def leak():
    return record(dotnet.runtime(10), "Leak", [LEAKED], ["--gc"])


@pytest.fixture(scope="module")
def hostile():
    return record(dotnet.runtime(8), "Hostile")


def export(recording, form, *options):
    return jitledger("export", recording.path, "--format", form, *options, binary=SANITIZED).stdout


def database(recording, folder, *options):
    export(recording, "sqlite", "-o", folder / "rec.db", *options)
    connection = sqlite3.connect(folder / "rec.db")
    connection.row_factory = sqlite3.Row
    return connection


def flat(row):
    creator = row["creator"] or {}
    fields = {f"creator_{name}": creator.get(name) for name in ("method", "file", "line")}
    return fields | {k: v for k, v in row.items() if k not in ("creator", "il_hex")}


def test_jsonl_has_the_rows_of_methods(leak):
    rows = json_lines(export(leak, "jsonl"))
    listed = [{k: v for k, v in row.items() if k not in ("calls", "strings")} for row in rows]
    assert listed == leak.methods()
    leaked = [row for row in rows if (row["creator"] or {}).get("method") == "OrderFilter.Matches"]
    assert len(leaked) == LEAKED
    assert {tuple(row["calls"]) for row in leaked} == {("Order.get_Quantity",)}


def test_csv_has_the_rows_of_methods(leak):
    def cell(value):
        return "" if value is None else str(int(value) if isinstance(value, bool) else value)

    expected = [{k: cell(v) for k, v in flat(row).items()} for row in leak.methods()]
    assert list(csv.DictReader(io.StringIO(export(leak, "CSV")), strict=True)) == expected


def test_sqlite_has_the_rows_of_methods_and_their_stacks(leak, tmp_path):
    db = database(leak, tmp_path)
    assert db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
    stored = {row["id"]: dict(row) for row in db.execute("SELECT * FROM methods")}
    rows = leak.methods("--stacks")
    assert len(stored) == len(rows)
    for row in rows:
        found = stored[row["id"]]
        assert found.pop("process") == 0
        for stack in ("creator_stack", "jit_stack"):
            query = "SELECT method, line FROM frames WHERE stack = ? ORDER BY depth"
            frames = [tuple(frame) for frame in db.execute(query, [found.pop(stack)])]
            assert frames == [(frame["method"], frame["line"]) for frame in row.pop(stack) or []]
        assert found == flat(row)

    report = leak.report()
    process = only(db.execute("SELECT * FROM processes"))
    assert (process["pid"], process["entry"]) == (report["processes"][0]["pid"], "Leak")
    counted = db.execute("SELECT count(*) FROM collections").fetchone()[0]
    assert counted == sum(report["collections"].values()) > 0


def test_the_documented_schema_and_queries_hold(leak, tmp_path):
    db = database(leak, tmp_path)
    manual = (ROOT / "docs" / "export.md").read_text()
    for (table,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall():
        line = only(re.findall(rf"^\| `{table}` \|.*", manual, re.MULTILINE))
        names = [column["name"] for column in db.execute(f"PRAGMA table_info({table})")]
        assert re.findall(r"`(\w+)`", line)[1:] == (names[-3:] if table == "methods" else names)

    def ask(query):
        return json.loads(expect_exit(run(["sqlite3", "-json", tmp_path / "rec.db", query])).stdout)

    held, again, callees, causes = map(ask, re.findall(r"```sql\n(.*?)```", manual, re.DOTALL))
    assert (held[0]["creator_method"], held[0]["live"]) == ("OrderFilter.Matches", LEAKED)
    assert [(row["compiled"], row["bodies"]) for row in again] == [(LEAKED, 1)]
    assert callees[0] == {"callee": "Order.get_Quantity", "callers": LEAKED}
    assert "OrderFilter.Matches" in [row["method"] for row in causes[:2]]
    indexes = ask("SELECT name FROM sqlite_schema WHERE type = 'index'")
    assert {"methods_by_name", "methods_by_site"} <= {row["name"] for row in indexes}


def test_a_selection_narrows_the_rows(leak):
    rows = leak.methods()
    since = f"{rows[len(rows) // 2]['start_ns']}ns"
    chosen = [row["id"] for row in json_lines(export(leak, "jsonl", "--since", since))]
    assert chosen == [row["id"] for row in leak.methods("--since", since)]
    assert 0 < len(chosen) < len(rows)


def test_no_cell_is_a_formula_or_a_terminal_command(hostile):
    text = export(hostile, "csv", "--with-strings")
    assert not CONTROL.search(text)
    assert set(CELLS.values()) <= {row["name"] for row in csv.DictReader(io.StringIO(text))}
    for delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.lstrip(' "').startswith(("=", "+", "-", "@"))]


def test_names_and_strings_come_back_as_they_were(hostile, tmp_path):
    text = export(hostile, "jsonl", "--with-strings")
    assert text.isascii() and not CONTROL.search(text)
    strings = {row["name"]: row["strings"] for row in json_lines(text)}
    db = database(hostile, tmp_path, "--with-strings")
    stored = dict(db.execute("SELECT name, string FROM methods JOIN strings USING (body)"))
    for name in CELLS:
        assert strings[name] == [stored[name]] == [name + "s3cret"]


@pytest.mark.parametrize("form", ["jsonl", "csv", "sqlite"])
def test_a_file_with_strings_is_private(hostile, tmp_path, form):
    export(hostile, form, "-o", tmp_path / "whole", "--with-strings")
    assert (tmp_path / "whole").stat().st_mode & 0o777 == 0o600


def test_the_terminal_gets_no_command_from_a_name_or_string(hostile):
    outputs = [hostile.stderr, jitledger("methods", hostile.path, "--stacks").stdout]
    outputs += [jitledger("report", hostile.path, "--since", "1ns").stdout]
    for row in hostile.methods():
        if row["name"] in CELLS:
            outputs.append(jitledger("show", hostile.path, row["id"]).stdout)
    assert len(outputs) == 3 + len(CELLS)
    assert not [output for output in outputs if CONTROL.search(output)]
