"""`top` on a running service: as a stream, and in a real terminal that tmux provides."""

import contextlib
import json
import os
import re
import shlex
import shutil
import signal
import time

import pytest
from support import cli, dotnet, service
from support.cli import jitledger, json_lines, only
from support.process import expect_exit, finish, read_line, run, start, wait_until

PATIENCE = 30
PROMPT = "ready>"


def site(sample, method):
    return only(row for row in sample["sites"] if (row["site"] or {}).get("method") == method)


def agent_state(pid):
    rows = json_lines(jitledger("ps", "--json").stdout)
    return only(row for row in rows if row["pid"] == pid)["agent"]


def assert_left_alone(target, tmpdir):
    wait_until(lambda: agent_state(target.pid) == "idle", "an idle agent", PATIENCE)
    wait_until(lambda: not list(tmpdir.iterdir()), "the temporary recording to go", PATIENCE)


@contextlib.contextmanager
def streaming(target, *options, tmpdir):
    command = [cli.JITLEDGER, "top", target.pid, "--interval", "200ms", *options]
    with start(command, {"TMPDIR": tmpdir}) as process:
        yield process


class Terminal:
    """A shell in a tmux server of its own."""

    def __init__(self, folder):
        self.socket = folder / "tmux"
        self.tmpdir = folder / "tmp"
        self.tmpdir.mkdir()

    def tmux(self, *words):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.socket, *words]
        return expect_exit(run(command, {"TMUX": None, "NO_COLOR": None})).stdout

    def keys(self, *keys):
        self.tmux("send-keys", *keys)

    def type(self, line):
        self.keys("-l", line)
        self.keys("Enter")

    def top(self, target, *options, env="LC_ALL=C.UTF-8"):
        words = [cli.JITLEDGER, "top", target.pid, "--interval", "200ms", *options]
        self.type(f"TMPDIR={self.tmpdir} {env} {shlex.join(map(str, words))}")
        return self.wait_for("q quit")

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition(screen := self.screen()):
            assert time.monotonic() < deadline, f"the screen stayed:\n{screen}"
            time.sleep(0.05)
        return screen

    def wait_for(self, pattern):
        return self.wait(lambda screen: re.search(pattern, screen, re.MULTILINE))

    def resize(self, columns, lines):
        self.tmux("resize-window", "-x", columns, "-y", lines)

    def fact(self, name):
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    def top_pid(self):
        shell = self.fact("pane_pid")
        with open(f"/proc/{shell}/task/{shell}/children") as children:
            return int(children.read())

    def assert_restored(self):
        self.wait(lambda screen: screen.rstrip().endswith(PROMPT) and "VERDICT" not in screen)
        assert (self.fact("alternate_on"), self.fact("cursor_flag")) == ("0", "1")
        modes = run(["stty", "-a", "-F", self.fact("pane_tty")]).stdout.split()
        assert "echo" in modes and "icanon" in modes


@pytest.fixture
def terminal():
    with service.short_tmpdir() as folder:
        terminal = Terminal(folder)
        # A shell without a line editor, which would mend the terminal's modes itself.
        terminal.tmux("new-session", "-d", "-x", 80, "-y", 24, f"PS1='{PROMPT} ' exec dash -i")
        try:
            terminal.wait_for(PROMPT)
            yield terminal
        finally:
            terminal.tmux("kill-server")


@pytest.fixture(scope="module")
def target():
    with service.running(dotnet.runtime(10)) as running:
        for path in service.PATHS:
            running.get(path)
        yield running


def rules_in_order(screen):
    return re.findall(r"^.{8} (Rules\.\w+)", screen, re.MULTILINE)


def selected(screen):
    return re.search(r"\d+ of \d+: (\S+)", screen)[1]


def test_json_has_exact_counts_and_the_verdicts_of_the_report(runtime, tmp_path):
    kept = tmp_path / "kept"
    with service.running(runtime) as target:
        target.get("/leak", 30)
        with streaming(target, "--json", "--gc", "-o", kept, tmpdir=tmp_path) as top:
            first = read_line(top.stdout)
            with target.load() as load:
                load.wait_for(200)
            top.send_signal(signal.SIGINT)
            result = expect_exit(finish(top))
        assert agent_state(target.pid) == "idle"
    samples = json_lines(first + "\n" + result.stdout)
    last = samples[-1]
    assert (last["pid"], last["name"], last["ended"]) == (target.pid, "Service", False)
    assert last["runtime"] == runtime.framework_dir.name
    assert last["resident_bytes"] > 10**7 and last["collections"]["gen2"] >= 3
    assert last["warnings"] == []

    leak, churn = site(last, "Rules.Leak"), site(last, "Rules.Churn")
    assert (leak["verdict"], leak["site"]["line"]) == ("leak", service.line_of("Leak"))
    assert (churn["verdict"], churn["site"]["line"]) == ("churn", service.line_of("Churn"))
    assert leak["compilations"] == leak["live"] == load.served("/leak")
    assert churn["compilations"] == load.served("/churn") > churn["live"]

    # The rates add up to what was served, and what was made before the attach is in none.
    by_rate = {}
    for sample in samples:
        for row in sample["sites"]:
            method = row["site"] and row["site"]["method"]
            made = row["compilations_per_second"] * sample["interval_ns"] / 1e9
            by_rate[method] = by_rate.get(method, 0) + made
    assert by_rate["Rules.Leak"] == pytest.approx(load.served("/leak"))
    # The web framework may yet compile a method that it constructed before the attach.
    assert by_rate[None] < 5
    assert only(row for row in last["sites"] if not row["site"])["live"] >= 30

    assert f"jitledger report {kept}\n" in result.stderr
    report = cli.Recording(kept).report()
    rates = ("compilations_per_second", "jit_ns_per_second")
    assert report["sites"] == [
        {name: value for name, value in row.items() if name not in rates} for row in last["sites"]
    ]
    assert report["totals"]["jit_ns"] == last["totals"]["jit_ns"]


def test_plain_tables_come_at_every_interval(target, tmp_path):
    with target.load():
        options = ("--interval", "250ms", "--duration", "1s")
        result = jitledger("top", target.pid, *options, env={"TMPDIR": tmp_path})
    tables = result.stdout.strip().split("\n\n")
    assert 2 <= len(tables) <= 4
    assert all(table.startswith(f"Service   pid {target.pid}   .NET 10.") for table in tables)
    row = rf"Rules\.Leak  Service\.cs:{service.line_of('Leak')} +\d.* expression trees$"
    assert re.search(row, tables[-1], re.MULTILINE), tables[-1]
    assert "\x1b" not in result.stdout and result.stderr == ""
    assert_left_alone(target, tmp_path)


def test_a_reader_that_leaves_ends_it_quietly(target, tmp_path):
    with streaming(target, "--json", tmpdir=tmp_path) as top:
        assert json.loads(read_line(top.stdout))["pid"] == target.pid
        assert only(tmp_path.iterdir()).stat().st_mode & 0o777 == 0o700
        top.stdout.close()
        assert top.wait(PATIENCE) == -signal.SIGPIPE
        assert top.stderr.read() == ""
    assert_left_alone(target, tmp_path)


@pytest.mark.parametrize(
    "words, message",
    [
        ([], "top needs a process"),
        (["one", "two"], "'two' follows 'one'"),
        (["one", "--interval", "1ms"], "from 100ms to 24h"),
        (["one", "--interval", "5"], "a time with its unit"),
        (["one", "--duration", "0"], "more than 0"),
    ],
)
def test_wrong_usage_is_explained(words, message):
    assert message in jitledger("top", *words, expect=2).stderr


def test_a_process_without_dotnet_is_refused_and_nothing_is_left(tmp_path):
    with start(["sleep", "60"]) as other:
        result = jitledger("top", other.pid, env={"TMPDIR": tmp_path}, expect=2)
    assert ".NET" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_the_keys(target, terminal):
    terminal.top(target)
    target.get("/leak", 120)
    target.get("/churn", 200)
    terminal.keys("g")
    terminal.wait_for(r"^LEAK +Rules\.Leak  Service\.cs:\d+ .* 120  expression$")
    screen = terminal.wait_for(r"^CHURN +Rules\.Churn")
    assert rules_in_order(screen) == ["Rules.Leak", "Rules.Churn"]
    assert "\x1b[31m" in terminal.screen("-e")

    terminal.keys("j", "k", "n")
    screen = terminal.wait_for("SITE▲")
    assert rules_in_order(screen) == ["Rules.Churn", "Rules.Leak"]
    assert selected(screen) == "Rules.Leak"
    terminal.keys("r")
    screen = terminal.wait_for("SITE▼")
    assert rules_in_order(screen) == ["Rules.Leak", "Rules.Churn"]
    assert selected(screen) == "Rules.Leak"
    terminal.keys("s")
    terminal.wait_for("COMP/s▼")

    terminal.keys("/", "q")
    terminal.wait_for("No site matches")
    terminal.keys("BSpace", "CHU", "Enter")
    assert rules_in_order(terminal.wait_for("^/CHU  1 of 1")) == ["Rules.Churn"]
    terminal.keys("Escape")
    assert selected(terminal.wait_for(r"^\d+ of \d+")) == "Rules.Leak"

    terminal.keys("Space")
    paused = terminal.wait_for("PAUSED")
    target.get("/leak", 25)
    time.sleep(0.6)
    assert terminal.screen() == paused
    terminal.keys("Space")
    terminal.wait_for(r"Rules\.Leak .* 145  expression$")

    terminal.keys("Enter")
    page = terminal.wait_for("^lines 1-")
    assert re.search(r"^LEAK  Rules\.Leak  Service\.cs:\d+  expression trees\n  145 ", page, re.M)
    terminal.keys("PageDown")
    page += terminal.wait_for(r"^lines (?!1-)")
    assert re.search(rf"> Rules\.Leak +Service\.cs:{service.line_of('Leak')}", page), page
    assert re.search(r"ldc\.i4\.2\n.* mul\n.* ret\n", page), page
    terminal.keys("Escape")
    terminal.wait_for("VERDICT")

    terminal.keys("q")
    terminal.assert_restored()
    assert_left_alone(target, terminal.tmpdir)


def test_it_fits_any_window_and_comes_back_from_the_background(target, terminal):
    terminal.top(target, env="LC_ALL=C NO_COLOR=1 COLUMNS=80 LINES=24")
    with target.load():
        terminal.wait_for(r"Rules\.Leak")
        terminal.keys("/", "Rules.Leak", "Enter")
        for size in [(1, 1), (200, 50), (3, 30), (20, 2), (33, 5), (61, 12)] * 2:
            terminal.resize(*size)
            terminal.keys("Enter" if size[0] == 200 else "Down")
        terminal.keys("Left")
        terminal.resize(40, 6)
        terminal.wait_for(
            r"\AService .*\nVERDICTv +SITE +COMP/s\n.* Rules\.Leak.*\n\n\n.*q quit\n\Z"
        )
        terminal.resize(160, 40)
        terminal.wait_for(r"COMPILED +LIVE +CODE +GENERATOR\n.*Rules\.Leak.* expression trees$")
        screen = terminal.wait_for(r"^(LEAK|GROWTH) ")
    assert screen.isascii()
    assert not re.search(r"\x1b\[3[1-7]m", terminal.screen("-e"))

    terminal.keys("C-z")
    terminal.assert_restored()
    terminal.resize(80, 24)
    terminal.type("fg")
    terminal.wait_for(r"\AService .*\n(.*\n){22}j/k move .* q quit\n\Z")
    terminal.keys("C-c")
    terminal.assert_restored()
    assert_left_alone(target, terminal.tmpdir)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGQUIT, signal.SIGABRT])
def test_a_signal_restores_the_terminal(target, terminal, ending):
    terminal.top(target)
    os.kill(terminal.top_pid(), ending)
    terminal.assert_restored()
    wait_until(lambda: agent_state(target.pid) == "idle", "an idle agent", PATIENCE)


def test_a_closed_terminal_ends_it(target, terminal):
    terminal.top(target)
    terminal.tmux("respawn-pane", "-k", "sleep 60")
    assert_left_alone(target, terminal.tmpdir)


def test_an_unknown_terminal_gets_plain_tables(target, terminal):
    terminal.type(f"TERM=no-such {cli.JITLEDGER} top {target.pid} --duration 100ms")
    screen = terminal.wait_for("^VERDICT")
    assert "'no-such' is unknown" in screen and terminal.fact("alternate_on") == "0"


def test_hostile_names_stay_text_and_the_end_of_the_process_is_told(terminal, tmp_path):
    dll = shutil.copytree(dotnet.build_program("HostileSite").parent, tmp_path / "app")
    dll /= "HostileSite.dll"
    plain = b"NameToBeOverwrittenInTheDll"
    hostile = "\x1b]2;owned\x07%s\n漢字".encode().ljust(len(plain), b"_")
    dll.write_bytes(dll.read_bytes().replace(plain, hostile))
    runtime = dotnet.runtime(10)
    with service.short_tmpdir() as tmpdir:
        with start(runtime.command(dll), runtime.env | {"TMPDIR": tmpdir}) as target:
            assert read_line(target.stdout) == "ready"
            terminal.top(target)
            expect_exit(finish(target, "go\n"))
    terminal.wait_for("PROCESS ENDED")
    terminal.keys("/", "owned", "Enter")
    screen = terminal.wait_for("^/owned  1 of 1")
    assert re.search(r"^.{9}Sites\.\\x1b.*:16 ", screen, re.MULTILINE), screen
    terminal.keys("Enter")
    assert r"\x1b]2;owned\x07%s\n漢字" in terminal.wait_for(r"^Made\\x1b\[2J")
    assert terminal.fact("pane_title") != "owned"
    terminal.keys("q")
    terminal.assert_restored()
    assert f"process {target.pid} has ended" in terminal.screen()
