"""Another tool at work in a process: EventPipe sessions that end with a rundown, as dotnet-trace's
and dotnet-monitor's do. Written from the runtime's ipc-protocol.md."""

import contextlib
import random
import socket
import struct
import threading
from pathlib import Path

from support import cli

_STOP_TRACING, _COLLECT_TRACING_2 = 1, 3
_HEADER_BYTES = 20


def _send(tmpdir, command, payload):
    link = socket.socket(socket.AF_UNIX)
    try:
        link.connect(str(cli.only(Path(tmpdir).glob("dotnet-diagnostic-*"))))
        size = _HEADER_BYTES + len(payload)
        link.sendall(b"DOTNET_IPC_V1\0" + struct.pack("<HBBH", size, 2, command, 0) + payload)
    except BaseException:
        link.close()
        raise
    return link


@contextlib.contextmanager
def session(tmpdir, provider=("Nobody", 0), on_ending=lambda: None):
    """Traces the one process that has this TMPDIR. `on_ending` is called as the rundown begins."""
    name, keywords = provider
    request = struct.pack("<IIBIQII", 256, 1, True, 1, keywords, 1, len(name) + 1)
    request += f"{name}\0".encode("utf-16le") + bytes(4)
    with _send(tmpdir, _COLLECT_TRACING_2, request) as stream:
        number = stream.recv(_HEADER_BYTES + 8, socket.MSG_WAITALL)[_HEADER_BYTES:]
        yield
        with _send(tmpdir, _STOP_TRACING, number) as stop:
            on_ending()
            while stream.recv(1 << 20):
                pass
            stop.recv(_HEADER_BYTES + 8)


class Tracer:
    """For `with`: ends one session after another, with pauses of up to `pause` seconds."""

    def __init__(self, tmpdir, pause=0.05, turn=contextlib.nullcontext):
        self.sessions = 0
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._work, args=(tmpdir, pause, turn), daemon=True)

    def _work(self, tmpdir, pause, turn):
        chance = random.Random(0)
        # If the process dies, the test that watches it says so.
        with contextlib.suppress(OSError):
            while not self._stop.wait(chance.random() * pause):
                with turn(), session(tmpdir):
                    pass
                self.sessions += 1

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, kind, *_):
        self._stop.set()
        if kind is None:
            self._thread.join()
