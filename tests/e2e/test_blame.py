"""Whose fault generated code is: callers of a helper, types of an assembly, proxies, and labels."""

import pytest

from support import cli, dotnet, service
from support.process import finish, read_line, start


def line(mark):
    return dotnet.line_marked("Blame", mark)


def findings(report):
    return [finding for finding in report["findings"] if finding["kind"] != "slow-start"]


def summary(finding):
    caller = finding["caller"] and finding["caller"]["line"]
    return finding["kind"], finding["site"]["line"], caller, finding["count"]


@pytest.mark.mostly_on(10)
def test_callers_that_behave_differently_are_judged_apart(runtime):
    recording = cli.record(runtime, "Blame", ["differ"])
    report = recording.report()
    assert [summary(finding) for finding in findings(report)] == [
        ("leak", line("helper"), line("leaks"), 60),
        ("churn", line("helper"), line("churns"), 1500),
    ]
    site = cli.only(report["sites"])
    assert (site["compilations"], site["verdict"]) == (1560, "leak")
    assert f"called from Blame.Leak   Blame.cs:{line('leaks')}" in recording.stderr
    cli.jitledger("report", recording.path, "--fail-on", "leak", expect=1)


@pytest.mark.mostly_on(10)
def test_callers_that_behave_alike_are_one_finding(runtime):
    report = cli.record(runtime, "Blame", ["alike"]).report()
    assert summary(cli.only(findings(report))) == ("churn", line("helper"), None, 120)


@pytest.mark.parametrize("access", ["Run", "RunAndCollect"])
def test_a_type_belongs_to_the_line_that_defined_it(runtime, access):
    report = cli.record(runtime, "Blame", [access], input="\n").report()
    assert summary(cli.only(findings(report))) == ("leak", line("type"), None, 100)


@pytest.mark.mostly_on(10)
def test_types_are_freed_with_their_assembly(runtime):
    report = cli.record(runtime, "Blame", ["RunAndCollect", "drop"], input="\n").report()
    site = cli.only(site for site in report["sites"] if site["site"]["line"] == line("type"))
    assert (site["compilations"], site["live"]) == (100, 0)


def test_a_type_added_after_an_attach(runtime):
    with service.short_tmpdir() as tmpdir:
        with start(runtime.command("Blame", ["Run"]), runtime.env | {"TMPDIR": tmpdir}) as target:
            assert read_line(target.stdout) == "ready"
            with service.attached(target.pid, "--quiet") as attachment:
                finish(target, "\n")
                attachment.finish()
    assert summary(cli.only(findings(attachment.report()))) == ("leak", line("type"), None, 100)


@pytest.mark.mostly_on(10)
def test_an_assembly_for_each_type_is_one_finding(runtime):
    report = cli.record(runtime, "Blame", ["assemblies"]).report()
    assert summary(cli.only(findings(report))) == ("leak", line("assembly"), None, 60)


@pytest.mark.mostly_on(10)
def test_a_label_and_example_are_typical(runtime):
    recording = cli.record(runtime, "Blame", ["regex"])
    report = recording.report()
    finding = cli.only(findings(report))
    assert (finding["generator"], finding["pattern"]) == ("expression trees", None)
    assert "regex" not in finding["evidence"] + finding["advice"]
    example = cli.only(row for row in recording.methods() if row["id"] == finding["example"])
    assert example["name"].startswith("lambda_method")
    # The runtime's own assembly for anonymous methods is nobody's.
    assert [site["assemblies"] for site in report["sites"]] == [0]


@pytest.mark.mostly_on(10)
def test_a_leaks_example_survived(runtime):
    recording = cli.record(runtime, "Blame", ["some-kept"])
    finding = cli.only(findings(recording.report()))
    example = cli.only(row for row in recording.methods() if row["id"] == finding["example"])
    assert (finding["kind"], finding["live"], example["freed_ns"]) == ("leak", 60, None)


@pytest.mark.mostly_on(10)
def test_the_example_of_churn_was_freed_though_a_larger_method_lives(runtime):
    recording = cli.record(runtime, "Blame", ["last-kept"])
    finding = cli.only(findings(recording.report()))
    example = cli.only(row for row in recording.methods() if row["id"] == finding["example"])
    assert (finding["kind"], finding["live"]) == ("churn", 1)
    assert example["freed_ns"] is not None


@pytest.mark.mostly_on(10)
def test_the_example_of_a_regex_finding_is_a_regex(runtime):
    recording = cli.record(runtime, "Blame", ["regexes"])
    finding = cli.only(each for each in findings(recording.report()) if each["kind"] == "churn")
    example = cli.only(row for row in recording.methods() if row["id"] == finding["example"])
    assert (finding["generator"], finding["pattern"]) == ("Regex", "^a+b$")
    assert example["name"].startswith("Regex")


@pytest.mark.mostly_on(10)
def test_code_that_only_calls_a_mock_is_not_blamed(runtime):
    report = cli.record(runtime, dotnet.build_project("Mocked") / "Mocked.dll").report()
    assert findings(report)
    assert {(s["site"]["method"], s["generator"]) for s in report["sites"]} == {
        ("Tests.Ships", "Moq")
    }
    assert not any("ProxyGenerator" in finding["advice"] for finding in findings(report))
