"""Runs tests/programs/ProbeFaults.cs under a shim that makes the runtime fail ReJIT calls."""

import functools
import json
import re

from support import cli, dotnet
from support.cli import only
from support.process import expect_exit, finish, read_line, start, wait_until

E_INVALIDARG = 0x80070057
E_OUTOFMEMORY = 0x8007000E
DATA_INCOMPLETE = 0x80131351
COLLECTIBLE = 0x8013137E
ALWAYS = 1_000_000
CALLS = 1000
METHODS = {"Victim", "Neighbour", "Pick", "Fetch"}


@functools.cache
def plain_output(runtime):
    return expect_exit(runtime.run("ProbeFaults", input="")).stdout


def token_of(runtime, method):
    return int(re.search(rf"{method}=(\d+)", plain_output(runtime))[1])


class Faulty(cli.Recording):
    """A run of ProbeFaults.cs under the shim."""

    @functools.cached_property
    def final(self):
        return self.report()

    def probe(self, method):
        return only(p for p in self.final["probes"] if short_name(p["method"]) == method)

    def errors(self):
        return self.final["rejit_errors"]

    def is_placed(self):
        return (self.path.parent / "placed").exists()

    def has_failed(self):
        return any(probe["state"] == "failed" for probe in self.report()["probes"])

    def expect_counted(self, methods):
        probes = {short_name(probe["method"]): probe for probe in self.final["probes"]}
        assert set(probes) == METHODS
        for method in methods:
            probe = probes[method]
            outcome = (probe["state"], probe["status"], probe["calls"], probe["completed"])
            assert outcome == ("applied", None, CALLS, CALLS), probe


def short_name(method):
    return re.fullmatch(r"Probed\.(\w+)(<.*>)?", method)[1]


def run_faulty(runtime, moment, status, method="Victim", times=ALWAYS, work_after=None):
    """The program makes its calls once `work_after(run)` holds. Its output must not change."""
    run = Faulty(cli.scratch() / "recording")
    env = json.loads(cli.jitledger("env", "-o", run.path, "--probe", "Probed.*", "--json").stdout)
    shim = dotnet.required(cli.JITLEDGER.parent / "tests" / "libfaulty_runtime.so")
    paths = [name for name in env if name.startswith("CORECLR_PROFILER_PATH")]
    env |= dict.fromkeys(paths, shim) | {
        "FAULT_AGENT": env[paths[0]],
        "FAULT_MOMENT": moment,
        "FAULT_STATUS": status,
        "FAULT_TIMES": times,
        "FAULT_TOKEN": token_of(runtime, method),
        "FAULT_TRIGGER": token_of(runtime, "Work"),
        "FAULT_PLACED": run.path.parent / "placed",
    }
    with start(runtime.command("ProbeFaults"), runtime.env | env) as process:
        first_line = read_line(process.stdout)
        if work_after:
            wait_until(lambda: work_after(run), work_after.__name__, timeout=30)
        result = expect_exit(finish(process))
    assert (f"{first_line}\n{result.stdout}", result.stderr) == (plain_output(runtime), "")
    return run
