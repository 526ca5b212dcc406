"""Each obstacle to a recording, made for real, and the words that `doctor` finds for it."""

import json
import os
import resource
import shutil
import signal
import socket
import struct
from pathlib import Path

import pytest

from support import dotnet
from support.cli import JITLEDGER, jitledger, only
from support.process import expect_exit, run, start, wait_until
from support.targets import AGENT, AGENT_ID, NOBODY, as_user, ask_runtime, doctor, install, listed
from support.targets import open_folder, refusal, resident, started, unshared, with_status

OTHER_ID = "{11111111-2222-3333-4444-555555555555}"

# One table serves as class factory and as callback, and asks for no events.
OTHER_PROFILER = r"""
static void *tables[2][128], *factory = tables[0], *callback = tables[1];
static int succeed(void) { return 0; }
static int query(void *self, void *id, void **out) { *out = self; return 0; }
static int create(void *self, void *outer, void *id, void **out) { *out = &callback; return 0; }
int DllGetClassObject(void *class, void *id, void **out)
{
    for (int i = 0; i < 128; i++)
        tables[0][i] = tables[1][i] = i ? (void *)succeed : (void *)query;
    tables[0][3] = create;
    *out = &factory;
    return 0;
}
"""

# Needs no headers, so that it can be linked against any libc.
WAITER = r"""
long read(int, void *, unsigned long), write(int, const void *, unsigned long);
void *dlopen(const char *, int), _exit(int);
__attribute__((force_align_arg_pointer)) void _start(void)
{
    char byte;
    if (dlopen(LIBRARY, 2) && write(1, "ready\n", 6) == 6)
        read(0, &byte, 1);
    _exit(0);
}
"""


def compile_c(source, output, *options):
    expect_exit(run(["cc", "-xc", "-", "-xnone", "-o", output, *options], input=source))
    return output


def stand_in_runtime(folder):
    """An empty library with the runtime's name: no arm32 runtime is at hand."""
    return compile_c("void f(void) {}", folder / "libcoreclr.so", "-shared", "-nostdlib")


def launch_variables(folder):
    return json.loads(jitledger("env", "-o", folder / "rec", "--json").stdout)


def test_healthy_process_is_left_as_it_was(runtime):
    with open_folder() as folder, resident(runtime, {"TMPDIR": folder}) as process:
        before = folder.stat().st_mtime_ns
        checks = doctor(process.pid)
        assert with_status(checks, "ok") == list(checks)
        assert checks["answer"]["cause"].endswith(f"Resident on .NET {runtime.framework_dir.name}")
        assert jitledger("doctor", process.pid).stdout.startswith("Nothing stands in the way")
        assert folder.stat().st_mtime_ns == before and listed(process.pid)["agent"] is None


@pytest.mark.parametrize(
    "variable",
    [
        "DOTNET_EnableDiagnostics",
        "COMPlus_EnableDiagnostics",
        "DOTNET_EnableDiagnostics_IPC",
        "DOTNET_EnableDiagnostics_Profiler",
    ],
)
def test_diagnostics_disabled(runtime, variable):
    with resident(runtime, {variable: "0"}) as process:
        words = refusal(process.pid, "diagnostics")
    assert f"{variable}=0" in words and "'jitledger env'" in words
    assert "DOTNET_EnableDiagnostics_IPC=0" in words


@pytest.mark.parametrize(
    "env",
    [
        {"DOTNET_EnableDiagnostics": "1", "COMPlus_EnableDiagnostics": "0"},
        {"DOTNET_EnableDiagnostics": "no", "DOTNET_EnableDiagnostics_Debugger": "0"},
    ],
)
def test_settings_that_disable_nothing(runtime, env):
    with resident(runtime, env) as process:
        assert doctor(process.pid)["answer"]["status"] == "ok"


def test_the_advised_settings_keep_the_profiler(runtime, tmp_path):
    env = {"DOTNET_EnableDiagnostics_IPC": "0", "DOTNET_EnableDiagnostics_Debugger": "0"}
    with resident(runtime, launch_variables(tmp_path) | env) as process:
        assert "recording" in doctor(process.pid)["agent"]["cause"]


def test_another_users_process(runtime):
    assert os.geteuid() == 0, "changing users needs root"
    with open_folder() as folder:
        binary = install(folder)
        app = shutil.copytree(dotnet.build_program("Resident").parent, folder / "app")
        (folder / "dotnet").mkdir()
        mount = unshared(f"mount --bind '{runtime.dotnet.parent}' {folder}/dotnet")
        command = [*mount, *as_user(NOBODY), folder / "dotnet" / "dotnet", app / "Resident.dll"]
        with started(command) as process:
            words = refusal(process.pid, "user", as_user(NOBODY - 1), binary)
            assert f"another user (uid {NOBODY})" in words and "root" in words
            for before in ([], as_user(NOBODY)):
                assert doctor(process.pid, before=before, binary=binary)["answer"]["status"] == "ok"
            powerless = ["setpriv", "--bounding-set=-sys_ptrace"]
            assert "SYS_PTRACE" in refusal(process.pid, "user", powerless, binary)
        # Root could write to this folder, and the process cannot.
        with started(command, {"TMPDIR": app}) as process:
            assert "not writable" in refusal(process.pid, "temporary-folder")


def test_taken_slot(runtime, tmp_path):
    library = compile_c(OTHER_PROFILER, tmp_path / "apm.so.1", "-shared", "-fPIC")
    link = tmp_path / "current.so"
    link.symlink_to(library)
    env = {
        "CORECLR_ENABLE_PROFILING": "1",
        "CORECLR_PROFILER": OTHER_ID,
        "CORECLR_PROFILER_PATH": link,
    }
    with resident(runtime, env) as process:
        for slot in (doctor(process.pid)["profiler-slot"], doctor(env=env)["profiler-slot"]):
            assert slot["status"] == "warning" and str(link) in slot["cause"]
            assert "creators" in slot["remedy"]
        assert listed(process.pid)["attachable"]
        assert ask_runtime(process.pid, "attach", AGENT_ID, AGENT).stdout == "0x8013136A\n"
    library.unlink()
    with resident(runtime, env) as process:
        assert doctor(process.pid)["profiler-slot"]["status"] == "ok"


def test_slot_that_only_newer_runtimes_fill(runtime, tmp_path):
    library = compile_c(OTHER_PROFILER, tmp_path / "apm.so", "-shared", "-fPIC")
    env = dict(DOTNET_ENABLE_PROFILING=1, DOTNET_PROFILER=OTHER_ID, DOTNET_PROFILER_PATH=library)
    with resident(runtime, env) as process:
        is_loaded = str(library) in Path(f"/proc/{process.pid}/maps").read_text()
        checks = doctor(process.pid)
    assert is_loaded == (runtime.major >= 11)
    assert checks["profiler-slot"]["status"] == ("warning" if is_loaded else "ok")
    assert checks["runtime"]["status"] == "ok"
    assert str(library) in doctor(env=env)["profiler-slot"]["cause"]


def test_read_only_folder(runtime):
    with open_folder() as folder:
        mount = unshared(f"mount -t tmpfs -o ro none {folder}")
        with resident(runtime, {"TMPDIR": folder}, mount) as process:
            assert f"'{folder}' is read-only" in refusal(process.pid, "temporary-folder")


def test_missing_folder_and_one_made_too_late(runtime):
    with open_folder() as folder, resident(runtime, {"TMPDIR": folder / "late"}) as process:
        assert "does not exist" in refusal(process.pid, "temporary-folder")
        (folder / "late").mkdir()
        assert "made no diagnostics socket" in refusal(process.pid, "diagnostics-socket")


def test_folder_with_too_long_a_path(runtime, tmp_path):
    folder = tmp_path / ("x" * 110)
    folder.mkdir()
    with resident(runtime, {"TMPDIR": folder}) as process:
        assert "TMPDIR is too long" in refusal(process.pid, "diagnostics-socket")


def without_execution(runtime, *folders, but=()):
    """The words before a command that finds these and the temporary folders mounted noexec."""
    # These keep their own mounts, in case they lie in /tmp.
    kept = runtime.dotnet.parent.resolve(), dotnet.CACHE.resolve(), JITLEDGER.parent, *but
    keep = "\n".join(f"mount --bind '{path}' '{path}'" for path in kept)
    mounts = "\n".join(
        f"mount --rbind {path} {path}; mount -o remount,bind,noexec {path}"
        for path in ("/tmp", "/var/tmp", "/dev/shm", *folders)
    )
    return unshared(f"{keep}\n{mounts}")


def test_attach_uses_the_folder_that_doctor_names():
    runtime = dotnet.runtime(10)
    with open_folder() as folder, open_folder() as home:
        binary = install(folder)
        env = {"TMPDIR": "/tmp", "HOME": home, "XDG_RUNTIME_DIR": None}
        with resident(runtime, env, without_execution(runtime, folder, but=[home])) as process:
            assert f"from '{home}'" in doctor(process.pid, binary=binary)["agent"]["cause"]
            words = ["--duration", "100ms", "-o", folder / "recording"]
            jitledger("attach", process.pid, *words, binary=binary)
            assert f" {home}/" in Path(f"/proc/{process.pid}/maps").read_text()
            assert not list(home.iterdir())


def test_noexec_folders(runtime):
    env = {"TMPDIR": "/tmp", "HOME": None, "XDG_RUNTIME_DIR": None}
    with open_folder() as folder:
        binary = install(folder)
        with resident(runtime, env, without_execution(runtime, folder)) as process:
            assert "'/dev/shm' is on a noexec mount" in refusal(process.pid, "agent", binary=binary)
            status = ask_runtime(process.pid, "attach", AGENT_ID, folder / AGENT.name).stdout
            assert status == "0x8007007E\n"
            assert str(AGENT.resolve()) in doctor(process.pid)["agent"]["cause"]
            assert ask_runtime(process.pid, "attach", AGENT_ID, AGENT).stdout == "0x00000000\n"


def test_deleted_socket(runtime):
    with open_folder() as folder, resident(runtime, {"TMPDIR": folder}) as process:
        path = only(folder.glob("dotnet-diagnostic-*"))
        path.unlink()
        assert f"'{path}' was deleted" in refusal(process.pid, "diagnostics-socket")


def test_stopped_process(runtime):
    with resident(runtime) as process:
        process.send_signal(signal.SIGSTOP)
        wait_until(lambda: ") T" in Path(f"/proc/{process.pid}/stat").read_text(), "the stop")
        assert f"kill -CONT {process.pid}" in refusal(process.pid, "state")
        process.send_signal(signal.SIGCONT)


@pytest.mark.full
def test_frozen_process(runtime):
    unified = Path("/sys/fs/cgroup/cgroup.controllers").exists()
    parent = Path("/sys/fs/cgroup" if unified else "/sys/fs/cgroup/freezer")
    switch, on, off = (
        ("cgroup.freeze", "1", "0") if unified else ("freezer.state", "FROZEN", "THAWED")
    )
    lines = Path("/proc/self/cgroup").read_text().splitlines()
    own = only(line for line in lines if ("0::" if unified else ":freezer:") in line)
    group = parent / own.partition(":/")[2] / f"jitledger-test-{os.getpid()}"
    group.mkdir()
    try:
        with resident(runtime) as process:
            (group / "cgroup.procs").write_text(str(process.pid))
            try:
                (group / switch).write_text(on)
                wait_until(lambda: not listed(process.pid)["attachable"], "the freeze", 10)
                assert "frozen" in refusal(process.pid, "state")
            finally:
                (group / switch).write_text(off)
    finally:
        group.rmdir()


@pytest.mark.full
def test_busy_runtime_times_out():
    with open_folder() as folder, resident(dotnet.runtime(10), {"TMPDIR": folder}) as process:
        with socket.socket(socket.AF_UNIX) as silent_tool:
            silent_tool.connect(str(only(folder.glob("dotnet-diagnostic-*"))))
            assert "did not answer" in doctor(process.pid, expect=1)["answer"]["cause"]
        assert doctor(process.pid)["answer"]["status"] == "ok"


def test_old_runtime(tmp_path):
    old = dotnet.runtime(7)
    (tmp_path / "Old.cs").write_text('System.Console.WriteLine("ready"); System.Console.Read();')
    names = "Private.CoreLib", "Runtime", "Console"
    references = [f"-reference:{old.framework_dir}/System.{name}.dll" for name in names]
    dotnet.sdk(dotnet.compiler(), "-nologo", *references, "Old.cs", cwd=tmp_path)
    framework = {"name": "Microsoft.NETCore.App", "version": "7.0.0"}
    config = {"runtimeOptions": {"framework": framework}}
    (tmp_path / "Old.runtimeconfig.json").write_text(json.dumps(config))
    with started(old.command(tmp_path / "Old.exe")) as process:
        assert f".NET {old.framework_dir.name}," in refusal(process.pid, "runtime")


def test_not_dotnet():
    with started(["sh", "-c", "echo ready; read line"]) as process:
        assert "not a .NET process" in refusal(process.pid, "runtime", is_dotnet=False)


@pytest.mark.full
@pytest.mark.parametrize("major", [n for n in dotnet.MAJORS if n <= dotnet.SDK_MAJOR])
def test_native_aot(major):
    options = f"-p:Major={major}", "-p:PublishAot=true"
    with started([dotnet.build_project("Waiting", *options, publish=True) / "Waiting"]) as process:
        assert "PublishAot=false" in refusal(process.pid, "runtime", is_dotnet=False)


def test_another_architecture(tmp_path):
    library = stand_in_runtime(tmp_path)
    app = compile_c(WAITER, tmp_path / "app", "-nostartfiles", f'-DLIBRARY="{library}"')
    with started([app]) as process:
        with open(library, "r+b") as file:
            file.seek(18)
            file.write(struct.pack("<H", 40))
        assert "architecture is arm32" in doctor(process.pid, expect=1)["platform"]["cause"]


def test_process_that_is_out_of_descriptors(runtime):
    with resident(runtime) as process:
        limits = resource.prlimit(process.pid, resource.RLIMIT_NOFILE)
        taken = len(os.listdir(f"/proc/{process.pid}/fd"))
        resource.prlimit(process.pid, resource.RLIMIT_NOFILE, (taken + 2, limits[1]))
        assert f"prlimit --pid {process.pid}" in refusal(process.pid, "state")
        resource.prlimit(process.pid, resource.RLIMIT_NOFILE, (taken + 30, limits[1]))
        assert doctor(process.pid)["answer"]["status"] == "ok"


def test_agent_without_room_for_its_socket(runtime, tmp_path):
    with open_folder() as folder:
        # Its root, the diagnostics socket, and the agent's folder.
        mount = unshared(f"mount -t tmpfs -o nr_inodes=3 none {folder}")
        env = {"TMPDIR": folder, "DOTNET_EnableDiagnostics_Debugger": "0"}
        with resident(runtime, env, mount) as process:
            words = "attach", process.pid, "--duration", "1s", "-o", tmp_path / "rec"
            message = jitledger(*words, expect=2).stderr
            assert f"control socket in '{folder}': No space left" in message
            assert listed(process.pid)["agent"] is None
            Path(f"/proc/{process.pid}/root{folder}/last").touch()
            assert "is full" in refusal(process.pid, "temporary-folder")


def test_runtime_that_waits_for_a_monitor(runtime):
    with open_folder() as folder:
        env = runtime.env | {"TMPDIR": folder, "DOTNET_DefaultDiagnosticPortSuspend": "1"}
        with start(runtime.command("Resident"), env) as process:
            wait_until(lambda: any(folder.glob("dotnet-diagnostic-*")), "the socket")
            assert "DOTNET_DefaultDiagnosticPortSuspend" in refusal(process.pid, "state")
            status = ask_runtime(process.pid, "attach", AGENT_ID, AGENT).stdout
            assert status in ("0x8013135B\n", "0x80131371\n")
    with resident(runtime, {"DOTNET_DefaultDiagnosticPortSuspend": "0"}) as process:
        assert doctor(process.pid)["state"]["status"] == "ok"


@pytest.mark.parametrize(
    "change, words",
    [
        ({"DOTNET_EnableDiagnostics_Profiler": "0"}, "DOTNET_EnableDiagnostics_Profiler=0"),
        ({"CORECLR_ENABLE_PROFILING": None}, "CORECLR_ENABLE_PROFILING is not 1"),
        ({"CORECLR_PROFILER": OTHER_ID}, "CORECLR_PROFILER does not name"),
        ({"CORECLR_PROFILER_PATH": f"/absent/{AGENT.name}"}, "does not exist"),
        ({"CORECLR_PROFILER_PATH_64": "/absent/apm.so"}, "CORECLR_PROFILER_PATH_64"),
        ({"JITLEDGER_DIR": "rec"}, "not an absolute path"),
        ({"JITLEDGER_DIR": "/dev/null/rec"}, "is not a folder"),
    ],
)
def test_launch_that_records_nothing(runtime, tmp_path, change, words):
    with resident(runtime, launch_variables(tmp_path) | change) as process:
        assert words in doctor(process.pid, expect=1)["launch"]["cause"]
        assert listed(process.pid)["agent"] != "recording"


@pytest.mark.mostly_on(11)
@pytest.mark.parametrize(
    "name, value",
    [
        ("DOTNET_ENABLE_PROFILING", "0"),
        ("DOTNET_PROFILER", OTHER_ID),
        ("DOTNET_PROFILER_PATH", "/absent/apm.so"),
        ("DOTNET_PROFILER_PATH_64", "/absent/apm.so"),
    ],
)
def test_launch_that_a_dotnet_variable_spoils(runtime, tmp_path, name, value):
    with resident(runtime, launch_variables(tmp_path) | {name: value}) as process:
        is_spoiled = listed(process.pid)["agent"] != "recording"
        assert is_spoiled == (runtime.major >= 11)
        checks = doctor(process.pid, expect=int(is_spoiled))
    assert not is_spoiled or f"{name} " in checks["launch"]["cause"]


def test_setup(tmp_path):
    assert with_status(doctor(), "problem") == []
    veto = doctor(env={"DOTNET_EnableDiagnostics": "0"}, expect=1)["diagnostics"]
    assert "DOTNET_EnableDiagnostics=0" in veto["cause"] and "_IPC=0" in veto["remedy"]
    old = doctor(env={"PATH": dotnet.runtime(7).dotnet.parent})["runtime"]
    assert old["status"] == "warning" and "only .NET 7." in old["cause"]

    binary = install(tmp_path)
    noexec = f"A='{tmp_path / AGENT.name}'; mount --bind $A $A; mount -o remount,bind,noexec $A"
    assert "noexec" in doctor(before=unshared(noexec), binary=binary, expect=1)["agent"]["cause"]
    for damaged in (b"damaged", AGENT.read_bytes()[:-1]):
        (tmp_path / AGENT.name).write_bytes(damaged)
        assert "does not load" in doctor(binary=binary, expect=1)["agent"]["cause"]
    (tmp_path / AGENT.name).unlink()
    assert "make install" in doctor(binary=binary, expect=1)["agent"]["remedy"]
