"""Remakes tests/fuzz/seeds from our own programs, samples and encoders. Inputs that once made a
target fail are named found-*, and stay.

Usage, after `make test`: PYTHONPATH=tests /usr/bin/python3 tests/fuzz/make_seeds.py [TARGET...]
"""

import functools
import struct
import sys
import tempfile
import zlib
from pathlib import Path

import outline
from support import ROOT, cli, control, dotnet, probes, segments, shown

SEEDS = ROOT / "tests" / "fuzz" / "seeds"
SAMPLES = ROOT / "tests" / "samples"


@functools.cache
def library(name, debug):
    """A program of ours. A PDB lists every reference, so there are few."""
    parts = "Runtime Console Collections Linq Linq.Expressions Threading Threading.Thread".split()
    parts += [
        f"Reflection.{part}" for part in ("Primitives", "Emit.ILGeneration", "Emit.Lightweight")
    ]
    references = [path for path in dotnet.references() if path.stem.partition(".")[2] in parts]
    dll = cli.scratch() / f"{name}.dll"
    flags = [
        "-noconfig",
        "-nostdlib",
        "-unsafe",
        "-deterministic",
        f"-debug:{debug}",
        f"-out:{dll}",
    ]
    flags += [f"-pathmap:{dotnet.PROGRAMS}=/app,{dll.parent}=/app"]
    flags += [f"-reference:{path}" for path in references]
    dotnet.sdk(dotnet.compiler(), *flags, dotnet.PROGRAMS / f"{name}.cs")
    return dll


def recording():
    def made(program, args=(), options=(), most=8, only_last=False):
        env = {"JITLEDGER_SEGMENT_BYTES": 16384} if only_last else {}
        folder = cli.record(dotnet.runtime(10), program, args, options, env).segments()[0].parent
        return outline.of_process(folder, most, only_last)

    slow = ["--probe", "Slow.*", "--slower-than", "1ms"]
    hello = library("Hello", "portable")
    rare = [(11, [5, 2, 3, 28]), (13, [6, 2, b"No hooks."]), (22, [7, 1, 5, 6, 0, b"A", b"B", b""])]
    # A compilation that never finished, in a process whose predecessors were dropped.
    rare.append((6, [1, 1, 2, *[0] * 9, 100, 10**10, 0, 7, 0, 0, b"Stuck", b"(): void"]))
    process = (1, [1, 100, 10**18, 32, b"10.0.12", b"0.1.0", b"dotnet\0App.dll\0"])
    return {
        "leak": made("Verdicts", ["kept", 50, "collect"], most=50),
        "churn": made("Verdicts", ["dropped", 50, "collect"], most=50),
        "checkpoint": made("LongRun", [600], ["--tiers"], most=3, only_last=True),
        "modules": made("Plugins", [20], most=3, only_last=True),
        "shown": made("GeneratedIl", most=2),
        "audited": made("Suspicious", [1]),
        "assembly": made("Evidence", ["load", hello], ["--assemblies"], most=3),
        "two-processes": made("BadIl") + made("Plugins", [4], most=4),
        "probes": made(probes.program("ProbeShapes"), ["Primitives", "SlowFailure"], slow),
        "rare": outline.file(b"D", [(18, [10**18 - 9, 2])])
        + outline.file(b"S", [process, *rare]),
    }


def bundle(files, extra_size=0):
    """A single-file program without its host. The first file is deflated."""
    marker = bytes.fromhex("8b1202b96a612038727b930214d7a03213f5b9e6efae3318ee3b2dce24b36aae")
    manifest = struct.pack("<III", 6, 0, len(files)) + control.fields(b"id") + bytes(40)
    contents = b""
    for name, data in files.items():
        stored = data if contents else zlib.compress(data)[2:-4]
        manifest += struct.pack(
            "<QQQB", 40 + len(contents), len(data) + extra_size, 0 if contents else len(stored), 1
        )
        manifest += control.fields(name.encode())
        contents += stored
    return struct.pack("<Q", 40 + len(contents)) + marker + contents + manifest


def metadata():
    small = library("Hello", "embedded")
    dependencies = dotnet.build_program("Hello").with_suffix(".deps.json").read_bytes()
    return {
        "names": library("MetadataFixture", "portable").read_bytes(),
        "async": library("Deferred", "portable").read_bytes(),
        "false-size": bundle({"App.json": b"{}", "App.dll": b"MZ"}, extra_size=200 << 20),
        "embedded": small.read_bytes(),
        "bundle": bundle({"App.deps.json": dependencies, "App.dll": small.read_bytes()}),
    }


def pdb():
    names = ("Hello", "Deferred")
    return {name: library(name, "portable").with_suffix(".pdb").read_bytes() for name in names}


def il():
    """Bodies that real generators made, and those of tests/programs/Shown.cs."""
    bodies = {}
    for made in (shown.record(dotnet.runtime(10)), cli.record(dotnet.runtime(10), "GeneratedIl")):
        for kind, values in segments.read(made.segments()[0].read_bytes()):
            if kind == segments.BODY and 8 < len(values[1]) < 1000:
                bodies[len(values[6]), len(values[1]).bit_length()] = values
    seeds = {}
    for number, values in enumerate(bodies.values()):
        _, code, flags, max_stack, _, _, clauses, *_ = values
        for token, kind, traits, parameters, _, _ in segments.tokens(values):
            table = (0, 6, 4, 2, 0x70, 0x11)[kind]
            code = code.replace(token, bytes([parameters & 15 | (traits & 6) << 3, 0, 0, table]))
        header = struct.pack("<HHII", 0x301B if clauses else 0x3013, max_stack, len(code), 0)
        section = bytes(-len(code) % 4) + struct.pack("<I", 0x41 | len(clauses) + 4 << 8) + clauses
        options = flags >> 1 & 1 | number % 4 << 1
        seeds[f"body-{number}"] = bytes([options]) + header + code + (section if clauses else b"")
    small_clause = (
        "1b300100 08000000 00000000 00 de04 00 00 00 dc 2a 01100000 0200 0000 03 0300 04 00000000"
    )
    return seeds | {
        "tiny": bytes.fromhex("03 12 02 03 58 2a"),
        "small": bytes.fromhex("02" + small_clause),
    }


def types():
    """Ill-typed bodies, and those of tests/programs/Shown.cs."""
    names = ["GenericResult", "Join", "WrongField", "PrivateField", "Constrained", "PointerAsThis"]
    bodies = {}
    for made in (
        shown.record(dotnet.runtime(10)),
        cli.record(dotnet.runtime(10), "IllTyped", names),
    ):
        for kind, values in segments.read(made.segments()[0].read_bytes()):
            if kind == segments.BODY and 0 < len(values[11]) < 2000 and len(values[1]) < 1000:
                bodies[len(values[6]), len(values[11]) // 32] = values
    return {
        f"body-{number}": control.fields(values[1], values[6]) + values[11]
        for number, values in enumerate(bodies.values())
    }


def signature():
    handle = "1803000000000000"
    blobs = {
        "primitives": "20 06 01 08 0e 1c 1d05 0f01 1018",
        "generic": "300102 1e00 151208 02 1300 151100 01 08 1301 fe 151240 02 08 0e fe 0a01 1300",
        "array": "00 02 14 08 02 01 03 01 7f 1f04 2008 12 06 45 10 16 fe 1d 12 0a fe 12 06",
        "pointer": "05 02 1b 09 01 2005 08 0a 1b 01 00 01 41 0d",
        "handles": f"00 02 21{handle} 15 21{handle} 01 08 2201{handle} 08",
        "type": "15 12 44 03 1300 1e01 1d 11 7c fe 06 08",
    }
    # The input's length picks how it is named.
    return {
        name: bytes.fromhex(text).ljust(67 - i % 2, b"\xfe")
        for i, (name, text) in enumerate(blobs.items())
    }


TRACE = struct.pack("<8HQQI", 2026, 1, 4, 1, 0, 0, 0, 0, 0, 10**9, 8)


def nettrace():
    def text(value):
        return (value + "\0").encode("utf-16-le")

    def events(*pairs):
        headers = (b"\x83" + control.fields(kind, 0, 77, 0, 9, data) for kind, data in pairs)
        return struct.pack("<HH16x", 20, 1) + b"".join(headers)

    def begin(name):
        return b"\5\5\1" + struct.pack("<III", 2, 2, len(name)) + name + b"\6"

    provider = text("Microsoft-Windows-DotNETRuntimeRundown")
    method = struct.pack("<QQQIII", 1, 2, 0x1000, 9, 0, 9) + text("dynamicClass") + text("run")
    blocks = {
        b"MetadataBlock": events(
            *[(0, struct.pack("<I", n) + provider + struct.pack("<I", 142 + 2 * n)) for n in (1, 2)]
        ),
        b"StackBlock": bytes(8),
        b"EventBlock": events((1, method + text("bool  (int32,class System.String&)")), (2, b"")),
        b"SPBlock": struct.pack("<QIQI", 0, 1, 77, 2),
    }
    stream = b"Nettrace\x14\0\0\0!FastSerialization.1" + begin(b"Trace") + TRACE + bytes(12) + b"\6"
    for name, block in blocks.items():
        stream += begin(name) + struct.pack("<I", len(block))
        stream += bytes(-len(stream) % 4) + block + b"\6"
    return stream + b"\1"


def imports():
    def text(*values):
        return "".join(value + "\0" for value in values).encode("utf-16-le")

    def block(kind, data):
        return struct.pack("<I", kind << 24 | len(data)) + data

    def definition(number, provider, event):
        row = control.fields(number, provider, event, b"") + bytes(4)
        return struct.pack("<H", len(row)) + row

    names = text("A.B`1[C[,]]", "Run", "void  (int32)")
    plain = struct.pack("<QQQIII", 5, 2, 0x1000, 99, 0x6000001, 0x208) + names
    dynamic = struct.pack("<QQQIII", 6, 2, 0x2000, 9, 0, 9) + names
    module = struct.pack("<QQII", 2, 3, 0, 0) + text("/a/App.dll", "") + bytes(22) + text("App.pdb")
    il_map = struct.pack("<QQBH4I", 5, 0, 0, 2, 0, 7, 0, 9)
    runtime = [
        (154, struct.pack("<QQQI", 3, 0, 0, 8)),
        (152, module),
        (143, plain),
        (190, il_map),
        (145, struct.pack("<QQII", 6, 2, 0, 4) + names),
        (143, dynamic),
        (1, struct.pack("<III", 1, 2, 1)),
        (2, struct.pack("<II", 1, 2)),
        (14, b""),
        (13, b""),
        (144, dynamic),
        (153, module),
    ]
    events = [(b"Microsoft-Windows-DotNETRuntime", *each) for each in runtime]
    rundown = [(150, il_map), (144, plain), (154, module), (187, bytes(20))]
    events += [(b"Microsoft-Windows-DotNETRuntimeRundown", *each) for each in rundown]
    events += [(b"Microsoft-DotNETCore-EventPipe", 1, text("dotnet App.dll", "Linux", "x64"))]
    numbered = list(enumerate(events, 1))
    rows = (b"\x8d" + control.fields(n, 1, 1, 1000, event[2]) for n, event in numbered)
    blocks = [
        block(1, TRACE + b"\1\0\0\0" + control.fields(b"ProcessId", b"7")),
        block(3, bytes(2) + b"".join(definition(n, *event[:2]) for n, event in numbered)),
        block(6, b"\5\0\1\2\7\3\x09"),
        block(5, struct.pack("<IIIQ", 1, 1, 8, 0x1010)),
        block(2, struct.pack("<HH16x", 20, 1) + b"".join(rows)),
        block(4, struct.pack("<QIIBB", 99999, 3, 1, 0, 30)),
        block(7, b"\1\1"),
        block(0, b""),
    ]
    return {
        "version-4": nettrace(),
        "version-6": b"Nettrace" + struct.pack("<III", 0, 6, 0) + b"".join(blocks),
    }


def diagnostics():
    texts = ("dotnet App.dll", "Linux", "x64", "App", "10.0.12+abc")
    counted = (struct.pack("<I", len(t) + 1) + (t + "\0").encode("utf-16-le") for t in texts)
    facts = bytes(24) + b"".join(counted)
    return {
        "reply": b"DOTNET_IPC_V1\0" + struct.pack("<HBBH", 20 + len(facts), 0xFF, 0, 0) + facts,
        "rundown": nettrace(),
        "signature": b"instance value class Pair`2<pMT: 0x7f,int8[,]>  (unsigned int16&,wchar*)",
    }


def control_messages():
    message, earlier = control.message, control.fields(1, 2, 0x7F00, 30, b"run", b"(): void")
    names = (
        b"\nShop.Cart<T>.Line.Add<U>\n(int, ref string[]): void\nShop.<Main>d__0..ctor\n(): void"
    )
    requests = [
        (control.HELLO, 1, 1, b"0.1.0"),
        (control.START, 3, 42),
        (control.EARLIER, earlier * 2),
    ]
    requests += [(control.PROBE, b"Shop.*" + names, 0, 1, 10**6, 200, 0), (control.STOP,)]
    replies = [(control.STARTED, 0, 3, 42, 10**18, b"/rec", 1), (control.PROBED, 1, 2, b"A\tB\n")]
    return {
        "requests": b"".join(message(*each) for each in requests),
        "replies": b"".join(message(*each) for each in replies) + message(control.REFUSED, b"No."),
        "pattern": b"Shop!Shop.Cart`1+Line::Ad?(System.Int32, ref string[])" + names,
        "parameters": b"*.Add(System.Int32, *)" + names,
        "misspelt": b"Shop.Crat.Add" + names,
        "token": b"Shop.dll!0x06000123" + names,
    }


def baseline():
    facts = (
        SAMPLES / "baseline-1.txt"
    ).read_text() + "site A%7C | B | C # why\r\nbytes unknown D\n"
    return {
        "baseline": facts.encode(),
        "utf-16": facts[:300].encode("utf-16"),
        "policy": (SAMPLES / "policy-1.ini").read_bytes(),
        "example": (ROOT / "examples" / "policy.ini").read_bytes(),
    }


def ring():
    def piece(place, record_type, payload=b"\1"):
        return bytes([place, record_type, len(payload)]) + payload

    # Each half has an image and two compilations, and the writer has noted the opening alone.
    header = bytes([0, 0, 1, 0, 0, 0, 2, 0])
    halves = b"".join(piece(half, kind) for half in (0, 1) for kind in (2, 6, 6))
    return {
        "plain": header + halves,
        "torn": header + halves + piece(2, 6) + piece(0x82, 0, b"\xa7\6\x20"),
        "next-segment": header + halves + piece(3, 19),
        "unstarted": bytes(8) + piece(0, 1, b"\1\7\x09") + piece(0, 6),
    }


def walk():
    def text(words):
        return bytes([len(words)]) + words

    # A static holds a list with two delegates, each over a resolver; the second is in a cycle.
    pinned = bytes([0, 64, 1, 6, 4, 2, 8, 0])
    objects = bytes([0, 96, 0, 7, 3, 1, 6, 2, 12, 0, 7, 3, 1, 12, 0, 7, 3, 1, 12, 0])
    objects += bytes([8, 3, 0, 8, 3, 1, 11, 0, 1, 3, 9, 3, 0])
    targets = bytes([2, 168, 1, 0, 5, 9, 1, 1, 2, 192, 1, 0, 0, 0, 1, 2, 2, 240, 1, 1, 3, 4, 1, 1])
    names = [(1, b"object[]"), (0, b"A.List<B.C>.Node"), (2, b"Resolver"), (3, b"Allocator")]
    classes = b"".join(
        bytes([3, role]) + text(name) + b"\1" + text(b"<F>k__BackingField") + b"\0"
        for role, name in names
    )
    static = bytes([4, 80]) + text(b"Shop.<Cache>k__BackingField")
    return {"plain": pinned + objects + targets + classes + static + bytes([5, 0, 9, 1, 99, 9])}


MAKERS = {maker.__name__: maker for maker in (recording, metadata, pdb, il, signature, ring, walk)}
MAKERS |= {"types": types, "import": imports}
MAKERS |= {"diagnostics": diagnostics, "control": control_messages, "baseline": baseline}


def main(targets):
    for target in targets:
        seeds, folder = MAKERS[target](), SEEDS / target
        folder.mkdir(parents=True, exist_ok=True)
        for old in folder.iterdir():
            if not old.name.startswith("found-"):
                old.unlink()
        for name, data in seeds.items():
            assert bytes(ROOT) not in data, f"{target}/{name} names this checkout"
            (folder / name).write_bytes(data)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        cli.scratch_root = Path(scratch)
        main(sys.argv[1:] or MAKERS)
