"""A recursion that fits the stack without a probe fits it with one, and the result says how."""

import pytest

from support import probes
from support.cli import only
from support.probes import LEVELS, OPTIMISED, act, by_method

# The methods to probe, and whether they can go on counting.
SHAPES = {
    "Direct": (["Deep.Direct"], True),
    "Plain": (["Deep.Plain"], True),
    "Generic": (["Deep.Generic"], True),
    "Virtual": (["Link.Virtual"], True),
    "Delegate": (["Deep.Delegate"], True),
    "Apart": (["Deep.Left", "Deep.Right"], True),
    "Tail": (["Deep.Tail"], True),
    "MutualTail": (["Deep.Tick", "Deep.Tock"], False),
    "Mutual": (["Deep.Ping", "Deep.Pong"], False),
}
PERCENT_OF_STACK = 90
USUAL_LEVEL = "slow"

each_level = pytest.mark.parametrize(
    "level", [pytest.param(n, marks=() if n == USUAL_LEVEL else pytest.mark.full) for n in LEVELS]
)
each_tiering = pytest.mark.parametrize(
    "env",
    [
        pytest.param({}, id="tiered", marks=pytest.mark.full),
        pytest.param(OPTIMISED, id="optimised"),
    ],
)


def program():
    return probes.program("ProbeDeep")


def patterns():
    return [pattern for methods, _ in SHAPES.values() for pattern in methods]


def check_rows(result, depths, level):
    rows = {name.removesuffix("<T>"): row for name, row in by_method(result).items()}
    for shape, (methods, counts) in SHAPES.items():
        # The tree also probes the small method at that recursion's end, which it may have inlined.
        counts = counts and (level, shape) != ("tree", "Virtual")
        for row in (rows[method] for method in methods):
            if level == "count" and shape.endswith("Tail") and row["state"] == "applied":
                continue  # optimised counting leaves tail calls alone, so the stack need not grow
            if counts:
                assert (row["state"], row["timing"], row["total_ns"]) == ("applied", "none", None)
                assert any("recurses deeply" in note for note in row["notes"]), row
            else:
                assert row["state"] == "failed" and "deep recursion" in row["reason"], row
            assert row["slow_calls"] == []
        calls = depths[shape] + {"Direct": 2, "Virtual": 0}.get(shape, 1)
        assert not counts or sum(rows[method]["calls"] for method in methods) == calls, shape


def depths_of(stage):
    return {shape: int(stage.act("Filling", shape, PERCENT_OF_STACK)) for shape in SHAPES}


@each_level
@each_tiering
@pytest.mark.mostly_on(10)
def test_in_a_running_process(runtime, level, env):
    with probes.staged(runtime, program(), env) as stage:
        depths = depths_of(stage)
        with probes.probing(stage, *patterns(), *LEVELS[level]) as probing:
            for shape, depth in depths.items():
                assert stage.act("Run", shape, depth) == str(depth), shape
            check_rows(probing.end(), depths, level)


@each_level
@each_tiering
@pytest.mark.mostly_on(8)
def test_from_the_start(runtime, level, env):
    with probes.staged(runtime, program(), env) as stage:
        depths = depths_of(stage)
    acts = [act("Run", shape, depth) for shape, depth in depths.items()]
    recording = probes.record(runtime, program(), acts, patterns(), LEVELS[level], env)

    assert recording.stdout.split() == [str(depth) for depth in depths.values()]
    check_rows(recording.report(), depths, level)
    assert "(counted, not timed: deep recursion)" in recording.stderr


@each_level
@pytest.mark.mostly_on(9)
def test_tail_calls_that_tier_1_had_made(runtime, level):
    shapes, depth = ("Tail", "MutualTail", "TailToLeaf"), 5_000_000
    with probes.staged(runtime, program()) as stage:
        for shape in shapes:
            assert stage.act("Warm", shape) == "True"
        # TailToLeaf is compiled again only because it has inlined the leaf.
        beside = LEVELS["timed" if level == "tree" else level]  # a process has only one tree
        with probes.probing(stage, "Deep.Leaf", *beside) as outer:
            with probes.probing(stage, "Deep.Tail", "Deep.T?ck", *LEVELS[level]) as inner:
                assert [stage.act("Run", shape, depth) for shape in shapes] == [str(depth)] * 3
                inner.end()
            # While another probe remains, the methods do not get their first code back.
            assert [stage.act("Run", shape, depth) for shape in shapes] == [str(depth)] * 3
            assert only(outer.end()["probes"])["calls"] == 2


@pytest.mark.mostly_on(10)
def test_a_recursion_that_had_inlined_the_probed_method(runtime):
    with probes.staged(runtime, program(), OPTIMISED) as stage:
        depth = stage.act("Filling", "Leafy", PERCENT_OF_STACK)
        with probes.probing(stage, "Deep.Leaf") as probing:
            assert stage.act("Run", "Leafy", depth) == depth
            row = only(probing.end()["probes"])

    assert 0 < row["calls"] < int(depth)
    assert any("deep recursion" in note for note in row["notes"])


@pytest.mark.mostly_on(10)
def test_a_shallow_recursion_is_timed_in_a_small_frame(runtime):
    with probes.staged(runtime, program(), OPTIMISED) as stage:
        before = int(stage.act("Measure", "Direct"))
        with probes.probing(stage, "Deep.Direct", "--slower-than", "1s") as probing:
            added = (int(stage.act("Measure", "Direct")) - before) // 1000
            row = only(probing.end()["probes"])

    assert 0 < added <= 64
    probes.check_times(row)
