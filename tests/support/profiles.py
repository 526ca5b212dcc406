"""What the tests of the profile formats share: their recordings, and speedscope's importer."""

import json
import shutil

from support import DEPS, ROOT, cli, dotnet
from support.cases import shared
from support.oracle import NO_BACKGROUND_JIT
from support.process import expect_exit, run

# The names of Profiled.cs, as they must be shown.
AWKWARD_NAMES = [
    '<b>"it\'s"</b> \\ %s',
    "=1+1",
    "a;b 7",
    "line\\x0d\\nforged 9",
    "\\x1b[2J\\u202e",
    "lone\ufffd",
]
AWKWARD_FRAMES = [f"Made.{name}" for name in AWKWARD_NAMES]
AWKWARD_SITE = 'Profiled.=1+1;"x"\\x1b[2J\\nff 10 forged__'


def site_name(mark, method, program="Profiled"):
    """As in `Profiled.Spinner (Profiled.cs:58)`, for the line that holds `// site: MARK`."""
    lines = dotnet.program_source(program).split("\n")
    line = cli.only(n for n, text in enumerate(lines, 1) if text.endswith(f"// site: {mark}"))
    return f"{method} ({program}.cs:{line})"


def profiled_program():
    """Profiled.dll, with an awkward name for one of its sites."""
    folder = shutil.copytree(dotnet.build_program("Profiled").parent, cli.scratch() / "app")
    dll, plain = folder / "Profiled.dll", b"NameToBeOverwrittenInTheDll"
    awkward = b'=1+1;"x"\x1b[2J\nff 10 forged'.ljust(len(plain), b"_")
    dll.write_bytes(dll.read_bytes().replace(plain, awkward))
    return dll


@shared
def profiled():
    return cli.record(dotnet.runtime(10), profiled_program(), [1])


@shared
def leak():
    return cli.record(dotnet.runtime(10), "Leak", [300])


@shared
def long_run():
    """Leaks, churn, failures and unloading, in many segments."""
    env = NO_BACKGROUND_JIT | {"JITLEDGER_SEGMENT_BYTES": 32768}
    return cli.record(dotnet.runtime(10), "LongRun", [1000], env=env)


@shared
def two_processes():
    runtime = dotnet.runtime(10)
    script = ["sh", "-c", '"$@" 30 && "$@" 40', "sh", *runtime.command("Leak")]
    return cli.record_command(script, env=runtime.env)


def without_segments(recording, numbers):
    """A copy that lacks some segments, as after the size cap."""
    copy = cli.Recording(shutil.copytree(recording.path, cli.scratch() / "recording"))
    assert len(copy.segments()) > 8
    for segment in copy.segments()[numbers]:
        segment.unlink()
    return copy


def export(recording, form, *options):
    """The exported file."""
    path = cli.scratch() / f"export.{form}"
    cli.jitledger("export", recording.path, "--format", form, "-o", path, *options)
    return path


def speedscope(path):
    """The profiles that speedscope imports from a file, which must give it no cause to warn."""
    package = dotnet.required(DEPS / "speedscope" / "node_modules" / "speedscope")
    result = expect_exit(run(["node", ROOT / "tests/support/speedscope.js", package, path]))
    assert result.stderr == ""
    return json.loads(result.stdout)
