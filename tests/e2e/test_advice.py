"""Each entry of the table of advice is given where it fits, and following it ends the finding."""

import json
import re

import pytest

from support import ROOT, cli, dotnet
from support.cases import case_of, shared

KINDS = ("leak", "churn", "growth", "start-cost")
TABLE = (ROOT / "src" / "analysis" / "findings" / "advice.ini").read_text()
ADVICE = {
    title: " ".join(re.findall(r"^advice = (.*)", body, re.MULTILINE))
    for title, body in re.findall(r"^\[(.*)\]\n((?:.+\n)+)", TABLE, re.MULTILINE)
}

mostly_on_10 = pytest.mark.mostly_on(10)


def record(runtime, *args):
    return case_of(cli.record(runtime, dotnet.build_project("Advised") / "Advised.dll", args))


@shared
def csv_per_call():
    return record(dotnet.runtime(10), "wrong", 60, "CsvHelper: reading")


def advice_with(path, *options):
    report = csv_per_call().report("--advice", path, *options)
    return cli.only(f["advice"] for f in report["findings"] if f["kind"] == "churn")


@mostly_on_10
def test_every_entry_is_given_for_its_misuse(runtime):
    findings = record(runtime, "wrong").findings(*KINDS)
    titles = {text: title for title, text in ADVICE.items()}
    assert sorted(titles.get(f["advice"], f["evidence"]) for f in findings) == sorted(ADVICE)


@mostly_on_10
def test_following_every_entry_leaves_no_finding(runtime):
    assert record(runtime, "advised").findings(*KINDS) == []


def test_a_finding_names_the_library_and_the_call_into_it():
    finding = cli.only(csv_per_call().findings("churn"))
    assert (finding["generator"], finding["call"]) == (
        "CsvHelper",
        "CsvHelper.CsvReader.GetRecords",
    )
    assert "for CsvHelper in CsvHelper.CsvReader.GetRecords" in finding["evidence"]


OWN = (
    "# Ours\n[Imports]\nlibrary = CsvHelper\ncall = *.GetRecords\n"
    "advice = Use our\nadvice = Importer.\n"
)
SAVED = {
    "clean": OWN,
    "windows": "\ufeff" + OWN.replace("\n", "\r\n"),
    "pasted": OWN.replace(" ", "\u00a0"),
    "loose": OWN.replace("library = CsvHelper", "\n  Library=csvhelper  ; theirs").rstrip(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_of_ones_own_wins(tmp_path, form):
    (tmp_path / "own.ini").write_bytes(SAVED[form].encode())
    assert advice_with(tmp_path / "own.ini") == "Use our Importer."


@pytest.mark.parametrize("other", [("GetRecords", "Read"), ("call", "kind = leak\ncall")])
def test_an_entry_for_another_call_or_kind_is_passed_over(tmp_path, other):
    (tmp_path / "own.ini").write_text(OWN.replace(*other))
    assert advice_with(tmp_path / "own.ini") == ADVICE["CsvHelper: reading"]


@pytest.mark.parametrize(
    "text, complaint",
    [
        ("library = x\n", "must start with a title"),
        ("[a]\nlibrary = x\n", "needs both"),
        ("[a]\nlibary = x\n", "'libary' is no key"),
        ("[a]\nkind = leek\n", "no kind of finding"),
        ("[a]\nadvice = Do\nthis.\n", "repeat 'advice ='"),
        ("[a]\nmegabytes = 1.5\n", "whole number"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line(tmp_path, text, complaint):
    (tmp_path / "own.ini").write_text(text)
    result = cli.jitledger(
        "report", csv_per_call().path, "--advice", tmp_path / "own.ini", expect=2
    )
    assert complaint in result.stderr and re.search(r"own\.ini.*\d", result.stderr)


@mostly_on_10
def test_an_audit_knows_scripts_by_what_they_do(runtime, tmp_path):
    first, second = (record(runtime, "wrong", calls, "Roslyn scripting") for calls in (2, 3))
    baseline = tmp_path / "baseline"
    cli.jitledger("audit", first.path, "--learn", "-o", baseline)
    cli.jitledger("audit", second.path, "--baseline", baseline)

    learnt = baseline.read_text()
    baseline.write_text(re.sub(r".*calls Submission.*\n", "", learnt))
    result = cli.jitledger("audit", second.path, "--baseline", baseline, "--json", expect=1)
    assert {each["rule"] for each in json.loads(result.stdout)["violations"]} == {"new-callee"}

    # The first release wrote down each assembly's own hash and name.
    inventory = json.loads(cli.jitledger("audit", first.path, "--json", expect=1).stdout)[
        "inventory"
    ]
    assemblies = [assembly for group in inventory for assembly in group["assemblies"]]
    exact = "".join(f"  bytes {a['sha256']} {a['name']}\n" for a in assemblies)
    baseline.write_text(re.sub(r".*bytes varies.*\n", lambda _: exact, learnt))
    cli.jitledger("audit", first.path, "--baseline", baseline)
    cli.jitledger("audit", second.path, "--baseline", baseline, expect=1)


@pytest.mark.parametrize("title, kind", [("AutoMapper", "churn"), ("XmlSerializer", "leak")])
@mostly_on_10
def test_a_diff_sees_a_lost_cache_in_five_calls(runtime, title, kind):
    main, branch = (record(runtime, use, 5, title) for use in ("advised", "wrong"))
    assert branch.findings(*KINDS) == []

    def diff(a, b, expect):
        result = cli.jitledger(
            "diff", a.path, b.path, "--fail-on", "leak,churn", "--json", expect=expect
        )
        return json.loads(result.stdout)

    failed = diff(main, branch, expect=1)
    finding = cli.only(failed["findings"])
    assert (finding["kind"], finding["advice"]) == (kind, ADVICE[title])
    assert re.search(r"\b5\b.*where A", finding["evidence"])
    assert failed["b"]["assemblies"] - failed["a"]["assemblies"] == (4 if kind == "leak" else 0)
    assert (
        diff(branch, branch, expect=0)["findings"] == diff(branch, main, expect=0)["findings"] == []
    )
