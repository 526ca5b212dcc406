"""Sites through inlining, tail calls and generated callers. The compiler names the true lines."""

import json
import random
import shutil

import pytest

from support import cli, dotnet, service
from support.process import read_line, start

TIERS = 4
SITE_COUNT = 16


def marked(*marks):
    lines = dotnet.program_source("Inlined").split("\n")
    return {n for n, text in enumerate(lines, 1) if text.rpartition("// ")[2] in marks}


def made(recording):
    """(true line, row) for each method that is named after its line."""
    rows = recording.methods("--stacks", "--name", "line *")
    return [(int(row["name"].split()[1]), row) for row in rows if row["origin"] == "program"]


def check_lines(rows, *, expects_inferred=True, unsure=("unsure",)):
    assert len({line for line, _ in rows}) == SITE_COUNT
    for line, row in rows:
        site = row["creator"]
        offered = {site["line"], *(other["line"] for other in site.get("alternatives", []))}
        # Optimised code does not always tell which call it is in, and then both are offered.
        assert offered == {line} or line in offered <= marked(*unsure), (line, site)
        frames = [frame for frame in row["creator_stack"] if frame["module"] == "Inlined"]
        assert frames[0]["line"] == site["line"], row
        assert "alternatives" not in site or site["inferred"], row
    assert any(row["creator"].get("inferred") for _, row in rows) == expects_inferred


def from_launch(runtime, program="Inlined", tiers=TIERS, env=None):
    return cli.record(runtime, program, [tiers], env=env, input="\n\n")


@pytest.mark.mostly_on(10)
def test_every_tier_from_the_launch(runtime):
    check_lines(made(from_launch(runtime)))


@pytest.mark.mostly_on(8, 11)
def test_after_an_attach_to_optimised_code(runtime):
    with service.short_tmpdir() as tmpdir:
        with start(runtime.command("Inlined", [TIERS]), runtime.env | {"TMPDIR": tmpdir}) as target:
            assert read_line(target.stdout) == "warm"
            with service.attached(target.pid, "--quiet") as attachment:
                for _ in range(2):
                    print(file=target.stdin, flush=True)
                    assert read_line(target.stdout) == "done"
                attachment.interrupt()
    check_lines(made(attachment))


@pytest.mark.mostly_on(10)
def test_without_tiers(runtime):
    check_lines(made(from_launch(runtime, tiers=0, env={"DOTNET_TieredCompilation": "0"})))


@pytest.mark.full
def test_precompiled_code():
    source = f"-p:Source={dotnet.build_program('Inlined').with_suffix('.cs')}"
    dll = (
        dotnet.build_project("Inlined", source, "-r", dotnet.PLATFORM, publish=True) / "Inlined.dll"
    )
    recording = from_launch(dotnet.runtime(10), dll, tiers=0)
    assert not recording.methods("--name", "Inlined.Calls"), "it must be precompiled"
    check_lines(made(recording), unsure=("unsure", "joined"))


def test_unoptimised_code_needs_no_inference(runtime):
    rows = made(from_launch(runtime, tiers=0, env={"DOTNET_JITMinOpts": "1"}))
    check_lines(rows, expects_inferred=False)
    stack = next(
        row["creator_stack"] for _, row in rows if row["creator"]["method"] == "Actions.Run"
    )
    methods = [frame["method"] for frame in stack]
    assert methods[methods.index("Actions.Run") :][1:3] == ["executor", "Inlined.Dispatch"]


def test_the_answers_outlast_the_program_and_are_marked_in_text(tmp_path):
    app = shutil.copytree(dotnet.build_program("Inlined").parent, tmp_path / "app")
    optimised = {"DOTNET_TieredCompilation": "0"}
    recording = from_launch(dotnet.runtime(10), app / "Inlined.dll", tiers=0, env=optimised)
    before = made(recording)
    shutil.rmtree(app)
    assert made(recording) == before

    line, row = next((n, row) for n, row in before if row["creator"]["method"] == "Inlined.Tail")
    for words in (["show", recording.path, row["id"]], ["methods", recording.path]):
        assert f"Inlined.cs:{line} (inferred)" in cli.jitledger(*words).stdout

    # With neither the files nor the stored answers, a caller's line is not given as sure.
    cli.only(recording.path.glob("*/sources")).unlink()
    site = next(row["creator"] for n, row in made(recording) if n == line)
    assert (site["method"], site["inferred"]) == ("Inlined.Calls", True)


def test_an_audit_marks_an_inferred_site():
    recording = from_launch(dotnet.runtime(10), tiers=0, env={"DOTNET_TieredCompilation": "0"})
    line = next(n for n, row in made(recording) if row["creator"]["method"] == "Inlined.Tail")
    policy = cli.scratch() / "policy.ini"
    policy.write_text("[deny tail]\nsite = Inlined.Tail\n")

    def audit(*options):
        return cli.jitledger("audit", recording.path, "--policy", policy, *options, expect=1).stdout

    assert f"Inlined.Tail  Inlined.cs:{line} (inferred)" in audit()
    site = json.loads(audit("--json"))["violations"][0]["site"]
    assert (site["line"], site["inferred"]) == (line, True)
    result = json.loads(audit("--format", "sarif"))["runs"][0]["results"][0]
    assert result["message"]["text"].startswith("Inlined.Tail (inferred)")


def test_another_build_of_the_program_is_not_searched(tmp_path):
    app = shutil.copytree(dotnet.build_program("Inlined").parent, tmp_path / "app")
    optimised = {"DOTNET_TieredCompilation": "0"}
    recording = from_launch(dotnet.runtime(10), app / "Inlined.dll", tiers=0, env=optimised)
    cli.only(recording.path.glob("*/sources")).unlink()
    other = dotnet.build_variant("Inlined", ("Tail()", "Renamed()"))
    shutil.copy(other, app)
    frames = [frame for _, row in made(recording) for frame in row["creator_stack"]]
    assert frames and not {"Inlined.Tail", "Inlined.Renamed"} & {f["method"] for f in frames}


@pytest.mark.parametrize("rounds", [5, pytest.param(200, marks=pytest.mark.full)])
def test_a_damaged_assembly_is_searched_without_harm(tmp_path, rounds):
    app = shutil.copytree(dotnet.build_program("Inlined").parent, tmp_path / "app")
    dll = app / "Inlined.dll"
    recording = from_launch(dotnet.runtime(10), dll, 0, {"DOTNET_TieredCompilation": "0"})
    cli.only(recording.path.glob("*/sources")).unlink()
    sound, count = dll.read_bytes(), len(recording.methods())
    chance = random.Random(rounds)
    for _ in range(rounds):
        damaged = bytearray(sound)
        for _ in range(40):
            damaged[chance.randrange(len(sound))] = chance.randrange(256)
        dll.write_bytes(damaged)
        rows = cli.jitledger("methods", recording.path, "--json", "--stacks", binary=cli.SANITIZED)
        assert len(cli.json_lines(rows.stdout)) == count
