"""Running processes for `ps` and `doctor` to look at."""

import contextlib
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from support import ROOT
from support.cli import JITLEDGER, jitledger, json_lines, only, scratch
from support.process import expect_exit, read_line, run, start

AGENT = JITLEDGER.with_name("libjitledger-agent.so")
AGENT_ID = "{6A1D7C52-93B4-4E0F-8C27-5F3E1B9D04A6}"
NOBODY = 65534


def as_user(uid):
    return ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]


def ran_as_root_elsewhere(request):
    """Without root, runs the test again in a user namespace that has other users too."""
    if os.geteuid() != 0:
        words = ["unshare", "--map-auto", "--map-root-user", sys.executable, "-m", "pytest"]
        expect_exit(run([*words, f"--basetemp={scratch()}", request.node.nodeid], cwd=ROOT))
    return os.geteuid() != 0


def unshared(script, *options):
    """The words before a command that runs in a mount namespace of its own, after `script`."""
    user = [] if os.geteuid() == 0 else ["--map-root-user"]
    return ["unshare", *user, "--mount", *options, "sh", "-ec", f'{script}\nexec "$@"', "sh"]


@contextlib.contextmanager
def started(command, env=None, **options):
    """Yields a process once it has printed "ready". It ends when its input does."""
    with start(command, env, **options) as process:
        assert read_line(process.stdout) == "ready"
        yield process
        process.communicate(timeout=30)


def resident(runtime, env=None, before=(), args=(), **options):
    """tests/programs/Resident.cs, started by the words in `before`."""
    command = [*before, *runtime.command("Resident", args)]
    return started(command, runtime.env | (env or {}), **options)


def child_of(process):
    tasks = Path(f"/proc/{process.pid}/task").iterdir()
    return int(only(pid for task in tasks for pid in (task / "children").read_text().split()))


@contextlib.contextmanager
def open_folder():
    """A folder that every user may enter, with a short path."""
    with tempfile.TemporaryDirectory(prefix="jl-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def doctor(*words, expect=0, before=(), binary=JITLEDGER, **options):
    """The checks of `doctor --json`, by name."""
    result = expect_exit(run([*before, binary, "doctor", *words, "--json"], **options), expect)
    answer = json.loads(result.stdout)
    assert answer["ok"] == (expect == 0)
    assert all(bool(check["remedy"]) == (check["status"] != "ok") for check in answer["checks"])
    return {check["name"]: check for check in answer["checks"]}


def with_status(checks, status):
    return [name for name, check in checks.items() if check["status"] == status]


def listed(pid, before=(), binary=JITLEDGER):
    """The process's row in `ps --json`, or None."""
    rows = json_lines(expect_exit(run([*before, binary, "ps", "--json"])).stdout)
    return next((row for row in rows if row["pid"] == pid), None)


def refusal(pid, name, before=(), binary=JITLEDGER, is_dotnet=True):
    """The words for a process's one problem, which `doctor`, `ps` and `attach` must agree on."""
    checks = doctor(pid, expect=1, before=before, binary=binary)
    assert with_status(checks, "problem") == [name], checks
    cause, remedy = checks[name]["cause"], checks[name]["remedy"]
    row = listed(pid, before, binary)
    assert (row["attachable"], row["reason"]) == (False, cause) if is_dotnet else row is None
    with open_folder() as folder:
        folder.chmod(0o777)
        words = [*before, binary, "attach", pid, "--duration", "1s", "-o", folder / "recording"]
        assert f"{cause}.\n{remedy}" in expect_exit(run(words), 2).stderr
    return f"{cause}. {remedy}"


def install(folder):
    """Copies jitledger and its agent; returns the executable."""
    shutil.copy(AGENT, folder)
    return Path(shutil.copy(JITLEDGER, folder))


def ask_runtime(pid, *words, expect=0):
    """Runs tests/tools/runtime_client.c."""
    return jitledger(
        pid, *words, binary=JITLEDGER.parent / "tests" / "runtime_client", expect=expect
    )
