"""Each way to install jitledger, used from outside the checkout."""

import os
import re
import shutil
import tarfile
import zipfile

import pytest

from support import DEPS, ROOT, cli, dotnet, packages
from support.cli import JITLEDGER, jitledger, only
from support.packages import assert_works, assert_works_here, install_tool, output, unpack
from support.targets import NOBODY, as_user, open_folder, ran_as_root_elsewhere, started, unshared

ROUNDS = 30


@pytest.fixture(scope="module")
def dist():
    return packages.build(JITLEDGER.parent)


def test_the_tarball_works_through_a_link_and_from_a_path_with_spaces(dist, tmp_path):
    home = unpack(dist, tmp_path / "my tools" / "a profiler")
    (tmp_path / "link").symlink_to(home / "bin" / "jitledger")
    assert_works_here(tmp_path / "link", tmp_path)


def test_what_is_shipped_is_stripped_and_the_program_needs_no_library(dist, tmp_path):
    home = unpack(dist, tmp_path)
    program = output("objdump", "-ph", home / "bin" / "jitledger")
    agent = output("objdump", "-ph", only((home / "lib" / "jitledger").iterdir()))
    assert ".text" in program and ".debug_info" not in program + agent
    assert not re.search("NEEDED|INTERP", program)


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
    names = {"libc6", "libcapstone", "libxxhash", *re.findall(r"^(\S+)-dev:", owners, re.MULTILINE)}
    assert {"libjansson", "zlib1g"} < names
    wanted = {f"{name}.copyright" for name in names}
    wanted |= {"jitledger.1", "jitledger-run.1", "_jitledger", "jitledger.fish", "install.md"}
    for paths in listings:
        assert wanted <= {os.path.basename(path).removesuffix(".gz") for path in paths}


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
    program += ["/opt/dotnet/dotnet", "/opt/app/Shop.dll"]

    def __init__(self, path):
        archive = DEPS / "bare-root.tar"
        assert archive.exists(), f"{archive} is missing; `make test-full` makes it"
        self.path = path
        output("tar", "-xf", archive, "-C", path, "--no-same-owner")
        shutil.copytree(dotnet.runtime(10).dotnet.parent, path / "opt" / "dotnet")
        shutil.copytree(packages.demo().parent, path / "opt" / "app")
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
    assert "libc.so.6" in libraries and not re.search("capstone|jansson|inih|protobuf", libraries)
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
