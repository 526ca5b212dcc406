"""Each way to install jitledger, used from outside the checkout."""

import json
import os
import re
import shutil
import tarfile
import zipfile

import pytest

from support import DEPS, ROOT, cli, dotnet
from support.browser import Page
from support.cli import JITLEDGER, jitledger, only
from support.process import expect_exit, run
from support.targets import NOBODY, as_user, open_folder, ran_as_root_elsewhere, started, unshared

ROUNDS = 30
SAMPLE = ROOT / "tests" / "samples" / "recording-1"


def output(*command, **options):
    return expect_exit(run(command, **options)).stdout


@pytest.fixture(scope="module")
def dist():
    """One build of the packages for all test processes."""

    def make(folder):
        output(ROOT / "scripts" / "package", JITLEDGER.parent, folder)

    inputs = [JITLEDGER, JITLEDGER.with_name("libjitledger-agent.so"), ROOT / "scripts" / "package"]
    inputs += sorted((ROOT / "packaging").rglob("*"))
    return dotnet.cached("packages", [(path, path.stat().st_mtime_ns) for path in inputs], make)


def unpack(dist, folder):
    folder.mkdir(parents=True, exist_ok=True)
    output("tar", "-xf", only(dist.glob("*.tar.gz")), "-C", folder, "--strip-components=1")
    return folder


def install_tool(dist, folder):
    dotnet.sdk("tool", "install", "jitledger", "--tool-path", folder, "--source", dist, cwd="/")
    return folder / "jitledger"


def assert_works(words, program, folder):
    """`words` start jitledger, and `program` Resident.cs; the recording goes into `folder`."""
    recording = f"{folder}/recording"

    def ask(*more):
        return output(*words, *more, cwd="/")

    assert ask("run", "-o", recording, "--", *program, ROUNDS) == "ready\n"
    assert json.loads(ask("report", recording, "--json"))["totals"]["dynamic"] >= ROUNDS
    assert re.search(r"\n +0x\w+ +33ff +xor edi, edi\n", ask("show", recording, "kept_1"))
    rows = cli.json_lines(ask("export", recording, "--format", "jsonl"))
    kept = [row["name"] for row in rows if row["name"].startswith("kept_")]
    assert sorted(kept) == sorted(f"kept_{number + 1}" for number in range(ROUNDS))
    ask("export", recording, "--format", "sqlite", "-o", f"{folder}/methods.db")
    assert "complete -F" in ask("completion", "bash")


def assert_works_here(binary, folder):
    assert_works([binary], dotnet.runtime(10).command("Resident"), folder)


def test_the_tarball_works_through_a_link_and_from_a_path_with_spaces(dist, tmp_path):
    home = unpack(dist, tmp_path / "my tools" / "a profiler")
    (tmp_path / "link").symlink_to(home / "bin" / "jitledger")
    assert_works_here(tmp_path / "link", tmp_path)
    loading = jitledger(
        "show", SAMPLE, "ReadNote", binary=tmp_path / "link", env={"LD_DEBUG": "files"}
    ).stderr
    assert only(re.findall(r"calling init: (.*)/libZydis", loading)) == f"{home}/lib/jitledger"


def test_what_is_shipped_is_stripped_and_needs_only_glibc(dist, tmp_path):
    home = unpack(dist, tmp_path)
    needs = {}
    for file in [home / "bin" / "jitledger", *(home / "lib" / "jitledger").iterdir()]:
        headers = output("objdump", "-ph", file)
        assert ".debug_info" not in headers
        needs[file.name.partition(".")[0]] = set(re.findall(r"NEEDED +(\S+)", headers))
    assert needs.pop("jitledger") == {"libc.so.6"}
    assert set(needs) == {"libjitledger-agent", "libZydis"}
    glibc = {"libc.so.6", "libdl.so.2", "libpthread.so.0", "ld-linux-x86-64.so.2"}
    assert set().union(*needs.values()) <= glibc


def test_each_package_has_the_version_the_manual_and_the_licences(dist):
    version = only(re.findall(r"jitledger VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text()))
    with tarfile.open(dist / f"jitledger-{version}-linux-x64.tar.gz") as tarball:
        listings = [tarball.getnames()]
    with zipfile.ZipFile(dist / f"jitledger.{version}.nupkg") as tool:
        listings.append(tool.namelist())
    listings.append(output("dpkg-deb", "-c", dist / f"jitledger_{version}_amd64.deb").split())

    link = output("ninja", "-C", JITLEDGER.parent, "-t", "commands", "-s", "jitledger")
    archives = [f"/usr/lib/x86_64-linux-gnu/{name}" for name in re.findall(r"-l:(\S+\.a)", link)]
    owners = output("dpkg-query", "-S", *archives)
    packages = {"libxxhash", "libzydis", *re.findall(r"^(\S+)-dev:", owners, re.MULTILINE)}
    assert {"libjansson", "zlib1g"} < packages
    wanted = {f"{package}.copyright" for package in packages}
    wanted |= {"jitledger.1", "jitledger-run.1", "_jitledger", "jitledger.fish", "install.md"}
    for paths in listings:
        assert wanted <= {os.path.basename(path).removesuffix(".gz") for path in paths}


def test_the_deb_depends_on_the_glibc_that_its_program_needs(dist):
    versions = re.findall(r"GLIBC_2\.(\d+)", output("objdump", "-p", JITLEDGER))
    depends = output("dpkg-deb", "-f", only(dist.glob("*.deb")), "Depends")
    assert int(only(re.findall(r"^libc6 \(>= 2\.(\d+)\)$", depends))) >= max(map(int, versions))


def test_without_zydis_machine_code_is_bytes_and_a_note_says_why(dist, tmp_path):
    home = unpack(dist, tmp_path / "home")
    bundled = only(home.glob("lib/jitledger/libZydis*"))
    bundled.write_text("not a library")
    binary = home / "bin" / "jitledger"

    def show(**options):
        return json.loads(jitledger("show", SAMPLE, "ReadNote", "--json", **options).stdout)

    def code(method):
        return "".join(line["bytes"] for line in method["machine_code"])

    decoded = show()
    assert show(binary=binary) == decoded, "the system's copy stands in"

    # The loader gives up at the first file of that name.
    hidden = {"binary": binary, "env": {"LD_LIBRARY_PATH": bundled.parent}}
    method = show(**hidden)
    assert code(method) == code(decoded) and method["il"] == decoded["il"]
    assert {line["text"] for line in method["machine_code"]} == {"(not decoded)"}
    note = only(set(method["notes"]) - set(decoded["notes"]))
    assert f"{bundled.name} could not be loaded" in note
    assert bundled.name in jitledger("show", SAMPLE, "ReadNote", **hidden).stdout
    jitledger("report", SAMPLE, "--html", tmp_path / "page.html", "--with-strings", **hidden)
    assert note in Page(tmp_path / "page.html").everything()


def test_the_tool_works_from_a_local_feed(dist, tmp_path):
    assert_works_here(install_tool(dist, tmp_path / "my tools"), tmp_path)


@pytest.mark.full
def test_the_tool_attaches_to_a_user_who_cannot_reach_its_files(dist, tmp_path, request):
    if ran_as_root_elsewhere(request):
        return
    tmp_path.chmod(0o700)
    binary = install_tool(dist, tmp_path / "tools")
    with open_folder() as folder:
        shutil.copytree(dotnet.runtime(10).dotnet.parent, folder / "dotnet")
        shutil.copytree(dotnet.build_program("Resident").parent, folder / "app")
        target = [*as_user(NOBODY), folder / "dotnet/dotnet", folder / "app/Resident.dll", ROUNDS]
        with started(target) as process:
            words = ["attach", process.pid, "--duration", "1s", "-o", tmp_path / "recording"]
            jitledger(*words, binary=binary)
    assert len(cli.Recording(tmp_path / "recording").methods("--name", "kept_*")) == ROUNDS


class BareRoot:
    """What debootstrap --variant=minbase makes, with a .NET runtime and a program in /opt."""

    program = ["env", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"]
    program += ["/opt/dotnet/dotnet", "/opt/app/Resident.dll"]

    def __init__(self, path):
        archive = DEPS / "bare-root.tar"
        assert archive.exists(), f"{archive} is missing; `make test-full` makes it"
        self.path = path
        output("tar", "-xf", archive, "-C", path, "--no-same-owner")
        shutil.copytree(dotnet.runtime(10).dotnet.parent, path / "opt" / "dotnet")
        shutil.copytree(dotnet.build_program("Resident").parent, path / "opt" / "app")
        mounts = f"mount -t proc proc '{path}/proc'"
        for device in ("null", "urandom"):
            (path / "dev" / device).touch()
            mounts += f"\nmount --bind /dev/{device} '{path}/dev/{device}'"
        clean = ["env", "-i", "PATH=/usr/sbin:/usr/bin:/sbin:/bin"]
        self.words = [*unshared(mounts, "--pid", "--fork"), *clean, "chroot", path]

    def output(self, *command):
        return output(*self.words, *command)


@pytest.fixture
def bare_root(tmp_path):
    root = BareRoot(tmp_path)
    libraries = root.output("ldconfig", "-p")
    assert "libc.so.6" in libraries and not re.search("Zydis|jansson|inih|protobuf", libraries)
    yield root
    shutil.rmtree(tmp_path)


@pytest.mark.full
def test_the_tarball_needs_nothing_in_a_bare_root(dist, bare_root):
    unpack(dist, bare_root.path / "opt" / "a profiler")
    bare_root.output("ln", "-s", "/opt/a profiler/bin/jitledger", "/usr/bin")
    assert_works([*bare_root.words, "jitledger"], bare_root.program, "/tmp")


@pytest.mark.full
def test_the_deb_installs_works_and_goes_in_a_bare_root(dist, bare_root):
    shutil.copy(only(dist.glob("*.deb")), bare_root.path / "tmp" / "package.deb")
    bare_root.output("dpkg", "--install", "/tmp/package.deb")
    assert bare_root.output("dpkg", "--verify", "jitledger") == ""
    assert (bare_root.path / "usr/share/zsh/vendor-completions/_jitledger").is_file()
    assert_works([*bare_root.words, "jitledger"], bare_root.program, "/tmp")
    bare_root.output("dpkg", "--purge", "jitledger")
    assert bare_root.output("find", "/usr", "/etc", "-name", "*jitledger*") == ""


@pytest.mark.full
def test_lintian_has_no_warning(dist):
    output("lintian", "--fail-on", "error,warning", only(dist.glob("*.deb")))


@pytest.mark.full
def test_make_install_works_from_a_fresh_clone(tmp_path):
    clone, prefix = tmp_path / "a clone", tmp_path / "a prefix"
    output("git", "clone", "--quiet", ROOT.as_uri(), clone)
    output("make", "-C", clone, "install", f"PREFIX={prefix}", timeout=900)
    assert output("git", "-C", clone, "status", "--porcelain") == ""
    installed = (clone / "build" / "install_manifest.txt").read_text().splitlines()
    assert sorted(installed) == sorted(str(path) for path in prefix.rglob("*") if path.is_file())
    shutil.rmtree(clone)
    assert_works_here(prefix / "bin" / "jitledger", tmp_path)
    assert (prefix / "share/man/man1/jitledger-run.1").is_file()
    assert (prefix / "share/bash-completion/completions/jitledger").is_file()
