"""Whatever the shape of a method's IL, a probe counts it exactly and changes nothing."""

import pytest

from support import dotnet, probes
from support.probes import LEVELS, OPTIMISED, act, by_method, check_times, field

each_level = pytest.mark.parametrize("level", LEVELS)

# Calls and throws in one round of ProbeShapes.cs, where they are not 10 and 0.
UNUSUAL = {
    "Shapes.Flow.AlwaysThrows": (10, 10),
    "Shapes.Flow.Recursive": (55, 0),
    "Shapes.Flow.Switch": (10, 1),
    "Shapes.Flow.Handlers": (10, 2),
    "Shapes.Flow.Rethrows": (10, 5),
    "Shapes.Flow.Unwinds": (10, 1),
    "Shapes.Wide..ctor": (20, 0),
    "Shapes.Wide.get_Sum": (20, 0),
    "Shapes.Returns..cctor": (1, 0),
    "Shapes.Returns.Generic<T>": (30, 0),
    "Shapes.Holder<T>..ctor": (20, 0),
    "Shapes.Holder<T>.With<U>": (20, 0),
    "Shapes.Base..ctor": (20, 1),
    "Shapes.Base.Describe": (9, 0),
    "Shapes.Derived..ctor": (20, 1),
    "Shapes.Derived.Describe": (9, 0),
    "Shapes.Derived.get_Label": (9, 0),
    "Shapes.Derived.set_Label": (9, 0),
    "Shapes.Locked..ctor": (10, 0),
    "Shapes.Locked.Instance": (10, 1),
    "Shapes.Initialised..cctor": (1, 0),
    "Shapes.Broken..cctor": (1, 1),
}
SHAPES = 45

DEPTH = 1_000_000
WITH_TAIL_CALLS = {
    "Raw.Even": DEPTH // 2 + 1,
    "Raw.Odd": DEPTH // 2,
    "Raw.Narrow": DEPTH // 2 + 1,
    "Raw.Wide": DEPTH // 2,
    "Raw.Jumps": 3,
}
WITHOUT_TAIL_CALLS = {"Raw.Fault": (6, 2), "Raw.HandlerLast": (3, 0), "Raw.DeadCode": (3, 0)}


def check_figures(row, level, calls, throws):
    assert (row["state"], row["calls"]) == ("applied", calls), row
    if level == "count":
        assert (row["timing"], row["throws"], row["total_ns"]) == ("none", None, None), row
    else:
        assert (row["timing"], row["throws"]) == ("call", throws), row
        check_times(row)


@each_level
@pytest.mark.parametrize("env", [{}, OPTIMISED], ids=["tiered", "optimised"])
def test_what_csharp_compiles(runtime, level, env):
    dll = probes.program("ProbeShapes")
    # With the least threshold, the code that hands over a slow call runs in every shape.
    options = ("--slower-than", "1ns") if level == "slow" else LEVELS[level]
    recording = probes.record(runtime, dll, ["Round"], ["ProbeShapes!Shapes.*"], options, env)

    assert recording.stdout == probes.unprobed(runtime, dll, "Round")
    rows = by_method(recording.report())
    assert UNUSUAL.keys() - rows.keys() == set()
    assert len(rows) == SHAPES
    for name, row in rows.items():
        check_figures(row, level, *UNUSUAL.get(name, (10, 0)))
        assert bool(row["slow_calls"]) == (level == "slow"), row


@each_level
def test_tail_calls_and_other_hand_written_il(runtime, level, tmp_path):
    dll = dotnet.build_project("Probed") / "Probed.dll"
    args = ["il", tmp_path / "HandWritten.dll"]
    recording = probes.record(runtime, dll, args, ["HandWritten!*"], LEVELS[level])

    assert recording.stdout == "1 1\nthrew 12 3 0 12 3 threw 12 3 0 1 4 "
    rows = by_method(recording.report())
    for name, figures in WITHOUT_TAIL_CALLS.items():
        check_figures(rows.pop(name), level, *figures)
    assert field(rows, "calls") == WITH_TAIL_CALLS
    assert set(field(rows, "total_ns").values()) == {None}
    assert set(field(rows, "timing").values()) == {"none" if level == "count" else "tail-calls"}


@each_level
def test_stack_traces_keep_their_lines(runtime, level):
    dll = probes.program("ProbeShapes", debug=True)
    acts = [act("Trace", 0), act("Trace", 1)]
    recording = probes.record(runtime, dll, acts, ["Traced.*"], LEVELS[level])

    marks = ("// the call of Inner", "// the throw", "// the snapshot")
    call, throw, snapshot = (probes.line_of("ProbeShapes", mark) for mark in marks)
    assert recording.stdout == f"Inner:{throw} Outer:{call}\nInner:{snapshot} Outer:{call}\n"
    assert field(by_method(recording.report()), "calls") == {"Traced.Outer": 2, "Traced.Inner": 2}


@each_level
@pytest.mark.parametrize("env", [{}, OPTIMISED], ids=["tiered", "optimised"])
@pytest.mark.mostly_on(9)
def test_stack_traces_of_a_release_build_stay_as_they_were(runtime, level, env):
    dll = probes.program("ProbeShapes")
    acts = [act("Trace", 0), act("Trace", 1)]
    recording = probes.record(runtime, dll, acts, ["Traced.*"], LEVELS[level], env)

    assert recording.stdout == runtime.run(dll, acts, env).stdout
    assert f"Outer:{probes.line_of('ProbeShapes', '// the call of Inner')}" in recording.stdout
