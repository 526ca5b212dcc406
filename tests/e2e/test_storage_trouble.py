"""When the recording cannot be written the program runs on, and the loss is reported."""

import os
import shutil

import pytest

from support import cli, steps
from support.oracle import NO_BACKGROUND_JIT
from support.process import expect_exit, run

# $1 is the disk's folder, $2 where to copy it in the end, and the rest the command.
ON_SMALL_DISK = """
disk=$1 copy=$2; shift 2
mount -t tmpfs -o size=256k tmpfs "$disk" || exit 90
"$@"; code=$?
cp -r "$disk" "$copy" || exit 91
exit $code
"""


def env_of(runtime):
    return runtime.env | NO_BACKGROUND_JIT


def check_loss(recording, report, cause=None):
    """What was recorded and what was lost add up to JitInfo's count."""
    totals = report["totals"]
    assert totals["compilations"] + totals["lost"] == steps.last_count(recording.stdout)
    if cause:
        assert totals["lost"] > 0
        assert any(word in " ".join(report["warnings"]).lower() for word in cause)


def record_on_small_disk(runtime, tmp_path, script, filler_bytes):
    """Records onto a 256 KB disk, on which the file `filler` appears before the runtime starts."""
    disk, copy = tmp_path / "disk", tmp_path / "copy"
    disk.mkdir()
    command = ["unshare", "-m" if os.geteuid() == 0 else "-rm", "sh", "-c", ON_SMALL_DISK, "sh"]
    command += [disk, copy, cli.JITLEDGER, "run", "--json", "-o", disk / "recording", "--"]
    command += ["sh", "-c", f'head -c {filler_bytes} /dev/zero >"$0"; exec "$@"', disk / "filler"]
    result = expect_exit(run(command + runtime.command("Steps"), env_of(runtime), script))
    return cli.Recording(copy / "recording", result)


def test_disk_fills_up(runtime, tmp_path):
    recording = record_on_small_disk(runtime, tmp_path, steps.script(("compile", 2000)), 200_000)

    for report in (recording.run_report(), recording.report()):
        check_loss(recording, report, ["space", "full"])
    numbers = steps.numbers(recording.methods())
    assert 0 < len(numbers) < 2000 and numbers[:100] == list(range(100))


def test_disk_is_full_from_the_start(runtime, tmp_path):
    recording = record_on_small_disk(runtime, tmp_path, steps.script(("compile", 100)), 300_000)
    check_loss(recording, recording.run_report(), ["space", "full"])


def test_accounts_add_up_when_space_returns(runtime, tmp_path):
    filler = tmp_path / "disk" / "filler"
    script = steps.script(("compile", 1000), ("delete", filler), ("compile", 1000))
    recording = record_on_small_disk(runtime, tmp_path, script, 220_000)

    check_loss(recording, recording.report(), ["space", "full"])
    rows = [row for row in recording.methods("--stacks") if row["name"].startswith("step_")]
    assert all(row["module"] and row["il_hex"] and row["jit_stack"] for row in rows)


def test_unwritable_folder(runtime, tmp_path):
    path = tmp_path / "recording"
    # Without its capabilities root obeys permissions too, and can still read this checkout.
    demoted = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    command = ["sh", "-c", 'chmod 500 "$0" && exec "$@"', path, *demoted]
    recording = cli.record_command(
        command + runtime.command("Steps"),
        ["--json"],
        env_of(runtime),
        path=path,
        input=steps.script(("compile", 100)),
    )

    assert recording.segments() == []
    check_loss(recording, recording.run_report(), ["permission"])


def test_folder_deleted_while_recording(runtime):
    with cli.recording(runtime.command("Steps"), env=env_of(runtime)) as recording:
        steps.take(recording)
        before = steps.take(recording, "compile", 100)
        shutil.rmtree(recording.path)
        assert steps.take(recording, "compile", 2000) >= before + 2000
        recording.finish()

    assert "deleted" in recording.stderr
    assert recording.segments() == []


def record_with_file_size_limit(runtime, limit):
    # With W^X on, the runtime itself cannot start under such a limit.
    env = env_of(runtime) | {"DOTNET_EnableWriteXorExecute": "0"}
    command = ["prlimit", f"--fsize={limit}", *runtime.command("Steps")]
    return cli.record_command(command, ["--json"], env, input=steps.script(("compile", 1000)))


def test_segments_stay_under_the_file_size_limit(runtime):
    recording = record_with_file_size_limit(runtime, 16384)

    assert steps.numbers(recording.methods()) == list(range(1000))
    assert len(recording.segments()) > 1
    check_loss(recording, recording.report())


@pytest.mark.parametrize("limit", [0, 100])
def test_file_size_limit_too_low_for_any_segment(runtime, limit):
    recording = record_with_file_size_limit(runtime, limit)
    check_loss(recording, recording.run_report(), ["large", "size"])


@pytest.mark.parametrize("act", ["close", "reuse"])
def test_program_takes_the_agents_descriptors(runtime, tmp_path, act):
    path, own = tmp_path / "recording", tmp_path / "own"
    own.mkdir()
    script = steps.script(("compile", 100), (act, path, own), ("compile", 1000), ("write",))
    env = NO_BACKGROUND_JIT | {"JITLEDGER_SEGMENT_BYTES": 16384}
    recording = cli.record(runtime, "Steps", options=["--json"], env=env, path=path, input=script)

    files = {file.name: file.read_bytes() for file in own.rglob("*") if file.is_file()}
    assert set(files.values()) == ({b"mine"} if act == "reuse" else set())
    assert list(own.glob("*/*")) == []
    check_loss(recording, recording.run_report())
