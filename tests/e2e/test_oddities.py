"""Rare corners of the runtime."""

import pytest

from support import cli, dotnet, oracle

LOOPS = 140


@pytest.mark.mostly_on(10)
def test_a_method_with_very_many_versions(runtime):
    loops = "".join(
        f"if (which == {n}) {{ for (int i = 0; i < 100_000; i++) sum += i ^ {n}; return sum; }}\n"
        for n in range(LOOPS)
    )
    program = dotnet.build_variant("Oddities", ("/* LOOPS */", loops))
    perf_map = oracle.Oracle()
    # Once the method itself is optimised, its loops need no versions of their own.
    env = perf_map.env | {"DOTNET_TC_CallCountThreshold": "FFFF"}
    recording = cli.record(runtime, program, ["loops"], env=env)

    theirs = {entry.code for entry in perf_map.entries() if "Oddities::Loops" in entry.text}
    assert len(theirs) > LOOPS
    assert set(map(oracle.code_of, cli.named(recording.methods(), "Oddities.Loops"))) == theirs


@pytest.mark.mostly_on(10)
def test_only_the_methods_of_a_regex_get_its_pattern(runtime):
    rows = cli.record(runtime, "Oddities", ["namesake"]).methods("--name", "Regex*")
    patterns = {row["name"] == "RegexOfMine": row["pattern"] for row in rows}
    assert patterns == {False: "^first+$", True: None}


@pytest.mark.parametrize(
    "way, env",
    [("multicore", {}), ("multicore-context", {}), ("none", {"DOTNET_MultiCoreJitProfile": "p"})],
)
@pytest.mark.mostly_on(10)
def test_a_start_without_multicore_jit_is_said_to_be_one(runtime, way, env, tmp_path):
    recording = cli.record(runtime, "Oddities", [way], env=env, cwd=tmp_path)
    assert "multicore JIT" in cli.only(recording.report()["warnings"])
    cli.jitledger("diff", recording.path, recording.path, "--fail-on", "leak")
