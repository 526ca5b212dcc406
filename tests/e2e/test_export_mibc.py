"""Why methods are compiled after publishing, and the cure, for which crossgen2 is the oracle."""

import shutil

import pytest

from support import ROOT, cli, dotnet, publishing, service, storefront
from support.cases import case_of
from support.process import expect_exit, finish

mostly_on_10 = pytest.mark.mostly_on(10)


def published(runtime, **how):
    return publishing.publish("Instantiated", min(runtime.major, dotnet.SDK_MAJOR), **how)


def record(runtime, dll, *sets):
    return case_of(cli.record(runtime, dll, sets, ["--reasons"]))


def reasons(case, prefix):
    return {row["reason"] for row in case.rows if row["name"].startswith(prefix)}


def export(*arguments, expect=0):
    path = cli.scratch() / "start.mibc"
    return cli.jitledger("export", *arguments, "--format", "mibc", "-o", path, expect=expect), path


@mostly_on_10
def test_each_ordinary_method_has_its_reason(runtime):
    case = record(runtime, published(runtime), "first", "hot", "emitted")
    assert all((row["reason"] is None) == (row["kind"] != "method") for row in case.rows)
    assert reasons(case, "Program.Eager") == {"aggressive-optimization"}
    if runtime.major > dotnet.SDK_MAJOR:  # which does not use code that was built for an older one
        assert reasons(case, "Program.Main") == {"ready-to-run-off"}
        return
    assert reasons(case, "Program.Main") == set()
    assert reasons(case, "Program.Measure<") == {"generic"}
    assert reasons(case, "Program.Precompiled") == {"tier-up"}
    assert reasons(case, "Program.Wide") <= {"rejected", "no-entry"}
    for total in case.summary["reasons"]:
        rows = [r for r in case.rows if (r["reason"], r["origin"]) == (total["reason"], "program")]
        assert total["compilations"] == len(rows)
        assert total["blocking_ns"] == sum(r["jit_ns"] for r in rows if not r["background"])
        assert total["blocking_ns"] == sum(each["blocking_ns"] for each in total["assemblies"])
    assert "Why ordinary methods were compiled" in case.text()


@mostly_on_10
def test_rejected_code_is_told_from_code_that_is_missing(runtime):
    """Without the processor's vectors, the runtime drops whole images and says nothing."""
    usual, without = (
        case_of(cli.record(runtime, "Hello", env=env))
        for env in ({}, {"DOTNET_EnableHWIntrinsic": "0"})
    )
    plain = [row for row in without.rows if row["token"] and "<" not in row["name"]]
    compiled_anyway = {row["name"] for row in usual.rows}
    only_now = [row["reason"] for row in plain if row["name"] not in compiled_anyway]
    assert only_now.count("rejected") > 0.9 * len(only_now) > 20
    missing = {row["name"] for row in usual.rows if row["reason"] == "no-entry"}
    assert {row["reason"] for row in plain if row["name"] in missing} <= {"no-entry"}


@pytest.mark.parametrize("major", [pytest.param(8, marks=pytest.mark.full), 10])
def test_a_profile_from_two_recordings_precompiles_what_either_compiled(major):
    runtime = dotnet.runtime(major)
    plain = published(runtime)
    first, second = record(runtime, plain, "first", "emitted"), record(runtime, plain, "second")
    result, profile = export(first.path, second.path)
    assert result.stderr.count("\n") == 1, "it warns of nothing"
    cured = published(runtime, profile=profile)

    before, after = (record(runtime, dll, "first", "second") for dll in (plain, cured))
    assert before.facts()["sum"] == after.facts()["sum"]
    assert after.facts()["jitted"] < before.facts()["jitted"] / 2
    for name in ("Program.Measure<", "Shelf<", "System.Collections.Generic.List<"):
        assert (reasons(before, name), reasons(after, name)) == ({"generic"}, set())


@mostly_on_10
def test_an_attach_gives_a_profile_of_what_was_compiled_before(runtime):
    with service.running_program(runtime, "Starts", ["warm"]) as process:
        with service.attached(process.pid, "--duration", "100ms") as attachment:
            recording = attachment.finish()
        finish(process, "\n")
    result, profile = export(recording.path)
    assert "left out" not in result.stderr
    assert b"NewMethod\0" in profile.read_bytes()


@mostly_on_10
def test_files_that_have_changed_are_named(runtime):
    folder = shutil.copytree(published(runtime).parent, cli.scratch() / "app")
    case = record(runtime, folder / "Instantiated.dll", "second")
    shutil.copy(dotnet.build_program("Hello"), folder / "Instantiated.dll")
    result, _ = export(case.path, expect=None)
    assert f"missing or have changed, such as {folder}/Instantiated.dll" in result.stderr


@mostly_on_10
def test_what_cannot_make_a_profile_is_refused_and_leaves_no_file(runtime):
    case = record(runtime, published(runtime))
    for arguments, message in [
        ([case.path, "--since", "1h"], "a profile would be empty"),
        ([case.path, cli.scratch() / "none"], "none"),
        ([ROOT / "tests" / "samples" / "recording-1"], "missing or have changed"),
    ]:
        result, profile = export(*arguments, expect=2)
        assert message in result.stderr and not profile.exists()
    result = cli.jitledger("export", case.path, case.path, "--format", "csv", expect=2)
    assert "reads one recording" in result.stderr


@pytest.mark.full
@pytest.mark.parametrize("major", [8, 10])
def test_the_recipe_leaves_the_test_service_under_a_quarter_of_its_compilations(major):
    runtime = dotnet.runtime(major)

    def toured(dll, tour):
        case = case_of(cli.record(runtime, dll, env={"STOREFRONT_TOUR": tour}))
        assert case.facts()["answered"] == len(tour.split())
        return case

    plain = publishing.publish("Storefront", major)
    profile = publishing.profile_of(toured(plain, storefront.tour()))
    cured = publishing.publish("Storefront", major, profile=profile)
    # Other values, another order, and two routes that were not recorded.
    routes = storefront.routes("advised")[::-1] + storefront.routes("misuse", ["dapper", "efcore"])
    for tour in (storefront.tour(), " ".join(route.format(n=37) for route in routes)):
        before, after = (
            toured(dll, tour).summary["totals"]["compilations"] for dll in (plain, cured)
        )
        assert after < before / 4
    everything = " ".join(route.format(n=n) for n in range(40) for route in storefront.routes())
    expect_exit(runtime.run(cured, env={"STOREFRONT_TOUR": everything}))
