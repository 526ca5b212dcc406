"""The file that `report --html` writes: its options, its secrets and its size."""

import json
import stat
from collections import Counter

import pytest

from support import cli, dotnet
from support.browser import Page, page_of
from support.cli import named, only

COSTS = ("compilations", "jit_ns", "code_bytes")


@pytest.fixture(scope="module")
def secrets():
    options = ["--probe", "PageCases.SignIn", "--slower-than", "1ms"]
    # With this, the runtime ends the names of a regex's methods with its pattern.
    env = {"DOTNET_SYSTEM_TEXT_REGULAREXPRESSIONS_PATTERNINNAME": "1"}
    return cli.record(dotnet.runtime(10), "PageCases", ["secrets"], options, env)


def spellings(text):
    """As text, and as the bytes of machine code."""
    return [text, text[:4].encode("utf-16-le").hex()]


def test_strings_are_left_out(secrets):
    page = page_of(secrets)

    for spelling in [*spellings("SECRET"), *spellings("COVERT")]:
        assert spelling not in page.everything()
    packs = page.packs()
    body = packs["bodies"][only(named(packs["rows"], "Literal"))["body"]]
    assert body["il"][0] == {"offset": 0, "op": "ldstr", "operand": "withheld"}
    regexes = [row for row in packs["rows"] if row["generator"] == "Regex"]
    assert regexes and all(row["body"] is None for row in regexes)
    summary = page.summary()
    churn = only(finding for finding in summary["findings"] if finding["kind"] == "churn")
    assert churn["evidence"].startswith("the regex (left out) compiled 60 times")
    assert only(only(summary["probes"])["slow_calls"])["arguments"] == [
        {"name": "password", "value": None, "withheld": True},
        {"name": "attempt", "value": 7},
    ]


def test_with_strings_includes_them_in_a_private_file(secrets):
    page = page_of(secrets, "--with-strings")

    everything = page.everything()
    planted = ["SECRET-literal", "_^SECRET", "SECRET-argument", "the regex ^SECRET[a-f]+x$"]
    for text in [*planted, *spellings("SECRET"), spellings("COVERT")[1]]:
        assert text in everything
    assert stat.S_IMODE(page.path.stat().st_mode) == 0o600


def test_the_page_replaces_the_text_but_not_json_or_the_check(secrets, tmp_path):
    path = tmp_path / "page.html"
    result = cli.jitledger("report", secrets.path, "--html", path)
    assert (result.stdout, result.stderr) == ("", f"jitledger: wrote {path}\n")

    path.unlink()
    options = ["--html", path, "--json", "--fail-on", "failed"]
    result = cli.jitledger("report", secrets.path, *options, expect=1)
    assert json.loads(result.stdout) == secrets.report()
    assert cli.jitledger("report", secrets.path, "--html", "-").stdout == path.read_text("utf-8")


@pytest.mark.parametrize(
    "options, words",
    [
        (["--with-strings"], "needs --html FILE"),
        (["--html", "--json"], "needs the name of a file"),
        (["--html", "-", "--json"], "cannot share standard output"),
        (["--html", "/missing/page.html"], "/missing/page.html"),
    ],
)
def test_wrong_usage(secrets, options, words):
    result = cli.jitledger("report", secrets.path, *options, expect=2)
    assert result.stdout == "" and words in result.stderr


def test_a_failure_keeps_the_older_page(secrets, tmp_path):
    path = tmp_path / "page.html"
    path.write_text("older")
    cli.jitledger("report", secrets.path, "--html", path, "--pid", "1", expect=2)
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


def test_a_selection_holds_for_every_part(secrets):
    starts = sorted(row["start_ns"] for row in secrets.methods("--kind", "dynamic"))
    selection = ["--since", f"{starts[10]}ns", "--until", f"{starts[-10]}ns"]
    page = page_of(secrets, *selection)

    check_sums(page, secrets.report(*selection))
    assert [row["id"] for row in page.packs()["rows"]] == [
        row["id"] for row in secrets.methods(*selection)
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
