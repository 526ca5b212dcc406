"""docs/limits.md: all is kept up to a limit, and far past it the user sees a mark or a refusal.

Every reader runs under a cap on its memory.
"""

import json
import resource

import pytest

from support import cli, dotnet, segments
from support.cli import only

KIB, MIB = 1024, 1024 * 1024
READER_MEMORY = 512 * MIB
UNDER = (
    "name=16384 member=1000 stack=250 literal=16384 literals=250 pattern=1024 nesting=23"
    f" arguments=256 generic=32 il={4 * MIB}"
).split()
PAST = (
    "name=1000000 member=100000 stack=10000 literal=1000000 literals=1100 pattern=20000 nesting=200"
    f" doubling=16 arguments=1000 generic=1000 repeats=100000 il={4 * MIB + 1}"
).split()
CUT = "The listing is cut off here"
FORMATS = "jsonl csv sqlite pprof folded chrome perfmap clickhouse".split()


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (READER_MEMORY, READER_MEMORY))


def read(command, path, *options, expect=0):
    return cli.jitledger(command, path, *options, expect=expect, preexec_fn=cap_memory)


def rows(path, name):
    return cli.json_lines(read("methods", path, "--name", name, "--json", "--stacks").stdout)


def show(path, name, *options):
    return read("show", path, name, *options).stdout


def command_of(path):
    return only(json.loads(read("report", path, "--json").stdout)["processes"])["command"]


def read_sanitized(command, path, *options):
    return cli.jitledger(command, path, *options, binary=cli.SANITIZED)


def run_every_reader(path, folder, read=read):
    """Returns what each printed."""
    lines = [["report"], ["report", "--html", folder / "page.html", "--with-strings"]]
    lines += [["methods", "--stacks"], ["diff", path], ["audit", "--allow-gaps", "all"]]
    lines += [["export", "--format", f, "-o", folder / f, "--with-strings"] for f in FORMATS]
    results = [read(command, path, *options) for command, *options in lines]
    return [result.stdout + result.stderr for result in results]


def record(runtime, args):
    recording = cli.record(runtime, "Limits", args, ["--quiet"])
    assert recording.stdout == "done\n"
    return recording.path


@pytest.fixture(
    scope="module",
    params=[pytest.param(n, marks=() if n == 10 else pytest.mark.full) for n in dotnet.MAJORS],
    ids=lambda major: f"net{major}",
)
def runtime(request):
    return dotnet.runtime(request.param)


@pytest.fixture(scope="module")
def under(runtime):
    return record(runtime, UNDER + ["ignored=1"] * 6000)


@pytest.fixture(scope="module")
def past(runtime):
    return record(runtime, PAST + ["ignored=1"] * 50000)


def test_names(under, past):
    assert only(rows(under, "name_*"))["name"] == "name_16384".ljust(16384, "x")
    assert only(rows(past, "name_*"))["name"] == "name_1000000".ljust(16384, "x") + "..."


def test_names_in_emitted_assemblies(under, past):
    assert only(rows(under, "Long*"))["name"] == "Long1000." + "member_1000".ljust(1000, "x")
    cut = "Long100000." + "member_100000".ljust(1023, "x") + "..."
    assert only(rows(past, "Long*"))["name"] == cut


def test_generic_nesting(under, past):
    def name(depth, innermost):
        return "Limits.Nesting<" + "Box<" * depth + innermost + ">" * (depth + 1)

    assert only(rows(under, "Limits.Nesting*"))["name"] == name(23, "int")
    assert only(rows(past, "Limits.Nesting*"))["name"] == name(24, "...")
    doubled = only(rows(past, "Limits.Doubling*"))["name"]
    assert len(doubled) <= 16 * KIB and "..." in doubled


def test_type_arguments(under, past):
    arguments = ", ".join(["int"] * 256)
    assert only(rows(under, "Wide*"))["name"] == f"Wide256<{arguments}>.arguments_256"
    assert only(rows(past, "Wide*"))["name"] == f"Wide1000<{arguments}, ...>.arguments_1000"
    arguments = ", ".join(["int"] * 32)
    assert only(rows(under, "Generic*"))["name"] == f"Generic32.generic_32<{arguments}>"
    assert only(rows(past, "Generic*"))["name"] == f"Generic1000.generic_1000<{arguments}, ...>"


def test_stack_depth(under, past):
    mark = "(outer frames were not recorded)"
    whole, cut = show(under, "stack_*", "--full"), show(past, "stack_*", "--full")
    assert "Limits.Main" in whole and mark not in whole
    assert "Limits.Main" not in cut and mark in cut and "Limits.Descend" in cut
    assert len(only(rows(past, "stack_*"))["creator_stack"]) == 256
    assert "[outer frames cut];Limits.Descend" in read("export", past, "--format", "folded").stdout


def test_literals_and_patterns(under, past):
    assert f'"{"x" * 16384}"' in show(under, "literal_*")
    assert f'"{"x" * 16384}..."' in show(past, "literal_*")
    assert "[ab]+1024(?#".ljust(1023, "x") + ")" in show(under, "Regex1_Scan", "--json")
    assert "[ab]+20000(?#".ljust(1024, "x") + '..."' in show(past, "Regex1_Scan", "--json")


def test_command_line(under, past):
    assert command_of(under)[2:] == UNDER + ["ignored=1"] * 6000
    words = command_of(past)
    assert words[-1].endswith("...") and sum(len(word) + 1 for word in words) == 64 * KIB


def test_il_and_tokens(under, past):
    assert only(rows(under, "il_4*"))["il_hex"] == "00" * (4 * MIB - 1) + "2a"
    assert '"249xxx' in show(under, "literals_*")
    assert "The audit passed" in read("audit", under, "--allow-gaps", "unknown-creator").stdout

    row = only(rows(past, "il_4*"))
    assert (row["il_bytes"], row["il_hex"]) == (4 * MIB + 1, None)
    assert "IL is over the limit of 4 MiB" in show(past, "il_4*")
    assert "tokens, locals and clauses could not be recorded" in show(past, "literals_*")
    assert "unresolved-tokens" in read("audit", past, expect=1).stdout


def test_every_reader_copes_past_the_limits(past, tmp_path):
    run_every_reader(past, tmp_path)


def test_long_listings_are_cut(under, past, tmp_path):
    text = show(under, "il_4*")
    assert text.count(" nop\n") == 200_000 and CUT in text.rpartition(" nop\n")[2]
    # Whole, this listing would take 1.6 GB.
    assert CUT in show(past, "repeats_*") and CUT not in show(under, "literals_*")
    read("report", under, "--html", tmp_path / "page.html")


@pytest.mark.full
def test_every_reader_copes_with_the_largest_bodies(runtime, under, past, tmp_path):
    run_every_reader(under, tmp_path)
    code = record(runtime, ["code=110000"])
    assert show(code, "code_*").count(CUT) == 2
    for path, name in ((under, "il_4*"), (past, "repeats_*"), (code, "code_*")):
        assert "200,000 lines" in json.loads(show(path, name, "--json"))["notes"][-1]


@pytest.mark.full
def test_methods_larger_than_a_record(runtime, tmp_path):
    path = record(runtime, [f"il={40 * MIB}", "code=250000"])

    assert "IL is over the limit of 4 MiB" in show(path, "il_4*")
    assert "machine code is over the limit of 4 MiB" in show(path, "code_*")
    assert not any("lost" in text for text in run_every_reader(path, tmp_path))


def compilation(number, name, *, failed=False, stack=0, body=0, amount=9):
    """Of a dynamic method."""
    numbers = [number, 1, int(failed), 0, 0, 2, 0, 0, 0, 1, 0x1000 * number, amount, number]
    return segments.COMPILATION, [
        *numbers,
        amount,
        0,
        amount,
        stack,
        body,
        name,
        b"(): void",
        stack,
    ]


def craft(folder, *records):
    process = segments.PROCESS, [1, 42, 10**18, 2, b"10.0.12", b"0.1.0", b"App\0"]
    frames = [segments.frame(*record) for record in (process, *records, compilation(9, b"last"))]
    (folder / "crafted").mkdir()
    (folder / "crafted" / "00000001.seg").write_bytes(segments.HEADER + b"".join(frames))
    return folder / "crafted"


def test_record_past_the_limit_is_skipped_with_a_warning(tmp_path):
    path = craft(tmp_path, compilation(1, b"x" * (16 * MIB)))

    assert [row["name"] for row in rows(path, "*")] == ["last"]
    for text in run_every_reader(path, tmp_path):
        assert "damaged" in text


def test_stack_deeper_than_the_agent_writes_is_cut(tmp_path):
    function = segments.FUNCTION, [1, 0, 0, b"Deep" * 4000]
    stack = segments.STACK, [1, 0, b"\1\2" * 1_000_000]
    path = craft(tmp_path, function, stack, compilation(1, b"first", stack=1))

    assert len(only(rows(path, "first"))["creator_stack"]) == 256
    assert "(outer frames were not recorded)" in show(path, "first")
    run_every_reader(path, tmp_path)


def test_largest_numbers_overflow_nothing(tmp_path):
    """As sizes, times, threads and stacks."""
    amounts = (2**63, 2**63, 2**63 - 1, 2**63 - 1, 2**64 - 1)
    records = [compilation(1 + i, b"huge", stack=n, amount=n) for i, n in enumerate(amounts)]
    records += [(segments.NATIVE_TARGET, [1, n, b"libc", b"getpid"]) for n in amounts]
    path = craft(tmp_path, *records)

    run_every_reader(path, tmp_path, read_sanitized)


LARGEST = 16 * MIB - 100
CRAFTED = {
    "name": lambda: [compilation(1, b"first" + b"<\x01" * (LARGEST // 2))],
    "il": lambda: [
        (segments.BODY, [5, b"\0" * LARGEST]),
        compilation(1, b"first", failed=True, body=5),
    ],
}


@pytest.mark.full
@pytest.mark.parametrize("part", CRAFTED)
def test_largest_records_that_no_agent_writes(tmp_path, part):
    path = craft(tmp_path, *CRAFTED[part]())

    run_every_reader(path, tmp_path)
    assert len(rows(path, "*")) == 2
    assert "first" in show(path, 1) and "first" in show(path, 1, "--json")
