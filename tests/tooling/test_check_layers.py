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
    result = check(tmp_path, {"cil/decode.c": text, "agent/entry.c": text, "cli/main.c": text})
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    "source, include, complaint",
    [
        ("base/a.c", '#include "record/b.h"', "src/base may not include from src/record"),
        ("clr/a.h", '#include "base/b.h"', "src/clr may not include from src/base"),
        ("agent/a.c", '#include "diagnostics/b.h"', "may not include from src/diagnostics"),
        ("analysis/a.c", '#  include "export/b.h"', "may not include from src/export"),
        ("cli/deep/a.c", "#include <agent/b.h>", "may not include from src/agent"),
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


def test_refuses_a_folder_that_has_no_place_in_the_order(tmp_path):
    result = check(tmp_path, {"utils/a.c": ""})
    assert result.returncode == 1
    assert "src/utils is not a known part" in result.stderr


def test_does_not_pass_when_there_is_nothing_to_check(tmp_path):
    assert check(tmp_path, {}).returncode == 2
