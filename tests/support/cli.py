"""Runs jitledger as a user would."""

import contextlib
import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from support import BUILD
from support.process import expect_exit, finish, run, start

JITLEDGER = Path(os.environ.get("TEST_JITLEDGER", BUILD / "jitledger")).absolute()
SANITIZED = BUILD / "sanitize" / "jitledger"

# A sanitizer's verdict must not look like one of jitledger's own exit codes.
_SANITIZER_ENV = {"ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "halt_on_error=1:exitcode=99"}

# Where recordings go by default. conftest.py points it at pytest's temporary folder.
scratch_root = None


def scratch():
    """A new empty folder."""
    return Path(tempfile.mkdtemp(prefix="scratch-", dir=scratch_root))


def jitledger(*args, expect=0, env=None, binary=JITLEDGER, **options):
    """Runs a command and checks its exit code (None accepts any). `options`: see `process.run`."""
    assert Path(binary).exists(), f"{binary} is missing; `make test` builds it"
    return expect_exit(run([binary, *args], _SANITIZER_ENV | (env or {}), **options), expect)


def json_lines(text):
    # Not splitlines(), which also splits at characters that JSON allows within a string.
    return [json.loads(line) for line in text.split("\n") if line]


def named(rows, name):
    return [row for row in rows if row["name"] == name]


def only(items):
    items = list(items)
    assert len(items) == 1, f"expected one, found {len(items)}: {items[:5]}"
    return items[0]


@dataclass
class Recording:
    """A recording, and the result of the `jitledger run` that made it."""

    path: Path
    result: subprocess.CompletedProcess = None
    process: subprocess.Popen = None  # only from `recording`

    @property
    def returncode(self):
        return self.result.returncode

    @property
    def stdout(self):
        return self.result.stdout

    @property
    def stderr(self):
        return self.result.stderr

    def methods(self, *options):
        """The rows of `methods --json`."""
        return json_lines(jitledger("methods", self.path, "--json", *options).stdout)

    def report(self, *options):
        """The object of `report --json`."""
        return json.loads(jitledger("report", self.path, "--json", *options).stdout)

    def run_report(self):
        """The object that `run --json` printed."""
        return json.loads(self.stderr.rstrip("\n").rpartition("\n")[2])

    def facts(self):
        """The `name=number` pairs that the program printed."""
        return {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", self.stdout)}

    def segments(self):
        return sorted(self.path.glob("*/*.seg"))

    def finish(self, input=None, expect=0):
        """Closes the program's input and waits for `run`."""
        self.result = expect_exit(finish(self.process, input), expect)
        return self


def record_command(command, options=(), env=None, *, path=None, expect=0, **run_options):
    """Records any command line. `options` go to `jitledger run`."""
    path = path or scratch() / "recording"
    words = ["run", "-o", path, *options, "--", *command]
    return Recording(path, jitledger(*words, env=env, expect=expect, **run_options))


def record(runtime, program, args=(), options=(), env=None, **more):
    """Records a program: its name in tests/programs, or a dll's Path. See `record_command`."""
    env = runtime.env | (env or {})
    return record_command(runtime.command(program, args), options, env, **more)


@contextlib.contextmanager
def recording(command, options=(), env=None, *, path=None, **start_options):
    """Like `record_command`, but yields while it runs: talk to `.process`, then `.finish()`."""
    path = path or scratch() / "recording"
    words = [JITLEDGER, "run", "-o", path, *options, "--", *command]
    with start(words, env, **start_options) as process:
        yield Recording(path, process=process)
