"""`show` prints the IL that the program emitted, and the machine code that objdump reads."""

import re

import pytest

from support import cli, dotnet, shown
from support.browser import page_of
from support.cli import named, only
from support.process import expect_exit, run
from support.shown import emitted, show, show_text

CALLS = {"call", "callvirt", "newobj"}
OBJDUMP, CALL, JUMP = (
    ("aarch64-linux-gnu-objdump -m aarch64", "blr?", r"b|b\.\w+|[ct]bn?z")
    if dotnet.IS_ARM64
    else ("objdump -m i386:x86-64 -M intel", "call", r"j\w+")
)


@pytest.fixture(scope="module")
def recording(runtime):
    return shown.record(runtime)


@pytest.mark.parametrize("name", ["Tokens", "Made.Type.Tokens"])
def test_every_kind_of_operand(recording, name):
    expected = emitted(recording, name)["il"]
    method = show(recording, name)

    signatures = [each.pop("signature", None) for each in method["il"]]
    assert (method["il"], signatures[0]) == (expected, "(): void")
    callees = [each["operand"] for each in expected if each["op"] in CALLS]
    assert method["calls"] == list(dict.fromkeys(callees))
    assert method["strings"] == [emitted(recording, "Tokens")["hostile"], ""]
    assert (method["diagnosis"], method["notes"]) == (None, [])


def test_branches_and_dead_code(recording):
    name = "Branches\x1b[31m"
    cases = [f"IL_{offset:04x}" for offset in emitted(recording, name)["cases"]]
    method = show(recording, name)

    assert [(each["op"], each["operand"]) for each in method["il"][1:5]] == [
        ("switch", cases),
        ("br", cases[1]),
        ("ldstr", "not compiled"),
        ("call", "not compiled"),
    ]
    assert (method["calls"], method["strings"]) == (["Holder.Twice"], [])
    assert re.search(r"ldstr +\(not compiled\)", show_text(recording, name))


@pytest.mark.parametrize("name", ["Guarded", "Made.Type.Guarded", "Holder.Ordinary"])
def test_locals_and_clauses(recording, name):
    expected = emitted(recording, name)
    method = show(recording, name)

    assert expected["clauses"] and expected["locals"]
    assert {field: method[field] for field in expected} == expected
    assert re.search(r"try IL_\w+ to IL_\w+ +catch .* System.FormatE", show_text(recording, name))


def test_locals_and_clauses_given_as_bytes(recording):
    method = show(recording, "Raw")
    assert (method["locals"], method["calls"]) == (["int", "string"], ["Holder.Twice"])
    assert only(method["clauses"]) == {
        "kind": "catch",
        "try_offset": 0,
        "try_size": 9,
        "handler_offset": 9,
        "handler_size": 3,
        "catches": "System.FormatException",
    }


def test_the_programs_text_stays_text(recording):
    tokens, branches = show_text(recording, "Tokens"), show_text(recording, "Branches*")
    assert r'"\x1b[2J\x07\"quoted\" back\\slash\nline\x00\u202e\u009b é 😀"' in tokens
    assert branches.startswith(r"Branches\x1b[31m(int): int")
    assert not re.search("[\0-\t\v-\x1f\x7f-\x9f\u202e]", tokens + branches)
    assert show_text(recording, "Tokens", "--json").isascii()


def objdump(code, address):
    """(address, bytes, text) for each instruction."""
    file = cli.scratch() / "code"
    file.write_bytes(code)
    command = f"{OBJDUMP} -D -z -b binary --insn-width=16 --adjust-vma={address}"
    listing = expect_exit(run([*command.split(), file])).stdout
    lines = re.findall(r"^ *([0-9a-f]+):\t([0-9a-f ]+)\t(.*)$", listing, re.MULTILINE)
    # For arm64 it prints whole words, whose bytes lie in the other order.
    return [
        (f"0x{at}", b"".join(bytes.fromhex(word)[::-1] for word in data.split()).hex(), text)
        for at, data, text in lines
    ]


@pytest.mark.parametrize("name", ["Tokens", "Guarded", "Made.Type.Guarded", "Regex*Match*"])
def test_machine_code_reads_as_in_objdump(recording, name):
    method = show(recording, name)
    ours = method["machine_code"]
    code = bytes.fromhex("".join(each["bytes"] for each in ours))
    theirs = objdump(code, method["address"])

    assert len(code) == method["code_bytes"]
    assert [(each["address"], each["bytes"]) for each in ours] == [each[:2] for each in theirs]
    for each, (_, _, text) in zip(ours, theirs):
        if re.match(
            rf"({CALL}|jmp|push|pop|ret|lea|mov|xor|add|sub|cmp|test|ld[rp]|st[rp])\s", text
        ):
            assert each["text"].split()[0] == text.split()[0]
        if destination := re.match(rf"(?:{CALL}|{JUMP})\s.*?(0x[0-9a-f]{{9,}})(\s+//.*)?$", text):
            assert destination[1] in each["text"]


def test_all_that_the_jit_emits_is_decoded():
    recording = cli.record(dotnet.runtime(10), "Hello", (), ["--code"], {"DOTNET_ReadyToRun": "0"})
    bodies = page_of(recording, "--with-strings").packs()["bodies"]
    texts = [each[2] for body in bodies for each in body["code"] or ()]
    assert len(texts) > 1000 and not {"(not decoded)", "(bad)"} & set(texts)


def test_call_targets_are_named(recording):
    code = show(recording, "Tokens")["machine_code"]
    targets = [each["target"] for each in code if re.match(rf"{CALL} ", each["text"])]
    expected = ["Holder.Twice", "Holder.Same<int>", "Holder.Take"]
    assert [name for name in dict.fromkeys(targets) if name in expected] == expected
    assert re.search(rf"{CALL} .*; Holder.Twice\n", show_text(recording, "Tokens"))


def test_local_jumps_lead_to_labels(recording):
    text = show_text(recording, "Regex*Match*")
    labels = dict(re.findall(r"^  (L\d+):\n +(0x\w+)", text, re.MULTILINE))
    jumps = re.findall(rf"^ +(0x\w+) +\w+ +(?:{JUMP}) .*(L\d+)$", text, re.MULTILINE)
    code = {at["address"]: at["text"] for at in show(recording, "Regex*Match*")["machine_code"]}

    assert jumps and {label for _, label in jumps} == set(labels)
    for address, label in jumps:
        assert code[address].split()[-1].lstrip("#") == labels[label]


def contents(recording):
    return b"".join(path.read_bytes() for path in recording.path.rglob("*") if path.is_file())


def test_a_body_is_recorded_once(recording):
    rows = named(recording.methods(), "Copy")
    first, last = show(recording, rows[0]["id"]), show(recording, rows[-1]["id"])
    code = bytes.fromhex("".join(each["bytes"] for each in first["machine_code"]))
    constant = (0x1234567).to_bytes(4, "little")

    assert (len(rows), len({row["body"] for row in rows})) == (20, 1)
    assert constant in code and contents(recording).count(constant) == 2  # the IL and the code
    assert last["machine_code"] == first["machine_code"]
    assert (first["machine_code_is_own"], last["machine_code_is_own"]) == (True, False)
    assert "earlier compilation" in show_text(recording, last["id"])
    assert "earlier compilation" not in show_text(recording, first["id"])


def test_a_failed_compilation_starts_with_its_diagnosis(recording):
    method, text = show(recording, "Broken"), show_text(recording, "Broken")
    assert (method["diagnosis"]["offset"], method["machine_code"]) == (1, None)
    assert text.startswith("FAILED at IL_0001") and method["diagnosis"]["message"] in text
    assert re.findall(r"> (IL_\w+) +(\w+)", text) == [("IL_0001", "add")]


def from_disk(recording):
    return only(row for row in named(recording.methods(), "Holder.Ordinary") if not row["creator"])


def test_an_ordinary_method_needs_the_code_option(runtime, recording):
    plain = from_disk(recording)["id"]
    assert [show(recording, plain)[field] for field in ("il", "machine_code")] == [None, None]
    assert "--code" in show_text(recording, plain)

    whole = shown.record(runtime, "--code")
    method, expected = show(whole, from_disk(whole)["id"]), emitted(whole, "Holder.Ordinary")
    assert {field: method[field] for field in expected} == expected
    assert "Holder.Twice" in method["calls"] and method["strings"] == ["no number"]
    assert method["machine_code"][0]["address"] == method["address"]


def test_strings_are_recorded_or_said_to_be_withheld(runtime, recording):
    assert show(recording, "Secret")["strings"] == [shown.LITERAL]
    assert show(recording, "Regex*Match*")["pattern"] == shown.PATTERN
    assert shown.LITERAL.encode() in contents(recording)

    method = show(shown.record(runtime, "--no-strings"), "Secret")
    assert (method["il"][0]["operand"], method["strings"]) == ("withheld", [])
    assert method["calls"] == ["Holder.Take"] and "--no-strings" in method["notes"][0]


def test_without_hooks_it_says_what_is_unknown(runtime):
    recording = shown.record(runtime, "--no-hooks")
    method, text = show(recording, "Tokens"), show_text(recording, "Tokens")
    expected = emitted(recording, "Tokens")["il"]

    assert method["creator_is_first_use"] and method["creator"] == method["first_used_by"]
    assert method["creator"]["line"] == shown.line_of("first use")
    assert [each["op"] for each in method["il"]] == [each["op"] for each in expected]
    assert method["il"][0]["operand"].startswith("unknown token 0x06")
    assert [method[field] for field in ("calls", "strings", "locals", "clauses")] == [None] * 4
    assert "creator is unknown" in text and "without the hooks" in text
    assert "not compiled" not in text
    assert [row for row in recording.methods() if row["origin"] == "agent"] == []
