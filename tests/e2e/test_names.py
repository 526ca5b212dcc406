"""Methods are named as in C#, and whatever a name holds stays text."""

import fcntl
import os
import pty
import struct
import termios
import unicodedata

import pytest

from support import cli
from support.cli import named, only
from support.process import expect_exit, finish, read_to_end, start

EVIL = "evil\x1b[2J\x1b]0;title\x07\r\nforged\b\x7f\x9b31m"
EMITTED = "Émis\x1b[31m"
GENERIC = "System.Collections.Generic"


@pytest.fixture(scope="module")
def recording(runtime):
    return cli.record(runtime, "Names")


@pytest.fixture(scope="module")
def rows(recording):
    return recording.methods()


def test_methods_on_disk(rows):
    ours = [row for row in rows if row["module"] == "Names" and row["name"].startswith("Shop.")]
    pair = f"{GENERIC}.KeyValuePair<long, System.__Canon>"
    prices = f"{GENERIC}.Dictionary<string, {GENERIC}.List<Shop.Orders.Money>>"
    expected = [
        "Cart..cctor(): void",
        "Cart..ctor(): void",
        "Cart.get_Count(): int",
        "Cart.Add<int>(int): void",
        "Cart.Add<System.__Canon>(System.__Canon): void",
        "Cart.Add<Shop.Orders.Money>(Shop.Orders.Money): void",
        f"Cart.Add<{pair}>({pair}): void",
        "Cart.Find(): void",
        "Cart.Find(int, string): bool",
        "Cart.Find(ref int, string[], int[,], byte[][]): void",
        f"Cart.Find({prices}): Shop.Orders.Cart.Line",
        "Cart.Find(byte*, nint, object): void",
        "Cart.Line.Note.Print(): void",
        "Box<double>.Put(double): void",
        "Box<System.__Canon>.Put(System.__Canon): void",
        "Box<int>.Lid<byte>.Swap<char>(int, byte, char): void",
        "Größe.計算する(): void",
    ]
    found = sorted(row["name"] + row["signature"] for row in ours)
    assert found == sorted(f"Shop.Orders.{text}" for text in expected)
    assert {row["kind"] for row in ours} == {"method"}


def test_assembly_loaded_from_bytes(rows):
    row = only(named(rows, "Names.InCopy<System.DateTime>"))
    assert (row["module"], row["signature"], row["il_bytes"]) == ("Names", "(): void", 1)


def test_emitted_assembly(rows):
    found = [(r["name"], r["signature"], r["il_bytes"]) for r in rows if r["module"] == EMITTED]
    assert found == [
        ("Made.First.Inner.Run<int>", "(int, System.Uri): void", 1),
        ("Made.Second.Inner.Run<int>", "(int, System.Uri): void", 1),
    ]


def test_dynamic_methods(rows):
    types = f"Shop.Orders.Cart.Line, {GENERIC}.List<int>, Shop.Orders.Money[], ref int"
    found = [(row["name"], row["signature"]) for row in rows if row["kind"] == "dynamic"]
    assert [each for each in found if not each[0].startswith("InvokeStub_")] == [
        ("NoParameters", "(): void"),
        ("Primitives", "(int, string): bool"),
        ("Types", f"({types}): void"),
        ('<xsl:template match="/"> \\ %s%n', "(): void"),
        ("ünï😀", "(): void"),
        ("lone\ufffd", "(): void"),
        (EVIL, "(): void"),
        ("turn\u202eround", "(): void"),
    ]


def on_terminal(*args):
    """What a command writes to a terminal without colour."""
    near, far = pty.openpty()
    fcntl.ioctl(far, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
    with start([cli.JITLEDGER, *args], {"NO_COLOR": "1"}, stdout=far) as process:
        os.close(far)
        output = read_to_end(near)
        expect_exit(finish(process))
    return output.replace("\r\n", "\n")


@pytest.mark.parametrize(
    "command", [["methods"], ["methods", "--stacks"], ["report"]], ids=" ".join
)
def test_names_cannot_steer_a_terminal(recording, command):
    text = on_terminal(*command, recording.path)

    assert {c for c in text if unicodedata.category(c) in ("Cc", "Cf")} == {"\n"}
    assert "\nforged" not in text
    if command[0] == "methods":
        assert "evil" in text and "forged" in text and "Größe.計算する" in text


def test_tokens_names_and_il_sizes_agree_with_reflection(runtime):
    env = {"DOTNET_ReadyToRun": "0"}
    rows = cli.record(runtime, "Churn", [2], env=env).methods("--kind", "method")
    rows = [row for row in rows if row["module"] != "Churn" and row["status"] == "ok"]
    questions = "".join(f"{row['module']} {row['token']}\n" for row in rows)
    answers = expect_exit(runtime.run("Reflect", input=questions)).stdout.splitlines()

    assert len(answers) == len(rows) > 1000
    wrong = []
    for row, answer in zip(rows, answers):
        size, name = answer.split(" ", 1)
        well_named = row["name"].endswith(f".{name}") or f".{name}<" in row["name"]
        unresolved = set("`!") & set(row["name"].replace(name, "") + row["signature"])
        if not well_named or unresolved or int(size) not in (row["il_bytes"], -1):
            wrong.append((row["name"], row["signature"], row["il_bytes"], answer))
    assert wrong[:10] == []
