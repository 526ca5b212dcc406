"""The set-up scripts, against a mock apt that only notes what it was asked."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[2] / "scripts"
MOCKS = {
    "sudo": 'exec "$@"',
    "apt-get": 'echo "$*" >>"$APT_LOG"',
    "dpkg-query": 'case " $ABSENT " in *" $4 "*) exit 1 ;; *) printf "ii " ;; esac',
}


@pytest.fixture
def run_setup(tmp_path):
    shutil.copytree(SCRIPTS, tmp_path / "a clone" / "scripts")
    for name, body in MOCKS.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    log = tmp_path / "apt.log"
    log.touch()

    def run(level, absent=""):
        path = f"{tmp_path}:{os.environ['PATH']}"
        result = subprocess.run(
            [tmp_path / "a clone" / "scripts" / "setup", level],
            env={**os.environ, "PATH": path, "APT_LOG": str(log), "ABSENT": absent},
            capture_output=True,
            text=True,
        )
        return result, log.read_text().splitlines()

    return run


def test_setup_is_silent_when_nothing_is_missing(run_setup):
    result, apt_calls = run_setup("build")
    assert (result.returncode, result.stderr, apt_calls) == (0, "", [])


def test_setup_announces_and_installs_only_what_the_level_lacks(run_setup):
    result, apt_calls = run_setup("build", absent="cmake libxxhash-dev clang-tidy")
    assert result.returncode == 0
    assert result.stderr == "setup: installing with apt: cmake libxxhash-dev\n"
    assert apt_calls == ["update -qq", "install -y -qq --no-install-recommends cmake libxxhash-dev"]


def test_setup_refuses_an_unknown_level(run_setup):
    result, apt_calls = run_setup("everything", absent="cmake")
    assert (result.returncode, apt_calls) == (2, [])
    assert "there is no level 'everything'" in result.stderr


def test_the_build_level_installs_what_makes_the_man_pages(run_setup):
    assert run_setup("build", absent="scdoc dpkg-dev")[0].stderr.endswith("apt: scdoc\n")


def test_missing_programs_are_all_named(tmp_path):
    (tmp_path / "bash").symlink_to(shutil.which("bash"))
    result = subprocess.run(
        [SCRIPTS / "check-build-tools"], env={"PATH": str(tmp_path)}, capture_output=True, text=True
    )
    assert "cannot be built without: cc cmake ninja protoc-c scdoc\n" in result.stderr


@pytest.mark.parametrize(
    "variables, missing",
    [
        ({"CC": "no-such-cc"}, "no-such-cc"),
        (
            {"CFLAGS": "-nostdinc"},
            "jansson.h xxhash.h zlib.h capstone/capstone.h utf8proc.h curses.h ini.h sha2.h"
            " sqlite3.h protobuf-c/protobuf-c.h",
        ),
    ],
)
def test_a_missing_build_dependency_is_named_with_its_remedy(variables, missing):
    result = subprocess.run(
        [SCRIPTS / "check-build-tools"],
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert f"cannot be built without: {missing}\n" in result.stderr
    assert "scripts/setup build" in result.stderr
