"""Harmony's patches stay in force, and can be taken back, before, during and after a probe."""

import pytest

from support import dotnet, probes, service
from support.cli import only
from support.probes import OPTIMISED, by_method

PLAIN, PATCHED = "2", "1002"
METHODS = ("Plain", "Generic", "Inliner")
PATTERNS = ("Prices.Plain", "Prices.Generic", "Prices.Inlinee")

HARMONY_MAJORS = (8, 9, 10)

pytestmark = pytest.mark.mostly_on(10)
with_harmony = pytest.mark.parametrize(
    "runtime", HARMONY_MAJORS, indirect=True, ids=lambda major: f"net{major}"
)


def staged(runtime, env=OPTIMISED):
    return probes.staged(runtime, dotnet.build_project("Patched") / "Patched.dll", env)


def expect(stage, verb, answer):
    assert {name: stage.act(verb, name) for name in METHODS} == dict.fromkeys(METHODS, answer)


def has_note(row, words):
    return any(words in note for note in row["notes"])


@pytest.mark.parametrize(
    "env",
    [
        pytest.param({}, id="tiered", marks=pytest.mark.full),
        pytest.param(OPTIMISED, id="optimised"),
    ],
)
@with_harmony
def test_a_patch_made_during_a_probe_outlasts_it(runtime, env):
    with staged(runtime, env) as stage:
        expect(stage, "Call", PLAIN)
        with probes.probing(stage, *PATTERNS) as probing:
            expect(stage, "Call", PLAIN)
            expect(stage, "Patch", PATCHED)
            rows = by_method(probing.end())
        expect(stage, "Call", PATCHED)
        expect(stage, "Unpatch", PLAIN)

    assert rows["Prices.Plain"]["calls"] == 1
    # On arm64 a patch may lie where the agent cannot see it.
    gaps = set(rows["Prices.Plain"]["gaps"])
    assert ("hidden-patch" if dotnet.IS_ARM64 else "patched") in gaps
    assert has_note(rows["Prices.Generic<T>"], "has patched")


@pytest.mark.parametrize("verb, answer", [("Call", PATCHED), ("Unpatch", PLAIN)])
@with_harmony
def test_a_patch_made_before_a_probe(runtime, verb, answer):
    with staged(runtime) as stage:
        expect(stage, "Call", PLAIN)
        expect(stage, "Patch", PATCHED)
        with probes.probing(stage, *PATTERNS) as probing:
            expect(stage, "Call", PATCHED)
            expect(stage, verb, answer)
            row = by_method(probing.end())["Prices.Plain"]
        expect(stage, "Call", answer)
        expect(stage, "Unpatch", PLAIN)

    assert row["state"] == "refused" and "patched" in row["reason"]


@with_harmony
def test_a_patch_outlasts_the_hooks_too(runtime):
    with staged(runtime) as stage:
        expect(stage, "Call", PLAIN)
        with service.attached(stage.pid) as attachment:
            with probes.probing(stage, *PATTERNS) as probing:
                expect(stage, "Call", PLAIN)
                probing.end()
            expect(stage, "Patch", PATCHED)
            attachment.interrupt()
        expect(stage, "Call", PATCHED)


@with_harmony
def test_a_tail_call_is_told_from_a_patch(runtime):
    with staged(runtime) as stage:
        assert stage.act("Call", "Forwarder") == PLAIN
        with probes.probing(stage, "Prices.Forwarder") as probing:
            assert stage.act("Call", "Forwarder") == PLAIN
            assert only(probing.end()["probes"])["calls"] == 1
        assert stage.act("Patch", "Forwarder") == PATCHED
        result = probes.probe(stage, "Prices.Forwarder", "--json", expect=1).printed()
        assert stage.act("Call", "Forwarder") == PATCHED

    assert only(result["probes"])["state"] == "refused"


@pytest.mark.parametrize("is_first", [True, False], ids=["before", "during"])
def test_a_patch_that_nobody_renews(runtime, is_first):
    names = ("Plain", "Inliner")
    env = OPTIMISED | {"DOTNET_EnableWriteXorExecute": "0"}
    with probes.staged(runtime, probes.program("ProbeDetour"), env) as stage:

        def answers(verb):
            return {stage.act(verb, name) for name in names}

        assert answers("Patch" if is_first else "Call") == {PATCHED if is_first else PLAIN}
        with probes.probing(stage, "Prices.Plain", "Prices.Inlinee") as probing:
            assert answers("Call" if is_first else "Patch") == {PATCHED}
            probing.end()
        assert answers("Call") == {PATCHED}


@with_harmony
def test_a_patch_on_a_hooked_method_outlasts_every_attach(runtime):
    with staged(runtime) as stage:
        assert stage.act("Call", "Load") == PLAIN
        with service.attached(stage.pid, "--quiet") as attachment:
            assert stage.act("Call", "Load") == PLAIN
            assert stage.act("Patch", "Load") == PATCHED
            attachment.interrupt()
        assert stage.act("Call", "Load") == PATCHED

        with service.attached(stage.pid, "--json") as attachment:
            assert stage.act("Call", "Load") == PATCHED
            attachment.interrupt()
        assert stage.act("Call", "Load") == PATCHED
        assert stage.act("Unpatch", "Load") == PLAIN
    assert "another library has patched" in only(attachment.printed_report()["warnings"])


@pytest.mark.parametrize("runtime", sorted({*dotnet.MAJORS} - {*HARMONY_MAJORS}), indirect=True)
def test_harmony_does_not_run_on_the_other_runtimes(runtime):
    """When this fails, add the runtime to HARMONY_MAJORS."""
    result = runtime.run(dotnet.build_project("Patched") / "Patched.dll", input="Patch\tPlain\n")
    assert result.returncode != 0 and "NotSupportedException" in result.stderr
