"""`attach` without root, across namespaces, and between users."""

import contextlib
import dataclasses
import os
import shutil
from pathlib import Path

import pytest

from support import control, dotnet, service, steps
from support.cli import JITLEDGER, only
from support.process import expect_exit, finish, wait_until
from support.service import attached, leftovers, running_steps
from support.targets import NOBODY, as_user, child_of, install, open_folder, unshared
from support.targets import ran_as_root_elsewhere

IS_ROOT = os.geteuid() == 0
UNPRIVILEGED = as_user(NOBODY) if IS_ROOT else []
STRANGER = NOBODY - 1


def build_without_paths(name):
    """Nothing in the dll leads back to the folder where it was built."""
    flags = [f"-pathmap:{dotnet.CACHE.resolve()}=/nowhere"]
    return dotnet.build_source(name, dotnet.program_source(name), flags=flags)


@contextlib.contextmanager
def container(runtime, name, user):
    """Yields the arguments of `running` for a program in mount and pid namespaces of its own.

    Its /tmp is private and holds the only copy of its files. It cannot see jitledger's.
    """
    built = build_without_paths(name)
    with open_folder() as stage:
        inside = Path("/tmp") / f"{stage.name}-inside"
        staged = stage / inside.name
        script = f"""
            mount -t tmpfs none '{stage}'
            mkdir -p '{staged}/dotnet'
            mount --bind '{runtime.dotnet.parent}' '{staged}/dotnet'
            cp -r '{built.parent}' '{staged}/app'
            chmod -R a+rX '{staged}/app' && chmod a+rx '{staged}'
            mount -t tmpfs none '{JITLEDGER.parent}'
            mount --rbind '{stage}' /tmp
            cd /"""
        yield {
            "runtime": dataclasses.replace(runtime, dotnet=inside / "dotnet" / "dotnet"),
            "env": {"TMPDIR": None},
            "prefix": [*unshared(script, "--pid", "--fork", "--mount-proc"), *user],
            "program": inside / "app" / built.name,
        }


@contextlib.contextmanager
def shared_folder():
    """Yields a folder for every user, with a copy of jitledger: the checkout may be private."""
    with open_folder() as folder:
        folder.chmod(0o1777)
        yield folder, install(folder)


def find_verdicts(target, pid, **options):
    with target.load() as load:
        load.wait_for(5)
        with attached(pid, "--gc", "--json", **options) as attachment:
            load.wait_for(120)
            attachment.interrupt()
        load.wait_for(5)
    report = attachment.printed_report()
    assert service.verdicts(report) == service.right_verdicts()
    assert (only(report["processes"])["pid"], report["warnings"]) == (pid, [])
    return attachment


def test_as_a_user_who_is_not_root(runtime):
    with shared_folder() as (folder, binary):
        app = shutil.copytree(build_without_paths("Service").parent, folder / "app")
        prefix = []
        if IS_ROOT:
            (folder / "dotnet").mkdir()
            prefix = unshared(f"mount --bind '{runtime.dotnet.parent}' '{folder}/dotnet'")
            runtime = dataclasses.replace(runtime, dotnet=folder / "dotnet" / "dotnet")
        env, prefix = {"TMPDIR": folder}, [*prefix, *UNPRIVILEGED]
        with service.running(runtime, env, prefix, app / "Service.dll", cwd=folder) as target:
            options = {"path": folder / "recording", "prefix": UNPRIVILEGED, "binary": binary}
            attachment = find_verdicts(target, target.pid, **options)
            target.quit()
        assert attachment.path.stat().st_uid != 0
        assert leftovers(folder) == []


@pytest.mark.parametrize(
    "user", [UNPRIVILEGED, pytest.param([], marks=pytest.mark.full)], ids=["unprivileged", "root"]
)
@pytest.mark.mostly_on(9)
def test_from_the_host_into_a_container(runtime, user):
    with container(runtime, "Service", user) as how, service.running(**how) as target:
        pid = child_of(target.process)
        root = Path(f"/proc/{pid}/root")
        assert not how["program"].exists()
        assert not (root / JITLEDGER.relative_to("/")).exists()
        attachment = find_verdicts(target, pid)
        wait_until(lambda: len(leftovers(root / "tmp")) == 2, "only the socket to be left")
        assert only((root / "tmp").glob("jitledger-*")).name.startswith("jitledger-1-")
        target.quit()
    assert service.verdicts(attachment.report()) == service.right_verdicts()


def test_another_user_is_refused(runtime, request):
    if ran_as_root_elsewhere(request):
        return
    with container(runtime, "Steps", as_user(NOBODY)) as how, running_steps(**how) as target:
        pid = child_of(target.process)
        with attached(pid, "--quiet") as attachment:
            attachment.interrupt()
        with shared_folder() as (folder, binary):
            options = {"path": folder / "recording", "prefix": as_user(STRANGER), "binary": binary}
            with attached(pid, wait=False, **options) as refused:
                assert "another user" in refused.finish(expect=2).stderr

        path = control.socket_path(f"/proc/{pid}/root/tmp")
        own = os.open(path.parent, os.O_PATH)

        def connect_as(uid):
            os.seteuid(uid)
            try:
                return control.Client(f"/proc/self/fd/{own}/control")
            finally:
                os.seteuid(0)

        with pytest.raises(PermissionError):
            connect_as(STRANGER)
        # The agent does not rely on the modes of its files.
        path.parent.chmod(0o755)
        path.chmod(0o777)
        with connect_as(STRANGER) as client:
            assert "own user and root" in client.receive().reason
            assert client.receive() is None
        with connect_as(NOBODY) as client:
            assert client.hello().state == control.IDLE
        os.close(own)
        expect_exit(finish(target.process))


@pytest.mark.parametrize("kind", ["link", "dangling link", "fifo"])
def test_root_follows_nothing_in_place_of_a_segment(runtime, request, kind):
    if ran_as_root_elsewhere(request):
        return
    with shared_folder() as (folder, _):
        private = folder / "private"
        private.mkdir(0o700)
        outside, content = private / "file", b"not part of the recording, " * 10
        outside.write_bytes(content)
        os.utime(outside, ns=(1, 1))
        with container(runtime, "Steps", as_user(NOBODY)) as how, running_steps(**how) as target:
            pid = child_of(target.process)
            with attached(pid, "--json") as attachment:
                spool = only(Path(f"/proc/{pid}/root/tmp").glob("jitledger-*/*-*"))
                planted = spool / "00000002.seg"
                if kind == "fifo":
                    os.mkfifo(planted)
                else:
                    planted.symlink_to(outside if kind == "link" else private / "absent")
                report = attachment.finish(expect=2).printed_report()
            steps.take(target, "compile", 1)
            expect_exit(finish(target.process))
        assert "not a plain file" in only(report["warnings"])
        assert [path.name for path in attachment.segments()] == ["00000001.seg"]
        assert (outside.stat().st_atime_ns, outside.stat().st_mtime_ns) == (1, 1)
        assert (list(private.iterdir()), outside.read_bytes()) == ([outside], content)
