"""An audit sees a P/Invoke however the runtime calls it: by a stub, as itself, or inlined."""

import json

import pytest

from support import cli, dotnet
from support.cases import shared

SITES = {
    "getppid": "Marshalled",
    "getuid": "SameSignature",
    "geteuid": "Blittable",
    "gettid": "Generated",
    "sched_getcpu": "sched_getcpu",
    "getpagesize": "InLibrary",
    "getegid": "Delegate",
    "getgid": "Wrapper",
    "getpgrp": "Dynamic",
    "getdtablesize": "EmittedDeclaration",
    "clock": "EmittedCall",
    "random": "EmittedGlobal",
    "sched_yield": "InMemory",
}


@shared
def recorded(runtime, tiered):
    library = dotnet.build_program("NativeLibraryCalls", library=True)
    generators = dotnet.references()[0].parents[2] / "analyzers" / "dotnet" / "cs"
    flags = [f"-analyzer:{path}" for path in sorted(generators.glob("Microsoft.Interop.*.dll"))]
    source = dotnet.program_source("NativeCalls")
    program = dotnet.build_source("NativeCalls", source, flags=(f"-reference:{library}", *flags))
    return cli.record(runtime, program, [library], env={"DOTNET_TieredCompilation": tiered})


def denied(recording, callee, expect=1):
    policy = cli.scratch() / "policy.ini"
    policy.write_text(f"[deny native]\ncallee = {callee}\n\n[allow plug-in]\nsite = *.InMemory\n")
    result = cli.jitledger("audit", recording.path, "--json", "--policy", policy, expect=expect)
    audit = json.loads(result.stdout)
    assert audit["gaps"] == []
    return audit["violations"]


@pytest.mark.parametrize("tiered", [1, 0])
def test_every_way_of_calling_is_denied_at_its_site(runtime, tiered):
    found = {(v["detail"], v["site"]["method"]) for v in denied(recorded(runtime, tiered), "libc")}
    expected = {(f"libc!{symbol}", f"NativeCalls.{site}") for symbol, site in SITES.items()}
    # The library that came from memory declares this one too.
    expected.add(("libc!getpagesize", "NativeCalls.InMemory"))
    # A stub does not tell which P/Invoke reflection has called.
    if runtime.major >= 11:
        expected.add(("libc!rand", "NativeCalls.Reflected"))
    assert found == expected


@pytest.mark.parametrize("symbol, mark", [("getppid", "marshalled"), ("geteuid", "blittable")])
def test_a_call_is_listed_once_at_its_line(runtime, symbol, mark):
    violation = cli.only(denied(recorded(runtime, 1), f"*{symbol}*"))
    assert violation["site"]["line"] == dotnet.line_marked("NativeCalls", mark)
    assert violation["count"] == 1


def test_a_declaration_in_a_file_is_no_call(runtime):
    assert denied(recorded(runtime, 1), "abort", expect=0) == []
