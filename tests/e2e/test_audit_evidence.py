"""What the agent records for an audit: the bytes of assemblies, and native targets."""

import hashlib
from pathlib import Path

import pytest

from support import cli, dotnet, process, service
from support.cli import only

WAYS_TO_LOAD = 3


def evidence(folder, kind):
    tool = dotnet.required(cli.JITLEDGER.parent / "tests" / "evidence_dump")
    recorded = only({segment.parent for segment in folder.glob("*/*.seg")})
    dump = process.expect_exit(process.run([tool, recorded]))
    rows = [line.split("\t") for line in dump.stdout.splitlines()]
    return [row[1:] for row in rows if row[0] == kind]


def identity(path):
    contents = path.read_bytes()
    return [str(len(contents)), hashlib.sha256(contents).hexdigest()]


def assert_holds_once(folder, paths):
    found = {}
    for offset, sha256, piece in evidence(folder, "piece"):
        contents = found.setdefault(sha256, bytearray())
        assert int(offset) == len(contents)
        contents += bytes.fromhex(piece)
    assert found == {identity(path)[1]: path.read_bytes() for path in paths}


def padded(folder, name, tail):
    path = folder / name
    path.write_bytes(dotnet.build_program("Hello").read_bytes() + tail)
    return path


def test_hash_and_bytes_are_those_that_were_loaded(runtime, tmp_path):
    plain = dotnet.build_program("Hello")
    broken = tmp_path / "broken.dll"
    broken.write_bytes(plain.read_bytes()[:300])
    precompiled = runtime.framework_dir / "System.Linq.dll"
    assert b"RTR\0" in precompiled.read_bytes()
    good = [plain, padded(tmp_path, "trailing.dll", b"hidden" * 3001), precompiled]

    recording = cli.record(
        runtime,
        "Evidence",
        ["load", broken, *good],
        ["--assemblies"],
        {"JITLEDGER_SEGMENT_BYTES": "65536"},
    )

    assert recording.stdout.split() == WAYS_TO_LOAD * ["refused"] + 3 * WAYS_TO_LOAD * ["loaded"]
    expected = [identity(path) for path in good for _ in range(WAYS_TO_LOAD)]
    assert evidence(recording.path, "load") == expected
    assert_holds_once(recording.path, good)


def test_each_attach_gets_the_bytes_that_are_loaded_during_it(runtime):
    plain = dotnet.build_program("Hello")
    with process.start(runtime.command("Evidence", ["wait", plain]), runtime.env) as target:
        assert process.read_line(target.stdout) == "ready"
        for _ in range(2):
            with service.attached(target.pid, "--assemblies", "--quiet") as attachment:
                target.stdin.write("\n")
                target.stdin.flush()
                for expected in [*WAYS_TO_LOAD * ["loaded"], "ready"]:
                    assert process.read_line(target.stdout) == expected
                attachment.interrupt()
            assert evidence(attachment.path, "load")[-WAYS_TO_LOAD:] == WAYS_TO_LOAD * [
                identity(plain)
            ]
            assert_holds_once(attachment.path, [plain])
        process.expect_exit(process.finish(target))


@pytest.mark.parametrize("hooks", [True, False])
def test_bytes_need_the_option_and_the_hash_needs_the_hook(hooks):
    plain = dotnet.build_program("Hello")
    options = [] if hooks else ["--no-hooks", "--assemblies"]
    recording = cli.record(dotnet.runtime(10), "Evidence", ["load", plain], options)

    expected = identity(plain) if hooks else ["0", ""]
    assert evidence(recording.path, "load") == WAYS_TO_LOAD * [expected]
    assert evidence(recording.path, "piece") == []


def test_past_the_size_limit_only_the_hash_is_kept(tmp_path):
    large = padded(tmp_path, "large.dll", bytes(16 << 20))
    recording = cli.record(dotnet.runtime(10), "Evidence", ["load", large], ["--assemblies"])

    assert evidence(recording.path, "load") == WAYS_TO_LOAD * [identity(large)]
    assert evidence(recording.path, "piece") == []
    assert "the limit is 16 MiB" in recording.stderr


@pytest.mark.parametrize("tiered", [1, 0])
def test_native_targets(runtime, tiered):
    recording = cli.record(
        runtime, "Evidence", ["native"], env={"DOTNET_TieredCompilation": tiered}
    )
    getpid = recording.stdout.strip()

    def made_by(kind, method):
        return [
            (address, Path(library).name, symbol)
            for address, library, symbol, *stack in evidence(recording.path, kind)
            if f"Evidence.{method}" in stack
        ]

    assert made_by("pointer", "Generic") == [(getpid, "libc.so.6", "getpid")]
    named, in_the_heap = made_by("pointer", "ByType")
    assert named == (getpid, "libc.so.6", "getpid")
    assert in_the_heap[1:] == ("", "")
    assert made_by("import", "Import") == [("0", "libc", "strnlen")]
    # The delegate's stub has the same name as a P/Invoke's, and must not be taken for one.
    assert made_by("import", "Native") == made_by("import", "Import")
