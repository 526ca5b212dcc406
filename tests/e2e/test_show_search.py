"""`show` finds the method that was meant, and says who made it and how long it lived."""

import json
import re
from collections import Counter

import pytest

from support import cli, dotnet, shown
from support.cli import named, only
from support.shown import line_of, show, show_text


@pytest.fixture(scope="module")
def recording(runtime):
    return shown.record(runtime)


def test_by_id_name_and_address(recording):
    row = only(named(recording.methods("--stacks"), "Tokens"))
    start = int(row["address"], 16)
    for query in (row["id"], "Tokens", hex(start), hex(start + row["code_bytes"] - 1).upper()):
        method = show(recording, query)
        assert {field: method[field] for field in row} == row

    past = cli.jitledger("show", recording.path, hex(start + row["code_bytes"]), expect=None)
    assert not past.stdout.startswith("Tokens")
    longest = max(method["machine_code"], key=lambda each: len(each["bytes"]))["address"]
    assert re.findall(r"> (0x\w+)", show_text(recording, hex(int(longest, 16) + 1))) == [longest]


def test_the_closest_name_wins_and_then_the_newest(recording):
    rows = recording.methods("--name", "Copy")
    method = show(recording, "Copy")
    assert (method["id"], method["other_matches"]) == (named(rows, "Copy")[-1]["id"], len(rows) - 1)
    assert show(recording, "Copy*")["name"] == "CopyOfAnotherName"
    assert show(recording, "type.guarded")["name"] == "Made.Type.Guarded"
    last_line = show_text(recording, "Copy").splitlines()[-1]
    assert last_line.startswith(f"{len(rows) - 1} other compilations match")
    assert last_line.endswith(f"jitledger methods {recording.path} --name Copy")


def test_a_reused_address_and_a_lifetime(recording):
    rows = named(recording.methods(), "Brief")
    address, uses = Counter(row["address"] for row in rows).most_common(1)[0]
    tenants = [row for row in rows if row["address"] == address]
    assert uses > 1 and tenants[0]["freed_ns"]

    assert show(recording, address)["id"] == tenants[-1]["id"]
    assert f"{tenants[-2]['id']}" in show_text(recording, address).splitlines()[-1]
    first = show(recording, address, "--until", f"{tenants[1]['start_ns']}ns")
    assert (first["id"], first["freed_ns"]) == (tenants[0]["id"], tenants[0]["freed_ns"])
    assert f"freed at {first['freed_ns'] / 1e9:.3f} s" in show_text(recording, first["id"])
    assert "live when the recording ends, after 18 full coll" in show_text(recording, "Deep")


@pytest.mark.parametrize(
    "name, method, marker, generator",
    [
        ("Tokens", "Shown.New", "site", "Reflection.Emit"),
        ("Made.Type.Tokens", "Shown.Built", "assembly", "Reflection.Emit"),
        ("Holder.Ordinary", "Shown.Main", "load", "assembly loading"),
    ],
)
def test_creator(recording, name, method, marker, generator):
    found = show(recording, name)
    site, line = found["creator"], line_of(marker)
    assert (site["method"], site["line"], found["generator"]) == (method, line, generator)
    assert site["file"].endswith("/Shown.cs") and not found["creator_is_first_use"]
    assert f"  > {method}  Shown.cs:{line}\n" in show_text(recording, name)


def test_first_use_is_kept_apart(recording):
    assert show(recording, "Tokens")["first_used_by"]["method"] == "Shown.Run"
    created, used = show_text(recording, "Tokens").split("First used by")
    assert "Shown.Run" not in created and "> Shown.Run" in used


def test_stacks_are_folded_unless_asked_for_in_full(recording):
    folded, full = show_text(recording, "Deep"), show_text(recording, "Deep", "--full")
    assert (folded.count("Shown.Descend"), full.count("Shown.Descend")) == (2 * 2, 2 * 13)
    assert folded.count("that frame 11 more times") == 2

    regex = show(recording, "Regex*Match*")
    text = show_text(recording, regex["id"]).split("First used by")[0]
    hidden = sum(map(int, re.findall(r"… (\d+) frames in", text)))
    printed = len(re.findall(r"^  [ >] [^…]", text, re.MULTILINE))
    assert hidden and hidden + printed == len(regex["creator_stack"])


def test_methods_lists_and_filters_by_site(recording):
    line = line_of("site")
    rows = [row for row in recording.methods() if (row["creator"] or {}).get("line") == line]
    assert len(named(rows, "Copy")) == 20
    for pattern in (f"Shown.cs:{line}", f"*/shown.cs:{line}", "Shown.New", "*.N?w"):
        assert recording.methods("--site", pattern) == rows
    assert recording.methods("--site", f"Shown.cs:{line // 10}") == []

    text = cli.jitledger("methods", recording.path, "--name", "Deep", "--stacks").stdout
    assert f"Deep(int): int  from Shown.cs:{line}\n" in text
    assert re.search(rf"created by\n.*at Shown.New  Shown.cs:{line}\n.*first used by", text, re.S)


@pytest.mark.parametrize(
    "words, message",
    [
        (["Gaurded"], "Did you mean:\n  Made.Type.Guarded\n  Guarded\n"),
        (["no-such\x1b[2Jname"], "no compilation has a name like"),
        (["99999999"], "no compilation has the id 99999999"),
        (["0x10"], "no compilation has code at 0x10"),
        (["0x" + "f" * 17], "too large for an address"),
        (["Deep", "--until", "1ns"], "no selected compilation"),
        ([""], "is empty"),
        ([], "show needs a recording, and"),
        (["a", "b"], "'b' follows 'a'"),
    ],
)
def test_what_cannot_be_shown(words, message):
    result = cli.jitledger("show", shown.record(dotnet.runtime(10)).path, *words, expect=2)
    assert message in result.stderr and "\x1b" not in result.stderr and result.stdout == ""


@pytest.mark.parametrize("option", ["--gc", "--code", "--no-strings", "--no-hooks"])
def test_a_switch_is_set_and_an_inherited_one_is_cleared(option):
    variable = "JITLEDGER" + option[1:].upper().replace("-", "_")

    def printed(*options, env=None):
        words = ["env", "-o", cli.scratch(), "--json", *options]
        return json.loads(cli.jitledger(*words, env=env).stdout).get(variable)

    def seen(*options, env=None):
        return cli.record_command(["sh", "-c", f"echo ${{{variable}-unset}}"], options, env).stdout

    assert (printed(), printed(option), printed(env={variable: "1"})) == (None, "1", "")
    assert (seen(option), seen(env={variable: "1"})) == ("1\n", "unset\n")
