"""`audit`: the inventory, the built-in rules, missing evidence, and following a recording."""

import hashlib
import json
import os
import shutil
import signal
import subprocess

import pytest

from support import cli, dotnet, service, targets
from support.cli import only
from support.process import expect_exit, finish, read_line, run, start, wait_until

ACTS = [
    ("raw-pointer", "Tricks.CallNative"),
    ("assembly-from-bytes", "Tricks.LoadFromBytes"),
    ("file-access", "Tricks.ReadThroughEmit"),
]

# Each act's code is compiled and entered, and then branches around what it would call.
SOURCE = r"""
using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;

static class Acts
{
    static readonly string Self = typeof(Acts).Assembly.Location;
    static readonly Type[] Text = { typeof(string) };
    static readonly MethodInfo Delete = typeof(File).GetMethod("Delete");

    static void Guard(ILGenerator il, Action<ILGenerator> act)
    {
        var end = il.DefineLabel();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Brfalse, end);
        act(il);
        il.MarkLabel(end);
        il.Emit(OpCodes.Ret);
    }

    static DynamicMethod Make(string name, Action<ILGenerator> act)
    {
        var method = new DynamicMethod(name, null, new[] { typeof(bool) });
        Guard(method.GetILGenerator(), act);
        method.CreateDelegate<Action<bool>>()(false);
        return method;
    }

    static Action<ILGenerator> Call(MethodBase callee) => il =>
    {
        foreach (var _ in callee.GetParameters()) il.Emit(OpCodes.Ldnull);
        if (callee is MethodInfo method) il.Emit(OpCodes.Call, method);
        else il.Emit(OpCodes.Newobj, (ConstructorInfo)callee);
        if ((callee as MethodInfo)?.ReturnType != typeof(void)) il.Emit(OpCodes.Pop);
    };

    static void Emitted()
    {
        string name = "Proxy_" + Guid.NewGuid().ToString("N");
        var type = AssemblyBuilder.DefineDynamicAssembly(new(name), AssemblyBuilderAccess.Run)
            .DefineDynamicModule(name)
            .DefineType(name + Environment.ProcessId, TypeAttributes.Public);
        var method = type.DefineMethod("Run", MethodAttributes.Public | MethodAttributes.Static,
            null, new[] { typeof(bool) });
        Guard(method.GetILGenerator(), Call(typeof(Directory).GetMethod("Delete", Text)));
        var made = type.CreateType().GetMethod("Run");
        made.CreateDelegate<Action<bool>>()(false);
        Make("proxy", il => { il.Emit(OpCodes.Ldc_I4_0); il.Emit(OpCodes.Call, made); });
    }

    static void Act(string name)
    {
        if (name == "emitted") { Emitted(); return; }
        if (name == "bytes") { Assembly.Load(File.ReadAllBytes(Self)); return; }
        Make(name == "hostile" ? "\u001b[2J\nname" : name, name switch
        {
            "process" => Call(typeof(System.Diagnostics.Process).GetMethod("Start", Text)),
            "file" or "hostile" => Call(Delete),
            "writer" => Call(typeof(StreamWriter).GetConstructor(Text)),
            "stream" => Call(typeof(StreamWriter).GetConstructor(new[] { typeof(Stream) })),
            "network" => Call(typeof(System.Net.Dns).GetMethod("GetHostEntry", Text)),
            "assembly" => Call(typeof(Assembly).GetMethod("LoadFrom", Text)),
            "library" => Call(typeof(NativeLibrary).GetMethod("Load", Text)),
            "ldftn" => il => { il.Emit(OpCodes.Ldftn, Delete); il.Emit(OpCodes.Pop); },
            "ldtoken" => il => { il.Emit(OpCodes.Ldtoken, Delete); il.Emit(OpCodes.Pop); },
            "literal" => il => { il.Emit(OpCodes.Ldstr, "a secret"); il.Emit(OpCodes.Pop); },
            "dead" => il => { il.Emit(OpCodes.Ret); Call(Delete)(il); },
            "nested" => il =>
            {
                il.Emit(OpCodes.Ldc_I4_0);
                il.Emit(OpCodes.Call, Make("inner" + Environment.ProcessId, _ => { }));
            },
            _ => il =>
            {
                il.Emit(OpCodes.Ldc_I8, name == "native" ? 4096L : 8192L);
                il.Emit(OpCodes.Conv_I);
                if (name == "native")
                    il.EmitCalli(OpCodes.Calli, CallingConvention.Cdecl, null, null);
                else il.EmitCalli(OpCodes.Calli, CallingConventions.Standard, null, null, null);
            },
        });
    }

    static void Main(string[] acts)
    {
        foreach (string name in acts) Act(name);
        Console.WriteLine("ready");
        while (Console.ReadLine() is string name) Act(name);
    }
}
"""


def acts():
    return dotnet.build_source("Acts", SOURCE)


def audit(path, *options, expect=1):
    return json.loads(cli.jitledger("audit", path, "--json", *options, expect=expect).stdout)


def flagged(violations):
    return [(v["rule"], v["site"]["method"]) for v in violations]


def check_gaps(path, *kinds):
    """Exactly these gaps are stated, and they alone fail the audit and stop learning."""
    result = audit(path)
    assert [(gap["kind"], gap["allowed"]) for gap in result["gaps"]] == [(k, False) for k in kinds]
    missing = [v["detail"] for v in result["violations"] if v["rule"] == "missing-evidence"]
    assert [detail.partition(":")[0] for detail in missing] == list(kinds)
    baseline = cli.scratch() / "baseline"
    cli.jitledger("audit", path, "--learn", "-o", baseline, expect=1)
    assert not baseline.exists()
    allow = ["--allow-gaps", ", ".join(kinds).upper()]
    cli.jitledger("audit", path, "--learn", "-o", baseline, *allow)
    allowed = audit(path, "--baseline", baseline, *allow, expect=0)
    assert [(gap["kind"], gap["allowed"]) for gap in allowed["gaps"]] == [(k, True) for k in kinds]


@pytest.fixture(scope="module")
def suspicious(runtime):
    return cli.record(runtime, "Suspicious", options=["--assemblies"])


def test_the_three_acts_are_flagged_and_arithmetic_is_not(suspicious):
    result = audit(suspicious.path)
    assert flagged(result["violations"]) == ACTS
    assert result["gaps"] == []
    sites = {group["site"]["method"]: group for group in result["inventory"]}
    assert (sites["Reports.Scale"]["dynamic_methods"], sites["Reports.Scale"]["calls"]) == (5, [])
    calls = sites["Tricks.ReadThroughEmit"]["calls"]
    assert calls == ["System.IO.File.ReadAllText", "System.String.Concat"]
    assert any(target.endswith("getpid") for target in sites["Tricks.CallNative"]["native"])


def test_saved_assemblies_equal_what_was_loaded(suspicious, tmp_path):
    original = dotnet.build_program("Suspicious").read_bytes()
    digest = hashlib.sha256(original).hexdigest()
    result = audit(suspicious.path, "--save-assemblies", tmp_path / "saved")
    listed = only(assembly for group in result["inventory"] for assembly in group["assemblies"])
    assert listed == {"name": "Suspicious", "sha256": digest, "size": len(original)}
    saved = only((tmp_path / "saved").iterdir())
    assert (saved.name, saved.read_bytes()) == (f"Suspicious-{digest}.dll", original)


def test_saving_says_when_the_bytes_were_not_recorded(tmp_path):
    recording = cli.record(dotnet.runtime(10), "Suspicious")
    result = cli.jitledger("audit", recording.path, "--save-assemblies", tmp_path, expect=2)
    assert "--assemblies" in result.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "names, expected",
    [
        (
            "process file writer stream network assembly library native integer emitted",
            {
                ("starts-process", "System.Diagnostics.Process.Start"),
                ("file-access", "System.IO.File.Delete"),
                ("file-access", "System.IO.Directory.Delete"),
                ("file-access", "System.IO.StreamWriter..ctor(string)"),
                ("network-access", "System.Net.Dns.GetHostEntry"),
                ("loads-assembly", "System.Reflection.Assembly.LoadFrom"),
                ("loads-native-library", "System.Runtime.InteropServices.NativeLibrary.Load"),
                ("raw-pointer", "(calli unmanaged)"),
                ("raw-pointer", "(calli)"),
            },
        ),
        ("stream dead nested literal", set()),
    ],
    ids=["flagged", "innocent"],
)
def test_built_in_rules(runtime, names, expected):
    recording = cli.record(runtime, acts(), names.split(), input="")
    result = audit(recording.path, expect=1 if expected else 0)
    assert {(v["rule"], v["detail"]) for v in result["violations"]} == expected


def test_text_counts_every_way_to_name_a_callee_and_stays_text(runtime):
    names = ["hostile", "ldftn", "ldtoken", "file", "file", "literal"]
    recording = cli.record(runtime, acts(), names, input="")
    assert only(audit(recording.path)["violations"])["count"] == 5
    text = cli.jitledger("audit", recording.path, expect=1).stdout
    assert text.startswith("file-access  Acts.Make")
    assert "[2J" in text and "\x1b" not in text and "\nname" not in text
    assert "a secret" not in text


def test_numbered_names_do_not_reach_a_baseline(runtime, tmp_path):
    texts = []
    for _ in range(2):
        recording = cli.record(runtime, acts(), ["emitted", "nested"], input="")
        cli.jitledger("audit", recording.path, "--learn", "-o", tmp_path / "baseline")
        texts.append((tmp_path / "baseline").read_text())
    assert texts[0] == texts[1]
    assert "Proxy_#.Run" in texts[0] and "(dynamic method)" in texts[0]


def test_without_hooks(runtime):
    recording = cli.record(runtime, "Suspicious", options=["--no-hooks"])
    check_gaps(recording.path, "unresolved-tokens", "missing-hooks", "unknown-bytes")


def test_late_attach(runtime, tmp_path):
    with targets.started(runtime.command(acts(), ["bytes"]), runtime.env) as process:
        cli.jitledger("attach", process.pid, "--duration", "100ms", "-o", tmp_path / "recording")
    check_gaps(tmp_path / "recording", "late-attach", "unknown-bytes", "unknown-creator")


def test_damage(suspicious, tmp_path):
    copy = cli.Recording(shutil.copytree(suspicious.path, tmp_path / "copy"))
    segment = only(copy.segments())
    segment.write_bytes(segment.read_bytes()[:-2])
    check_gaps(copy.path, "damaged")


def test_dropped_segments(runtime):
    recording = cli.record(runtime, "Suspicious", [200], env={"JITLEDGER_SEGMENT_BYTES": "16384"})
    assert audit(recording.path)["gaps"] == []
    recording.segments()[1].unlink()
    check_gaps(recording.path, "dropped-segments")


def test_lost_records(runtime):
    # Without a second mapping of its code, the runtime itself needs no large file.
    env = runtime.env | {"DOTNET_EnableWriteXorExecute": "0"}
    with cli.recording(runtime.command(acts()), env=env) as recording:
        assert read_line(recording.process.stdout) == "ready"
        pid = only(recording.path.glob("*-*")).name.partition("-")[0]
        expect_exit(run(["prlimit", "--pid", pid, "--fsize=100"]))
        recording.finish("file\n")
    assert "lost-records" in [gap["kind"] for gap in audit(recording.path)["gaps"]]


def test_an_empty_recording_never_passes(tmp_path):
    cli.jitledger("env", "-o", tmp_path / "recording")
    result = cli.jitledger("audit", tmp_path / "recording", "--allow-gaps", "all", expect=2)
    assert "is empty" in result.stderr


def next_violation(follower):
    violation = json.loads(read_line(follower.stdout))
    return violation["rule"], violation["method"]


def test_follow_reports_each_violation_once_until_all_have_ended(runtime):
    # The first process waits until the second, which starts later, has ended.
    script = '(read go; "$@" network </dev/null >/dev/null) | "$@" file file'
    command = ["sh", "-c", script, "sh", *runtime.command(acts())]
    with cli.recording(command, env=runtime.env) as recording:
        assert read_line(recording.process.stdout) == "ready"
        with start([cli.JITLEDGER, "audit", recording.path, "--follow"]) as follower:
            assert next_violation(follower) == ("file-access", "file")
            assert follower.poll() is None
            recording.finish("go\n")
            assert next_violation(follower) == ("network-access", "network")
            assert expect_exit(finish(follower), 1).stdout == ""


@pytest.mark.parametrize("act, code", [("literal", 0), ("file", 1)])
def test_follow_ends_on_sigint(act, code):
    runtime = dotnet.runtime(10)
    with cli.recording(runtime.command(acts(), [act]), env=runtime.env) as recording:
        assert read_line(recording.process.stdout) == "ready"
        with start([cli.JITLEDGER, "audit", recording.path, "--follow"]) as follower:
            files = f"/proc/{follower.pid}/fd"
            wait_until(
                lambda: any(
                    os.path.realpath(f"{files}/{file}").endswith(".seg")
                    for file in os.listdir(files)
                ),
                "the audit to open the recording",
            )
            follower.send_signal(signal.SIGINT)
            assert len(cli.json_lines(expect_exit(finish(follower), code).stdout)) == code
        recording.finish()


def test_follow_goes_on_for_as_long_as_an_attach_writes():
    runtime = dotnet.runtime(10)
    command = runtime.command("Evidence", ["wait", dotnet.build_program("Hello")])
    with targets.started(command, runtime.env) as target:
        with service.attached(target.pid, "--quiet") as attachment:
            words = ["audit", attachment.path, "--follow", "--allow-gaps", "all"]
            with start([cli.JITLEDGER, *words]) as follower:
                # Three times as long as it waits for a process that seems to have ended.
                with pytest.raises(subprocess.TimeoutExpired):
                    follower.wait(1.5)
                target.stdin.write("\n")
                target.stdin.flush()
                assert next_violation(follower)[0] == "assembly-from-bytes"
                attachment.interrupt()
                expect_exit(finish(follower), 1)


def test_needs_no_privileges(runtime):
    user = targets.as_user(targets.NOBODY) if os.geteuid() == 0 else []
    with targets.open_folder() as folder:
        folder.chmod(0o777)
        binary = targets.install(folder)
        program = shutil.copytree(dotnet.build_program("Suspicious").parent, folder / "program")
        command = runtime.command(program / "Suspicious.dll")
        expect_exit(run([*user, binary, "run", "-o", folder / "rec", "--", *command], runtime.env))
        result = expect_exit(run([*user, binary, "audit", folder / "rec", "--json"]), 1)
        assert (folder / "rec").stat().st_uid != 0
    assert flagged(json.loads(result.stdout)["violations"]) == ACTS
