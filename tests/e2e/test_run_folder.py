"""Where `run` records, and what it refuses to touch."""

import contextlib
import re
import stat
from datetime import datetime, timedelta, timezone

import pytest

from support.cli import Recording, jitledger, named, only, record, record_command, recording


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_default_name_is_the_time_and_never_a_taken_one(runtime, tmp_path):
    now = datetime.now(timezone.utc)
    times = [now + timedelta(seconds=second) for second in range(-1, 130)]
    taken = {tmp_path / time.strftime("jitledger-%Y%m%d-%H%M%S") for time in times}
    for folder in taken:
        folder.mkdir()
    result = jitledger("run", "--", *runtime.command("Hello"), cwd=tmp_path, env={"TZ": "UTC"})
    made = only(set(tmp_path.iterdir()) - taken)
    assert re.fullmatch(r"jitledger-\d{8}-\d{6}-2", made.name) and made.name in result.stderr
    assert named(Recording(made).methods(), "Hello.Main")


def test_recording_is_private_and_its_parents_are_made(runtime, tmp_path):
    done = record(runtime, "Hello", path=tmp_path / "a/b/rec", umask=0)
    assert done.segments()
    for path in [done.path, *done.path.rglob("*")]:
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600), path


def test_relative_folder_holds_when_the_program_moves(runtime, tmp_path):
    command = ["sh", "-c", 'cd / && exec "$@"', "sh", *runtime.command("Hello")]
    jitledger("run", "-o", "./rec/", "--", *command, cwd=tmp_path)
    assert named(Recording(tmp_path / "rec").methods(), "Hello.Main")


def test_earlier_recording_is_never_overwritten(runtime, tmp_path):
    record(runtime, "Hello", path=tmp_path)
    before = snapshot(tmp_path)
    second = record(runtime, "Hello", path=tmp_path, expect=2)
    assert second.stdout == "" and "already holds a recording" in second.stderr
    assert snapshot(tmp_path) == before


def test_of_simultaneous_runs_one_gets_the_folder(tmp_path):
    command = ["sh", "-c", "echo started; read line"]
    with contextlib.ExitStack() as stack:
        runs = [stack.enter_context(recording(command, path=tmp_path / "rec")) for _ in range(6)]
        assert sorted(live.process.stdout.readline() for live in runs) == [""] * 5 + ["started\n"]
        codes = [live.finish("go\n", expect=None).returncode for live in runs]
    assert sorted(codes) == [0] + [2] * 5


@pytest.mark.parametrize(
    "name, complaint",
    [(".", "is not empty"), ("notes", "file is in the way"), ("notes/rec", "file is in the way")],
)
def test_other_peoples_files_are_refused(tmp_path, name, complaint):
    (tmp_path / "notes").write_text("mine")
    refused = record_command(["echo", "ran"], path=tmp_path / name, expect=2)
    assert refused.stdout == "" and complaint in refused.stderr
    assert snapshot(tmp_path) == {tmp_path / "notes": b"mine"}


def test_folder_that_cannot_be_made_leaves_no_parents(tmp_path):
    refused = record_command(["echo", "ran"], path=tmp_path / "new" / ("x" * 300), expect=2)
    assert refused.stdout == "" and "too long" in refused.stderr
    assert snapshot(tmp_path) == {}


@pytest.mark.parametrize("command, code", [("true", 0), ("no-such-command", 127)])
def test_empty_recording_goes_and_what_was_there_stays(tmp_path, command, code):
    (tmp_path / "mine").mkdir()
    for name in ("mine", "mine/a/b/rec"):
        record_command([command], path=tmp_path / name, expect=code)
        assert snapshot(tmp_path) == {tmp_path / "mine": False}


def test_file_that_the_program_put_there_stays(tmp_path):
    record_command(["sh", "-c", 'echo kept > "$JITLEDGER_DIR/note"'], path=tmp_path / "rec")
    assert (tmp_path / "rec/note").read_text() == "kept\n"
