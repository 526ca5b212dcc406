"""A recording is cut into segments, each of which can be read without the others."""

import shutil

from support import cli
from support.oracle import record_exactly

SEGMENT_BYTES = 16384


def facts_of(rows):
    """Rows by id, without what depends on other segments."""
    return {row["id"]: row | {"freed_ns": None} for row in rows}


def test_each_segment_stands_alone(runtime, tmp_path):
    env = {"JITLEDGER_SEGMENT_BYTES": SEGMENT_BYTES}
    recording, _ = record_exactly(runtime, "Churn", [200], env=env)
    segments = recording.segments()
    assert len(segments) >= 5
    assert [int(segment.stem) for segment in segments] == list(range(1, len(segments) + 1))
    # One write can carry the frees of all 800 methods, and is never split.
    largest_write = 800 * 32
    assert max(segment.stat().st_size for segment in segments) < 2 * SEGMENT_BYTES + largest_write

    pieces = []
    for segment in segments:
        alone = cli.Recording(tmp_path / segment.stem)
        shutil.copytree(recording.path, alone.path, ignore=shutil.ignore_patterns("*.seg"))
        shutil.copy(segment, alone.path / segment.parent.name)
        pieces += alone.methods("--stacks")
        assert "Churn.dll" in cli.only(alone.report()["processes"])["command"][1]

    whole = recording.methods("--stacks")
    assert len(pieces) == len(whole)
    assert facts_of(pieces) == facts_of(whole)
