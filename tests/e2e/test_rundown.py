"""The runtime's list of dynamic methods, against its perf map."""

import pytest

from support.oracle import Oracle
from support.cli import record
from support.targets import ask_runtime, resident


def rundown(process):
    return [line.split("\t") for line in ask_runtime(process.pid, "rundown").stdout.splitlines()]


@pytest.mark.parametrize("count", [3000, pytest.param(120_000, marks=pytest.mark.full)])
def test_every_dynamic_method_is_listed(runtime, tmp_path, count):
    with resident(runtime, Oracle(tmp_path).env, args=[count]) as process:
        rows = rundown(process)
        lines = (tmp_path / f"perf-{process.pid}.map").read_text().splitlines()
    theirs = [
        (int(line.split()[0], 16), int(line.split()[1], 16), line.split("::")[1].split("(")[0])
        for line in lines
        if " dynamicClass::" in line or " ILStubClass::" in line
        if not line.split()[2].startswith("stub")
    ]
    ours = [(int(address, 16), int(size, 16), name) for address, size, name, _ in rows]
    assert sum(name.startswith("kept_") for *_, name in ours) == count
    assert any(name.startswith("IL_STUB_") for *_, name in ours)
    assert sorted(ours) == sorted(theirs)


@pytest.mark.full
def test_sessions_do_not_pile_up(runtime):
    with resident(runtime) as process:
        first = rundown(process)
        for _ in range(65):  # one more than a runtime can have at a time
            assert rundown(process) == first


def test_signatures_read_as_those_recorded_from_launch(runtime):
    with resident(runtime) as process:
        ours = {name: signature for *_, name, signature in rundown(process)}
    theirs = {row["name"]: row["signature"] for row in record(runtime, "Resident").methods()}
    for name in ("shape_0", "shape_1", "shape_2"):
        assert ours[name] == theirs[name]
    # The runtime gives only an address for a type without a keyword.
    assert ours["shape_3"] == theirs["shape_3"].replace("decimal", "?")
    assert ours["shape_4"] == theirs["shape_4"].replace("System.Guid", "?")
    assert ours["shape_5"] == theirs["shape_5"].replace("System.Uri", "?")
    assert ours["shape_6"] == "(?<string, ?<?>>, ?<int>, ?<char>): ?<int>"
