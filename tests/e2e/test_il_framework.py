"""src/cil on every method of the shared framework, against System.Reflection.Metadata."""

import functools
import itertools

import pytest
from support import cli, dotnet
from support.process import expect_exit, run

# ECMA-335 has this prefix, and System.Reflection.Emit.OpCodes does not.
NO_PREFIX = "opcode 119 no. operand 1 pops 0 pushes 0"


def assemblies(runtime):
    return sorted(runtime.framework_dir.parents[1].glob("*/*/*.dll"))


def dump(verb, runtime):
    tool = dotnet.required(cli.JITLEDGER.parent / "tests" / "il_dump")
    return expect_exit(run([tool, verb, *assemblies(runtime)])).stdout.splitlines()


@functools.cache
def oracle(runtime):
    return expect_exit(runtime.run("IlOracle", assemblies(runtime))).stdout.splitlines()


def method_count(runtime):
    return sum(line.startswith("06") for line in oracle(runtime))


def test_every_opcode_and_every_body_decodes_alike(runtime):
    ours = dump("decode", runtime)
    ours.remove(NO_PREFIX)
    pairs = itertools.zip_longest(ours, oracle(runtime))
    assert list(itertools.islice((pair for pair in pairs if pair[0] != pair[1]), 10)) == []
    assert method_count(runtime) > 100_000


@pytest.mark.parametrize(
    "form",
    ["stored", "combined"]
    + [pytest.param(form, marks=pytest.mark.full) for form in ("counted", "timed", "inserted")],
)
@pytest.mark.mostly_on(10)
def test_every_body_passes_the_checker_as_stored_and_rewritten(runtime, form):
    *faults, counts = dump(form, runtime)
    assert faults[:10] == []
    sound, tail_calls = map(int, counts.split())
    assert sound + tail_calls == method_count(runtime)
    assert tail_calls < 0.01 * sound
