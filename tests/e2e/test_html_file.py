"""The file that `report --html` writes: its options and its size."""

import json
from collections import Counter

import pytest

from support import cli, dotnet, secrets
from support.browser import Page, page_of
from support.cli import named, only

COSTS = ("compilations", "jit_ns", "code_bytes")


@pytest.fixture(scope="module")
def recorded():
    return secrets.record(dotnet.runtime(10))


def test_the_page_replaces_the_text_but_not_json_or_the_check(recorded, tmp_path):
    path = tmp_path / "page.html"
    result = cli.jitledger("report", recorded.path, "--html", path)
    assert (result.stdout, result.stderr) == ("", f"jitledger: wrote {path}\n")

    path.unlink()
    options = ["--html", path, "--json", "--fail-on", "failed"]
    result = cli.jitledger("report", recorded.path, *options, expect=1)
    assert json.loads(result.stdout) == recorded.report()
    assert cli.jitledger("report", recorded.path, "--html", "-").stdout == path.read_text("utf-8")


@pytest.mark.parametrize(
    "options, words",
    [
        (["--with-strings"], "needs --html FILE"),
        (["--html", "--json"], "needs the name of a file"),
        (["--html", "-", "--json"], "cannot share standard output"),
        (["--html", "/missing/page.html"], "/missing/page.html"),
    ],
)
def test_wrong_usage(recorded, options, words):
    result = cli.jitledger("report", recorded.path, *options, expect=2)
    assert result.stdout == "" and words in result.stderr


def test_a_failure_keeps_the_older_page(recorded, tmp_path):
    path = tmp_path / "page.html"
    path.write_text("older")
    cli.jitledger("report", recorded.path, "--html", path, "--pid", "1", expect=2)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "older"


def check_sums(page: Page, report):
    """Listed and folded methods, the timeline and the flame graph each account for everything."""
    packs = page.packs()
    summary = only(packs["summary"])
    assert summary["totals"] == report["totals"]
    parts = [*({"compilations": 1} | row for row in packs["rows"]), *summary["folded"]]
    for cost in COSTS:
        listed, drawn = Counter(), Counter()
        for row in parts:
            listed[row["group"]] += row[cost] or 0
        for row in summary["flame"]:
            drawn[row["group"]] += row[cost]
        assert sum(listed.values()) == report["totals"][cost]
        for group, site in enumerate(report["sites"]):
            assert listed[group] == drawn[group] == site[cost]
    timeline = summary["timeline"]
    assert sum(timeline["compilations"]) == report["totals"]["compilations"]
    assert sum(timeline["generated_ns"] + timeline["ordinary_ns"]) == report["totals"]["jit_ns"]
    live = sum(report["kinds"][kind]["live_code_bytes"] for kind in ("dynamic", "stub"))
    assert sum(timeline["live_change"]) == live
    assert {name: sum(timeline[name]) for name in report["collections"]} == report["collections"]


def test_a_selection_holds_for_every_part(recorded):
    starts = sorted(row["start_ns"] for row in recorded.methods("--kind", "dynamic"))
    selection = ["--since", f"{starts[10]}ns", "--until", f"{starts[-10]}ns"]
    page = page_of(recorded, *selection)

    check_sums(page, recorded.report(*selection))
    assert [row["id"] for row in page.packs()["rows"]] == [
        row["id"] for row in recorded.methods(*selection)
    ]


@pytest.mark.parametrize(
    "count, name_length", [(5000, 3000), pytest.param(1_000_000, 100, marks=pytest.mark.full)]
)
def test_a_large_recording_is_folded(count, name_length):
    args = ["many", count, name_length]
    recording = cli.record(dotnet.runtime(10), "PageCases", args, ["--quiet"], timeout=900)
    page, report = page_of(recording), recording.report()

    assert page.path.stat().st_size < 10_000_000
    assert report["totals"]["dynamic"] == count + 1
    check_sums(page, report)
    rows = {row["id"]: row for row in page.packs()["rows"]}
    assert 1000 < len(rows) < count
    largest = recording.methods("--sort", "bytes", "--limit", "5")
    assert {row["id"] for row in [*report["methods"], *largest]} <= rows.keys()
    assert only(named(rows.values(), "Broken"))["diagnosis"]["rule"] == "stack-underflow"
    for finding in report["findings"]:
        assert rows[finding["example"]]["body"] is not None


def test_totals_cover_what_the_recording_dropped():
    args, options = ["many", 4000, 1000], ["--quiet", "--max-size", "1M"]
    recording = cli.record(dotnet.runtime(10), "PageCases", args, options)
    summary, report = page_of(recording).summary(), recording.report()

    assert only(summary["processes"])["detail_from_ns"]
    assert summary["totals"] == report["totals"] and summary["totals"]["dynamic"] == 4001
    live = sum(report["kinds"][kind]["live_code_bytes"] for kind in ("dynamic", "stub"))
    assert sum(summary["timeline"]["live_change"]) == live
