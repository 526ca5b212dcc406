"""A client of the agent's control socket, written from src/control/messages.h."""

import os
import socket
import struct
from collections import namedtuple
from pathlib import Path

from support.process import wait_until

PROTOCOL = 2
MAX_MESSAGE = 64 * 1024
MAX_CLIENTS = 8
HELLO, START, STARTED, EARLIER, COLLECT, STOP, DONE, REFUSED = range(1, 9)
PROBE, PROBED, UNPROBE, LIST, LISTED, COLLECTING = range(9, 15)
RUNDOWN_PROVIDER = "Jitledger-Rundown", 0x4A4C
IDLE, RECORDING_FOR_CLIENTS, RECORDING_SINCE_LAUNCH = range(3)
TIMEOUT = 30

Hello = namedtuple("Hello", "protocol format version pid state is_notification_only")
Started = namedtuple("Started", "is_joined features pid started_unix_ns recording")
Listed = namedtuple("Listed", "wants_rundown missing")
Collecting = namedtuple("Collecting", "goes_on wait_ns pause_ns")
Done = namedtuple("Done", "")
Refused = namedtuple("Refused", "reason")
Probed = namedtuple("Probed", "set matched unmatched")

# n is a number, s a counted string.
_REPLIES = {
    HELLO: (Hello, "nnsnnn"),
    STARTED: (Started, "nnnns"),
    LISTED: (Listed, "ns"),
    COLLECTING: (Collecting, "nnn"),
    DONE: (Done, ""),
    REFUSED: (Refused, "s"),
    PROBED: (Probed, "nns"),
}


def varint(number):
    low, rest = number & 0x7F, number >> 7
    return bytes([low | 0x80]) + varint(rest) if rest else bytes([low])


def fields(*values):
    """Numbers as varints, and bytes as counted strings."""
    return b"".join(varint(v) if isinstance(v, int) else varint(len(v)) + v for v in values)


def frame(payload):
    return struct.pack("<I", len(payload)) + payload


def message(kind, *values):
    return frame(fields(kind, *values))


def _decode(payload):
    rest = iter(payload)

    def number():
        byte = next(rest)
        return byte if byte < 0x80 else byte & 0x7F | number() << 7

    def text():
        return bytes([next(rest) for _ in range(number())]).decode()

    reply, layout = _REPLIES[number()]
    return reply(*[number() if field == "n" else text() for field in layout])


def socket_path(tmpdir):
    """Waits for the socket of the one agent that has this TMPDIR, which the test made."""
    found = wait_until(lambda: list(Path(tmpdir).glob("jitledger-*/control")), "the socket")
    assert len(found) == 1, found
    return found[0]


class Client:
    """One connection, for `with`. `folder` is the descriptor that came with STARTED."""

    def __init__(self, path):
        self.folder = None
        self.socket = socket.socket(socket.AF_UNIX)
        # Without Python's own timeout, connect waits while the agent's queue is full.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", TIMEOUT, 0))
        try:
            self.socket.connect(os.fspath(path))
        except OSError:
            self.socket.close()
            raise
        self.socket.settimeout(TIMEOUT)

    def send(self, data):
        self.socket.sendall(data)

    def _read(self, size):
        data = b""
        while len(data) < size:
            try:
                part, descriptors, *_ = socket.recv_fds(self.socket, size - len(data), 1)
            except ConnectionResetError:
                return None
            if not part:
                return None
            data += part
            if descriptors:
                self.folder = descriptors[0]
        return data

    def receive(self):
        """The next reply, or None once the agent has hung up."""
        size = self._read(4)
        return size and _decode(self._read(*struct.unpack("<I", size)))

    def ask(self, kind, *values):
        self.send(message(kind, *values))
        return self.receive()

    def hello(self, protocol=PROTOCOL):
        return self.ask(HELLO, protocol)

    def close(self):
        self.socket.close()
        if self.folder is not None:
            os.close(self.folder)
            self.folder = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


def state(tmpdir):
    """IDLE or one of the RECORDING states."""
    with Client(socket_path(tmpdir)) as client:
        return client.hello().state
