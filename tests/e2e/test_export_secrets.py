"""Nothing that is made to be shared holds a secret, unless strings are asked for."""

import gzip
import json
import re
import shutil
import signal
import sqlite3
import stat

import pytest

from support import ROOT, cli, dotnet, secrets, segments, service, targets
from support.browser import page_of
from support.cli import named, only
from support.process import expect_exit, finish, start, wait_until
from support.secrets import found_in, planted


def export(recording, form, *options):
    path = cli.scratch() / form
    cli.jitledger("export", recording.path, "--format", form, "-o", path, *options)
    return path


def followed(recording, *options):
    path = cli.scratch() / "rows"
    words = ["export", recording.path, "--format", "clickhouse", "--follow", "-o", path, *options]
    with start([cli.JITLEDGER, *words]) as follower:
        wait_until(lambda: path.exists() and b'"process"' in path.read_bytes(), "the last row")
        follower.send_signal(signal.SIGTERM)
        expect_exit(finish(follower))
    return path.read_bytes()


def unpacked(output, recording, *options):
    """All that the output holds, as bytes."""
    if output == "page":
        page = page_of(recording, *options)
        markup = re.sub(r'(id="pack-\w+">)[^<]*', r"\1", page.path.read_text("utf-8"))
        return (markup + json.dumps(page.packs())).encode()
    if output == "markdown":
        before = ROOT / "tests" / "samples" / "recording-1"
        words = ["diff", before, recording.path, "--format", "markdown", *options]
        return cli.jitledger(*words).stdout.encode()
    if output == "sarif":
        policy = cli.scratch() / "policy"
        policy.write_text("[deny everything]\nsite = *\n")
        words = ["audit", recording.path, "--policy", policy, "--format", "sarif", *options]
        return cli.jitledger(*words, expect=1).stdout.encode()
    if output == "follow":
        return followed(recording, *options)
    data = export(recording, output, *options).read_bytes()
    return gzip.decompress(data) if output == "pprof" else data


LISTED = {*secrets.IN_IL, *secrets.PATTERNS, "static", "argument"}
# The kinds of secret that each output has a place for.
ON_REQUEST = {
    "page": secrets.KINDS,
    "markdown": {"pattern"},
    "sarif": {"pattern"},
    "jsonl": LISTED,
    "sqlite": LISTED,
    "csv": {"pattern"},
    "chrome": {"pattern"},
    "clickhouse": {"pattern"},
    "follow": {"pattern"},
    "pprof": set(),
    "folded": set(),
    "perfmap": set(),
    "prometheus": set(),
    "dll": {"literal", "compared", "pattern"},
}


@pytest.mark.mostly_on(10)
@pytest.mark.parametrize("output", ON_REQUEST)
def test_an_output_holds_secrets_only_on_request(runtime, output):
    recording = secrets.record(runtime)
    assert found_in(unpacked(output, recording)) == set()
    assert found_in(unpacked(output, recording, "--with-strings")) >= planted(ON_REQUEST[output])


@pytest.mark.mostly_on(10)
@pytest.mark.parametrize("options", [(), ("--no-hooks",)], ids=["hooks", "no-hooks"])
def test_sarif_names_a_regex_without_its_pattern(runtime, options):
    log = unpacked("sarif", secrets.record(runtime, *options))
    assert re.search(rb'"method": ?"Regex\d+_[A-Za-z]+"', log) and found_in(log) == set()


@pytest.mark.mostly_on(10)
@pytest.mark.parametrize("output", ["page", "markdown", "jsonl", "sqlite", "perfmap", "pprof"])
def test_nothing_leaks_without_the_hooks(runtime, output):
    assert found_in(unpacked(output, secrets.record(runtime, "--no-hooks"))) == set()


def stored(recording):
    return b"".join(path.read_bytes() for path in recording.path.rglob("*") if path.is_file())


@pytest.mark.mostly_on(10)
@pytest.mark.parametrize("options", [(), ("--no-hooks",)], ids=["hooks", "no-hooks"])
def test_a_recording_without_strings_holds_only_the_command_line(runtime, options):
    recording = secrets.record(runtime, "--no-strings", *options)
    assert found_in(stored(recording)) == planted({"command"})
    assert found_in(stored(secrets.record(runtime))) == planted(secrets.KINDS)

    harmless = json.loads(cli.jitledger("show", recording.path, "Harmless", "--json").stdout)
    assert harmless["machine_code"]
    regex = json.loads(cli.jitledger("show", recording.path, "Regex1_Scan", "--json").stdout)
    assert regex["machine_code"] is None and "read as 0" in " ".join(regex["notes"])


def test_an_attach_without_strings_cuts_the_names_of_earlier_regexes(tmp_path):
    source = f"""
        using System.Text.RegularExpressions;
        var regex = new Regex("{secrets.SECRETS["pattern", "Cyrillic"]}", RegexOptions.Compiled);
        regex.IsMatch("");
        System.Console.WriteLine("ready");
        System.Console.ReadLine();
        System.GC.KeepAlive(regex);"""
    runtime, recording = dotnet.runtime(10), cli.Recording(tmp_path / "recording")
    command = runtime.command(dotnet.build_source("Waiting", source))
    with service.short_tmpdir() as tmpdir:
        with targets.started(command, runtime.env | secrets.ENV | {"TMPDIR": tmpdir}) as target:
            options = ["-o", recording.path, "--duration", "200ms", "--no-strings"]
            cli.jitledger("attach", target.pid, *options)
    assert found_in(stored(recording)) == set()
    assert named(recording.methods(), "Regex1_Scan")


@pytest.mark.parametrize("words", [["run", "--", "true"], ["attach", "no-such-process"]])
def test_whole_assemblies_cannot_be_recorded_without_strings(words, tmp_path):
    options = ["-o", tmp_path / "recording", "--no-strings", "--assemblies"]
    assert "Leave out one" in cli.jitledger(words[0], *options, *words[1:], expect=2).stderr


def machine_code(page, name):
    """For each method whose name ends so, its instructions as text."""
    packs = page.packs()
    rows = [row for row in packs["rows"] if row["name"].endswith(name)]
    return [" ".join(each[2] for each in packs["bodies"][row["body"]]["code"]) for row in rows]


@pytest.mark.mostly_on(10)
def test_the_page_keeps_only_machine_code_that_can_hold_no_literal(runtime):
    recording = secrets.record(runtime)
    plain, whole = page_of(recording), page_of(recording, "--with-strings")
    for kind in ["compared", *secrets.IN_MACHINE_CODE]:
        assert machine_code(plain, kind.title()) == [""] * len(secrets.ALPHABETS)
        assert found_in(" ".join(machine_code(whole, kind.title())).encode()) == planted({kind})
    assert machine_code(plain, "Harmless") == machine_code(whole, "Harmless") != [""]


def test_machine_code_that_the_agent_did_not_vouch_for_is_withheld(tmp_path):
    """The first release never set the flag that says so."""
    older = cli.Recording(shutil.copytree(secrets.record(dotnet.runtime(10)).path, tmp_path / "r"))
    for path in older.segments():
        records = list(segments.read(path.read_bytes()))
        for kind, fields in records:
            if kind == segments.BODY:
                fields[2] &= ~(1 << 3)
        path.write_bytes(segments.HEADER + b"".join(segments.frame(*each) for each in records))
    assert machine_code(page_of(older), "Harmless") == [""]
    assert machine_code(page_of(older, "--with-strings"), "Harmless") != [""]


def test_the_page_says_what_it_left_out():
    recording = secrets.record(dotnet.runtime(10))
    page = page_of(recording)
    packs, summary = page.packs(), page.summary()

    literal = named(packs["rows"], "Literal")[0]
    first = packs["bodies"][literal["body"]]["il"][0]
    assert first == {"offset": 0, "op": "ldstr", "operand": "withheld"}
    assert "--with-strings" in only(literal["notes"])
    regexes = [row for row in packs["rows"] if re.search(r"^Regex\d|\.Generated\.", row["name"])]
    assert {(row["kind"], row["body"]) for row in regexes} == {("dynamic", None), ("method", None)}
    churn = next(finding for finding in summary["findings"] if finding["kind"] == "churn")
    assert churn["evidence"].startswith("the regex (left out) compiled 30 times")
    assert only(named_probes(summary, "Secrets.SignIn"))["slow_calls"][0]["arguments"] == [
        {"name": "password", "value": None, "withheld": True},
        {"name": "attempt", "value": 7},
    ]
    assert named_probes(summary, "Regex1_Scan")
    process = only(summary["processes"])
    assert (process["entry"], process["command"]) == ("Secrets", [str(dotnet.runtime(10).dotnet)])
    assert stat.S_IMODE(page_of(recording, "--with-strings").path.stat().st_mode) == 0o600


def named_probes(summary, method):
    return [probe for probe in summary["probes"] if probe["method"] == method]


@pytest.mark.parametrize("options", [[], ["--with-strings"]], ids=["plain", "with-strings"])
def test_the_il_of_a_regex_is_exported_only_on_request(options):
    recording = secrets.record(dotnet.runtime(10))
    expected = {(True, bool(options)), (False, True)}
    rows = cli.json_lines(export(recording, "jsonl", *options).read_text())
    rows = [row for row in rows if row["kind"] == "dynamic"]
    assert {(row["generator"] == "Regex", bool(row["il_hex"])) for row in rows} == expected
    assert any(row["calls"] for row in rows if row["generator"] == "Regex")

    database = sqlite3.connect(export(recording, "sqlite", *options))
    query = """SELECT generator IS 'Regex', il NOT NULL FROM methods JOIN bodies USING (body)
               WHERE kind = 'dynamic'"""
    assert set(database.execute(query)) == expected
