"""`show` names the offset and the rule for IL that the real JIT rejects."""

import functools
import json
from typing import NamedTuple

import pytest

from support import cli
from support.cli import named, only


class Case(NamedTuple):
    """A body for RawIl.cs, and its fault."""

    rule: str
    offset: int
    code: str
    clauses: str = ""
    max_stack: int = 8


FINALLY, FILTER = "2 {} {} {} {} 0".format, "1 {} {} {} {} {}".format
CATCH = "0 {} {} {} {} Exception".format

REJECTED = {
    "Underflow": Case("stack-underflow", 1, "02 58 2A"),
    "CallUnderflow": Case("stack-underflow", 1, "02 28 Math.Max 2A"),
    "UnderflowAfterCall": Case("stack-underflow", 7, "02 02 28 Math.Max 58 2A"),
    "MaxStackBeforeUnderflow": Case("max-stack", 1, "02 02 58 58 2A", max_stack=1),
    "UnderflowAfterDeadToken": Case("stack-underflow", 7, "2B05 28 99000006 58 2A"),
    "NothingToReturn": Case("ret-depth", 0, "2A"),
    "TooMuchToReturn": Case("ret-depth", 2, "02 02 2A"),
    "Join": Case("join-depth", 8, "02 2D03 02 2B02 02 02 2A"),
    "Loop": Case("join-depth", 0, "02 02 2CFC 2A"),
    "MaxStack": Case("max-stack", 1, "02 02 58 2A", max_stack=1),
    "IntoInstruction": Case("branch-into-instruction", 0, "2B01 2000000000 2A"),
    "PastTheEnd": Case("branch-out-of-body", 0, "2B10 02 2A"),
    "BeforeTheStart": Case("branch-out-of-body", 1, "02 45 01000000 00FFFFFF 02 2A"),
    "Opcode": Case("bad-opcode", 1, "02 A6 2A"),
    "CutOff": Case("cut-off-operand", 2, "02 2A 20 01"),
    "NoSuchToken": Case("bad-token", 1, "02 28 99000006 2A"),
    "FieldForMethod": Case("bad-token", 1, "02 28 Field 2A"),
    "TypeForField": Case("bad-token", 0, "7E Guid 2A"),
    "Local": Case("bad-local", 0, "07 2A"),
    "Argument": Case("bad-argument", 0, "03 2A"),
    "DeadLocalAddress": Case("bad-local", 2, "02 2A 1205 2A"),
    "DeadArgumentAddress": Case("bad-argument", 2, "02 2A 0F05 2A"),
    "NoSuchSignature": Case("bad-token", 1, "02 29 99000011 2A"),
    "NoSuchCaughtType": Case("bad-token", 4, "02 26 DE03 26 DE00 02 2A", f"0 0 4 4 3 {0x2000099}"),
    "DeadRetInTry": Case("illegal-exit", 2, "DE02 2A DC 02 2A", FINALLY(0, 3, 3, 1)),
    "OuterClauseFirst": Case(
        "bad-clause", 0, "DE02 DC DC 02 2A", FINALLY(0, 3, 3, 1) + " " + FINALLY(0, 2, 2, 1)
    ),
    "NoRet": Case("falls-off-end", 1, "02 26"),
    "NoRetInDeadCode": Case("falls-off-end", 2, "02 2A 00"),
    "RetInTry": Case("illegal-exit", 1, "02 2A DC", FINALLY(0, 2, 2, 1)),
    "BranchFromTry": Case("illegal-exit", 0, "2B01 DC 02 2A", FINALLY(0, 2, 2, 1)),
    "FallFromCatch": Case("illegal-exit", 2, "DE01 26 02 2A", CATCH(0, 2, 2, 1)),
    "LeaveFromFinally": Case("illegal-exit", 2, "DE02 DE00 02 2A", FINALLY(0, 2, 2, 2)),
    "IntoTry": Case("illegal-entry", 0, "2B01 00 DE01 DC 02 2A", FINALLY(2, 3, 5, 1)),
    "IntoFinally": Case("illegal-entry", 0, "2B02 DE01 DC 02 2A", FINALLY(2, 2, 4, 1)),
    "Endfinally": Case("misplaced-instruction", 0, "DC"),
    "Endfilter": Case("misplaced-instruction", 3, "DE03 02 FE11 02 2A", FINALLY(0, 2, 2, 3)),
    "Rethrow": Case("misplaced-instruction", 0, "FE1A"),
    "TryDepth": Case("try-depth", 1, "02 DE01 DC 02 2A", FINALLY(1, 2, 3, 1)),
    "FilterDepth": Case("stack-not-empty", 3, "DE06 17 FE11 26 DE00 02 2A", FILTER(0, 2, 5, 3, 2)),
    "Localloc": Case("stack-not-empty", 2, "02 02 FE0F 26 2A"),
    "ClausePastTheEnd": Case("bad-clause", 2, "DE01 DC 02 2A", FINALLY(0, 2, 2, 40)),
    # A prefix on an instruction that takes none, for which there is no rule.
    "Prefix": Case(None, None, "FE13 02 2A"),
}

TOLERATED = {
    "NoSuchString": Case("bad-token", 0, "72 99000070 26 02 2A"),
    "DeadLocal": Case(None, None, "02 2A 07 2A"),
    "DeadUnderflow": Case(None, None, "02 2A 58 28 99000006 2A"),
}

GENERATED = {
    "ForgetsThis": ("stack-underflow", 5),
    "KeepsObject": ("ret-depth", 7),
    "ReturnsFromCatch": ("illegal-exit", 7),
    "ForgetsLocal": ("bad-local", 0),
}


def argument(name):
    case = (REJECTED | TOLERATED)[name]
    return f"{name};{case.max_stack};{case.code};{case.clauses}"


def outcomes(recording):
    return dict(line.split() for line in recording.stdout.splitlines())


def diagnosis(recording, method):
    return json.loads(cli.jitledger("show", recording.path, method, "--json").stdout)["diagnosis"]


def fault(recording, method):
    found = diagnosis(recording, method)
    assert found, f"{method} is not recorded as failed"
    return found["rule"], found["offset"]


@functools.cache
def every_case(runtime):
    return cli.record(runtime, "RawIl", map(argument, REJECTED | TOLERATED))


@pytest.mark.parametrize("name", REJECTED)
def test_rejected(runtime, name):
    recording = every_case(runtime)
    assert outcomes(recording)[name] != "compiled"
    assert fault(recording, name) == (REJECTED[name].rule, REJECTED[name].offset)


@pytest.mark.parametrize("name", TOLERATED)
def test_what_compiles_has_no_diagnosis(runtime, name):
    recording = every_case(runtime)
    assert outcomes(recording)[name] == "compiled"
    assert diagnosis(recording, name) is None


def test_no_broken_rule_is_said_with_what_else_to_look_for(runtime):
    message = diagnosis(every_case(runtime), "Prefix")["message"]
    assert "no rule was found broken" in message and "cannot be loaded" in message


def test_bad_il(runtime):
    assert diagnosis(cli.record(runtime, "BadIl"), "AddBroken") == {
        "offset": 1,
        "rule": "stack-underflow",
        "message": '"add" at IL_0001 needs 2 operands and has 1',
    }


@pytest.mark.parametrize("name", ["UnderflowAfterCall", "RetInTry", "NoSuchToken"])
def test_a_second_attempt_fails_for_the_same_reason(runtime, name):
    recording = cli.record(runtime, "RawIl", [argument(name)] * 2)
    faults = [fault(recording, row["id"]) for row in named(recording.methods(), name)]
    assert faults == [(REJECTED[name].rule, REJECTED[name].offset)] * 2


def test_il_generator_for_dynamic_methods_and_type_builders(runtime):
    recording = cli.record(runtime, "GeneratedIl")
    assert recording.stdout == "rejected\n" * 2 * len(GENERATED)
    for pattern in ("Dynamic{}", "Made.Type{}.Run"):
        assert {name: fault(recording, pattern.format(name)) for name in GENERATED} == GENERATED


def test_without_hooks_only_what_the_il_shows_is_claimed(runtime):
    names = ["Underflow", "UnderflowAfterCall", "Local", "RetInTry"]
    recording = cli.record(runtime, "RawIl", map(argument, names), ["--no-hooks"])
    assert fault(recording, "Underflow") == ("stack-underflow", 1)
    for name in names[1:]:
        found = diagnosis(recording, only(named(recording.methods(), name))["id"])
        assert found["rule"] is None and "only the IL was recorded" in found["message"]
