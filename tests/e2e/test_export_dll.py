"""ILSpy decompiles the assembly of generated methods, and the runtime loads it."""

import os
import re
import shlex
import shutil

import pytest

from support import ROOT, cli, dotnet, storefront
from support.cases import place_of, shared
from support.process import expect_exit, run

ILSPY_ENV = {"DOTNET_ROOT": str(dotnet.SDK.resolve().parent)}
WITH_ILSPY = ILSPY_ENV | {"PATH": f"{dotnet.ILSPY.parent}:{os.environ['PATH']}"}


def decompiled(recording, *options):
    """{class: its C#}, from the very command that the export prints."""
    dotnet.required(dotnet.ILSPY)
    path = cli.scratch() / "generated code.dll"
    result = cli.jitledger("export", recording.path, "--format", "dll", "-o", path, *options)
    command = shlex.split(result.stderr.partition("to read it: ")[2])
    source = expect_exit(run([*command, "--disable-updatecheck"], WITH_ILSPY)).stdout
    assert "/*Error" not in source and "Invalid MethodBodyBlock" not in source
    _, *parts = re.split(r"^public static class (\w+)$", source, flags=re.M)
    return dict(zip(parts[::2], parts[1::2]))


def at(classes, where):
    return "".join(text for name, text in classes.items() if name.endswith(f"_line{where[1]}"))


@shared
def churn(runtime):
    return cli.record(runtime, "Churn", [5])


@pytest.mark.mostly_on(10)
def test_each_site_is_a_class_with_one_method_for_each_body(runtime):
    classes = decompiled(churn(runtime), "--with-strings")
    line = place_of("rule.Compile()", "Churn")[1]
    assert len(re.findall(r"lambda_method", classes[f"Pricing_Discount_line{line}"])) == 1
    regex = at(classes, place_of("new Regex(", "Churn"))
    assert "TryMatchAtCurrentPosition" in regex and "'-'" in regex


@pytest.mark.mostly_on(10)
def test_the_closure_keeps_its_name_though_no_body_spells_it(runtime):
    recording = churn(runtime)
    assert "(Closure P_0, int P_1)" in at(
        decompiled(recording), place_of("rule.Compile()", "Churn")
    )
    spelled = b"System.Linq.Expressions\x27System.Runtime.CompilerServices.Closure"
    assert all(spelled not in segment.read_bytes() for segment in recording.segments())


def test_the_runtime_runs_an_exported_method(runtime):
    """Its result shows that every token became the right reference."""
    source = """
        using System; using System.Linq; using System.Collections.Generic;
        using System.Linq.Expressions; using System.Reflection;
        Expression<Func<int[,], Dictionary<string, List<Guid?>>, string>> tree = (grid, map) =>
            string.Join("|", new object[] { map["k"].Count, map["k"][0].GetValueOrDefault(),
                grid.Length, Tuple.Create(1.5, DayOfWeek.Friday), Array.Empty<long>().Length });
        object[] given = { new int[2, 3], new Dictionary<string, List<Guid?>> { ["k"] = [null] } };
        Console.WriteLine(args.Length == 0 ? tree.Compile().DynamicInvoke(given)
            : Assembly.LoadFile(args[0]).GetTypes().SelectMany(type => type.GetMethods())
                .Single(each => each.Name.StartsWith("lambda")).Invoke(null, [null, ..given]));"""
    program, path = dotnet.build_source("Twice", source), cli.scratch() / "generated.dll"
    recording = cli.record(runtime, program)
    cli.jitledger("export", recording.path, "--format", "dll", "--with-strings", "-o", path)
    assert "(1.5, Friday)" in recording.stdout
    assert expect_exit(runtime.run(program, [path])).stdout == recording.stdout


@pytest.mark.full
def test_the_code_of_libraries(runtime):
    path = cli.scratch() / "recording"
    with storefront.running(runtime, None, [cli.JITLEDGER, "run", "-o", path, "--"]) as shop:
        shop.drive(storefront.routes())
        shop.quit()
    classes = decompiled(cli.Recording(path), "--with-strings")

    def of(name):
        return "".join(text for each, text in classes.items() if name in each)

    assert 'ParameterName = "productId"' in of("StockRepository_Find")  # Dapper
    assert re.search(r"Cents.* = P_\d\.GetInt32\(1\)", of("ProductSearch"))  # EF Core
    assert re.search(r"return \(\(\w+\)P_0\)\.\w+;", of("BackOffice_CloseDay"))  # System.Text.Json
    assert 'StartsWith("SAVE"' in of("CodesController_IsCoupon")
    assert "P_1.Cents >= " in of("Catalog_Parse")
    assert "UnknownType " not in "".join(classes.values())


@pytest.mark.mostly_on(10)
def test_show_prints_the_source_or_else_the_commands(runtime, tmp_path):
    recording = churn(runtime)
    words = ["show", recording.path, "lambda_method1"]
    source = cli.jitledger(*words, env=WITH_ILSPY).stdout.partition("As C#\n")[2]
    assert re.match(r" +public static \w+ lambda_method1_id\d+\(", source) and "return " in source

    *_, export, decompile = cli.jitledger(*words, env={"PATH": tmp_path}).stdout.splitlines()
    cli.jitledger(*shlex.split(export)[1:], cwd=tmp_path)
    command = [*shlex.split(decompile), "--disable-updatecheck"]
    assert "lambda_method1_id" in expect_exit(run(command, WITH_ILSPY, cwd=tmp_path)).stdout


def test_a_recording_of_the_first_release_is_refused_with_the_reason(tmp_path):
    older = shutil.copytree(ROOT / "tests" / "samples" / "recording-1", tmp_path / "older")
    result = cli.jitledger("export", older, "--format", "dll", "-o", tmp_path / "a.dll", expect=2)
    assert "their types were not recorded" in result.stderr
    assert not (tmp_path / "a.dll").exists()
