"""IL whose types are mixed up is explained, whether the JIT rejects it, compiles it or crashes."""

import json

import pytest

from support import cli, dotnet
from support.cases import case_of, expect, place, place_of, shared, token_census
from support.cli import only

# The offset, what is needed, what is found, and the remedy.
WRONG = {
    "MissingBox": (1, "an object reference for argument 1", "long", '"box"'),
    "StructReturned": (1, "an object reference to return", "struct System.Decimal", '"box"'),
    "MissingUnbox": (1, "int to return", "an object reference", '"unbox.any"'),
    "MissingConversion": (10, "a floating-point number", "int", '"conv.r8"'),
    "OtherStruct": (1, "System.Guid", "System.Decimal", ""),
    "MissingNullable": (1, "System.Nullable<>", "int", '"newobj"'),
    "ValueForReference": (1, "the address of a long", "long", '"ldarga"'),
    "MissingConstrained": (2, "an object reference for this", "address of a Point", "constrained."),
    "GenericArgument": (1, "an object reference", "int", '"box"'),
    "GenericResult": (7, "an object reference", "short", '"box"'),
    "WrongField": (2, "the struct Point", "Holder", ""),
    "UnboxedElement": (3, "an object reference", "int", '"box"'),
}
FORBIDDEN = {"PrivateField": "Holder.hidden, which is private", "InternalMethod": "Holder.Inside"}
CORRECT = (
    "NoCast EnumAsInteger PointerAsThis FieldOfValue AddressArithmetic Reinterpreted StackMemory"
    " Constrained NullOrString SingleAsDouble"
).split()
DYNAMIC, EMITTED = place_of("// dynamic", "IllTyped"), place_of("// emitted", "IllTyped")


@shared
def samples(runtime):
    names = [*WRONG, *FORBIDDEN, *CORRECT, "Join", "ShortInteger", "NoLocalSignature"]
    return cli.record(runtime, "IllTyped", names)


def both(runtime, name):
    return [samples(runtime).show(each)["diagnosis"] for each in (name, f"In{name}.Run")]


def test_the_offset_what_is_needed_what_is_found_and_the_remedy(runtime):
    for name, (offset, needed, found, remedy) in WRONG.items():
        for diagnosis in both(runtime, name):
            expect(diagnosis, rule="wrong-type", offset=offset)
            first, _, rest = diagnosis["message"].partition(", and has ")
            second, _, third = rest.partition("; ")
            assert needed in first and found in second and remedy in third, diagnosis


def test_paths_that_join_with_different_types(runtime):
    for diagnosis in both(runtime, "Join"):
        expect(diagnosis, rule="join-type", offset=11)


def test_access_is_a_fault_only_where_the_runtime_checks_it(runtime):
    for name, words in FORBIDDEN.items():
        dynamic, emitted = both(runtime, name)
        assert dynamic is None
        expect(emitted, rule="no-access", offset=0)
        assert words in emitted["message"] and "IgnoresAccessChecksTo" in emitted["message"]


def test_unverifiable_code_that_is_correct_is_no_fault(runtime):
    assert {name: both(runtime, name) for name in CORRECT} == dict.fromkeys(CORRECT, [None, None])


def test_a_missing_local_signature(runtime):
    shown = samples(runtime).show("NoLocalSignature")
    assert (shown["status"], shown["diagnosis"]["rule"]) == ("failed", "no-local-signature")
    assert "SetLocalSignature" in shown["diagnosis"]["message"]


def test_what_the_jit_accepted_is_a_finding_at_its_line(runtime):
    accepted = ["StructReturned", "MissingUnbox", "Join"]
    case = case_of(cli.record(runtime, "IllTyped", [*CORRECT, *accepted, *FORBIDDEN]))
    counts = {place(finding["site"]): finding["count"] for finding in case.findings("ill-typed")}
    assert counts == {DYNAMIC: len(accepted), EMITTED: len(accepted) + len(FORBIDDEN)}
    cli.jitledger("report", case.path, "--fail-on", "ill-typed", expect=1)


def test_what_the_jit_mends_is_shown_and_is_no_finding(runtime):
    case = case_of(cli.record(runtime, "IllTyped", ["ShortInteger"]))
    assert case.summary["findings"] == []
    shown = cli.jitledger("show", case.path, "ShortInteger").stdout
    assert shown.startswith("TOLERATED at IL_0001 (integer-size)")


def test_a_crash_in_the_method_puts_it_first(runtime):
    words = ["--call", "StructReturned"]
    case = case_of(cli.record(runtime, "IllTyped", words, expect=None))
    assert case.returncode > 128
    first = case.summary["findings"][0]
    assert (first["kind"], place(first["site"])) == ("ill-typed", DYNAMIC)
    assert "this may be why" in first["evidence"]


@pytest.mark.parametrize("words", [["--dynamic"], []], ids=["dynamic", "emitted"])
def test_a_method_that_can_crash_the_jit_itself(runtime, words):
    """It does so in a type on every runtime, and as a dynamic method on .NET 8 and 9."""
    case = case_of(cli.record(runtime, "IllTyped", [*words, "NoCast", "StructAsThis"], expect=None))
    finding = only(case.findings("ill-typed"))
    assert place(finding["site"]) == (DYNAMIC if words else EMITTED)
    shown = case.show(finding["example"])
    assert shown["status"] == ("unfinished" if case.returncode else "ok")
    expect(shown["diagnosis"], rule="wrong-type", offset=2)
    assert "address of a System.Guid" in shown["diagnosis"]["message"]


def test_a_branch_before_the_start_says_so():
    recording = cli.record(dotnet.runtime(10), "RawIl", ["Back;8;2BA2 02 2A;"])
    shown = json.loads(cli.jitledger("show", recording.path, "Back", "--json").stdout)
    assert shown["diagnosis"]["rule"] == "branch-out-of-body"
    assert "br.s" in (text := cli.jitledger("show", recording.path, "Back").stdout)
    assert "92 bytes before the start" in text and "IL_-" not in text


def check_no_false_alarm(command, env):
    everything = env | {"DOTNET_ReadyToRun": "0"}
    counts, faults = token_census(cli.record_command(command, ["--code"], everything))
    assert faults[:5] == []
    assert counts["well_typed"] > 10_000 and counts["unchecked"] == 0, counts


@pytest.mark.full
def test_no_false_alarm_in_powershell():
    script = "class A { [int] F([long]$y) { return $y } }; "
    script += "1..40 | % { [A]::new().F($_) } | ConvertTo-Json"
    check_no_false_alarm([dotnet.POWERSHELL, "-NoProfile", "-c", script], dotnet.runtime(10).env)


@pytest.mark.full
def test_no_false_alarm_in_the_compiler(tmp_path):
    references = [f"-r:{path}" for path in dotnet.references()]
    words = [dotnet.compiler(), f"-out:{tmp_path}/a.dll", *references, dotnet.PROGRAMS / "Leak.cs"]
    check_no_false_alarm([dotnet.SDK, *words], dotnet.sdk_env())
