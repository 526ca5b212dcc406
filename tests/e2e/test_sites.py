"""Which frame is the site, what it is called, and that it stays the same across tiers."""

import re
import shutil

import pytest

from support import dotnet
from support.cli import jitledger, named, only, record, record_command

MAKER = """
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
public static class Maker
{
    public static string Caller;
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static DynamicMethod Make(string name)
    {
        Caller = new System.Diagnostics.StackFrame(1).GetMethod().Name;
        return new(name, typeof(void), null);
    }
}
"""


def line_with(source, text):
    return only(n for n, line in enumerate(source.splitlines(), 1) if text in line)


def place(site):
    return site["method"], site["file"] and site["file"].rpartition("/")[2], site["line"]


def dynamic(rows):
    return [row for row in rows if row["kind"] == "dynamic"]


def with_maker(name, source, folder, flags=()):
    """Builds a program that uses a library which is none of its projects."""
    maker = dotnet.build_source("Maker", MAKER, library=True)
    dll = dotnet.build_source(name, source, flags=[f"-reference:{maker}", *flags])
    shutil.copytree(dll.parent, folder)
    shutil.copy(maker, folder)
    (folder / f"{name}.deps.json").unlink()
    return folder / dll.name


def test_methods_read_as_in_the_source(runtime):
    source = dotnet.program_source("SiteNames")
    names = re.findall(r'new\("(.*?)"', source)
    rows = dynamic(record(runtime, "SiteNames").methods())
    assert {(row["name"], *place(row["creator"])) for row in rows} == {
        (name, name, "SiteNames.cs", line_with(source, f'"{name}"')) for name in names
    }
    assert len(named(rows, "Store.Shelf.Fill")) == 2
    assert {row["generator"] for row in rows} == {"Reflection.Emit"}


@pytest.mark.parametrize("has_pdb", [True, False], ids=["pdb", "no-pdb"])
@pytest.mark.mostly_on(10)
def test_one_line_is_one_site_across_tiers(runtime, tmp_path, has_pdb):
    source = dotnet.program_source("SiteTiers")
    flags = [] if has_pdb else ["-debug-"]
    dll = with_maker("SiteTiers", source, tmp_path / "app", flags)
    recording = record(runtime, dll)
    rows = dynamic(recording.methods("--stacks"))
    holders = {"inlined": "Inlined", "tail": "TailCall", "cold": "ColdTailCall"}
    for name, method in (holders | {"first": "Round", "second": "Round", "after": "Loop"}).items():
        line = ("SiteTiers.cs", line_with(source, f"// {name}")) if has_pdb else (None, None)
        made = named(rows, name)
        assert {place(row["creator"]) for row in made} == {(f"SiteTiers.{method}", *line)}, name
        assert len({row["generator"] for row in made}) == 1, name

    for name, method in holders.items():
        frames = [
            only(
                frame for frame in row["creator_stack"] if frame["method"] == f"SiteTiers.{method}"
            )
            for row in named(rows, name)
        ]
        assert {"inferred" in frame for frame in frames} == {True, False}, name

    # Nothing from before the methods were optimised is selected, yet the answers are the same.
    last = {row["id"]: row["creator"] for row in rows[-5:]}
    late = dynamic(recording.methods("--since", f"{rows[-5]['start_ns']}ns"))
    assert {row["id"]: row["creator"] for row in late} == last

    sites = [site for site in recording.report()["sites"] if site["site"]]
    ours = [site for site in sites if site["site"]["method"].startswith("SiteTiers.")]
    rounds = recording.facts()["rounds"]
    assert sorted(site["compilations"] for site in ours) == [1, *[rounds] * 4, rounds + 20]


def test_mine_moves_the_site_into_a_library(runtime, tmp_path):
    source = """var method = Maker.Make("made");
        method.GetILGenerator().Emit(System.Reflection.Emit.OpCodes.Ret);
        method.CreateDelegate<System.Action>()();"""
    recording = record(runtime, with_maker("User", source, tmp_path / "app"))

    def origin(*options):
        row = only(named(recording.methods(*options), "made"))
        return *place(row["creator"]), row["generator"]

    outside = ("Program.Main", "User.cs", 1, "Maker")
    inside = ("Maker.Make", "Maker.cs", line_with(MAKER, "return"), "Reflection.Emit")
    assert origin() == origin("--mine", "Make") == outside
    assert origin("--mine", "maker") == origin("--mine", "Other", "--mine", "MA*") == inside
    sites = [site["site"]["method"] for site in recording.report("--mine", "Maker")["sites"]]
    assert "Maker.Make" in sites
    for options in (["--mine", ""], ["--mine", "A"] * 33):
        assert "--mine" in jitledger("methods", recording.path, *options, expect=2).stderr


IN_CORE = ("Rules.Apply", "Rules.cs", 8)


def creator_of_rule(recording):
    return place(only(named(recording.methods(), "lambda_method1"))["creator"])


@pytest.mark.parametrize(
    "edit, site",
    [
        (lambda text: text, IN_CORE),
        (lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"), IN_CORE),
        (lambda text: text.replace(b'"project"', b'"package"'), ("Program.Main", "Program.cs", 2)),
    ],
    ids=["as-built", "bom-crlf", "package"],
)
def test_projects_are_mine_even_after_the_program_is_deleted(runtime, tmp_path, edit, site):
    app = shutil.copytree(dotnet.build_project("Layers"), tmp_path / "app")
    deps = app / "Layers.deps.json"
    deps.write_bytes(edit(deps.read_bytes()))
    recording = record(runtime, app / "Layers.dll")
    shutil.rmtree(app)
    assert creator_of_rule(recording) == site


@pytest.mark.parametrize(
    "major, compressed",
    [
        pytest.param(8, False, marks=pytest.mark.full),
        (9, True),
        pytest.param(10, False, marks=pytest.mark.full),
    ],
)
def test_projects_and_embedded_pdbs_of_a_single_file(major, compressed):
    options = ["--use-current-runtime", "--self-contained", "-p:PublishSingleFile=true"]
    options += [f"-p:Major={major}", f"-p:EnableCompressionInSingleFile={compressed}"]
    folder = dotnet.build_project("Layers", *options, publish=True)
    recording = record_command(["Layers"], env={"PATH": f"/nowhere:{folder}"})
    assert creator_of_rule(recording) == IN_CORE
    stack = only(named(recording.methods("--stacks"), "lambda_method1"))["creator_stack"]
    assert place(stack[-1]) == ("Program.Main", "Program.cs", 2)


def test_a_copy_loaded_from_bytes_is_mine_too(runtime):
    source = """using System.Reflection;
        using System.Reflection.Emit;
        Assembly.Load(System.IO.File.ReadAllBytes(typeof(Twin).Assembly.Location))
            .GetType("Twin").GetMethod("Run").Invoke(null, null);
        public class Twin {
            public static void Run() {
                var method = new DynamicMethod("made", null, null);
                method.GetILGenerator().Emit(OpCodes.Ret);
                method.CreateDelegate<System.Action>()();
            }
        }"""
    rows = record(runtime, dotnet.build_source("Twins", source)).methods()
    assert place(only(named(rows, "made"))["creator"]) == ("Twin.Run", "Twins.cs", 7)
    run = only(named(rows, "Twin.Run"))
    assert (run["creator"]["line"], run["generator"]) == (3, "assembly loading")
