"""What is particular to arm64. `make test-arm64` runs these, and the tests in arm64_tests.txt."""

import json
import re
import sys

import pytest

from support import BUILD, DEPS, ROOT, cli, dotnet, packages, service, shown
from support.browser import page_of
from support.cases import case_of, place_of
from support.packages import output
from support.process import run
from support.targets import doctor, install, listed, refusal, resident

ARM64 = BUILD / "arm64"
AGENT = ARM64 / "libjitledger-agent.so"
LEAK = place_of("// site: leak", "HeldBytes")
LARGE_PAGES = {"QEMU_PAGESIZE": 65536}
CALLED_FROM_GENERATED_CODE = """
using System;
using System.Reflection.Emit;

static class Looping
{
    public static void Loop()
    {
        for (var i = 0; i < 100_000; i++)
            if (i is 0 or 99_999)
            {
                var made = new DynamicMethod($"made_{i}", null, null);
                made.GetILGenerator().Emit(OpCodes.Ret);
                made.CreateDelegate<Action>()();
            }
    }

    static void Main()
    {
        var caller = new DynamicMethod("caller", null, null, typeof(Looping));
        var il = caller.GetILGenerator();
        il.Emit(OpCodes.Call, typeof(Looping).GetMethod("Loop"));
        il.Emit(OpCodes.Call, typeof(Console).GetMethod("WriteLine", Type.EmptyTypes));
        il.Emit(OpCodes.Ret);
        caller.CreateDelegate<Action>()();
    }
}
"""


@pytest.fixture(scope="module")
def dist():
    return packages.build(BUILD, ARM64)


def test_the_agent_loads_under_an_old_glibc_and_under_musl():
    musl = DEPS / "musl-aarch64" / "lib" / "aarch64-linux-musl" / "libc.so"
    output(sys.executable, ROOT / "scripts" / "check_agent.py", AGENT, "--musl", musl)


def test_return_addresses_are_signed_in_these_tests(tmp_path):
    assert "paciasp" in output("aarch64-linux-gnu-objdump", "-d", AGENT)
    source = """int main(void) {
        unsigned long *frame = __builtin_frame_address(0);
        return frame[1] == (unsigned long)__builtin_return_address(0); }"""
    build = ["aarch64-linux-gnu-gcc", "-xc", "-", "-mbranch-protection=pac-ret+leaf"]
    output(*build, "-o", tmp_path / "signs", input=source)
    # One signature in 128 is 0.
    assert 0 in {run([tmp_path / "signs"], {"PAD": "x" * 64 * n}).returncode for n in range(5)}


def test_either_program_reads_the_code_of_either_processor():
    recording = shown.record(dotnet.runtime(10))
    for path, name in ((recording.path, "Tokens"), (packages.SAMPLE, "ReadNote")):
        here = cli.jitledger("show", path, name).stdout
        assert here == cli.jitledger("show", path, name, binary=ARM64 / "jitledger").stdout
        assert re.search(r" (ldp x29, x30|pop rbp)", here) and not re.search(
            r"\((bad|not decoded)\)", here
        )
    assert "stp x29, x30" in page_of(recording, "--with-strings").everything()


@pytest.mark.parametrize("major", [8, 10])
def test_calls_are_named_with_large_pages(major):
    env = {"LITERAL": "", "PATTERN": "a"} | LARGE_PAGES
    recording = cli.record(dotnet.runtime(major), "Shown", env=env)
    assert recording.report()["warnings"] == []
    assert "Holder.Twice" in [
        each["target"] for each in shown.show(recording, "Tokens")["machine_code"]
    ]


@pytest.mark.parametrize("major, env", [(8, LARGE_PAGES), (9, {}), (10, LARGE_PAGES), (11, {})])
def test_attach_heap_and_probe(major, env):
    arguments = ["dictionary", 100, 0, 600]
    with service.running_program(dotnet.runtime(major), "HeldBytes", arguments, env) as process:
        with service.attached(process.pid, "--heap", "--duration", "4s") as attachment:
            leak = case_of(attachment.finish()).finding(LEAK)
        assert leak["held_by"]["root"] == "static Shop.Search.Cache"
        options = ["--duration", "2s", "--json", "-o", cli.scratch() / "probed"]
        probed = cli.jitledger("probe", process.pid, "Shop.Search.Evaluate", *options)
        assert cli.only(json.loads(probed.stdout)["probes"])["calls"] > 0


def test_a_frame_that_was_replaced_on_the_stack_has_its_caller_once():
    program = dotnet.build_source("Looping", CALLED_FROM_GENERATED_CODE)
    recording = cli.record(dotnet.runtime(10), program, options=["--tiers"])
    assert "osr" in [row["tier"] for row in cli.named(recording.methods(), "Looping.Loop")]
    rows = recording.methods("--stacks", "--name", "made_*")
    stacks = [[frame["method"] for frame in row["creator_stack"]][-3:] for row in rows]
    assert stacks == [["Looping.Loop", "caller", "Looping.Main"]] * 2


@pytest.mark.parametrize("suffix", ["_64", "_ARM64"])
def test_a_leftover_path_for_this_processor_does_not_keep_the_agent_out(suffix):
    env = {f"CORECLR_PROFILER_PATH{suffix}": "/nowhere.so"}
    recording = cli.record(dotnet.runtime(10), "Hello", env=env, binary=ARM64 / "jitledger")
    assert cli.named(recording.methods(), "Hello.Main")


def test_the_agent_is_chosen_by_the_process(tmp_path):
    with resident(dotnet.runtime(10)) as process:
        row = listed(process.pid)
        assert (row["libc"], row["architecture"], row["attachable"]) == ("glibc", "arm64", True)
        assert "arm64 and glibc" in doctor(process.pid)["platform"]["cause"]
        words = refusal(process.pid, "platform", binary=install(tmp_path))
    assert "its architecture is arm64, and the agent's is x64" in words and "packages" in words


def test_the_tarball(dist, tmp_path):
    binary = packages.unpack(dist, tmp_path / "home", "linux-arm64") / "bin" / "jitledger"
    assert (tmp_path / "home/share/man/man1/jitledger-run.1").is_file()
    packages.assert_works_here(binary, tmp_path)


def test_the_other_tarball_serves_an_emulated_program(dist, tmp_path):
    binary = packages.unpack(dist, tmp_path / "home") / "bin" / "jitledger"
    recording = cli.record(dotnet.runtime(10), "Hello", binary=binary)
    assert cli.named(recording.methods(), "Hello.Main")


def test_the_deb(dist, tmp_path):
    deb = cli.only(dist.glob("*_arm64.deb"))
    assert output("dpkg-deb", "-f", deb, "Architecture") == "arm64\n"
    output("lintian", "--fail-on", "error,warning", deb, cli.only(dist.glob("*_amd64.deb")))
    output("dpkg-deb", "-x", deb, tmp_path / "root")
    packages.assert_works_here(tmp_path / "root/usr/bin/jitledger", tmp_path)


def test_the_tool(dist, tmp_path):
    for processor, machine in (("x64", "X86-64"), ("musl-x64", "X86-64"), ("arm64", "AArch64")):
        binary = packages.install_tool(dist, tmp_path / processor, f"linux-{processor}")
        assert machine in output("readelf", "-h", binary)
    packages.assert_works_here(binary, tmp_path)
