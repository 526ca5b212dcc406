"""src/metadata against System.Reflection.Metadata, and against names written by hand."""

import itertools

import pytest

from support import BUILD, dotnet
from support.process import expect_exit, run

FIXTURE_NAMES = [
    "Shop.Cart<TItem>..ctor(): void",
    "Shop.Cart<TItem>.Total",
    "Shop.Cart<TItem>.Line<TUnit>.Note.Map<TResult>(TItem, TUnit[]): TResult",
    "Shop.Cart<int[,]>.Line<long[,]>.Note.Map<!!0>(int[,], long[][,]): !!0",
    "Shop.Cart<int[,]>.Line<long[,]>.Note.Map<int?>(int[,], long[][,]): int?",
    "Shop.Größe.References(ref int, ref string, ref decimal): void",
    "Shop.Größe.Arrays(int[,][], string[,,], int*[]): int[][,]",
    "Shop.Größe.Natives(nint, nuint, void**, System.TypedReference): int?",
    "Shop.Größe.Pointers(delegate*<int, void>, delegate* unmanaged<long>): void",
    "Shop.Größe.Log(string, __arglist): void",
    "Shop.Größe.Log(string, __arglist(int, string)): void",
    "Shop.Program.<>c.<Main>b__0_0(): int",
    "Shop.Program.<>c..cctor(): void",
    "Shop.Program.Fill<T>(System.Collections.Generic.List<T>): void",
    "System.Collections.Generic.Dictionary<,>.Enumerator",
    "System.Collections.Generic.Dictionary<string, int>.Enumerator.MoveNext(): bool",
    "System.Collections.Generic.List<!!0>.Add(!!0): void",
    "System.Int32.Parse(string): int",
    "System.Nullable<int>.get_Value(): int",
    "int[,].Set(int, int, int): void",
    "<Module>",
]


def dump(files):
    tool = dotnet.required(BUILD / "tests" / "metadata_dump")
    return expect_exit(run([tool, *files])).stdout.splitlines()


def expect_agreement(runtime, files):
    """Returns the lines that both readers printed."""
    ours = dump(files)
    theirs = expect_exit(runtime.run("MetadataOracle", files)).stdout.splitlines()
    differences = (pair for pair in itertools.zip_longest(ours, theirs) if pair[0] != pair[1])
    assert list(itertools.islice(differences, 10)) == []
    return ours


def test_names_read_as_in_csharp():
    names = {line.partition("\t")[2] for line in dump([dotnet.build_program("MetadataFixture")])}
    assert [name for name in FIXTURE_NAMES if name not in names] == []


@pytest.mark.mostly_on(10)
def test_every_name_in_the_framework(runtime):
    lines = expect_agreement(runtime, sorted(runtime.framework_dir.glob("*.dll")))
    assert sum(line.startswith("06") for line in lines) > 100_000
    assert "ReadyToRun\tTrue" in lines


def test_plain_assemblies_and_their_pdbs():
    dlls = [dotnet.build_program(name) for name in ("MetadataFixture", "MetadataOracle")]
    lines = expect_agreement(dotnet.runtime(10), dlls + [dll.with_suffix(".pdb") for dll in dlls])
    assert "ReadyToRun\tFalse" in lines
    assert any(line.startswith("table 37") for line in lines)


def test_a_pdb_is_laid_out_by_the_row_counts_of_its_module():
    # From 2,048 methods on, the parent of a CustomDebugInformation row takes four bytes.
    methods = "".join(f"int M{i}() => {i};\n" for i in range(2048))
    dll = dotnet.build_source("MetadataWide", f"class Wide {{ {methods} }}", library=True)
    lines = expect_agreement(dotnet.runtime(10), [dll.with_suffix(".pdb")])
    assert any(line.startswith("table 37") and "rows of 8 bytes" in line for line in lines)
