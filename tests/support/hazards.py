"""A running Hazards.cs."""

import contextlib
import select
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.process import TIMEOUT, read_line, start
from support.service import short_tmpdir


@dataclass
class Hazards:
    process: subprocess.Popen
    tmpdir: Path

    @property
    def pid(self):
        return self.process.pid

    def tell(self, word=""):
        self.process.stdin.write(word + "\n")
        self.process.stdin.flush()

    def has_answered(self, seconds=TIMEOUT):
        """False if it hangs or has died."""
        with contextlib.suppress(AssertionError):
            ready = select.select([self.process.stdout], [], [], seconds)[0]
            return bool(ready) and read_line(self.process.stdout) == "ok"
        return False

    def answers(self, word=""):
        with contextlib.suppress(BrokenPipeError):
            self.tell(word)
        return self.has_answered()


@contextlib.contextmanager
def running(runtime, methods=0, env=None):
    with short_tmpdir() as tmpdir:
        env = runtime.env | {"TMPDIR": tmpdir} | (env or {})
        with start(runtime.command("Hazards", [methods]), env) as process:
            target = Hazards(process, tmpdir)
            assert target.answers(), "the program did not start"
            yield target
