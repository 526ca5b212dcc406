"""What code scanning reads in SARIF: the fingerprint, and the paths of a deterministic build."""

import json
import re

import jsonschema
import pytest

from support import DEPS, cli, dotnet


def results_of(source_file, line, cwd):
    """The results by rule, for Suspicious.cs as if it began at that line of that file."""
    directive = f'#line {line} "{source_file}"\nusing System;'
    program = dotnet.build_variant("Suspicious", ("using System;", directive))
    recording = cli.record(dotnet.runtime(10), program)
    answer = cli.jitledger("audit", recording.path, "--format", "sarif", expect=1, cwd=cwd)
    log = json.loads(answer.stdout)
    jsonschema.validate(log, json.loads(dotnet.required(DEPS / "sarif-2.1.0.json").read_text()))
    return {result["ruleId"]: result for result in cli.only(log["runs"])["results"]}


def test_the_fingerprint_that_github_reads_outlives_moved_lines(tmp_path):
    before, after = (
        {
            rule: result["partialFingerprints"]["primaryLocationLineHash"]
            for rule, result in results_of("/_/src/Tricks.cs", line, tmp_path).items()
            if rule != "assembly-from-bytes"  # the program loads its own bytes, which differ
        }
        for line in (1, 500)
    )
    assert before == after and len(set(before.values())) == len(before) > 1
    assert all(re.fullmatch(r"[0-9a-f]{16}:1", each) for each in before.values())


@pytest.mark.parametrize(
    "root, is_checked_out, expected",
    [
        ("/_/", False, {"uri": "src/Tricks.cs", "uriBaseId": "%SRCROOT%"}),
        ("/_12/", True, {"uri": "src/Tricks.cs", "uriBaseId": "%SRCROOT%"}),
        ("/_12/", False, {"uri": "src/Tricks.cs", "uriBaseId": "%SRCROOT_12%"}),
        ("/_work/", True, {"uri": "file:///_work/src/Tricks.cs"}),
    ],
)
def test_source_roots(tmp_path, root, is_checked_out, expected):
    if is_checked_out:
        (tmp_path / "src").mkdir()
        (tmp_path / "src" / "Tricks.cs").touch()
    result = results_of(root + "src/Tricks.cs", 1, tmp_path)["file-access"]
    assert cli.only(result["locations"])["physicalLocation"]["artifactLocation"] == expected
