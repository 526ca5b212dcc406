"""Apps that carry their own runtime, and paths that are not plain ASCII."""

import shutil

import pytest

from support import dotnet
from support.cli import JITLEDGER, jitledger, named, only, record_command
from support.process import run

AGENT = "libjitledger-agent.so"


def publish(*options):
    return dotnet.build_project("Published", *options, publish=True)


@pytest.mark.parametrize("single_file", [False, True], ids=["self-contained", "single-file"])
@pytest.mark.mostly_on(10)
def test_app_with_its_own_runtime(runtime, single_file):
    folder = publish(*dotnet.bundling(runtime), f"-p:PublishSingleFile={single_file}")
    assert (folder / "Published.dll").exists() != single_file
    recording = record_command([folder / "Published"])
    assert recording.stdout == f"42 on {runtime.major}\n"

    rows = recording.methods()
    total = only(named(rows, "Shop.Till.Total"))
    assert (total["module"], total["signature"]) == ("Published", "(Shop.Item[]): int")
    select = only(named(rows, "System.Linq.Enumerable.Select<Shop.Item, int>"))
    assert select["module"] == "System.Linq"
    assert only(named(rows, "lambda_method1"))["kind"] == "dynamic"

    report = recording.report()
    assert report["warnings"] == []
    modules = {module["name"]: module for module in report["modules"]}
    assert modules["System.Private.CoreLib"]["ready_to_run"]
    assert not modules["Published"]["ready_to_run"]
    assert modules["Published"]["source"] == "disk"


@pytest.mark.full
@pytest.mark.parametrize("major", [n for n in dotnet.MAJORS if n <= dotnet.SDK_MAJOR])
def test_native_aot_is_recognised(major):
    app = publish(f"-p:Major={major}", "-p:PublishAot=true") / "Published"
    recording = record_command([app], ["--json"])
    assert recording.stdout == f"42 on {major}\n"
    assert recording.run_report()["nothing_recorded"] == "native-aot"
    assert "PublishAot=false" in recording.run_report()["warnings"][0]


def install(prefix):
    (prefix / "bin").mkdir(parents=True)
    (prefix / "lib/jitledger").mkdir(parents=True)
    shutil.copy(JITLEDGER.with_name(AGENT), prefix / "lib/jitledger")
    return shutil.copy(JITLEDGER, prefix / "bin")


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_spaces_and_non_ascii_letters_in_every_path(runtime, tmp_path, locale):
    link = tmp_path / "link"
    link.symlink_to(install(tmp_path / "mes outils é"))
    app = shutil.copytree(dotnet.build_program("Hello").parent, tmp_path / "größe 程序")
    recording = record_command(
        runtime.command(app / "Hello.dll"),
        env={"LC_ALL": locale},
        path=tmp_path / "запись 1" / "it's 𝄞",
        binary=link,
    )
    assert recording.stdout == "Hello, world\n"
    assert only(named(recording.methods(), "Hello.Main"))["module"] == "Hello"
    assert only(named(recording.report()["modules"], "Hello"))["path"] == str(app / "Hello.dll")

    next_command = recording.stderr.rpartition("Next: jitledger")[2]
    assert "Hello.Main" in run(["sh", "-c", f'"$0" {next_command}', link]).stdout


@pytest.mark.parametrize("words", [["run", "-o", "rec", "--", "true"], ["env", "-o", "rec"]])
def test_copy_without_its_agent_says_so(tmp_path, words):
    alone = shutil.copy(JITLEDGER, tmp_path)
    result = jitledger(*words, binary=alone, cwd=tmp_path, expect=2)
    assert AGENT in result.stderr and "make install" in result.stderr
    assert not (tmp_path / "rec").exists()
