"""Policies and baselines as people save them, and SARIF."""

import hashlib
import json
import os
import re
import shutil
from urllib.parse import unquote

import jsonschema
import pytest

from support import DEPS, ROOT, cli, dotnet
from support.cases import place_of, shared

POLICY = ROOT / "tests" / "samples" / "policy-1.ini"
BASELINE = ROOT / "tests" / "samples" / "baseline-1.txt"
READ, LOAD, NATIVE = "Tricks.ReadThroughEmit", "Tricks.LoadFromBytes", "Tricks.CallNative"
HEADER = "jitledger-baseline 1\n"
FORMS = {
    "clean": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "upper": lambda text: text.upper().encode(),
    "lower": lambda text: text.lower().encode(),
    "blank-lines": lambda text: ("\n" + text.replace("\n", "\n \n\n")).encode(),
    "spaces": lambda text: text.replace(" ", " \t ").replace("\n", " \u00a0\n  ").encode(),
    "no-last-newline": lambda text: text.rstrip().encode(),
    "comments": lambda text: re.sub(r"(?m)^(?!reason)(.+)$", r"\1 # why", text).encode(),
    "twice": lambda text: text.encode("utf-8-sig") * 2,
}


@shared
def suspicious(major=10):
    return cli.record(dotnet.runtime(major), "Suspicious")


def saved(content):
    path = cli.scratch() / "rules"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def violations(*options, recording=None):
    path = (recording or suspicious()).path
    result = cli.jitledger("audit", path, "--json", *options, expect=None)
    assert result.returncode in (0, 1), result.stderr
    found = json.loads(result.stdout)["violations"]
    assert result.returncode == bool(found)
    return found


def verdicts(*options, **more):
    return {(v["rule"], v["site"]["method"]) for v in violations(*options, **more)}


def refusal(option, path):
    return cli.jitledger("audit", suspicious().path, option, path, expect=2).stderr


def learn(path, recording=None, expect=0):
    words = ["audit", (recording or suspicious()).path, "--learn", "-o", path]
    return cli.jitledger(*words, expect=expect)


def program_hash():
    return hashlib.sha256(dotnet.build_program("Suspicious").read_bytes()).hexdigest()


@pytest.mark.parametrize("form", FORMS)
def test_policy_in_any_form(form):
    found = cli.only(violations("--policy", saved(FORMS[form](POLICY.read_text()))))
    assert (found["rule"], found["site"]["method"]) == ("policy-deny", READ)
    assert found["reason"].lower().split() == "generated code must not read files.".split()


@pytest.mark.parametrize("form", FORMS)
def test_baseline_in_any_form(form):
    text = BASELINE.read_text().replace("0" * 64, program_hash())
    assert violations("--baseline", saved(FORMS[form](text))) == []


def test_samples_on_each_runtime(runtime):
    recording = suspicious(runtime.major)
    assert verdicts("--policy", POLICY, recording=recording) == {("policy-deny", READ)}
    assert verdicts("--baseline", BASELINE, recording=recording) == {
        ("new-bytes", LOAD),
        ("assembly-from-bytes", LOAD),
    }


def test_the_example_policy_loads_and_excuses_nothing_here():
    assert verdicts("--policy", ROOT / "examples" / "policy.ini") == verdicts()


@pytest.mark.parametrize(
    "keys, denied",
    [
        ("site = Reports.Scal?", {"Reports.Scale"}),
        ("site = Reports", set()),
        ("callee = File::ReadAllText", {READ}),
        ("callee = ile.ReadAllText", set()),
        ('callee: "System.IO.*"', {READ}),
        ("callee = System.IO.*\nsite = Reports.*", set()),
        ("generator = expression trees\nmodule = suspicious.dll", {"Reports.Scale"}),
        ("module = Other", set()),
        ("hash = *", {LOAD}),
        ("hash = HASH", {LOAD}),
        ("callee = " + "*" * 900 + "ReadAllText", {READ}),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_a_deny_matches(keys, denied):
    policy = saved("[deny it]\n" + keys.replace("HASH", program_hash()))
    assert {site for rule, site in verdicts("--policy", policy) if rule == "policy-deny"} == denied


@pytest.mark.parametrize(
    "keys, flagged",
    [
        ("callee = System.IO.File.*", {LOAD, NATIVE}),
        ("callee = File.*", {READ, LOAD, NATIVE}),
        ("hash = HASH", {READ, NATIVE}),
        ("hash = " + "0" * 64, {READ, LOAD, NATIVE}),
    ],
)
def test_what_an_allow_excuses(keys, flagged):
    policy = saved("[allow it]\n" + keys.replace("HASH", program_hash()))
    assert {site for _, site in verdicts("--policy", policy)} == flagged


def test_a_deny_outranks_the_baseline(tmp_path):
    learn(tmp_path / "all")
    assert verdicts("--baseline", tmp_path / "all") == set()
    assert verdicts("--baseline", tmp_path / "all", "--policy", POLICY) == {("policy-deny", READ)}


@pytest.mark.parametrize(
    "option, text, line, words",
    [
        ("--policy", "# note\r\n\r\n[forbid x]\r\nsite = *", 3, "unknown section 'forbid'"),
        ("--policy", "[deny x\nsite = *", 1, "is not a section"),
        ("--policy", "[deny x] site = *", 1, "is not a section"),
        ("--policy", "site = *", 1, "outside any rule"),
        ("--policy", "[deny x]\ncalee = *", 2, "unknown key 'calee'. Use site, generator"),
        ("--policy", "[deny x]\nsite = a\n  b\nsite = c", 3, "expected KEY = VALUE"),
        ("--policy", "[deny x]\nsite =", 2, "site has no value"),
        ("--policy", "[deny x]\n\n[deny y]\nsite = *", 1, "[deny x] is empty"),
        ("--policy", "[deny x]\nsite = *\n[allow y]\nreason = z", 3, "[allow y] is empty"),
        ("--policy", "[deny x]\nhash = abc", 2, "not 64 digits"),
        ("--policy", "[deny x]\nhash = xyz*", 2, "not hexadecimal"),
        ("--policy", "[deny x]\nhash = *\ncallee = *", 3, "Make two rules"),
        ("--policy", "[deny x]\ncallee = A.*, B.*", 2, "Repeat the key"),
        ("--policy", "[deny x]\ncallee = System.IO.", 2, "ends with a dot"),
        ("--policy", "[deny x]\nmodule = \uff33hop", 2, "full-width"),
        ("--policy", "[deny x]\ncallee = A.B(string)", 2, "has a signature"),
        ("--policy", "[deny x]\nsite = " + "a" * 1000, 2, "longer than 1000 bytes"),
        ("--baseline", "jitledger-baseline 2\nwhatever", 1, "version 2, and this jitledger"),
        ("--baseline", HEADER + "calls A.B", 2, "belongs to no site"),
        ("--baseline", HEADER + "site A | B", 2, "three parts"),
        ("--baseline", HEADER + "site A | B | C\ncall D", 3, "unknown word 'call'"),
        ("--baseline", HEADER + "site A | B | C\nbytes 12 D", 3, "not a SHA-256"),
        ("--baseline", HEADER + "site A%2 | B | C", 2, "%25"),
        ("--baseline", HEADER + "<<<<<<< HEAD", 2, "merge conflict"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_named_with_its_line(option, text, line, words):
    path = saved(text)
    message = " ".join(refusal(option, path).split())
    assert f"{path}, line {line}: " in message and words in message


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_keeps_every_character_and_its_lines(encoding):
    reason = "Größe \u20ac \U0001f6ab"
    text = f"\ufeff[deny all]\r\nsite = *\r\nreason = {reason}\r\n"
    assert {v["reason"] for v in violations("--policy", saved(text.encode(encoding)))} == {reason}
    assert "line 4: " in refusal("--policy", saved((text + "calee = *").encode(encoding)))
    for broken in (
        text.encode(encoding)[:-1],
        (text + "\ud800\n").encode(encoding, "surrogatepass"),
    ):
        assert "is not valid UTF-16" in " ".join(refusal("--policy", saved(broken)).split())


def test_files_that_cannot_be_read(tmp_path):
    assert "No such file" in refusal("--policy", tmp_path / "missing")
    assert "Is a directory" in refusal("--baseline", tmp_path)
    assert "larger than 1 MiB" in refusal("--policy", saved("\n" * (2**20 + 1)))
    assert "larger than 64 MiB" in refusal("--baseline", "/dev/zero")
    assert "UTF-8" in refusal("--policy", saved(POLICY.read_text().encode("utf-16-le")))
    assert "has no rules" in refusal("--policy", saved(""))
    assert "not a baseline" in refusal("--baseline", POLICY)
    assert "not a baseline" in refusal("--baseline", saved(""))
    assert "\x1b" not in refusal("--policy", saved("[\x1b[2J]"))


def test_learning_replaces_a_file_and_nothing_else(tmp_path):
    real, link, pipe = tmp_path / "real", tmp_path / "link", tmp_path / "pipe"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    os.mkfifo(pipe)
    learn(link)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert real.read_text() == BASELINE.read_text().replace("0" * 64, program_hash())
    assert "not a regular file" in learn(pipe, expect=2).stderr
    assert "No such file" in learn(tmp_path / "no" / "file", expect=2).stderr
    assert sorted(tmp_path.iterdir()) == [link, pipe, real]


def test_any_name_survives_a_baseline(tmp_path):
    name = " a|b#c%41  \u00e9\u202e\nsite x | y | z "
    source = """
        using System; using System.Reflection; using System.Reflection.Emit;
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new("Odd"), AssemblyBuilderAccess.Run);
        var type = assembly.DefineDynamicModule("Odd").DefineType("T");
        var flags = MethodAttributes.Public | MethodAttributes.Static;
        type.DefineMethod(NAME, flags).GetILGenerator().Emit(OpCodes.Ret);
        var method = new DynamicMethod("Caller", null, null, typeof(object), true);
        method.GetILGenerator().Emit(OpCodes.Call, type.CreateType().GetMethod(NAME));
        method.GetILGenerator().Emit(OpCodes.Ret);
        method.CreateDelegate<Action>()();
    """
    dll = dotnet.build_source("OddName", source.replace("NAME", json.dumps(name)))
    recording = cli.record(dotnet.runtime(10), dll)
    learn(tmp_path / "odd", recording)
    text = (tmp_path / "odd").read_text(encoding="ascii")
    assert "%E2%80%AE%0Asite x %7C y %7C z%20\n" in text
    assert violations("--baseline", tmp_path / "odd", recording=recording) == []
    changed = saved(text.replace("%0A", "%0D"))
    found = violations("--baseline", changed, recording=recording)
    assert [violation["rule"] for violation in found] == ["new-callee"]


def sarif(recording, *options, expect=1, **more):
    words = ["audit", recording.path, "--format", "sarif", *options]
    log = json.loads(cli.jitledger(*words, expect=expect, **more).stdout)
    jsonschema.validate(log, json.loads(dotnet.required(DEPS / "sarif-2.1.0.json").read_text()))
    run = cli.only(log["runs"])
    for result in run["results"]:
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    return {result["ruleId"]: result for result in run["results"]}


def physical(result):
    return cli.only(result["locations"])["physicalLocation"]


def test_sarif_names_file_and_line(runtime):
    recording = suspicious(runtime.major)
    results = sarif(recording, cwd=dotnet.build_program("Suspicious").parent)
    assert set(results) == {"file-access", "assembly-from-bytes", "raw-pointer"}
    assert physical(results["assembly-from-bytes"]) == {
        "artifactLocation": {"uri": "Suspicious.cs", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": place_of("Assembly.Load(", "Suspicious")[1]},
    }
    assert "System.IO.File.ReadAllText" in results["file-access"]["message"]["text"]
    assert len({str(result["partialFingerprints"]) for result in results.values()}) == 3


def test_sarif_encodes_paths_and_keeps_fingerprints(tmp_path):
    file = "/src/my shop/50% \u00e9#1.cs"
    moved = dotnet.build_variant(
        "Suspicious", ("using System;", f'#line 500 "{file}"\nusing System;')
    )
    after = sarif(cli.record(dotnet.runtime(10), moved), cwd=tmp_path)["file-access"]
    uri = physical(after)["artifactLocation"]["uri"]
    assert re.fullmatch(r"file:///[\w/.%]+", uri, re.ASCII) and unquote(uri) == f"file://{file}"
    assert physical(after)["region"]["startLine"] > 500
    assert after["partialFingerprints"] == sarif(suspicious())["file-access"]["partialFingerprints"]


def test_sarif_of_a_clean_audit_and_of_missing_evidence(tmp_path):
    assert sarif(suspicious(), "--policy", saved("[allow all]\nsite = *"), expect=0) == {}
    damaged = cli.Recording(shutil.copytree(suspicious().path, tmp_path / "damaged"))
    segment = damaged.segments()[-1]
    content = bytearray(segment.read_bytes())
    content[len(content) // 2] ^= 0xFF
    segment.write_bytes(content)
    assert sarif(damaged)["missing-evidence"]["message"]["text"]


def test_callees_that_are_not_plain_names():
    read = 'OpCodes.Call, typeof(File).GetMethod("ReadAllText", new[] { typeof(string) }));'
    construct = (
        "OpCodes.Newobj, typeof(StreamReader).GetConstructor(new[] { typeof(string) }));"
        'il.Emit(OpCodes.Callvirt, typeof(StreamReader).GetMethod("ReadToEnd"));'
    )
    recording = cli.record(
        dotnet.runtime(10), dotnet.build_variant("Suspicious", (read, construct))
    )
    for callee in "StreamReader..ctor", "System.IO.StreamReader..ctor(string)":
        policy = saved(f"[deny it]\ncallee = {callee}\ncallee = (calli unmanaged)")
        assert ("policy-deny", READ) in verdicts("--policy", policy, recording=recording)
