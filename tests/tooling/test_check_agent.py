import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ENTRY = "int DllGetClassObject(char *text, int size) {{ {body}; return text[size]; }}\n"
HARMLESS = ENTRY.format(body="text[0] = (char)getpid()")
HEADERS = ["stdio.h", "stdlib.h", "sys/random.h", "unistd.h"]


def check(library):
    script = ROOT / "scripts" / "check_agent.py"
    return subprocess.run([sys.executable, script, library], capture_output=True, text=True)


def build(folder, code, flags=("-Wl,-z,nodelete,-z,now",)):
    source, library = folder / "agent.c", folder / "agent.so"
    source.write_text("".join(f"#include <{header}>\n" for header in HEADERS) + code)
    subprocess.run(["cc", "-w", "-shared", "-fPIC", "-o", library, source, *flags], check=True)
    return library


def test_the_real_agent_passes():
    result = check(ROOT / "build" / "libjitledger-agent.so")
    assert (result.returncode, result.stderr) == (0, "")


def test_accepts_a_harmless_library(tmp_path):
    result = check(build(tmp_path, HARMLESS))
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    "code, complaint",
    [
        (HARMLESS + "int counter = 1;", "but exports: DllGetClassObject counter"),
        ("static int counter;", "but exports: nothing"),
        (ENTRY.format(body="getrandom(text, size, 0)"), "needs GLIBC_2.25 for getrandom"),
        (ENTRY.format(body="gnu_get_libc_version()"), "version, which musl lacks"),
        (ENTRY.format(body="if (size) abort()"), "uses abort"),
        (ENTRY.format(body="fputs(text, stderr)"), "uses stderr"),
    ],
)
def test_refuses_wrong_symbols(tmp_path, code, complaint):
    result = check(build(tmp_path, code))
    assert result.returncode == 1
    assert complaint in result.stderr


@pytest.mark.parametrize(
    "flags, complaint",
    [
        (["-Wl,-z,nodelete,--no-as-needed", "-ljansson"], "needs libjansson.so"),
        (["-Wl,-z,nodelete,-z,execstack"], "stacks executable"),
        ([], "can be unloaded"),
        (["-Wl,-z,nodelete,-z,lazy"], "would load where a function is missing"),
    ],
)
def test_refuses_wrong_linking(tmp_path, flags, complaint):
    result = check(build(tmp_path, HARMLESS, flags))
    assert result.returncode == 1
    assert complaint in result.stderr


def test_does_not_pass_a_missing_library(tmp_path):
    result = check(tmp_path / "absent.so")
    assert result.returncode == 2
    assert "build it with make" in result.stderr


def test_calls_to_c23_number_parsing_bind_to_the_old_functions(tmp_path):
    # Spelled as the headers of glibc 2.38 and later spell a call to strtol.
    code = "long __isoc23_strtol(const char *, char **, int);\n"
    code += ENTRY.format(body="size = __isoc23_strtol(text, 0, 10)")
    flags = ["-Wl,-z,nodelete,-z,now,-z,defs", "-include", ROOT / "cmake" / "before_c23.h"]
    result = check(build(tmp_path, code, flags))
    assert (result.returncode, result.stderr) == (0, "")
