"""Segments and process folders that someone copied into a recording are ignored, and named."""

import json
import shutil
import signal

import pytest

from support import cli, dotnet
from support.cases import shared
from support.process import finish, read_line, start, wait_until
from support.targets import resident

READERS = (
    ["report"],
    ["methods", "--json"],
    ["audit"],
    ["audit", "--follow"],
    ["export", "--format", "csv"],
    ["show", "lambda_method1"],
)


@shared
def recorded(name):
    return cli.record(dotnet.runtime(10), name, [3])


def other_segment():
    return cli.only(recorded("Leak").segments())


def copy_segment(folder):
    shutil.copy(folder / "00000001.seg", folder / "00000002.seg")
    return "00000002.seg"


def add_foreign_segment(folder):
    shutil.copy(other_segment(), folder / "00000007.seg")
    return "00000007.seg"


def copy_folder_as_another_process(folder):
    # An earlier start would move every id and time, if the copy counted.
    name = f"1-{int(folder.name.partition('-')[2]) - 10**9}"
    return shutil.copytree(folder, folder.with_name(name)).name


def copy_folder_as_a_backup(folder):
    return shutil.copytree(folder, folder.with_name(f"{folder.name} (copy)")).name


@pytest.fixture
def copy(tmp_path):
    return cli.Recording(shutil.copytree(recorded("Churn").path, tmp_path / "copy"))


def read(recording, command):
    return cli.jitledger(command[0], recording.path, *command[1:], expect=None)


@pytest.mark.parametrize(
    "add",
    [copy_segment, add_foreign_segment, copy_folder_as_another_process, copy_folder_as_a_backup],
)
def test_every_reader_ignores_it_and_says_so(copy, add):
    readers = [command for command in READERS if add is copy_segment or "--follow" not in command]
    before = [read(copy, command) for command in readers]
    name = add(cli.only(copy.segments()).parent)
    for command, clean in zip(readers, before):
        result = read(copy, command)
        assert (result.returncode, result.stdout) == (clean.returncode, clean.stdout), command
        assert result.returncode == 0 and result.stderr.count(name) == 1, command
    cli.jitledger("report", copy.path, "--fail-on", "failed", expect=0)


def test_renamed_folder_is_read_as_the_process_that_it_holds(copy):
    before = copy.methods()
    folder = cli.only(copy.segments()).parent
    renamed = folder.rename(folder.with_name(f"1-{10**18}"))
    assert copy.methods() == before == cli.Recording(renamed).methods()


@pytest.mark.parametrize("has_seal", [True, False])
def test_process_that_was_overwritten_by_another_fails_the_gate(copy, has_seal):
    segment = cli.only(copy.segments())
    shutil.copytree(recorded("Leak").path, copy.path, dirs_exist_ok=True)
    shutil.copy(other_segment(), segment)
    if not has_seal:
        segment.with_name("seal").unlink()
    assert copy.report()["totals"] == recorded("Leak").report()["totals"]
    cli.jitledger("report", copy.path, "--fail-on", "failed", expect=1)


def test_follower_reads_on_past_a_stray(tmp_path):
    recording = cli.Recording(tmp_path / "rec")
    env = json.loads(cli.jitledger("env", "-o", recording.path, "--json").stdout)
    command = [cli.JITLEDGER, "export", recording.path, "--format", "clickhouse", "--follow"]
    rows = tmp_path / "rows"
    with resident(dotnet.runtime(10), env):
        folder = cli.only(recording.segments()).parent
        names = add_foreign_segment(folder), copy_folder_as_a_backup(folder)
        # The stray must not hide that the process runs.
        cli.jitledger("report", recording.path, "--fail-on", "failed", expect=0)
        with start([*command, "-o", rows]) as follower:
            wait_until(lambda: rows.exists() and "shape_7" in rows.read_text(), "the rows")
            follower.send_signal(signal.SIGINT)
            result = finish(follower)
    assert [result.stderr.count(name) for name in names] == [1, 1]
    assert "lambda_method" not in rows.read_text()


def test_top_ignores_a_stray(tmp_path):
    recording = cli.Recording(tmp_path / "rec")
    stray = other_segment()
    with resident(dotnet.runtime(10)) as target:
        options = ["--json", "--interval", "200ms", "-o", recording.path]
        with start([cli.JITLEDGER, "top", target.pid, *options]) as top:
            read_line(top.stdout)
            shutil.copy(stray, cli.only(recording.segments()).with_name("00000007.seg"))
            wait_until(lambda: "00000007.seg" in read_line(top.stdout), "the warning")
            assert "OrderFilter" not in read_line(top.stdout)
            top.send_signal(signal.SIGINT)
            finish(top)
