"""Runs of tests/programs/Sampler.cs with the failing agent, and what their recordings tell."""

import contextlib
import json
import signal
from collections import Counter
from dataclasses import dataclass, field

from support import cli, oracle, service, variants
from support.process import finish, read_line, run, start

EXIT_CODE = 3
# A client waits a minute for an agent that cannot answer.
PATIENCE = 90
PROBE = ("Probed.*", "--slower-than", "1ms")
ROW_FIELDS = (
    "name signature module token kind status origin discarded il_bytes creator"
    " creator_is_first_use generator pattern"
).split()
BODY_FIELDS = "creator_stack jit_stack il locals clauses".split()
PROBE_FIELDS = "method signature state timing calls completed throws".split()


@dataclass
class Trial:
    output: str = ""
    exit_code: int = None
    counted: int = None  # by JitInfo
    report: dict = None  # None if there is no recording
    rows: list = field(default_factory=list)
    facts: Counter = field(default_factory=Counter)  # all that two sound runs have in common
    said: list = field(default_factory=list)  # the complaints of the commands that recorded
    lost_at_least: int = 0  # as `run` heard

    def take_output(self, result, before=""):
        self.output, _, count = (before + result.stdout).rstrip("\n").rpartition("\n")
        self.counted = int(count) if count.isdigit() else None
        self.exit_code = result.returncode

    def note(self, *fact):
        self.facts[json.dumps(fact, sort_keys=True)] += 1

    def read_totals(self, path):
        """False if nothing was recorded. Whatever was must open."""
        if not any(path.glob("*/*.seg")):
            return False
        self.report = cli.Recording(path).report()
        for name in ("dynamic", "stubs", "failed", "unfinished", "discarded"):
            self.note("total", name, self.report["totals"][name])
        for site in self.report["sites"]:
            self.note("site", site["site"], site["generator"], site["compilations"], site["live"])
        return True

    def read(self, path):
        if not self.read_totals(path):
            return
        self.rows = cli.Recording(path).methods()
        for row in self.rows:
            known = [row[name] is not None for name in ("address", "jit_ns", "freed_ns", "body")]
            # A stub's IL holds addresses.
            body = row["kind"] == "dynamic" and (row["shape"], row["body"], row.get("il_hex"))
            self.note("row", [row[name] for name in ROW_FIELDS], known, body)
        for module in self.report["modules"]:
            self.note("module", module | {"pid": None})
        for probe in self.report["probes"]:
            self.note("probe", [probe[name] for name in PROBE_FIELDS])
            for call in probe["slow_calls"] if probe["method"] == "Probed.Slow" else ():
                self.note("slow call", call["arguments"], call["stack"])
        for process in self.report["processes"]:
            self.note("process", process["command"], process["orderly_exit"], process["detached"])
        for entry in _answer("audit", path).get("inventory", ()):
            native = [name for name in entry["native"] if "0x" not in name]
            self.note("audit", entry | {"native": native})
        shown = _answer("show", path, "kept_*")
        self.note("body", [shown.get(name) for name in BODY_FIELDS])
        self.note(
            "calls", [step["target"] for step in shown.get("machine_code") or () if step["target"]]
        )


def _answer(*words):
    result = cli.jitledger(*words, "--json", expect=None)
    assert result.returncode in (0, 1, 2), result
    return json.loads(result.stdout or "{}")


def _launch(runtime, env, args, options):
    trial, path = Trial(), cli.scratch() / "recording"
    words = [variants.jitledger_with("failing_agent"), "run", "-o", path, "--json", *options]
    with service.short_tmpdir() as tmpdir:
        env = runtime.env | oracle.NO_BACKGROUND_JIT | {"TMPDIR": tmpdir} | env
        result = run([*words, "--", *runtime.command("Sampler", args)], env, timeout=PATIENCE)
    trial.take_output(result)
    for line in filter(None, result.stderr.splitlines()):
        report = json.loads(line) if line.startswith("{") else {"warnings": [line]}
        trial.said += report["warnings"]
        trial.lost_at_least += report.get("totals", {}).get("lost", 0)
    return trial, path


def launched(runtime, env):
    """From the start, with a probe and small segments."""
    env = {"JITLEDGER_SEGMENT_BYTES": 8192} | env
    trial, path = _launch(runtime, env, (), ["--assemblies", "--probe", *PROBE])
    trial.read(path)
    return trial


def capped(runtime, env):
    """Past the size cap, where it varies which rows are left."""
    trial, path = _launch(runtime, env, ["bulk"], ["--max-size", "1M"])
    trial.read_totals(path)
    return trial


@contextlib.contextmanager
def _client(trial, first_word, *words):
    if trial.said:  # the client before it has failed
        yield
        return
    with start([variants.jitledger_with("failing_agent"), *words]) as client:
        line = read_line(client.stderr, PATIENCE)
        if not line.startswith(first_word):
            trial.said.append(line)
        yield
        client.send_signal(signal.SIGINT)
        result = finish(client, timeout=PATIENCE)
    assert result.returncode in (0, 1, 2, -signal.SIGINT), result
    if result.returncode:
        trial.said.append(f"{words[0]} failed: {result.stderr}")


def attached(runtime, env):
    """`attach`, joined by `probe`. Both leave before the program ends."""
    trial, folder = Trial(), cli.scratch()
    with service.short_tmpdir() as tmpdir:
        env = runtime.env | oracle.NO_BACKGROUND_JIT | {"TMPDIR": tmpdir} | env
        with start(runtime.command("Sampler", ["wait"]), env) as program:
            lines = [read_line(program.stdout)]
            attach = ["attach", program.pid, "--quiet", "-o", folder / "recording"]
            probe = ["probe", program.pid, *PROBE, "-o", folder / "probe"]
            with _client(trial, "recording", *attach), _client(trial, "probing", *probe):
                program.stdin.write("\n")
                program.stdin.flush()
                while lines[-1] != "done":
                    lines.append(read_line(program.stdout, PATIENCE))
            trial.take_output(finish(program, timeout=PATIENCE), "\n".join(lines) + "\n")
    trial.read(folder / "recording")
    return trial


def walked(runtime, env):
    """`attach --heap`, which comes and goes before the program does its work."""
    trial, path = Trial(), cli.scratch() / "recording"
    with service.short_tmpdir() as tmpdir:
        env = runtime.env | oracle.NO_BACKGROUND_JIT | {"TMPDIR": tmpdir} | env
        with start(runtime.command("Sampler", ["wait"]), env) as program:
            first = read_line(program.stdout)
            words = ["attach", program.pid, "--heap", "--duration", "1ms", "--quiet", "-o", path]
            result = run([variants.jitledger_with("failing_agent"), *words], timeout=PATIENCE)
            trial.take_output(finish(program, "\n", timeout=PATIENCE), first + "\n")
    assert result.returncode in (0, 2), result
    trial.said = [result.stderr] if result.returncode else []
    if any(path.glob("*/*.seg")):
        trial.report = cli.Recording(path).report()
        trial.note("walked", any(path.glob("*/heap")))
    return trial


ATTACHING = (attached, walked)
SCENARIOS = (launched, capped, *ATTACHING)
