"""Finding processes: `ps`, and what TARGET may be."""

import os
import shutil
import socket
import uuid
from pathlib import Path

import pytest

from support import dotnet
from support.cli import JITLEDGER, jitledger, only
from support.process import expect_exit, run, start, wait_until
from support.targets import AGENT, AGENT_ID, ask_runtime, child_of, doctor, listed, open_folder
from support.targets import resident, started, unshared


def renamed(folder, name):
    """Resident.dll under a name that no other process has."""
    original = dotnet.build_program("Resident")
    shutil.copy(original.with_suffix(".runtimeconfig.json"), folder / f"{name}.runtimeconfig.json")
    return Path(shutil.copy(original, folder / f"{name}.dll"))


def unique_name():
    return "App" + uuid.uuid4().hex[:8]


def test_process_is_listed_without_being_contacted(runtime, tmp_path):
    with resident(runtime) as process:
        assert listed(process.pid) == {
            "pid": process.pid,
            "name": "Resident",
            "user": run(["id", "-un"]).stdout.strip(),
            "runtime": runtime.framework_dir.name,
            "command": " ".join(runtime.command("Resident")),
            "libc": "glibc",
            "architecture": "x64",
            "agent": None,
            "attachable": True,
            "reason": None,
        }
        trace = tmp_path / "trace"
        table = expect_exit(run(["strace", "-o", trace, "-e", "connect,openat", JITLEDGER, "ps"]))
    row = only(line for line in table.stdout.splitlines() if line.split()[:1] == [str(process.pid)])
    assert row.split()[3:6] == [runtime.framework_dir.name, "-", "yes"]
    calls = trace.read_text().splitlines()
    assert any(f"/proc/{process.pid}" in call for call in calls)
    assert [call for call in calls if call.startswith("connect") and "nscd" not in call] == []


def test_agent_state(runtime, tmp_path):
    with resident(runtime) as process:
        assert ask_runtime(process.pid, "attach", AGENT_ID, AGENT).stdout == "0x00000000\n"
        assert listed(process.pid)["agent"] == "idle"
    with resident(runtime, before=[JITLEDGER, "run", "-o", tmp_path / "rec", "--"]) as launcher:
        children = Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children").read_text().split()
        row = only(filter(None, (listed(int(pid)) for pid in children)))
        assert (row["agent"], row["attachable"]) == ("recording", True)
        assert listed(launcher.pid) is None
        assert f"child {row['pid']}" in doctor(launcher.pid, expect=1)["runtime"]["remedy"]


@pytest.mark.full
@pytest.mark.parametrize("single_file", [False, True], ids=["self-contained", "single-file"])
def test_app_with_its_own_runtime(runtime, single_file):
    options = *dotnet.bundling(runtime), f"-p:PublishSingleFile={single_file}"
    with started([dotnet.build_project("Waiting", *options, publish=True) / "Waiting"]) as process:
        row = listed(process.pid)
        assert (row["name"], row["attachable"]) == ("Waiting", True)
        assert row["runtime"].startswith(f"{runtime.major}.")
        assert doctor(process.pid)["answer"]["cause"].endswith(f"on .NET {row['runtime']}")


def test_version_of_a_runtime_outside_the_usual_folders(runtime, tmp_path):
    # The host resolves links, so the mapped path says nothing of the version.
    root = tmp_path / "root"
    shutil.copytree(runtime.dotnet.parent / "host", root / "host")
    host = shutil.copy(runtime.dotnet, root)
    framework = root / runtime.framework_dir.relative_to(runtime.dotnet.parent)
    framework.parent.mkdir(parents=True)
    (tmp_path / "plain").mkdir()
    framework.symlink_to(tmp_path / "plain")
    mount = unshared(f"mount --bind '{runtime.framework_dir}' '{tmp_path}/plain'")
    with started([*mount, host, dotnet.build_program("Resident")]) as process:
        assert "/plain/libcoreclr.so" in Path(f"/proc/{process.pid}/maps").read_text()
        assert listed(process.pid)["runtime"] == runtime.framework_dir.name


def test_names(tmp_path):
    name = unique_name()
    command = dotnet.runtime(10).command(renamed(tmp_path, name))
    with started([JITLEDGER, "run", "-o", tmp_path / "rec", "--", *command]):
        answers = {jitledger("doctor", word).stdout for word in (name, name.lower(), f"{name}.dll")}
        assert f"({name})" in only(answers)
        with started(command) as second:
            message = jitledger("doctor", name, expect=2).stderr
            assert "2 processes" in message and f"{second.pid}  {command[0]}" in message
    assert "no process is named" in jitledger("doctor", name, expect=2).stderr


def test_names_stay_text(tmp_path):
    name = unique_name() + "\x1b[2J"
    with started(dotnet.runtime(10).command(renamed(tmp_path, name), ["0", "a\nb"])) as process:
        assert listed(process.pid)["name"] == name
        assert listed(process.pid)["command"].endswith("a\nb")
        assert "\x1b" not in jitledger("ps").stdout + jitledger("doctor", process.pid).stdout


def test_thread_and_zombie_are_not_targets():
    with resident(dotnet.runtime(10)) as process:
        thread = max(set(map(int, os.listdir(f"/proc/{process.pid}/task"))) - {process.pid})
        assert f"thread of process {process.pid}" in jitledger("doctor", thread, expect=2).stderr
    with start(["true"]) as zombie:
        wait_until(lambda: ") Z" in Path(f"/proc/{zombie.pid}/stat").read_text(), "its end")
        assert "has ended" in jitledger("doctor", zombie.pid, expect=2).stderr


@pytest.mark.parametrize(
    "words",
    [["doctor", "0"], ["doctor", "9" * 30], ["doctor", ""], ["doctor", "a", "b"], ["ps", "a"]],
)
def test_wrong_usage(words):
    result = jitledger(*words, expect=2)
    assert result.stdout == "" and result.stderr.startswith("jitledger: ")


def test_containers_that_share_a_folder_and_a_pid(runtime):
    contained = unshared("", "--pid", "--fork", "--mount-proc")
    with open_folder() as folder, socket.socket(socket.AF_UNIX) as bystander:
        bystander.bind(str(folder / "dotnet-diagnostic-1-99999999999-socket"))
        bystander.listen()
        (folder / "dotnet-diagnostic-1-1-socket").touch()
        env = {"TMPDIR": folder}
        with resident(runtime, env, contained, [1]) as a, resident(
            runtime, env, contained, [2]
        ) as b:
            assert len(list(folder.glob("dotnet-diagnostic-1-*"))) == 4
            for count, process in enumerate((a, b), 1):
                assert ask_runtime(child_of(process), "rundown").stdout.count("kept_") == count
        bystander.setblocking(False)
        with pytest.raises(BlockingIOError):
            bystander.accept()


def test_links_resolve_within_the_root_of_the_target(runtime):
    with open_folder() as folder:
        script = (
            f"mount -t tmpfs none {folder}; mkdir {folder}/real; ln -s {folder}/real {folder}/t"
        )
        with resident(runtime, {"TMPDIR": folder / "t"}, unshared(script)) as process:
            assert list(folder.iterdir()) == []
            assert "Resident" in doctor(process.pid)["answer"]["cause"]


def test_relative_tmpdir(runtime, tmp_path):
    (tmp_path / "here").mkdir()
    with resident(runtime, {"TMPDIR": "here"}, cwd=tmp_path) as process:
        checks = doctor(process.pid)
        assert str(tmp_path / "here") in checks["diagnostics-socket"]["cause"] and checks["answer"]


@pytest.mark.parametrize("by_link", [False, True], ids=["listener", "link"])
def test_socket_that_is_not_the_runtimes_gets_no_request(by_link):
    with open_folder() as folder, resident(dotnet.runtime(10), {"TMPDIR": folder}) as process:
        path = only(folder.glob("dotnet-diagnostic-*"))
        path.unlink()
        with socket.socket(socket.AF_UNIX) as other:
            other.bind(str(folder / "other" if by_link else path))
            other.listen()
            other.setblocking(False)
            if by_link:
                path.symlink_to(folder / "other")
            message = ask_runtime(process.pid, "rundown", expect=1).stderr
            if by_link:
                assert "non-socket" in message
                with pytest.raises(BlockingIOError):
                    other.accept()
            else:
                assert "another process listens" in message
                with other.accept()[0] as connection:
                    assert connection.recv(1) == b""
