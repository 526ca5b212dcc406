"""Help, version and wrong usage."""

import re

import pytest

from support import ROOT
from support.cli import jitledger


def test_version_is_the_projects():
    version = re.search(r"project\(jitledger VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
    assert jitledger("--version").stdout == f"jitledger {version[1]}\n"


@pytest.mark.parametrize("command", ["run", "env", "report", "methods"])
def test_help_has_usage_and_examples(command):
    assert f"\n  {command} " in jitledger("--help").stdout
    text = jitledger(command, "--help").stdout
    assert f"Usage: jitledger {command}" in text
    assert f"jitledger {command}" in text.partition("Examples:")[2]
    assert jitledger("help", command).stdout == text


def test_options_after_the_command_are_its_own(tmp_path):
    assert jitledger("run", "echo", "-o", "--help", cwd=tmp_path).stdout == "-o --help\n"


@pytest.mark.parametrize(
    "words, complaint",
    [
        (["run"], "needs a command"),
        (["run", "-o", "rec", "--"], "needs a command"),
        (["run", "-o"], "needs a value"),
        (["run", "-o", "", "--", "true"], "empty"),
        (["run", "--fast", "--", "true"], "--fast"),
        (["env"], "-o DIR"),
        (["env", "-o", "rec", "dotnet"], "jitledger run"),
        (["env", "-o", "rec", "--format", "yaml"], "shell, dockerfile or systemd"),
        (["env", "-o", "rec", "--format", "shell", "--json"], "exclude each other"),
    ],
)
def test_wrong_usage_changes_nothing(tmp_path, words, complaint):
    result = jitledger(*words, cwd=tmp_path, expect=2)
    assert complaint in result.stderr and result.stdout == ""
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "words, culprit",
    [(["--json", "-xq"], "-x"), (["--quiet=1"], "--quiet=1"), (["--help=1"], "--help=1")],
)
def test_a_refusal_names_the_option_at_fault(words, culprit):
    refusal = jitledger("run", *words, "--", "true", expect=2).stderr
    assert f"run does not take the option {culprit}. " in refusal
