"""No gate passes on a recording that may hide a finding, and none fails a whole one."""

import json
import os
import shutil
import signal

import pytest

from support import cli, dotnet, segments
from support.cases import shared
from support.process import expect_exit, read_line, run
from support.targets import resident

LOSS, END = 11, 12
SMALL_SEGMENTS = {"JITLEDGER_SEGMENT_BYTES": 16384}


@shared
def whole():
    """Several segments, and no failed compilation."""
    return cli.record(dotnet.runtime(10), "Churn", [150], env=SMALL_SEGMENTS)


@pytest.fixture(params=["run", "env"])
def copy(request, tmp_path):
    """What `env` records differs from what `run` does in having no seal."""
    ignore = shutil.ignore_patterns("seal") if request.param == "env" else None
    recording = cli.Recording(shutil.copytree(whole().path, tmp_path / "copy", ignore=ignore))
    assert len(recording.segments()) >= 4
    return recording


def gate(recording, *options, expect):
    return cli.jitledger("report", recording.path, "--fail-on", "failed", *options, expect=expect)


def gaps(recording):
    result = cli.jitledger("audit", recording.path, "--json", expect=None)
    return [gap["kind"] for gap in json.loads(result.stdout)["gaps"]]


def keep_records(segment, count):
    """Cuts the segment exactly between two records."""
    content = segment.read_bytes()
    kept = b"".join(segments.frame(*record) for record in list(segments.read(content))[:count])
    assert content.startswith(segments.HEADER + kept) and count
    os.truncate(segment, len(segments.HEADER + kept))


def cut_before_the_end(files):
    kinds = [kind for kind, _ in segments.read(files[-1].read_bytes())]
    keep_records(files[-1], kinds.index(END))


def spoil(files):
    with files[1].open("r+b") as file:
        file.seek(files[1].stat().st_size // 2)
        file.write(b"\xff" * 40)


def lose_records(files):
    files[0].with_name("status").write_bytes(segments.frame(LOSS, [1, 5, 0, 28]).ljust(64, b"\0"))


HARMS = {
    "cut-in-a-record": lambda files: os.truncate(files[-1], files[-1].stat().st_size - 1),
    "cut-between-records": cut_before_the_end,
    "middle-cut-between-records": lambda files: keep_records(files[1], 30),
    "last-removed": lambda files: files[-1].unlink(),
    "last-emptied": lambda files: os.truncate(files[-1], 0),
    "last-overwritten-by-a-copy": lambda files: shutil.copy(files[0], files[-1]),
    "middle-removed": lambda files: files[1].unlink(),
    "spoilt": spoil,
    "lost-records": lose_records,
}


def test_whole_recording_passes(copy):
    assert gate(copy, expect=0).stderr == ""
    assert gaps(copy) == []


@pytest.mark.parametrize("harm", HARMS)
def test_harmed_recording_does_not_pass(copy, harm):
    HARMS[harm](copy.segments())
    for form in [], ["--json"]:
        assert "INCOMPLETE" in gate(copy, *form, expect=1).stderr
    assert gaps(copy)
    gate(copy, "--allow-gaps", expect=0)
    cli.jitledger("report", copy.path, expect=0)


@pytest.mark.parametrize("harm", ["cut-between-records", "last-removed"])
def test_diff_sees_a_cut_that_the_seal_shows(tmp_path, harm):
    cut = cli.Recording(shutil.copytree(whole().path, tmp_path / "cut"))
    HARMS[harm](cut.segments())
    result = cli.jitledger("diff", whole().path, cut.path, "--fail-on", "leak", "--json", expect=1)
    assert json.loads(result.stdout)["verdict"] == "incomplete"


def test_first_segment_removed_by_hand_does_not_pass(tmp_path):
    cut = cli.Recording(shutil.copytree(whole().path, tmp_path / "cut"))
    cut.segments()[0].unlink()
    assert "size cap did not drop" in gate(cut, expect=1).stderr


def test_empty_recording_and_empty_selection_do_not_pass(tmp_path):
    cli.jitledger("env", "-o", tmp_path / "empty")
    gate(cli.Recording(tmp_path / "empty"), "--allow-gaps", expect=2)
    assert "--since" in gate(whole(), "--since", "1h", expect=1).stderr


def test_size_cap_passes_unless_the_selection_needs_dropped_rows():
    capped = cli.record(dotnet.runtime(10), "Churn", [2500], ["--max-size", "1m"])
    assert capped.segments()[0].name != "00000001.seg"
    gate(capped, expect=0)
    assert "no rows left" in gate(capped, "--since", "1ms", expect=1).stderr


def test_running_and_then_killed_program_passes_until_it_is_cut():
    runtime = dotnet.runtime(10)
    with cli.recording(runtime.command("Resident", [20]), env=runtime.env) as recording:
        assert read_line(recording.process.stdout) == "ready"
        gate(recording, expect=0)
        os.kill(recording.report()["processes"][0]["pid"], signal.SIGKILL)
        recording.finish(expect=None)
    assert gate(recording, expect=0).stderr == ""
    assert gaps(recording) == []

    keep_records(cli.only(recording.segments()), -1)
    assert "cut off" in gate(recording, expect=1).stderr
    assert gaps(recording) == ["damaged"]


def test_nothing_tells_a_killed_service_from_a_cut_recording(tmp_path):
    recording = cli.Recording(tmp_path / "rec")
    env = json.loads(cli.jitledger("env", "-o", recording.path, "--json").stdout)
    runtime = dotnet.runtime(10)
    with resident(runtime, env) as process:
        gate(recording, expect=0)
        process.kill()
    assert "stop without an end" in gate(recording, expect=1).stderr
    assert gaps(recording) == ["no-end"]
    assert recording.report()["warnings"] == []


def test_attach_passes(tmp_path):
    recording = cli.Recording(tmp_path / "rec")
    with resident(dotnet.runtime(10)) as process:
        words = ["attach", process.pid, "--duration", "100ms", "-o", recording.path]
        expect_exit(run([cli.JITLEDGER, *words]))
    gate(recording, expect=0)
