"""The variables that `env` prints make a process record itself."""

import ast
import json
import re

import pytest

from support.cli import JITLEDGER, Recording, jitledger, named, only, record
from support.process import expect_exit, run

AWKWARD = 'it\'s "$HOME" `id` 100%h \\n é\t;'


def through_shell(script):
    output = expect_exit(run(["sh", "-c", f"{script}\nexec env -0"])).stdout
    return dict(entry.split("=", 1) for entry in output.split("\0") if entry)


def read_dockerfile(text):
    # Within double quotes a Dockerfile reads as the shell does, but for backticks.
    return through_shell(re.sub("(?m)^ENV ", "export ", text).replace("`", r"\`"))


def read_systemd(text):
    variables = {}
    for line in text.splitlines():
        quoted = re.fullmatch(r'Environment=("(?:[^%]|%%)*")', line)[1]
        name, value = ast.literal_eval(quoted.replace("%%", "%")).split("=", 1)
        variables[name] = value
    return variables


FORMATS = {
    "shell": (["--format", "shell"], through_shell),
    "dockerfile": (["--format", "dockerfile"], read_dockerfile),
    "systemd": (["--format", "systemd"], read_systemd),
    "json": (["--json"], json.loads),
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_records(runtime, tmp_path, name):
    options, read = FORMATS[name]
    result = jitledger("env", "-o", AWKWARD, *options, cwd=tmp_path)
    variables = read(result.stdout)
    assert variables["JITLEDGER_DIR"] == str(tmp_path / AWKWARD) and result.stderr == ""
    assert runtime.run("Hello", env=variables, cwd="/").stdout == "Hello, world\n"
    assert only(named(Recording(tmp_path / AWKWARD).methods(), "Hello.Main"))["tier"] is None


def test_twice_into_one_folder(runtime, tmp_path):
    script = 'eval "$("$0" env -o rec)" && exec "$@"'
    for _ in range(2):
        expect_exit(run(["sh", "-c", script, JITLEDGER, *runtime.command("Hello")], cwd=tmp_path))
    recording = Recording(tmp_path / "rec")
    assert len(recording.report()["processes"]) == 2
    assert len(named(recording.methods(), "Hello.Main")) == 2


def test_adds_to_what_run_recorded(runtime):
    recording = record(runtime, "Hello")
    runtime.run("Hello", env=through_shell(jitledger("env", "-o", recording.path).stdout))
    assert len(named(recording.methods(), "Hello.Main")) == 2


def test_tiers_are_on_only_while_asked_for(runtime, tmp_path):
    env = {}
    for options in (["--tiers"], []):
        env |= json.loads(jitledger("env", "-o", tmp_path, "--json", *options, env=env).stdout)
        runtime.run("Hello", env=env)
    mains = named(Recording(tmp_path).methods("--sort", "start"), "Hello.Main")
    assert [row["tier"] for row in mains] == ["tier0", None]


def test_foreign_folder_is_refused(tmp_path):
    (tmp_path / "notes").touch()
    result = jitledger("env", "-o", tmp_path, expect=2)
    assert result.stdout == "" and "not a recording" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes"]


@pytest.mark.parametrize(
    "name, folder, complaint", [("dockerfile", "a\nb", "line break"), ("json", "\udcff", "UTF-8")]
)
def test_path_that_a_format_cannot_hold(tmp_path, name, folder, complaint):
    result = jitledger("env", "-o", tmp_path / folder, *FORMATS[name][0], expect=2)
    assert result.stdout == "" and complaint in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_disabled_diagnostics_are_pointed_out_and_left_alone(tmp_path):
    result = jitledger("env", "-o", tmp_path, env={"DOTNET_EnableDiagnostics": "0"})
    assert "DOTNET_EnableDiagnostics=0" in result.stderr
    assert "EnableDiagnostics" not in result.stdout
