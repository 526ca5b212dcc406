"""Records tests/programs/Secrets.cs, and finds its secrets in whatever form they are written."""

import functools
import json
import random

from support import cli, dotnet

ALPHABETS = {
    "Latin": "jkqvwxz",
    "Cyrillic": "бгджзилпфцчшщэюя",
    "Cjk": "".join(map(chr, range(0x5BC6, 0x5BE6))),
    "Emoji": "".join(map(chr, range(0x1F600, 0x1F640))),
}
IN_IL = {"literal", "broken", "compared"}
IN_MACHINE_CODE = {"inlined", "static", "ordinary", "utf8"}
PATTERNS = {"pattern", "generated"}
KINDS = {*IN_IL, *IN_MACHINE_CODE, *PATTERNS, "argument", "command"}
# With this, the runtime ends the names of a regex's methods with its pattern.
ENV = {"DOTNET_SYSTEM_TEXT_REGULAREXPRESSIONS_PATTERNINNAME": "1"}


def _invent(kind, script):
    """Six UTF-16 units, which the JIT compares as one 64-bit and one 32-bit number."""
    count = 3 if script == "Emoji" else 6
    return "".join(random.Random(kind + script).sample(ALPHABETS[script], count))


SECRETS = {(kind, script): _invent(kind, script) for kind in KINDS for script in ALPHABETS}


def planted(kinds):
    return {(kind, script) for kind in kinds for script in ALPHABETS}


def _as_bytes(data):
    """Raw, as a dump of IL or machine code, and as an instruction's immediate."""
    return [data, data.hex().encode(), data[::-1].hex().lstrip("0").encode()]


def _spellings(kind, secret):
    """Only the first four units are looked for, so that a part of a secret is found too."""
    units = secret.encode("utf-16-le")[:8]
    text = units.decode("utf-16-le")
    escaped = json.dumps(text)[1:-1]
    in_capitals = escaped.upper().replace("\\U", "\\u") if "\\" in escaped else escaped
    forms = [text.encode(), escaped.encode(), in_capitals.encode(), *_as_bytes(units)]
    if kind == "utf8":
        forms += _as_bytes(secret.encode()[:4])
    if kind in PATTERNS and not secret.isascii():
        forms += _as_bytes(b"\x20" + units[:2] + b"\0\0")[:2]  # ldc.i4
    return forms


def found_in(data):
    """The (kind, script) of each secret that these bytes hold."""
    return {
        key
        for key, secret in SECRETS.items()
        if any(form in data for form in _spellings(key[0], secret))
    }


@functools.cache
def program():
    shared, word, rest = dotnet.program_source("Secrets").partition("namespace Script")
    for script in ALPHABETS:
        part = word + script + rest
        for kind in KINDS:
            secret = SECRETS[kind, script]
            part = part.replace(f"%{kind}%", secret).replace(f"%{kind}-start%", secret[0])
        shared += part
    analyzers = dotnet.references()[0].parents[2] / "analyzers" / "dotnet" / "cs"
    generator = dotnet.required(analyzers / "System.Text.RegularExpressions.Generator.dll")
    return dotnet.build_source("Secrets", shared, flags=[f"-analyzer:{generator}"])


@functools.cache
def record(runtime, *options):
    args = [f"--Password={SECRETS['command', script]}" for script in ALPHABETS]
    probes = ["--probe", "Secrets.SignIn", "--probe", "Regex1_*", "--slower-than", "1ms"]
    return cli.record(runtime, program(), args, ["--code", *probes, *options], ENV)
