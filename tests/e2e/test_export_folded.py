"""`export --format folded`, as speedscope reads it."""

import pytest

from support import profiles
from support.cli import only
from support.profiles import export, speedscope


def calls_of(path):
    return only(speedscope(path))["calls"]


def weight_of(calls, frame):
    return sum(call["total"] for call in calls if call["stack"][-1] == frame)


@pytest.mark.parametrize(
    "weight, total",
    [
        ("count", "compilations"),
        ("time", "jit_ns"),
        ("bytes", "code_bytes"),
        ("live-bytes", "live_code_bytes"),
    ],
)
def test_each_weight_adds_up_to_the_reports(weight, total):
    case = profiles.long_run()
    calls = calls_of(export(case, "folded", "--weight", weight))
    assert sum(call["own"] for call in calls) == case.summary["totals"][total]


def test_stacks_run_from_main_to_the_generator():
    calls = calls_of(export(profiles.leak(), "folded"))
    assert weight_of(calls, "OrderFilter.Matches (Leak.cs:22)") == 300
    assert weight_of(calls, "PriceRules.Get (Leak.cs:37)") == 20
    stack = only(call for call in calls if call["own"] == 300)["stack"]
    assert stack[:2] == ["Leak.Main (Leak.cs:50)", "OrderFilter.Matches (Leak.cs:22)"]
    assert stack[-1] == "[made by expression trees]"
    ours = [row for row in profiles.leak().rows if row["module"] == "Leak"]
    ordinary = only(call for call in calls if call["stack"] == ["[ordinary methods]", "[in Leak]"])
    assert ordinary["own"] == len(ours)


def test_awkward_names_break_neither_a_line_nor_a_frame():
    case = profiles.profiled()
    path = export(case, "folded")
    calls = calls_of(path)
    assert sum(call["own"] for call in calls) == case.summary["totals"]["compilations"]
    site = profiles.site_name("awkward", profiles.AWKWARD_SITE)
    for name in [*profiles.AWKWARD_FRAMES, site]:
        assert weight_of(calls, name.replace(";", "\\x3b")) == 1, name
