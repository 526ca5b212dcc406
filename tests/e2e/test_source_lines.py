"""Lines against System.Reflection.Metadata, and PDBs that are elsewhere, stale or damaged."""

import itertools
import os
import random
import shutil
import stat

import pytest

from support import dotnet
from support.cli import JITLEDGER, SANITIZED, jitledger, json_lines, named, only, record
from support.process import expect_exit, run

SOURCE = """using System.Reflection.Emit;

var method = new DynamicMethod("made", null, null);
method.GetILGenerator().Emit(OpCodes.Ret);
method.CreateDelegate<System.Action>()();
"""
FOUND = {"method": "Program.Main", "file": "/nowhere/Lines.cs", "line": 3}
UNKNOWN = {"method": "Program.Main", "file": None, "line": None}

DIRECTIVES = """class Größe {
    int a = 1;
    Größe() {
#line 70000 "C:\\src\\Öther.cs"
        a++;
#line hidden
        a--;
#line 5 "/third.cs"
        foreach (var x in new[] { 1 })
            a +=
                x;
#line default
    }
}
"""


def expect_agreement(pdbs):
    """Returns the lines that both readers printed."""
    tool = dotnet.required(JITLEDGER.parent / "tests" / "pdb_dump")
    ours = expect_exit(run([tool, *pdbs])).stdout.splitlines()
    theirs = expect_exit(dotnet.runtime(10).run("PdbOracle", pdbs)).stdout.splitlines()
    differences = (pair for pair in itertools.zip_longest(ours, theirs) if pair[0] != pair[1])
    assert list(itertools.islice(differences, 10)) == []
    return ours


def test_every_sequence_point_of_the_test_programs():
    dlls = [dotnet.build_program(name) for name in ("SiteNames", "MetadataOracle", "Service")]
    assert len(expect_agreement([dll.with_suffix(".pdb") for dll in dlls])) > 300


def test_hidden_points_and_a_method_in_several_documents():
    dll = dotnet.build_source("Directives", DIRECTIVES, library=True, flags=["-optimize-"])
    lines = expect_agreement([dll.with_suffix(".pdb")])
    points = [line.split() for line in lines if not line.startswith("document")]
    assert len({point[2] for point in points}) == 3
    assert {"0", "70000"} <= {point[3] for point in points}


@pytest.mark.full
def test_every_sequence_point_of_the_framework():
    # Publishing fetches the Native AOT libraries, which come with their PDBs.
    dotnet.build_project("Published", "-p:Major=10", "-p:PublishAot=true", publish=True)
    pdbs = sorted(dotnet.NUGET.glob("microsoft.netcore.app.runtime.nativeaot.*/10.*/**/*.pdb"))
    assert len(expect_agreement(pdbs)) > 500_000


def install(folder, *flags, source=SOURCE):
    """A copy of the program, whose PDB is not where the compiler wrote it."""
    source = f'#line 1 "{FOUND["file"]}"\n{source}'
    dll = dotnet.build_source("Lines", source, flags=[f"-pathmap:{dotnet.CACHE}=/cache", *flags])
    return shutil.copytree(dll.parent, folder) / dll.name


def creator(recording, binary=JITLEDGER):
    rows = json_lines(
        jitledger("methods", recording.path, "--json", "--stacks", binary=binary).stdout
    )
    return only(named(rows, "made"))["creator"]


def stored(recording):
    return list(recording.path.glob("*/sources*"))


def record_without_lines(dll):
    """As `env` would have recorded it."""
    recording = record(dotnet.runtime(10), dll)
    only(stored(recording)).unlink()
    return recording


@pytest.mark.parametrize("kind", ["portable", "embedded"])
def test_lines_outlast_the_program(runtime, tmp_path, kind):
    dll = install(tmp_path / "app", f"-debug:{kind}")
    assert dll.with_suffix(".pdb").exists() == (kind == "portable")
    recording = record(runtime, dll, options=["--quiet"])
    shutil.rmtree(dll.parent)
    assert creator(recording) == FOUND
    assert stat.S_IMODE(only(stored(recording)).stat().st_mode) == 0o600
    only(stored(recording)).unlink()
    assert creator(recording) == UNKNOWN


def test_pdb_where_the_compiler_wrote_it(tmp_path):
    built = dotnet.build_source("Lines", SOURCE)
    app = shutil.copytree(built.parent, tmp_path / "app", ignore=shutil.ignore_patterns("*.pdb"))
    site = creator(record(dotnet.runtime(10), app / built.name))
    assert (site["file"], site["line"]) == (str(built.with_suffix(".cs")), 3)


def test_pdb_that_arrives_after_the_recording(tmp_path):
    pdb = install(tmp_path / "app").with_suffix(".pdb")
    aside = pdb.rename(tmp_path / "aside")
    recording = record(dotnet.runtime(10), pdb.with_suffix(".dll"))
    assert (creator(recording), stored(recording)) == (UNKNOWN, [])
    aside.rename(pdb)
    assert creator(recording) == FOUND


def test_what_is_not_the_right_pdb_costs_only_the_lines(tmp_path):
    dll = install(tmp_path / "app")
    stale = install(tmp_path / "stale", source="\n" + SOURCE).with_suffix(".pdb")
    recording = record_without_lines(dll)
    assert creator(recording) == FOUND
    pdb = dll.with_suffix(".pdb")
    for replace in (
        lambda: shutil.copy(stale, pdb),
        lambda: pdb.write_bytes(b""),
        lambda: pdb.write_bytes(b"Microsoft C/C++ MSF 7.00\r\n"),
        lambda: pdb.symlink_to(pdb),
        lambda: os.mkfifo(pdb),
        pdb.mkdir,
    ):
        pdb.unlink()
        replace()
        assert creator(recording) == UNKNOWN


@pytest.mark.parametrize("victim", ["pdb", "embedded", "deps", "sources"])
def test_random_damage_costs_only_the_lines(tmp_path, victim):
    dll = install(
        tmp_path / "app", "-debug:embedded" if victim == "embedded" else "-debug:portable"
    )
    if victim == "sources":
        recording = record(dotnet.runtime(10), dll)
        shutil.rmtree(dll.parent)
        file = only(stored(recording))
    else:
        recording = record_without_lines(dll)
        file = dll.with_suffix({"pdb": ".pdb", "embedded": ".dll", "deps": ".deps.json"}[victim])
    sound = file.read_bytes()
    generator = random.Random(victim)
    found = set()
    for _ in range(40):
        damaged = bytearray(sound)
        reach = generator.choice([512, len(sound)])
        for _ in range(generator.choice([1, 4, 32])):
            damaged[generator.randrange(min(reach, len(sound)))] = generator.randrange(256)
        file.write_bytes(damaged[: generator.choice([None, None, generator.randrange(len(sound))])])
        site = creator(recording, SANITIZED)
        assert site["method"] == "Program.Main"
        found.add(site["line"] is not None)
    assert found == {True} if victim == "deps" else False in found
