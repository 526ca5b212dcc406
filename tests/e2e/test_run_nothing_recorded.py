"""When a run records nothing, it says why and what to do."""

import json
import shutil
import struct
import sys
from pathlib import Path

import pytest

from support import dotnet
from support.cli import named, only, record, record_command
from support.process import expect_exit, run, wait_until

VETOES = [
    f"{prefix}_EnableDiagnostics{suffix}"
    for prefix in ("DOTNET", "COMPlus")
    for suffix in ("", "_Profiler")
]


def explain(command, cause, env=None, expect=0, **options):
    """The explanation, after checking that text and JSON give the same and leave no folder."""
    text = record_command(command, env=env, expect=expect, **options)
    as_json = record_command(command, ["--json"], env, expect=expect, **options)
    report = as_json.run_report()
    assert report["nothing_recorded"] == cause, report["warnings"]
    assert report["recording"] is None and report["totals"]["compilations"] == 0
    assert report["warnings"][-1] in text.stderr
    assert not text.path.exists() and not as_json.path.exists()
    return text.stderr


def program(path, content, mode=0o755):
    path.write_bytes(content)
    path.chmod(mode)
    return path


def test_not_a_dotnet_program():
    assert "'false' is not a .NET program" in explain(["false"], "not-dotnet", expect=1)


def test_runtime_too_old(tmp_path):
    old = dotnet.runtime(7)
    source = "class Old { static int Main() => 4; }"
    (tmp_path / "Old.cs").write_text(source)
    core = old.framework_dir / "System.Private.CoreLib.dll"
    dotnet.sdk(dotnet.compiler(), "-nologo", f"-reference:{core}", "Old.cs", cwd=tmp_path)
    framework = {"name": "Microsoft.NETCore.App", "version": "7.0.0"}
    config = {"runtimeOptions": {"framework": framework}}
    (tmp_path / "Old.runtimeconfig.json").write_text(json.dumps(config))
    text = explain(old.command(tmp_path / "Old.exe"), "runtime-too-old", expect=4)
    assert "needs .NET 8" in text and "that is .NET 7" in text


@pytest.mark.parametrize("variable", VETOES)
def test_diagnostics_turned_off(runtime, variable):
    text = explain(runtime.command("Hello"), "diagnostics-disabled", {variable: "0"})
    assert f"{variable}=0 turns profilers off" in text


def test_diagnostics_turned_off_within_the_command(runtime):
    command = ["env", "-u", "X", "A=b", "DOTNET_EnableDiagnostics=0x0", *runtime.command("Hello")]
    assert "DOTNET_EnableDiagnostics=0 " in explain(command, "diagnostics-disabled")


def test_the_settings_that_we_recommend_keep_the_profiler(runtime):
    env = {"DOTNET_EnableDiagnostics_IPC": "0", "DOTNET_EnableDiagnostics_Debugger": "0"}
    text = explain(["true"], "diagnostics-disabled", {"DOTNET_EnableDiagnostics": "0"})
    assert all(f"{name}=0" in text for name in env)
    assert named(record(runtime, "Hello", env=env).methods(), "Hello.Main")


@pytest.mark.parametrize(
    "env",
    [
        {"DOTNET_EnableDiagnostics": "false"},
        {"DOTNET_EnableDiagnostics": "1", "COMPlus_EnableDiagnostics": "0"},
    ],
    ids=["not a number", "outranked"],
)
def test_setting_that_the_runtime_ignores_is_not_blamed(runtime, env):
    assert named(record(runtime, "Hello", env=env).methods(), "Hello.Main")
    explain(["true"], "not-dotnet", env)


def test_runtimeconfig_cannot_turn_the_profiler_off(runtime, tmp_path):
    app = shutil.copytree(dotnet.build_program("Hello").parent, tmp_path / "app")
    file = app / "Hello.runtimeconfig.json"
    config = json.loads(file.read_text())
    names = ["EnableDiagnostics", "System.Runtime.EnableDiagnostics"]
    config["runtimeOptions"]["configProperties"] = dict.fromkeys(names, False)
    file.write_text(json.dumps(config))
    assert named(record(runtime, app / "Hello.dll").methods(), "Hello.Main")


@pytest.mark.parametrize(
    "words", [["-i"], ["-u", "CORECLR_PROFILER"], ["CORECLR_ENABLE_PROFILING=0"]], ids=" ".join
)
def test_variables_removed_within_the_command(runtime, words):
    text = explain(["env", *words, *runtime.command("Hello")], "variables-changed")
    assert f"'{words[-1]}'" in text


def test_host_fails_before_the_runtime_starts(runtime):
    command = runtime.command(Path("Missing.dll"))
    code = run(command).returncode
    assert f"ended with code {code}" in explain(command, "host-ended", expect=code)


def test_host_answers_by_itself(runtime):
    assert "name an app" in explain([runtime.dotnet, "--list-runtimes"], "host-ended")


def test_script_gets_the_possible_causes(runtime, tmp_path):
    script = program(tmp_path / "start", b'#!/bin/sh\nDOTNET_EnableDiagnostics=0 "$@"\n')
    text = explain([script, *runtime.command("Hello")], "wrapper")
    assert "DOTNET_EnableDiagnostics=0" in text and "Native AOT" in text


def test_musl_program_where_there_is_no_musl(tmp_path):
    loader = tmp_path / "ld-musl.so.1"
    compile_ = ["cc", "-xc", "-", "-o", tmp_path / "app", f"-Wl,--dynamic-linker={loader}"]
    expect_exit(run(compile_, input="int main(void) { return 0; }"))
    assert "glibc" in explain([tmp_path / "app"], "musl", expect=127)


def test_program_for_another_processor(tmp_path):
    image = bytearray(Path(shutil.which("true")).read_bytes())
    struct.pack_into("<H", image, 18, 0x7777)
    app = program(tmp_path / "app", image)
    assert "another processor" in explain([app], "foreign-architecture", expect=126)


@pytest.mark.parametrize(
    "word, content, mode, code, remedy",
    [
        ("missing", b"", 0o755, 127, "command not found"),
        ("app", b"#!/bin/sh\n", 0o755, 127, "put ./ before"),
        ("./app", b"#!/bin/sh\n", 0o644, 126, "may execute"),
        ("./app", b"#!/bin/sh\r\n", 0o755, 127, "CRLF"),
        ("./app", b"MZ\x90\0", 0o644, 126, "Put 'dotnet' before"),
    ],
)
def test_command_that_cannot_start(tmp_path, word, content, mode, code, remedy):
    program(tmp_path / "app", content, mode)
    env = {"PATH": "/usr/bin"}
    assert remedy in explain([word], "cannot-start", env, expect=code, cwd=tmp_path)


def test_folder_stays_for_a_program_that_starts_later(runtime, tmp_path):
    release = tmp_path / "release"
    later = '(until [ -e "$0" ]; do sleep 0.02; done; "$@") >/dev/null 2>&1 &'
    try:
        done = record_command(["sh", "-c", later, release, *runtime.command("Hello")], ["--json"])
    finally:
        release.touch()
    assert done.run_report()["nothing_recorded"] == "still-running"
    wait_until(done.segments, "the late program")
    wait_until(lambda: done.report()["processes"][0]["orderly_exit"], "its end")
    assert named(done.methods(), "Hello.Main")


def test_only_well_formed_trouble_is_believed():
    sender = """
import errno, os, socket, struct
def message(kind=1, error=errno.ENOSPC, pid=11, lost=1000):
    return struct.pack("<IIQQQ", kind, error, pid, lost, 0)
bad = [b"", message()[:-1], message() + b"x", message(kind=9), message(pid=0), message(lost=2**63)]
good = [message(lost=3), message(lost=5), message(lost=4), message(pid=12, lost=2)]
with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as out:
    for datagram in bad + good * 300:
        out.sendto(datagram, "\\0" + os.environ["JITLEDGER_TROUBLE_SOCKET"])
"""
    report = record_command([sys.executable, "-c", sender], ["--json"]).run_report()
    assert report["totals"]["lost"] == 7
    warning = only(text for text in report["warnings"] if "disk is full" in text)
    assert "process 11 (and 1 more)" in warning
