"""The recipes of docs/containers.md, on images that hold no shell and no tool, in namespaces."""

import contextlib
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from support import DEPS, cli, dotnet
from support.cases import case_of, place_of
from support.packages import SAMPLE, output
from support.process import expect_exit, read_line, run, start
from support.targets import child_of, install, listed, ran_as_root_elsewhere, unshared

LEAK = place_of("// site: leak", "HeldBytes")
ENV = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "TMPDIR": None}
# It is not on an ordinary user's PATH.
CHROOT = shutil.which("chroot", path="/usr/sbin:/sbin")


def link_or_copy(source, destination):
    try:
        os.link(source, destination)
    except OSError:
        shutil.copy(source, destination)


def make_image(root, libc):
    """As a chiselled image, or Alpine's without BusyBox: the runtime, its libraries and the app."""
    home = DEPS / "musl" if libc == "musl" else dotnet.runtime(10).dotnet.parent
    unused = shutil.ignore_patterns("Microsoft.AspNetCore.App")
    shutil.copytree(home, root / "dotnet", copy_function=link_or_copy, ignore=unused)
    shutil.copytree(dotnet.build_program("HeldBytes").parent, root / "app")
    if libc == "musl":
        libraries = Path("/lib").glob("ld-musl-*.so.1")
    else:
        listing = output("ldd", home / "dotnet", *home.glob("shared/*/*/libcoreclr.so"))
        libraries = map(Path, set(re.findall(r"\s(/\S+) \(0x", listing)))
    for library in libraries:
        copy = root / library.relative_to("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, copy)


def entering(root, *options):
    """The words before a command that has `root` as its root, with what Docker mounts there."""
    for name in ("proc", "tmp", "dev"):
        (root / name).mkdir()
    script = f"mount -t proc proc '{root}/proc'"
    for device in ("null", "urandom"):
        (root / "dev" / device).touch()
        script += f"\nmount --bind /dev/{device} '{root}/dev/{device}'"
    return [*unshared(script, *options), CHROOT, root]


@contextlib.contextmanager
def container(root, libc):
    """Yields the host's pid of a leaking service, which is pid 1 inside."""
    make_image(root, libc)
    command = ["/dotnet/dotnet", "/app/HeldBytes.dll", "dictionary", 500, 0, 120]
    with start([*entering(root, "--pid", "--fork", "--ipc"), *command], ENV) as process:
        assert read_line(process.stdout) == "ready"
        yield child_of(process)


def assert_finds_the_leak(words, pid, recording):
    attach = ["attach", pid, "--heap", "--duration", "1s", "-o", recording, "--json"]
    findings = json.loads(output(*words, *attach))["findings"]
    leak = cli.only(finding for finding in findings if finding["kind"] == "leak")
    assert (Path(leak["site"]["file"]).name, leak["site"]["line"]) == LEAK
    assert leak["held_by"]["root"] == "static Shop.Search.Cache"
    rows = cli.json_lines(output(*words, "methods", recording, "--kind", "dynamic", "--json"))
    newest = max(rows, key=lambda row: row["start_ns"] or 0)
    assert re.search(r"\n +0x\w+ +c3 +ret\n", output(*words, "show", recording, newest["id"]))


@pytest.mark.parametrize("libc", [pytest.param("glibc", marks=pytest.mark.full), "musl"])
def test_two_files_copied_in(libc, tmp_path, request):
    if ran_as_root_elsewhere(request):
        return
    with container(tmp_path, libc) as pid:
        install(tmp_path / "tmp")
        inside = ["nsenter", f"--target={pid}", "--pid", "--mount", "--ipc", "--root", "--wd"]
        row = listed(1, inside, "/tmp/jitledger")
        assert (row["libc"], row["user"], row["attachable"]) == (libc, "0", True)
        assert_finds_the_leak([*inside, "/tmp/jitledger"], 1, "/tmp/rec")
    assert case_of(cli.Recording(tmp_path / "tmp" / "rec")).finding(LEAK)["kind"] == "leak"


@pytest.mark.parametrize("libc", ["glibc", pytest.param("musl", marks=pytest.mark.full)])
def test_from_a_sidecar(libc, tmp_path, request):
    if ran_as_root_elsewhere(request):
        return
    sidecar = tmp_path / "sidecar"
    sidecar.mkdir()
    install(sidecar)
    with container(tmp_path / "service", libc) as pid:
        words = ["nsenter", f"--target={pid}", "--pid", *entering(sidecar), "/jitledger"]
        assert_finds_the_leak(words, 1, "/tmp/rec")


@pytest.mark.full
@pytest.mark.parametrize("libc", ["glibc", "musl"])
def test_from_the_host(libc, tmp_path):
    with container(tmp_path / "service", libc) as pid:
        assert_finds_the_leak([cli.JITLEDGER], pid, tmp_path / "rec")


@pytest.mark.parametrize("libc", [pytest.param("glibc", marks=pytest.mark.full), "musl"])
def test_run_as_the_entry_point(libc, tmp_path):
    make_image(tmp_path, libc)
    words = [*entering(tmp_path, "--pid", "--fork"), "/tmp/jitledger", "run", "--gc", "-o", "/rec"]
    install(tmp_path / "tmp")
    command = ["/dotnet/dotnet", "/app/HeldBytes.dll", "dictionary", 0, 0, 2.3]
    output(*words, "--", *command, env=ENV, input="keep\n")
    assert case_of(cli.Recording(tmp_path / "rec")).finding(LEAK)["kind"] == "leak"


def test_a_root_with_only_the_program_reads_as_this_machine_does(tmp_path):
    wide = dotnet.build_variant("Resident", ('"kept_"', '"保持_e\\u0301_"'))
    cli.record(dotnet.runtime(10), wide, [3], path=tmp_path / "rec")
    shutil.copytree(SAMPLE, tmp_path / "sample")
    shutil.copy(cli.JITLEDGER, tmp_path)
    policy = (SAMPLE.parent / "policy-1.ini").read_text()
    (tmp_path / "policy.ini").write_text(policy, encoding="utf-16")

    def in_both(*words, expect=0):
        bare = [*unshared(""), CHROOT, tmp_path, "/jitledger"]
        there = expect_exit(run([*bare, *words], {"LC_ALL": "C.UTF-8"}), expect).stdout
        assert there == cli.jitledger(*words, cwd=tmp_path, expect=expect).stdout
        return there

    assert re.search(r"\n +0x\w+ +5d +pop rbp\n", in_both("show", "sample", "ReadNote"))
    assert "violations" in json.loads(
        in_both("audit", "sample", "--policy", "policy.ini", "--json", expect=None)
    )
    lines = in_both("report", "rec").split("\n")
    # Two of its characters take two columns each, and the accent takes none.
    wide_line, narrow_line = (
        cli.only(line for line in lines if line.startswith(f"  {name}"))
        for name in ("保持_e\u0301_*", "shape_*")
    )
    assert len(wide_line) == len(narrow_line) - 1
