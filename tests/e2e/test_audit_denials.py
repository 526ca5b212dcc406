"""A deny rule works as it is naturally written, is refused, or is noted as matching nothing."""

import json

import pytest

from support import cli, dotnet
from support.cases import shared

READ, NATIVE = "Tricks.ReadThroughEmit", "Tricks.CallNative"
CALLER = """
using System;
using System.Collections.Generic;
using System.Linq.Expressions;

public static class Api2 { public static int Run() => 1; }

static class Caller
{
    static void Main()
    {
        Expression<Func<List<int>, bool>> test = list =>
            list.Contains(Environment.ProcessId + Api2.Run());
        test.Compile()(new List<int>());
    }
}
"""


@shared
def recorded(name):
    program = dotnet.build_source(name, CALLER) if name == "Caller" else name
    return cli.record(dotnet.runtime(10), program)


def audit(text, name="Suspicious", expect=None):
    policy = cli.scratch() / "policy.ini"
    policy.write_text(text, encoding="utf-8")
    return cli.jitledger("audit", recorded(name).path, "--json", "--policy", policy, expect=expect)


def sites(result, rule="policy-deny"):
    violations = json.loads(result.stdout)["violations"]
    return {found["site"]["method"] for found in violations if found["rule"] == rule}


@pytest.mark.parametrize(
    "line, site",
    [
        ("callee = System.IO.File", READ),
        ("callee = System.IO", READ),
        ("callee = IO.File", READ),
        ("callee = System.Net.*|System.IO.File.*", READ),
        ("callee = System.Private.CoreLib!System.IO.File.*", READ),
        ("callee = [System.Runtime]System.IO.File::ReadAllText", READ),
        ("callee = global::System.IO.File", READ),
        ("callee = M:System.IO.File.ReadAllText", READ),
        ("callee = `System.IO.File.*`", READ),
        ("callee = `System.Net`|`System.IO`", READ),
        ("callee = \u2018System.IO.File.*\u2019", READ),
        ("callee = getpid", NATIVE),
        ("callee = libc!getpid", NATIVE),
        ("callee = libc.so.6", NATIVE),
        ("generator = System.Reflection.Emit", READ),
        ("generator = System.Linq.Expressions.*", "Reports.Scale"),
        ("site = Suspicious!Reports.Scale", "Reports.Scale"),
        ("module = /app/Suspicious.dll\nsite = Reports.*", "Reports.Scale"),
    ],
)
def test_natural_spelling_denies(line, site):
    result = audit(f"[deny it]\n{line}\n")
    assert (sites(result), result.stderr) == ({site}, "")


@pytest.mark.parametrize(
    "callee",
    [
        "System.Collections.Generic.List<T>.Contains",
        "System.Collections.Generic.List`1.Contains",
        "System.Environment.ProcessId",
        "Api2.Run",
    ],
)
def test_callee_as_the_source_has_it(callee):
    assert sites(audit(f"[deny it]\ncallee = {callee}\n", "Caller")) == {"Caller.Main"}


@pytest.mark.parametrize("callee", ["System.IO.File", "System.Net.*|System.IO.File.*", "`*`"])
def test_an_allow_covers_no_more_than_it_spells_out(callee):
    assert sites(audit(f"[allow it]\ncallee = {callee}\n"), "file-access") == {READ}


@pytest.mark.parametrize(
    "line", ["callee = System.IO.Fil", "callee = *.IO", "callee = IO", "generator = System.*"]
)
def test_rule_that_matches_nothing_is_noted(line):
    result = audit(f"[deny reading]\ncallee = System.IO.*\nsite = Nobody.*\n\n[deny it]\n{line}\n")
    assert sites(result) == set()
    assert "[deny reading] on line 1 of the policy matched nothing" in result.stderr
    assert "[deny it] on line 5 of the policy matched nothing" in result.stderr


def test_note_gives_the_name_that_nearly_matched():
    assert "callee = System.IO.File.ReadAllText" in audit("[deny it]\ncallee = File\n").stderr


@pytest.mark.parametrize(
    "line, remedy",
    [("site = Suspicious.cs:23", "site = Type.Method"), ("site = ^Tricks.*$", "wildcards")],
)
def test_rule_that_can_never_match_is_told_of(line, remedy):
    # The policy loads and denies nothing; the exit code is that of the built-in rules.
    result = audit(f"[deny it]\n{line}\n", expect=1)
    assert sites(result) == set()
    assert "can never match" in result.stderr and remedy in result.stderr

    result = audit(f"[deny it]\n{line}\nsite = Reports.Scale\n")
    assert sites(result) == {"Reports.Scale"} and "can never match" in result.stderr
