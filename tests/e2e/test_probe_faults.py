"""The ReJIT failures that no real runtime can be made to produce, from a shim in front of one."""

import functools
import json
import re

import pytest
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
# The other two run in the full suite: the faults are the shim's, and alike on all three.
NEWEST_BY_DEFAULT = [
    pytest.param(major, id=f"net{major}", marks=() if major == 10 else pytest.mark.full)
    for major in dotnet.MAJORS
]


@pytest.fixture(params=NEWEST_BY_DEFAULT)
def some_runtime(request):
    return dotnet.runtime(request.param)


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


def expect_failed(run, status, reason, method="Victim"):
    probe = run.probe(method)
    assert (probe["state"], probe["status"], probe["failures"]) == ("failed", status, [])
    assert re.search(reason, probe["reason"], re.IGNORECASE), probe
    assert probe["advice"] and probe["advice"] != probe["reason"]
    errors = run.errors()
    assert errors
    for error in errors:
        assert (short_name(error["method"]), error["module"]) == (method, "ProbeFaults")
        assert (error["status"], error["reason"]) == (status, probe["reason"])
        assert (error["instantiation"], error["foreseen"]) == (None, False)
    run.expect_counted(METHODS - {method})


@pytest.mark.parametrize("moment", ["request", "later", "whole", "body"])
def test_running_out_of_memory_fails_one_probe(runtime, moment):
    run = run_faulty(runtime, moment, E_OUTOFMEMORY)
    expect_failed(run, "E_OUTOFMEMORY", "memory")
    assert len(run.errors()) == 1
    assert not run.probe("Victim")["calls"]


@pytest.mark.parametrize(
    "moment, status, name, reason",
    [
        ("request", E_INVALIDARG, "E_INVALIDARG", "token"),
        ("request", COLLECTIBLE, "CORPROF_E_FUNCTION_IS_COLLECTIBLE", "collectible"),
        ("later", COLLECTIBLE, "CORPROF_E_FUNCTION_IS_COLLECTIBLE", "collectible"),
        ("request", 0x80070005, "E_ACCESSDENIED", "denied"),
        ("later", 0x8BADF00D, "0x8BADF00D", "0x8BADF00D"),
        ("map", E_OUTOFMEMORY, "E_OUTOFMEMORY", "memory"),
    ],
)
def test_each_status_is_named_and_explained(some_runtime, moment, status, name, reason):
    expect_failed(run_faulty(some_runtime, moment, status), name, reason)


def test_a_request_that_fails_once_is_made_again_for_each_method(some_runtime):
    run_faulty(some_runtime, "whole", E_OUTOFMEMORY, times=1).expect_counted(METHODS)


@pytest.mark.parametrize("moment", ["request", "whole"])
def test_a_module_that_was_still_loading_is_tried_again(some_runtime, moment):
    run = run_faulty(some_runtime, moment, DATA_INCOMPLETE, times=2, work_after=Faulty.is_placed)
    run.expect_counted(METHODS)
    assert {(error["method"], error["status"]) for error in run.errors()} == {
        ("Probed.Victim", "CORPROF_E_DATAINCOMPLETE")
    }
    assert "refused the probe at first" in " ".join(run.probe("Victim")["notes"])


def test_a_module_that_never_finishes_loading_fails_in_the_end(some_runtime):
    run = run_faulty(some_runtime, "request", DATA_INCOMPLETE, work_after=Faulty.has_failed)
    expect_failed(run, "CORPROF_E_DATAINCOMPLETE", "loading")
    assert len(run.errors()) > 1


@pytest.mark.parametrize(
    "status, name",
    [(COLLECTIBLE, "CORPROF_E_FUNCTION_IS_COLLECTIBLE"), (E_OUTOFMEMORY, "E_OUTOFMEMORY")],
)
def test_one_instantiation_is_named_while_the_others_are_counted(runtime, status, name):
    run = run_faulty(runtime, "instantiation", status, "Pick", times=1)
    run.expect_counted(METHODS)
    failure, error = only(run.probe("Pick")["failures"]), only(run.errors())
    assert (failure["instantiation"], failure["status"]) == ("Probed.Pick<long>", name)
    assert failure["reason"]
    assert {key: error[key] for key in ("instantiation", "status", "reason")}.items() <= (
        failure.items()
    )


def test_a_function_that_is_not_generic_is_the_whole_method(some_runtime):
    run = run_faulty(some_runtime, "instantiation", E_OUTOFMEMORY, times=1)
    expect_failed(run, "E_OUTOFMEMORY", "memory")


def test_a_generic_without_its_new_body_fails_as_a_whole(runtime):
    run = run_faulty(runtime, "body", E_OUTOFMEMORY, "Pick")
    expect_failed(run, "E_OUTOFMEMORY", "memory", "Pick")


def test_an_async_method_fails_with_its_state_machine(some_runtime):
    run = run_faulty(some_runtime, "request", E_OUTOFMEMORY, "MoveNext")
    expect_failed(run, "E_OUTOFMEMORY", "memory", "Fetch")


def test_an_error_without_a_module_is_reported_and_blames_no_probe(runtime):
    run = run_faulty(runtime, "null-module", E_INVALIDARG, times=1)
    run.expect_counted(METHODS)
    error = only(run.errors())
    assert (error["status"], error["module"], error["method"]) == ("E_INVALIDARG", None, None)
    assert "module" in error["reason"]


def test_callbacks_that_nobody_asked_for_are_reported_and_harm_nothing(runtime):
    run = run_faulty(runtime, "stray", E_INVALIDARG, times=1)
    run.expect_counted(METHODS)
    assert [(e["module"], e["method"], e["token"]) for e in run.errors()] == [
        ("ProbeFaults", None, 0x06000000),
        ("ProbeFaults", None, 0x06FFFFFF),
        (None, None, token_of(runtime, "Victim")),
    ]
