import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts" / "check_layers.py"


def check(src, files):
    for name, text in files.items():
        (src / name).parent.mkdir(parents=True, exist_ok=True)
        (src / name).write_text(text)
    return subprocess.run([sys.executable, SCRIPT, src], capture_output=True, text=True)


def test_accepts_includes_that_run_the_right_way(tmp_path):
    text = '#include "cil/decode.h"\n#include "base/map.h"\n#include <sys/types.h>\n'
    result = check(tmp_path, {"cil/decode.c": text, "agent/jit/a.c": text, "cli/a.c": text})
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    "source, include, complaint",
    [
        ("base/a.c", '#include "record/b.h"', "src/base may not include from src/record"),
        ("clr/a.h", '#include "base/b.h"', "src/clr may not include from src/base"),
        ("agent/jit/a.c", '#include "diagnostics/b.h"', "may not include from src/diagnostics"),
        ("analysis/il/a.c", '#  include "export/b.h"', "may not include from src/export"),
        ("cli/top/a.c", "#include <agent/b.h>", "may not include from src/agent"),
        ("agent/core/a.c", '#include "agent/jit/b.h"', "core may not include from src/agent/jit"),
        ("view/a.h", '#include "view/report/b.h"', "view may not include from src/view/report"),
        ("cli/top/a.c", '#include "cli/b.h"', "src/cli/top may not include from src/cli"),
        ("record/a.c", '#include "base/../cli/b.h"', "name a header by its folder"),
        ("record/a.c", '#include "b.h"', "name a header by its folder"),
    ],
)
def test_refuses_other_includes(tmp_path, source, include, complaint):
    result = check(tmp_path, {source: f"// A comment.\n{include}\n"})
    assert result.returncode == 1
    assert f"{source}:2: " in result.stderr
    assert complaint in result.stderr


@pytest.mark.parametrize(
    "statement",
    ['printf("x")', 'fputs("x", stderr)', "write(STDOUT_FILENO, p, 1)", "_exit (1)", "assert(p)"],
)
def test_only_the_cli_prints_or_exits(tmp_path, statement):
    text = f"/* Two\n lines. */\nvoid f(void) {{ {statement}; }}\n"
    result = check(tmp_path, {"cli/a.c": text, "record/a.c": text})
    assert result.returncode == 1
    (fault,) = result.stderr.splitlines()
    assert "record/a.c:3: only src/cli may use" in fault


def test_ignores_comments_strings_and_similar_names(tmp_path):
    text = """
        // Never exit(1).
        bool is_standard(int descriptor) { return descriptor <= STDERR_FILENO; }
        __attribute__((format(printf, 2, 3))) void buffer_printf(char *, const char *, ...);
        void f(struct error *error) { g('"', "to \\"stderr\\"", hooks->exit(), hooks.abort()); }
    """
    result = check(tmp_path, {"base/a.c": text})
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("folder", ["utils", "agent", "agent/utils", "base/utils"])
def test_refuses_a_folder_that_has_no_place_in_the_order(tmp_path, folder):
    result = check(tmp_path, {f"{folder}/a.c": ""})
    assert result.returncode == 1
    assert f"src/{folder} is not a known part" in result.stderr


def test_refuses_a_circle_among_the_files_of_one_folder(tmp_path):
    files = {"base/a.c": '#include "base/a.h"\n#include "base/b.h"', "base/b.h": ""}
    assert check(tmp_path, files).returncode == 0
    result = check(tmp_path, {"base/b.c": '#include "base/a.h"'})
    assert result.returncode == 1
    assert "base/a > base/b" in result.stderr


def test_refuses_a_crowded_folder(tmp_path):
    assert check(tmp_path, {f"base/a{i}.c": "" for i in range(25)}).returncode == 0
    assert "src/base has 26 .c files" in check(tmp_path, {"base/b.c": ""}).stderr


@pytest.mark.parametrize(
    "text", ['open("/proc/self/maps");', "#ifdef __x86_64__", "f(SYS_gettid);"]
)
def test_keeps_the_platform_in_os_and_arch(tmp_path, text):
    assert check(tmp_path, {"os/a.c": text, "record/a.c": f"// {text}"}).returncode == 0
    assert "record/a.c:1: only src/os" in check(tmp_path, {"record/a.c": text}).stderr


def test_keeps_runtime_versions_in_their_table(tmp_path):
    result = check(tmp_path, {"agent/jit/a.c": "bool is_old = version->major < 10;"})
    assert "a.c:1: compare no runtime version" in result.stderr


def test_does_not_pass_when_there_is_nothing_to_check(tmp_path):
    assert check(tmp_path, {}).returncode == 2
