"""What becomes of the file when an export or a page succeeds, fails or is interrupted."""

import os
import resource
import signal

import pytest

from support import dotnet
from support.cli import JITLEDGER, jitledger, json_lines, record
from support.process import expect_exit, finish, run, start, wait_until

FORMATS = ["jsonl", "csv", "sqlite", "pprof", "folded", "chrome", "perfmap", "clickhouse", "html"]
OLDER = b"an older export"


@pytest.fixture(scope="module")
def recording():
    return record(dotnet.runtime(9), "Hostile").path


def command(recording, form, path):
    if form == "html":
        return ["report", recording, "--html", path]
    return ["export", recording, "--format", form, "-o", path]


def with_faults(words, *faults):
    injections = [f"-einject={fault}" for fault in faults]
    return run(["strace", "-o", "/dev/null", *injections, JITLEDGER, *words])


@pytest.fixture
def older(tmp_path):
    (tmp_path / "out").write_bytes(OLDER)
    return tmp_path / "out"


def is_untouched(older):
    return older.read_bytes() == OLDER and os.listdir(older.parent) == [older.name]


@pytest.mark.parametrize("form", FORMATS)
def test_an_older_file_outlasts_every_failure(recording, older, form):
    words = command(recording, form, older)
    killed = with_faults(words, "write:signal=KILL:when=1")
    assert killed.returncode == -signal.SIGKILL and is_untouched(older)

    for fault in ("write:error=ENOSPC:when=1", "fsync:error=ENOSPC", "rename:error=ENOSPC"):
        full = with_faults(words, fault)
        assert full.returncode == 2 and is_untouched(older)
        assert f"cannot write {older}: No space left on device" in full.stderr

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    assert "File too large" in jitledger(*words, expect=2, preexec_fn=limit).stderr
    assert "no process 1" in jitledger(*words, "--pid", "1", expect=2).stderr
    assert is_untouched(older)

    jitledger(*words)
    contents = older.read_bytes()
    assert contents != OLDER and os.listdir(older.parent) == [older.name]


@pytest.mark.parametrize("name", ["INT", "TERM", "HUP"])
def test_a_draft_that_needs_a_name_is_removed_on_a_signal(recording, older, name):
    without_proc = "access:error=ENOENT"
    words = command(recording, "csv", older)
    ended = with_faults(words, without_proc, f"write:signal={name}:when=1")
    assert ended.returncode == -signal.Signals[f"SIG{name}"] and is_untouched(older)
    assert with_faults(words, without_proc).returncode == 0
    assert older.read_text().startswith("id,pid,name,")


def test_a_link_stays_a_link_and_a_device_a_device(recording, older):
    link = older.parent / "link"
    link.symlink_to(older)
    older.chmod(0o640)
    jitledger(*command(recording, "csv", link))
    assert link.is_symlink() and older.stat().st_mode & 0o777 == 0o640
    assert older.read_text() == jitledger(*command(recording, "csv", "-")).stdout
    assert "No space" in jitledger(*command(recording, "csv", "/dev/full"), expect=2).stderr


def test_a_follower_adds_whole_rows_to_its_file(recording, older):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    words = [*command(recording, "clickhouse", older), "--follow"]
    assert "File too large" in jitledger(*words, expect=2, preexec_fn=limit).stderr
    assert is_untouched(older)
    with start([JITLEDGER, *words]) as follower:
        wait_until(lambda: older.read_bytes() != OLDER, "rows")
        follower.send_signal(signal.SIGINT)
        expect_exit(finish(follower))
    assert json_lines(older.read_bytes().removeprefix(OLDER).decode())


def test_the_recording_cannot_be_overwritten(recording):
    segment = next(recording.glob("*/*.seg"))
    before = segment.read_bytes()
    refusal = jitledger(*command(recording, "csv", segment), expect=2)
    assert "part of the recording" in refusal.stderr and segment.read_bytes() == before


@pytest.mark.parametrize(
    "options, message",
    [
        ("", "--format is missing"),
        ("--format xml", "jsonl, csv"),
        ("--format sqlite", "Give -o a file's name"),
        ("--format csv -o .", "Give the name of a file in it"),
        ("--format csv -o nowhere/out", "Create its folder first"),
        ("--format csv --follow", "only for --format clickhouse"),
        ("--format csv --label a=b", "only for --format clickhouse"),
        ("--format csv --weight time", "only for --format folded"),
        ("--format clickhouse --label orders", "NAME=VALUE"),
        ("--format clickhouse --label a=1 --label a=2", "given twice"),
    ],
)
def test_wrong_usage_names_the_remedy(recording, tmp_path, options, message):
    result = jitledger("export", recording, *options.split(), expect=2, cwd=tmp_path)
    assert message in result.stderr
    assert not result.stdout and not os.listdir(tmp_path)
