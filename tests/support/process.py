"""Child processes that cannot outlive or hang a test."""

import contextlib
import os
import selectors
import signal
import subprocess
import time

TIMEOUT = 120

# These would change what the runtime or the agent does.
_FOREIGN_PREFIXES = ("DOTNET_", "COMPlus_", "CORECLR_", "JITLEDGER_", "ASPNETCORE_")


def environment(extra=None):
    """This process's variables without any that steer .NET, then `extra` (None removes one)."""
    env = {k: v for k, v in os.environ.items() if not k.startswith(_FOREIGN_PREFIXES)}
    env.update(extra or {})
    return {name: str(value) for name, value in env.items() if value is not None}


@contextlib.contextmanager
def start(command, env=None, **options):
    """Yields a Popen with text pipes. Its process group is killed if it has not been waited for."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [os.fspath(word) if isinstance(word, os.PathLike) else str(word) for word in command],
        env=environment(env),
        encoding="utf-8",
        errors="surrogateescape",
        start_new_session=True,
        **(pipes | options),
    ) as process:
        try:
            yield process
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def finish(process, input=None, timeout=TIMEOUT):
    """Closes the process's input, waits for it, and returns a CompletedProcess."""
    stdout, stderr = process.communicate(input, timeout=timeout)
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def run(command, env=None, input=None, timeout=TIMEOUT, **options):
    with start(command, env, **options) as process:
        return finish(process, input, timeout)


def expect_exit(result, code=0):
    """Returns `result`, or fails with its output if it ended otherwise. None accepts any code."""
    assert code is None or result.returncode == code, (
        f"{' '.join(result.args)}\nexited with {result.returncode}, not {code}\n"
        f"stdout: {(result.stdout or '')[-3000:]}\nstderr: {(result.stderr or '')[-3000:]}"
    )
    return result


def read_line(stream, timeout=TIMEOUT):
    """One line of a child's pipe, without its end. Reads no further, so `finish` gets the rest."""
    deadline = time.monotonic() + timeout
    line = b""
    with selectors.DefaultSelector() as selector:
        selector.register(stream, selectors.EVENT_READ)
        while not line.endswith(b"\n"):
            assert selector.select(deadline - time.monotonic()), f"timed out after {line!r}"
            byte = os.read(stream.fileno(), 1)
            assert byte, f"the output ended after {line!r}"
            line += byte
    return line[:-1].decode(errors="surrogateescape")


def read_to_end(descriptor):
    """Reads and closes a pipe or a terminal, of which one read may give only a part."""
    output = b""
    with open(descriptor, "rb", buffering=0) as stream:
        with contextlib.suppress(OSError):  # a terminal ends with EIO
            while chunk := stream.read(65536):
                output += chunk
    return output.decode()


def wait_until(condition, what, timeout=TIMEOUT):
    """Polls until `condition()` is true, and returns its value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.02)
    return value
