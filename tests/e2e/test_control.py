"""The agent's control socket refuses what is not its protocol, and the program never notices."""

import contextlib
import random
import socket
import struct

import pytest

from support import cli, control, steps
from support.control import COLLECT, DONE, EARLIER, HELLO, START, STOP, Client, frame, message
from support.process import expect_exit, finish, wait_until
from support.service import attached, leftovers, running_steps

LARGEST_PAYLOAD = control.MAX_MESSAGE - 4


def attach_once(target):
    with attached(target.pid, "--quiet") as attachment:
        steps.take(target, "compile", 1)
        attachment.interrupt()
    assert len(steps.numbers([row for row in attachment.methods() if row["creator"]])) == 1


def wait_until_idle(target):
    def is_idle():
        with Client(control.socket_path(target.tmpdir)) as client:
            with contextlib.suppress(BrokenPipeError):
                return getattr(client.hello(), "state", None) == control.IDLE

    wait_until(is_idle, "the agent to go idle", 30)
    wait_until(lambda: len(leftovers(target.tmpdir)) == 2, "only the socket to be left", 30)


@pytest.fixture(scope="module")
def program(runtime):
    with running_steps(runtime) as target:
        attach_once(target)
        yield target
        attach_once(target)
        assert expect_exit(finish(target.process)).stderr == ""


@pytest.fixture
def connect(program):
    wait_until_idle(program)
    with contextlib.ExitStack() as clients:
        yield lambda: clients.enter_context(Client(control.socket_path(program.tmpdir)))
    wait_until_idle(program)
    steps.take(program, "compile", 1)


def test_unsound_messages_end_the_connection_and_its_recording(program, connect):
    for data, words in [
        (frame(b""), "malformed"),
        (frame(b"\x80"), "malformed"),
        (frame(b"\xff" * 11), "malformed"),
        (message(256), "malformed"),
        (message(HELLO, 1, 1, 200), "malformed"),
        (message(EARLIER, 2**64 - 1), "malformed"),
        (struct.pack("<I", LARGEST_PAYLOAD + 1), "larger"),
        (struct.pack("<I", 2**32 - 1), "larger"),
        (b"GET / HTTP/1.1\r\n\r\n", "larger"),
    ]:
        client = connect()
        client.hello()
        assert not client.ask(START).is_joined
        client.send(data)
        assert words in client.receive().reason, data
        assert client.receive() is None
        wait_until_idle(program)


def test_largest_message_is_taken(program, connect):
    client = connect()
    client.send(frame(control.fields(HELLO, control.PROTOCOL).ljust(LARGEST_PAYLOAD, b"\0")))
    assert client.receive().pid == program.pid


def test_requests_out_of_order(connect):
    client = connect()
    assert "hello" in client.ask(START).reason
    assert client.hello(control.PROTOCOL + 1).protocol == control.PROTOCOL
    assert "hello" in client.ask(START).reason
    assert client.hello().state == control.IDLE
    for kind in (EARLIER, COLLECT, STOP):
        assert "not recording" in client.ask(kind).reason
    for kind in (0, control.STARTED, DONE, control.REFUSED, 255):
        assert isinstance(client.ask(kind), control.Refused)
    assert not client.ask(START).is_joined
    assert "already" in client.ask(START).reason
    assert "malformed" in client.ask(EARLIER, b"\x01\x02\x03\x04\x7f").reason
    assert isinstance(client.ask(EARLIER, b""), control.Done)
    assert "not wanted" in client.ask(EARLIER, b"").reason
    assert isinstance(client.ask(STOP), control.Done)
    assert "not recording" in client.ask(STOP).reason
    assert client.hello().state == control.IDLE


def test_truncated_message_does_nothing(connect):
    whole = message(START, 2, 1234)
    for size in range(1, len(whole)):
        client = connect()
        assert client.hello().state == control.IDLE
        client.send(whole[:size])
        client.socket.shutdown(socket.SHUT_WR)
        assert client.receive() is None


def test_slow_client_holds_up_nobody(program, connect):
    slow, quick = connect(), connect()
    for byte in message(HELLO, control.PROTOCOL):
        assert quick.hello().pid == program.pid
        slow.send(bytes([byte]))
    assert slow.receive().pid == program.pid


def test_client_that_never_reads_is_dropped(program, connect):
    deaf = connect()
    with pytest.raises((BrokenPipeError, ConnectionResetError)):
        for _ in range(1000):
            deaf.send(message(HELLO, control.PROTOCOL) * 1000)
    assert connect().hello().pid == program.pid


def test_too_many_clients(program, connect):
    clients = [connect() for _ in range(control.MAX_CLIENTS)]
    assert {client.hello().pid for client in clients} == {program.pid}
    assert "as many clients" in connect().receive().reason
    with attached(program.pid, wait=False) as attachment:
        assert "as many clients" in attachment.finish(expect=2).stderr
    clients.pop().close()
    attach_once(program)
    assert {client.hello().pid for client in clients} == {program.pid}


def test_random_messages(program, connect):
    chance = random.Random(1)
    for _ in range(10):
        with connect() as client:
            client.hello()
            client.ask(START, chance.getrandbits(64), chance.getrandbits(chance.choice((8, 64))))
            for _ in range(30):
                numbers = [chance.getrandbits(chance.choice((1, 47, 64))) for _ in range(4)]
                method = control.fields(*numbers, chance.randbytes(9), chance.randbytes(9))
                reply = client.ask(EARLIER, method[: chance.choice((None, chance.randrange(1, 9)))])
                assert isinstance(reply, (control.Done, control.Refused))
            client.send(frame(bytes([chance.randrange(9)]) + chance.randbytes(20)))
            assert client.receive() is not None
        wait_until_idle(program)


@pytest.mark.full
def test_silent_clients_lose_their_places(program, connect):
    silent = [connect() for _ in range(control.MAX_CLIENTS)]
    silent[0].send(message(HELLO, control.PROTOCOL)[:-1])
    assert [client.receive() for client in silent] == [None] * control.MAX_CLIENTS
    attach_once(program)


def test_program_that_reuses_the_descriptors_keeps_its_connections(runtime):
    with running_steps(runtime, program="Restless") as target:
        with attached(target.pid, "--quiet") as attachment:
            attachment.interrupt()
        wait_until_idle(target)
        first = control.socket_path(target.tmpdir)
        with Client(first) as client:
            client.hello()
            client.ask(START)
            assert steps.take(target, "reuse") == 2
            assert client.receive() is None
        wait_until(lambda: not first.exists(), "the agent to notice", 30)
        with attached(target.pid, "--quiet") as attachment:
            attachment.interrupt()
        assert steps.take(target, "check") == 2
        wait_until_idle(target)
        expect_exit(finish(target.process))
        assert leftovers(target.tmpdir) == []


@pytest.mark.parametrize("ending, code", [("kill", 137), ("failfast", 134)])
@pytest.mark.parametrize("script", ['exec "$@"', '"$@"; exit $?'], ids=["program", "child"])
def test_run_removes_the_folder_of_a_dead_program(runtime, ending, code, script):
    prefix = [cli.JITLEDGER, "run", "-q", "-o", cli.scratch(), "--", "sh", "-c", script, "sh"]
    with running_steps(runtime, prefix=prefix) as target:
        folder = control.socket_path(target.tmpdir).parent
        # As a process with the same pid in another container would have.
        twin = folder.with_name(folder.name[:-6] + "twin00")
        twin.mkdir()
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(twin / "control"))
            listener.listen()
            expect_exit(finish(target.process, steps.script((ending,))), code)
        assert leftovers(target.tmpdir) == ["control", twin.name]
