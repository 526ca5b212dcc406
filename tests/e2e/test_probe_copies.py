"""Where an inlined copy escapes a probe, the row says so and names what to probe instead."""

import signal

import pytest

from support import cli, dotnet, probes
from support.browser import chromium, page_of
from support.cli import only
from support.probes import OPTIMISED, act, by_method, check_times, field

CALLS = 20
NEVER_INLINED = ["Async", "Forbidden", "Locked", "Catches", "Large", "AsyncAtOnce"]
WEB_CALLS = {
    "Web.ShopController.Price": CALLS,
    "Web.ShopController.Left": CALLS,
    "Web.ShopController.Quote": CALLS,
    "Web.ShopController..ctor": 3 * CALLS,
    "Web.Handlers.Price": CALLS,
    "Web.Handlers.Quote": CALLS,
    "Web.Prices.Net": CALLS,
    "Web.Prices.Tax": CALLS,
    "Web.Prices.Look": 2 * CALLS,
    "Web.Stock.Count": CALLS,
}
# What the framework's compiled expressions inline, and what can be probed in its place.
WEB_INLINED = {
    "Web.ShopController.Price": ["Web.Prices.Look"],
    "Web.ShopController.Left": ["Web.Stock.Count"],
    "Web.ShopController..ctor": [],
    "Web.Handlers.Price": ["Web.Prices.Look"],
    "Web.Prices.Net": ["Web.Prices.Look"],
}

each_arrival = pytest.mark.parametrize(
    "arrival", ["attach", pytest.param("launch", marks=pytest.mark.full)]
)


def staged(runtime, name, arrival="attach", env=None, **build):
    launcher = [cli.JITLEDGER, "run", "-o", cli.scratch() / "recording", "--"]
    prefix = launcher if arrival == "launch" else ()
    return probes.staged(runtime, probes.program(name, **build), env, prefix)


def generated_gap(arrival):
    return "generated-code" if arrival == "launch" else "earlier-generated-code"


def words_of(text):
    return " ".join(text.split())


@each_arrival
def test_a_compiled_expression_has_inlined_it(runtime, arrival):
    with staged(runtime, "ProbeCopies", arrival) as stage:
        stage.act("Compile")
        with probes.probing(stage, "Called.*", "Deeper.*", "Plain.*") as probing:
            stage.act("CallCompiled", CALLS)
            stage.act("CallPlain", CALLS)
            rows = by_method(probing.end())

    for row in rows["Called.Small"], rows["Deeper.Middle"]:
        assert (row["state"], row["calls"], row["counts_all_calls"]) == ("pending", 0, False)
        assert (row["gaps"], row["instead"]) == ([generated_gap(arrival)], ["Deeper.Inner"])
        assert "generated code has inlined it" in row["reason"]
        assert "Deeper.Inner" in row["advice"]
    for name in ["Deeper.Inner", *(f"Called.{name}" for name in NEVER_INLINED)]:
        row = rows[name]
        assert (row["calls"], row["counts_all_calls"], row["notes"]) == (CALLS, True, []), name
        check_times(row)
    outer = rows["Plain.Outer"]
    assert (outer["calls"], outer["notes"], outer["instead"]) == (CALLS, [], [])
    assert outer["counts_all_calls"] == (arrival == "launch")
    assert rows["Plain.Unused"]["reason"] == "not called since the probe was placed"

    text = words_of(cli.jitledger("report", probing.path).stdout)
    uncounted, uncalled = text.split("NO CALL COUNTED")[1].split("PENDING Not called since")
    assert "Called.Small(int) Probe instead: Deeper.Inner" in uncounted
    assert "Plain.Unused(int)" in uncalled


@each_arrival
@pytest.mark.mostly_on(10)
def test_a_count_that_lacks_some_calls_is_labelled(runtime, arrival):
    with staged(runtime, "ProbeCopies", arrival) as stage:
        stage.act("Compile")
        with probes.probing(stage, "Deeper.*", form=()) as probing:
            stage.act("CallCompiled", CALLS)
            stage.act("CallMiddle", 3)
            probing.process.send_signal(signal.SIGINT)
            lines = probing.finish().stdout.splitlines()

    label = f"({'may be ' if arrival == 'attach' else ''}inlined into generated code)"
    middle = only(n for n, line in enumerate(lines) if "Deeper.Middle(int)" in line)
    assert lines[middle].split()[0] == "3" and lines[middle].endswith(label)
    assert lines[middle + 1].strip() == "Probe instead: Deeper.Inner"
    assert only(line for line in lines if line.endswith("Deeper.Inner(int)")).split()[0] == "23"
    assert only(line for line in lines if line.strip().startswith(label))


@pytest.mark.full
def test_the_page_says_the_same():
    with staged(dotnet.runtime(10), "ProbeCopies") as stage:
        stage.act("Compile")
        with probes.probing(stage, "Called.Small", "Plain.Outer") as probing:
            stage.act("CallCompiled", CALLS)
            stage.act("CallPlain", CALLS)
            probing.end()

    with chromium() as browser, browser.showing(page_of(probing)):
        outer, small = browser.texts("#probes tbody tr")
        assert "could hold an inlined copy" in browser.text("#probes")
    assert "applied" in outer and "inlined" not in outer
    assert "no call counted" in small and "Probe instead: Deeper.Inner" in small


@pytest.mark.mostly_on(10)
def test_an_async_method_is_counted_though_its_stub_is_inlined(runtime):
    with staged(runtime, "ProbeCopies") as stage:
        stage.act("Compile")
        with probes.probing(stage, "Called.Async*", "--count") as probing:
            stage.act("CallCompiled", CALLS)
            calls = field(by_method(probing.end()), "calls")

    assert calls == {"Called.Async": CALLS, "Called.AsyncAtOnce": CALLS}


@pytest.mark.full
def test_nothing_of_a_debug_build_is_inlined(runtime):
    with staged(runtime, "ProbeCopies", debug=True) as stage:
        stage.act("Compile")
        with probes.probing(stage, "Called.*", "Deeper.*") as probing:
            stage.act("CallCompiled", CALLS)
            rows = probing.end()["probes"]

    assert {(row["calls"], row["counts_all_calls"]) for row in rows} == {(CALLS, True)}


@pytest.mark.mostly_on(10)
def test_a_running_loop_has_inlined_it(runtime):
    with staged(runtime, "ProbeCopies") as stage:
        stage.act("StartLoop", False)
        stage.act("Turn", 1)
        stage.act("Brief", 1)
        with probes.probing(stage, "Looped.*", "Called.Small") as probing:
            stage.act("Turn", CALLS)
            stage.act("Brief", CALLS)
            rows = by_method(probing.end())

    step, briefly = rows["Looped.Step"], rows["Looped.Briefly"]
    assert (step["calls"], step["gaps"], step["instead"]) == (0, ["running-loop"], ["Deeper.Inner"])
    assert "a loop that was already running" in step["reason"]
    assert (briefly["calls"], briefly["notes"]) == (CALLS, [])
    assert rows["Called.Small"]["counts_all_calls"], "this process has generated no code"


@pytest.mark.mostly_on(10)
def test_a_loop_over_an_array_leaves_a_doubt(runtime):
    with staged(runtime, "ProbeCopies") as stage:
        stage.act("StartLoop", True)
        stage.act("Turn", 1)
        with probes.probing(stage, "Looped.Item") as probing:
            stage.act("Turn", CALLS)
            row = only(probing.end()["probes"])

    assert (row["calls"], row["counts_all_calls"], row["gaps"]) == (0, False, [])
    assert row["reason"].startswith("no call was counted")


@each_arrival
@pytest.mark.full
def test_an_emitted_type_that_inlined_it_is_counted(runtime, arrival):
    with staged(runtime, "ProbeCopies", arrival, OPTIMISED) as stage:
        stage.act("Emit")
        sum_before = stage.act("CallEmitted", CALLS)
        with probes.probing(stage, "Proxied.Target") as probing:
            assert stage.act("CallEmitted", CALLS) == sum_before
            row = only(probing.end()["probes"])

    assert (row["calls"], row["notes"]) == (CALLS, [])
    compiled = cli.jitledger("methods", probing.path).stdout
    assert "Proxy.Call" in compiled, "the runtime recompiles such an inliner"


def probe_web(stage, arrival):
    stage.act("Start")
    answers = stage.act("Send", CALLS)
    with probes.probing(stage, "Web.*") as probing:
        assert stage.act("Send", CALLS) == answers
        rows = by_method(probing.end())
    for name, calls in WEB_CALLS.items():
        row = rows[name]
        if name in WEB_INLINED:
            assert (row["calls"], row["gaps"]) == (0, [generated_gap(arrival)]), name
            assert row["instead"] == WEB_INLINED[name] and "generated code" in row["reason"]
        else:
            assert (row["calls"], row["notes"]) == (calls, []), name


@each_arrival
@pytest.mark.mostly_on(10)
def test_controllers_and_minimal_apis(runtime, arrival):
    with staged(runtime, "ProbeWeb", arrival) as stage:
        probe_web(stage, arrival)


@pytest.mark.full
def test_runtime_async_controllers_and_minimal_apis():
    dll = probes.runtime_async_program("ProbeWeb")
    with probes.staged(dotnet.runtime(11), dll) as stage:
        probe_web(stage, "attach")


@pytest.mark.full
def test_controllers_and_minimal_apis_from_the_start(runtime):
    dll, acts = probes.program("ProbeWeb"), ["Start", act("Send", CALLS)]
    rows = by_method(probes.record(runtime, dll, acts, ["Web.*"]).report())

    for name, calls in WEB_CALLS.items():
        assert (rows[name]["calls"], rows[name]["counts_all_calls"]) == (calls, True), name
