"""The ReJIT failures that no real runtime can be made to produce, from a shim in front of one."""

import re

import pytest
from support import dotnet
from support.cli import only
from support.probe_faults import COLLECTIBLE, DATA_INCOMPLETE, E_INVALIDARG, E_OUTOFMEMORY, METHODS
from support.probe_faults import Faulty, run_faulty, short_name, token_of


# The others run in the full suite: the faults are the shim's, and alike on all.
NEWEST_BY_DEFAULT = [
    pytest.param(major, id=f"net{major}", marks=() if major == 10 else pytest.mark.full)
    for major in dotnet.MAJORS
]


@pytest.fixture(params=NEWEST_BY_DEFAULT)
def some_runtime(request):
    return dotnet.runtime(request.param)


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
