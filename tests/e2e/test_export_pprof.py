"""`export --format pprof`, as `go tool pprof` reads it."""

import datetime
import re
from dataclasses import dataclass

import pytest

from support import profiles
from support.cli import only
from support.process import expect_exit, run
from support.profiles import export

TOTALS = ("compilations", "jit_ns", "code_bytes", "live_code_bytes")


@dataclass
class Sample:
    values: list
    frames: list  # innermost first
    labels: dict


def pprof(path, *options):
    result = expect_exit(run(["go", "tool", "pprof", *options, path], {"TZ": "UTC"}))
    assert [line for line in result.stderr.splitlines() if "as range, not regexp" not in line] == []
    return result.stdout


def samples_of(recording, *options):
    text = pprof(export(recording, "pprof", *options), "-raw")
    listing, _, locations = text.partition("\nLocations\n")
    names = dict(re.findall(r"^ *(\d+): 0x0 M=1 (.*) \S*:\d+ s=0\(\)$", locations, re.M))
    return [
        Sample(
            [int(value) for value in values.split()],
            [names[number] for number in numbers.split()],
            dict(re.findall(r"(\w+):\[(.*)\]", labels)),
        )
        for values, numbers, labels in re.findall(
            r"^([ \d]+):(.*)((?:\n +\w+:\[.*)+)", listing, re.M
        )
    ]


def sum_of(samples):
    return [sum(sample.values[i] for sample in samples) for i in range(len(TOTALS))]


def totals_of(recording, *options):
    totals = recording.report(*options)["totals"]
    return [totals[name] for name in TOTALS]


def by_site(samples):
    sites = {sample.labels["site"] for sample in samples if "site" in sample.labels}
    return {site: sum_of([s for s in samples if s.labels.get("site") == site]) for site in sites}


def test_the_leak_is_found_by_top_traces_and_list():
    path = export(profiles.leak(), "pprof")
    top = pprof(path, "-top", "-cum")
    assert re.search(r" 300 +\S+%  OrderFilter.Matches\n", top), top
    assert re.search(r"^ +320 .*%  \[made by expression trees\]\n", top, re.M), top
    assert "lambda_method" not in top
    traces = pprof(path, "-traces")
    assert re.search(r"OrderFilter.Matches\n +Leak.Main\n", traces)
    assert re.search(r"\[in Leak\]\n +\[ordinary methods\]\n", traces)
    assert re.search(r" 300 +22: .*filter.Compile\(\)", pprof(path, "-list", "OrderFilter.Matches"))


def test_measures_start_and_duration():
    path = export(profiles.leak(), "pprof", "--since", "10ms", "--until", "35ms")
    raw = pprof(path, "-raw")
    assert "compilations/count[dflt] jit_time/nanoseconds code_bytes/bytes live_bytes/bytes" in raw
    assert "\nDuration: 25ms\n" in raw
    start = datetime.datetime.fromisoformat(re.search(r"Time: (\S+ [\d:]+)", raw)[1] + "+00:00")
    assert 0 <= profiles.leak().segments()[0].stat().st_mtime - start.timestamp() + 1 < 120


def test_totals_are_the_reports_for_any_selection():
    case = profiles.long_run()
    # The cuts lie between the making and the freeing of some code.
    freed = [row for row in case.rows if row["freed_ns"]]
    since, until = (f"{freed[len(freed) * n // 3]['start_ns'] // 1000}us" for n in (1, 2))
    for options in ([], ["--since", since], ["--until", until]):
        assert sum_of(samples_of(case, *options)) == totals_of(case, *options), options


@pytest.mark.parametrize("lost", [slice(0, -2), slice(3, -3)], ids=["oldest", "middle"])
def test_dropped_segments_cost_neither_totals_nor_sites(lost):
    whole = profiles.long_run()
    samples = samples_of(profiles.without_segments(whole, lost))
    assert sum_of(samples) == totals_of(whole)
    assert by_site(samples) == by_site(samples_of(whole)) != {}
    if lost.start == 0:
        assert only(s for s in samples if s.frames == ["[dropped rows]"]).values[0] > 0


def test_each_process_has_its_label():
    case = profiles.two_processes()
    samples = samples_of(case)
    path = export(case, "pprof")
    for process, leaked in zip(case.summary["processes"], (30, 40), strict=True):
        pid = str(process["pid"])
        own = [sample for sample in samples if sample.labels["pid"] == pid]
        assert sum_of(own) == totals_of(case, "--pid", pid)
        top = pprof(path, "-top", f"-tagfocus=pid={pid}")
        assert re.search(rf" {leaked} +\S+%  OrderFilter.Matches\n", top), top


def test_awkward_names_stay_text_and_strings_stay_out():
    case = profiles.profiled()
    samples = samples_of(case)
    assert sum_of(samples) == totals_of(case)
    path = export(case, "pprof")
    shown = {line.strip() for line in pprof(path, "-traces").split("\n")}
    assert shown >= {*profiles.AWKWARD_FRAMES, profiles.AWKWARD_SITE}
    assert profiles.site_name("awkward", profiles.AWKWARD_SITE) in by_site(samples)
