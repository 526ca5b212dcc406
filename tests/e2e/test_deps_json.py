"""A deps.json that the host starts a program from is one that jitledger can read."""

import shutil

import pytest

from support import cli, dotnet


def with_member(member):
    return lambda text: text.replace(b"{", b"{" + member + b",", 1)


EDITS = {
    "comments": lambda text: b'\xef\xbb\xbf// a "quote\r\n'
    + text.replace(b'"type":', b'"type" /* " // \xe9 **/ : // why\n'),
    "odd-strings": with_member(
        rb'"https://a/*": "\\", "\u0000": "\u0000 \"// \ud83d\ude00", "latin-1": "' + b'\xe9"'
    ),
    "huge-number": with_member(b'"n": 123456789012345678901234567890'),
    "trailing-text": lambda text: text + b"\n} left over\0\x1a",
}


@pytest.fixture
def deps(tmp_path):
    return shutil.copytree(dotnet.build_project("Layers"), tmp_path / "app") / "Layers.deps.json"


def creator(recording):
    return cli.only(cli.named(recording.methods(), "lambda_method1"))["creator"]["method"]


@pytest.mark.mostly_on(10)
@pytest.mark.parametrize("edit", EDITS)
def test_what_the_host_accepts(runtime, deps, edit):
    deps.write_bytes(EDITS[edit](deps.read_bytes()))
    recording = cli.record(runtime, deps.with_name("Layers.dll"))
    assert (recording.stdout, creator(recording)) == ("42\n", "Rules.Apply")
    assert recording.report()["warnings"] == []


def test_unreadable_file_is_warned_of(deps):
    recording = cli.record(dotnet.runtime(10), deps.with_name("Layers.dll"))
    cli.only(recording.path.glob("*/sources")).unlink()
    deps.write_bytes(b"/* one\ntwo */ {\noops")
    assert creator(recording) == "Program.Main"
    for command in "report", "methods", "audit":
        warning = cli.jitledger(command, recording.path).stderr
        assert "Layers.deps.json cannot be read (line 3" in warning and "--mine" in warning
