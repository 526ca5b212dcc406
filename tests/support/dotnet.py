"""The .NET runtimes under test, and the programs that run on them."""

import fcntl
import functools
import hashlib
import json
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from support import BUILD, DEPS, ROOT
from support.process import expect_exit, run

MAJORS = (8, 9, 10, 11)
# `make test` leaves the other runtimes to `make test-full`, unless a test is marked `mostly_on`.
# Most tests that need only one runtime take 10.
USUAL_MAJORS = (8, 11)
# The newest release with long-term support, and so the default of benchmarks and soaks.
LONG_TERM_MAJOR = 10
# The SDK cannot build for a newer runtime than its own.
SDK_MAJOR = 10
# tests/ports/in-arm64 sets this. Programs then run on the arm64 runtimes, under qemu.
IS_ARM64 = "TEST_ARM64" in os.environ
PLATFORM = "linux-arm64" if IS_ARM64 else "linux-x64"
PROGRAMS = ROOT / "tests" / "programs"
PROJECTS = ROOT / "tests" / "projects"
CACHE = BUILD / "programs"
SDK = DEPS / "sdk" / "dotnet"
ILSPY = DEPS / "ilspycmd" / "ilspycmd"
POWERSHELL = DEPS / "powershell" / "pwsh"
NUGET = DEPS / "nuget"

_CORE = "Microsoft.NETCore.App"
_WEB = "Microsoft.AspNetCore.App"
# qemu cannot map code twice, and the machine has no ICU for arm64.
_EMULATED = {"DOTNET_EnableWriteXorExecute": "0", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
_BUILD_TIMEOUT = 600
_COMPILER_FLAGS = (
    "-nologo -noconfig -nostdlib -optimize+ -unsafe+ -debug:portable -deterministic"
    " -langversion:12 -utf8output"
).split()
_REFERENCE_PROJECT = """<Project Sdk="Microsoft.NET.Sdk.Web">
  <PropertyGroup>
    <TargetFramework>net8.0</TargetFramework>
    <UseAppHost>false</UseAppHost>
  </PropertyGroup>
  <Target Name="ListReferences" DependsOnTargets="ResolveTargetingPackAssets">
    <WriteLinesToFile File="references.txt" Lines="@(Reference)" />
  </Target>
</Project>
"""


@dataclass(frozen=True)
class Runtime:
    major: int
    dotnet: Path
    framework_dir: Path  # holds System.Private.CoreLib.dll; its name is the exact version

    @property
    def env(self):
        """The variables that select this runtime, to add to those of `process.environment`."""
        return {"DOTNET_ROOT": str(self.dotnet.parent)} | (_EMULATED if IS_ARM64 else {})

    def command(self, program, args=()):
        """The command line of a program, given by its name in tests/programs or its dll's Path."""
        dll = build_program(program) if isinstance(program, str) else program
        return [str(self.dotnet), str(dll), *map(str, args)]

    def run(self, program, args=(), env=None, **options):
        """Runs a program without jitledger."""
        return run(self.command(program, args), self.env | (env or {}), **options)


def required(path):
    assert path.exists(), f"{path} is missing; `make test` installs it"
    return path


@functools.cache
def runtime(major):
    root = DEPS / f"{'arm64' if IS_ARM64 else 'dotnet'}-{major}"
    dotnet = required(root / "dotnet")
    versions = list((root / "shared" / _CORE).iterdir())
    assert [v.name.split(".")[0] for v in versions] == [str(major)], f"{root} holds {versions}"
    return Runtime(major, dotnet, versions[0])


def sdk_env():
    """Variables with which the SDK stays quiet and leaves no server behind."""
    return {
        "NUGET_PACKAGES": str(NUGET),
        "DOTNET_NOLOGO": "1",
        "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
        "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
        "DOTNET_CLI_USE_MSBUILD_SERVER": "0",
        "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
        "MSBUILDDISABLENODEREUSE": "1",
        "UseSharedCompilation": "false",
        "NuGetAudit": "false",
    }


def sdk(*args, cwd=None):
    """Runs the SDK's `dotnet`, which must succeed."""
    return expect_exit(run([required(SDK), *args], sdk_env(), timeout=_BUILD_TIMEOUT, cwd=cwd))


@functools.cache
def compiler():
    """The SDK's csc.dll."""
    found = sorted(required(SDK).resolve().parent.glob("sdk/10.*/Roslyn/bincore/csc.dll"))
    assert found, f"{SDK} is not version 10 of the SDK"
    return found[-1]


def cached(name, inputs, make):
    """The folder that `make(folder)` filled, once for these inputs among all test processes."""
    digest = hashlib.sha256(repr((inputs, str(compiler()), str(CACHE))).encode()).hexdigest()
    folder = CACHE / f"{name}-{digest[:16]}"
    done = folder / ".complete"
    if not done.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with open(f"{folder}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                done.touch()
    return folder


def references(web=False):
    """The reference assemblies of net8.0. The SDK picks the packs' version and fetches them."""

    def restore(folder):
        (folder / "References.csproj").write_text(_REFERENCE_PROJECT)
        sdk("msbuild", "-restore", "-t:ListReferences", cwd=folder)

    def read():
        return [Path(line) for line in listing.read_text().splitlines()]

    listing = cached("references", _REFERENCE_PROJECT, restore) / "references.txt"
    if not read()[0].exists():  # the package cache was emptied since
        sdk("restore", "--force", cwd=listing.parent)
    return [path for path in read() if web or _WEB.lower() not in str(path).lower()]


def program_source(name):
    return (PROGRAMS / f"{name}.cs").read_text(encoding="utf-8")


def line_marked(name, mark):
    """The number of the one line of tests/programs/NAME.cs that ends with `// MARK`."""
    lines = program_source(name).split("\n")
    (number,) = [n for n, line in enumerate(lines, 1) if line.endswith(f"// {mark}")]
    return number


def build_program(name, *, library=False):
    """The dll of tests/programs/NAME.cs. One build runs on every runtime."""
    return build_source(name, program_source(name), library=library)


def build_variant(name, *edits):
    """Builds tests/programs/NAME.cs after replacing each (old, new), which must occur."""
    source = program_source(name)
    for old, new in edits:
        assert old in source, f"{name}.cs does not hold {old!r}"
        source = source.replace(old, new)
    return build_source(name, source)


def build_runtime_async(name, source):
    """Builds a program whose async methods the runtime runs itself. It needs the newest one."""
    framework = runtime(max(MAJORS)).framework_dir
    assemblies = sorted(framework.glob("System*.dll"))
    flags = ("-langversion:preview", "-features:runtime-async=on")
    return build_source(name, source, flags=flags, assemblies=assemblies)


def build_source(name, source, *, library=False, flags=(), assemblies=None):
    """Builds NAME.dll from text, which stays beside it as NAME.cs. `flags` go to the compiler.

    It refers to `assemblies`, or else to those of net8.0.
    """
    web = "Microsoft.AspNetCore" in source
    options = [*_COMPILER_FLAGS, "-target:library" if library else "-target:exe", *flags]
    files = {
        f"{name}.cs": source,
        f"{name}.deps.json": json.dumps(_dependencies(name), indent=2),
        f"{name}.runtimeconfig.json": json.dumps(_runtime_config(web), indent=2),
    }

    def build(folder):
        for file, text in files.items():
            (folder / file).write_text(text, encoding="utf-8")
        inputs = [f"-reference:{path}" for path in assemblies or references(web)] + [f"{name}.cs"]
        sdk(compiler(), *options, f"-out:{name}.dll", *inputs, cwd=folder)

    return cached(name, (files, options, assemblies), build) / f"{name}.dll"


def build_project(directory, *options, publish=False, changes=None):
    """Builds or publishes the one project in tests/projects/DIRECTORY; returns the output folder.

    `options` go to `dotnet build` or `dotnet publish`. A copy is built, so the sources stay clean.
    `changes` maps the names of files to the bytes that they have in that copy.
    """
    origin = PROJECTS / directory
    files = {
        str(path.relative_to(origin)): path.read_bytes()
        for path in sorted(origin.rglob("*"))
        if path.is_file() and not {"bin", "obj"} & set(path.relative_to(origin).parts)
    } | (changes or {})
    projects = [file for file in files if re.fullmatch(r"[^/]+\.csproj", file)]
    assert len(projects) == 1, f"{origin} must hold one project, not {projects}"
    verb = "publish" if publish else "build"

    def build(folder):
        for file, content in files.items():
            copy = folder / "source" / file
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
        output = ["-c", "Release", "-o", folder / "out", "--disable-build-servers"]
        sdk(verb, projects[0], *output, *options, cwd=folder / "source")

    return cached(origin.name, (files, verb, options), build) / "out"


def bundling(runtime):
    """Options that make tests/projects/Published or Waiting bring this runtime with it."""
    if runtime.major <= SDK_MAJOR:
        return f"-p:Major={runtime.major}", "--self-contained"
    version = runtime.framework_dir.name
    return f"-p:Major={SDK_MAJOR}", "--self-contained", f"-p:BundledRuntime={version}"


def _runtime_config(web):
    names = [_CORE, _WEB] if web else [_CORE]
    frameworks = [{"name": name, "version": "8.0.0"} for name in names]
    return {"runtimeOptions": {"tfm": "net8.0", "rollForward": "Major", "frameworks": frameworks}}


def _dependencies(name):
    target, library = ".NETCoreApp,Version=v8.0", f"{name}/1.0.0"
    return {
        "runtimeTarget": {"name": target, "signature": ""},
        "compilationOptions": {},
        "targets": {target: {library: {"runtime": {f"{name}.dll": {}}}}},
        "libraries": {library: {"type": "project", "serviceable": False, "sha512": ""}},
    }
