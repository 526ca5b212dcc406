"""Large real programs stay within docs/limits.md. With -s, this prints how far they go."""

import re

import pytest

from support import cli, dotnet, segments
from support.control import fields

KIB, MIB = 1024, 1024 * 1024
LIMITS = {
    "name": 16 * KIB,
    "emitted name": 1022,
    "nesting": 24,
    "type arguments": 256,
    "frames": 256,
    "literal": 16384,
    "pattern": 1024,
    "command": 64 * KIB,
    "il": 4 * MIB,
    "tokens": 4 * MIB,
    "code": 4 * MIB,
    "record": 16 * MIB,
}
SCRIPT = """
Get-ChildItem $PSHOME | Where-Object Name -match '^S' | Group-Object Extension | ConvertTo-Json
Get-Command | Format-Table | Out-String
"""
SCENARIOS = "efcore automapper castle messagepack huge-mapping framework dapper xml".split()
STRING_TOKEN, DYNAMIC, EMITTED = 4, 1, 2


def command_of(program, folder):
    if program == "powershell":
        return [dotnet.required(dotnet.POWERSHELL), "-NoProfile", "-Command", SCRIPT]
    if program == "compiler":
        args = ["-noconfig", "-unsafe", f"-out:{folder}/Shown.dll", dotnet.PROGRAMS / "Shown.cs"]
        args += [f"-reference:{path}" for path in dotnet.references()]
        return [dotnet.SDK, dotnet.compiler(), *args]
    libraries = dotnet.build_project("Libraries") / "Libraries.dll"
    return dotnet.runtime(10).command(libraries, [program, 2])


def measure_name(name):
    assert not re.search(rb"\.\.\.($|[,>])", name), f"{name} is cut"
    yield "name", len(name)
    counts = []
    for mark in re.findall(rb"[<>,]", name):
        if mark == b"<":
            counts.append(1)
            yield "nesting", len(counts)
        elif counts and mark == b",":
            counts[-1] += 1
        elif counts:
            yield "type arguments", counts.pop()


def measure(records):
    """Yields (what, size)."""
    literals, emitted = {}, set()
    for kind, values in records:
        yield "record", len(fields(*values))
        if kind == segments.PROCESS:
            yield "command", len(values[6])
        elif kind == segments.IMAGE and values[1] & EMITTED:
            emitted.add(values[0])
        elif kind == segments.STACK:
            assert not values[1], "a stack is cut"
            yield "frames", len(segments.Reader(values[2]).fields()) // 2
        elif kind == segments.BODY:
            yield "tokens", sum(map(len, values[5:8]))
            for _, token_kind, _, _, text, signature in segments.tokens(values):
                if token_kind == STRING_TOKEN:
                    literals[values[0]] = max(len(text), literals.get(values[0], 0))
                else:
                    yield from (*measure_name(text), *measure_name(signature))
        elif kind == segments.COMPILATION:
            yield from (*measure_name(values[18]), *measure_name(values[19]))
            yield from (("il", values[9]), ("code", values[11]), ("pattern", len(values[23])))
            if values[1] == DYNAMIC:
                yield "literal", literals.get(values[17], 0)
            elif values[6] in emitted:
                yield "emitted name", max(map(len, re.split(rb"[<,]", values[18])))


@pytest.mark.full
@pytest.mark.parametrize("program", ["powershell", "compiler", *SCENARIOS])
def test_nothing_is_cut(program, tmp_path):
    env = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off", "HOME": tmp_path}
    env |= dotnet.runtime(10).env | {"DOTNET_ReadyToRun": int(program != "compiler")}
    command = command_of(program, tmp_path)
    recording = cli.record_command(command, ["--code", "--quiet"], env, timeout=600)

    largest = dict.fromkeys(LIMITS, 0)
    for segment in recording.segments():
        for what, size in measure(segments.read(segment.read_bytes())):
            largest[what] = max(largest[what], size)
    print(program, largest)
    assert largest["il"] > KIB and largest["frames"] > 5
    assert {what: size for what, size in largest.items() if size > LIMITS[what]} == {}
