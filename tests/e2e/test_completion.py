"""Completion, in the program and in the real shells."""

import contextlib
import os
import re
import select
import shutil

import pytest

from support import ROOT, dotnet
from support.cli import JITLEDGER, jitledger
from support.help import commands, options_in
from support.process import TIMEOUT, expect_exit, run, start
from support.targets import resident

SCRIPTS = ROOT / "packaging" / "completions"
# What each shell's user types, and the line after one press of Tab.
CASES = {
    "rep": "report ",
    "help doc": "help doctor ",
    "--v": "--version ",
    "completion z": "completion zsh ",
    "run --no-h": "run --no-hooks ",
    "report re": "report rec-1/",
    "report ot": "report ot",
    "report my": "report my\\ rec/",
    "diff rec-1 --json re": "diff rec-1 --json rec-1/",
    "report --since 5s re": "report --since 5s rec-1/",
    "report --since re": "report --since re",
    "report rec-1 --html ot": "report rec-1 --html other.txt ",
    "audit --policy=ot": "audit --policy=other.txt ",
    "run --output=re": "run --output=rec-1/",
    "export rec-1 --format ch": "export rec-1 --format chrome ",
    "export rec-1 --format=sq": "export rec-1 --format=sqlite ",
    "methods --site Cart.cs:22 re": "methods --site Cart.cs:22 rec-1/",
    "report rec-1 --fail-on leak,ch": "report rec-1 --fail-on leak,churn ",
    "diff --budget jit": "diff --budget jit-time=",
    "run --gc -- my-own-pro": "run --gc -- my-own-program ",
    "run -o rec my-own-program ot": "run -o rec my-own-program other.txt ",
    "run my-own-program --no-h": "run my-own-program --no-h",
}


def offered(*words):
    """The program's candidates, and what each means."""
    lines = jitledger("completion", "--words", *words).stdout.splitlines()
    return dict(line[5:].split("\t") for line in lines if line.startswith("word "))


def test_every_command_is_offered():
    assert list(offered("")) == [*commands(), "help"]


def test_the_options_offered_are_those_of_the_help():
    for command in commands():
        meanings = offered(command, "-")
        assert set(meanings) == options_in(jitledger("help", command).stdout) | {"--help"}
        assert all(meanings.values())


def test_the_values_offered_are_those_that_a_refusal_lists(tmp_path):
    checked = 0
    for command in commands():
        for option in re.findall(r"^ +(--\S+) [A-Z]", jitledger("help", command).stdout, re.M):
            value = "zz=1" if option == "--budget" else "zz"
            # With no argument, a command does nothing. Only env needs none.
            words = [command, option, value, *(["-o", "rec"] if command == "env" else [])]
            refusal = jitledger(*words, expect=None, cwd=tmp_path).stderr
            listed = re.search(r"(?:takes|Use) ((?:[a-z-]+, )+[a-z-]+ or [a-z-]+)[,.]", refusal)
            accepted = re.split(", | or ", listed[1]) if listed else []
            values = [word.rstrip("=") for word in offered(command, option, "")]
            assert sorted(values) == sorted(accepted), refusal
            checked += bool(listed)
    assert checked >= 12


def test_a_name_that_a_shell_would_act_on_is_only_a_description(tmp_path):
    runtime, built = dotnet.runtime(10), dotnet.build_program("Resident")
    name = "a$(b)\x1b[2J"
    for suffix in (".dll", ".runtimeconfig.json"):
        shutil.copy(built.with_suffix(suffix), tmp_path / f"{name}{suffix}")
    with start(runtime.command(tmp_path / f"{name}.dll", [0]), runtime.env) as process:
        assert process.stdout.readline() == "ready\n"
        targets = offered("attach", "")
    meaning = targets[str(process.pid)]
    assert meaning.startswith("a$(b)") and "\x1b" not in meaning
    assert not any("$" in word for word in targets) and str(os.getpid()) not in targets


@pytest.mark.parametrize("words", [[], ["ksh"], ["bash", "zsh"]])
def test_an_unknown_shell_is_refused(words):
    assert "bash, zsh or fish" in jitledger("completion", *words, expect=2).stderr


@pytest.fixture(scope="module")
def cases():
    with resident(dotnet.runtime(10), args=[0]) as target:
        yield CASES | {f"attach {target.pid}": f"attach {target.pid} "}


@pytest.fixture
def home(tmp_path):
    for folder in ("rec-1", "my rec", "bin"):
        (tmp_path / folder).mkdir()
    (tmp_path / "other.txt").touch()
    (tmp_path / "bin" / "jitledger").symlink_to(JITLEDGER)
    (tmp_path / "bin" / "my-own-program").touch(0o755)
    return tmp_path


def variables(home):
    return {"HOME": home, "PATH": f"{home}/bin:/usr/bin:/bin", "TERM": "dumb", "PS1": "ready>"}


@contextlib.contextmanager
def terminal(shell, home):
    """Yields a function that types keys, and returns what appears before the next prompt."""
    outer, inner = os.openpty()

    def type_keys(keys):
        os.write(outer, keys.encode())
        shown = b""
        while not re.search(rb"done\r\n.*ready>" if keys else b"ready>", shown, re.S):
            assert select.select([outer], [], [], TIMEOUT)[0], shown
            shown += os.read(outer, 4096)
        return shown.decode()

    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), inner)
    try:
        with start(shell, variables(home), cwd=home, **pipes):
            type_keys("")
            yield type_keys
    finally:
        os.close(outer)
        os.close(inner)


BASH = ["bash", "--norc", "--noprofile"]
ZSH = ["zsh", "-f"]


@pytest.mark.parametrize(
    "shell, set_up",
    [
        (BASH, 'eval "$(jitledger completion bash)"'),
        (BASH, f". /usr/share/bash-completion/bash_completion; . '{SCRIPTS}/jitledger.bash'"),
        (ZSH, 'bindkey -e; autoload compinit; compinit -uD; eval "$(jitledger completion zsh)"'),
        (ZSH, "bindkey -e; fpath+=(~/bin); autoload compinit; compinit -uD"),
    ],
    ids=["bash", "bash-completion", "zsh-sourced", "zsh-fpath"],
)
def test_tab_completes_the_line(shell, set_up, home, cases):
    shutil.copy(SCRIPTS / "jitledger.zsh", home / "bin" / "_jitledger")
    # With nothing typed yet, the shell adds what all candidates start with.
    cases = cases | {"show rec-1 412 ": "show rec-1 412 --"}
    lines = {}
    with terminal(shell, home) as type_keys:
        type_keys(f"{set_up}; echo done\n")
        for typed in cases:
            # Ctrl-A goes back to the start, to quote the line and so print it.
            shown = type_keys(f"jitledger {typed}\t@' done\x01printf '\\n%s %s\\n' '\n")
            lines[typed] = re.findall(r"\njitledger (.*)@ done\r", shown)[-1]
    assert lines == cases


def test_fish_offers_the_same(home, cases):
    script = "jitledger completion fish | source; for line in $argv; complete -C $line; echo @; end"
    typed = [f"jitledger {line}" for line in cases]
    result = expect_exit(run(["fish", "-c", script, *typed], variables(home), cwd=home))
    assert result.stderr == ""
    answers = result.stdout.split("@\n")[:-1]
    for (line, completed), answer in zip(cases.items(), answers, strict=True):
        words = [each.partition("\t")[0] for each in answer.splitlines()]
        last = completed[line.rfind(" ") + 1 :].strip().replace("\\", "")
        # Fish also offers files that merely contain the word.
        words = [word for word in words if word.startswith(line.rpartition(" ")[2])]
        assert words == ([] if completed == line else [last]), line
