"""`--heap` names what holds a leak and weighs it, and never harms the process."""

import os
import re
import signal
import time

import pytest

from support import cli, service
from support.cases import case_of, expect, place_of
from support.process import finish, read_line, wait_until

LEAK, CHURN = (place_of(f"// site: {name}", "HeldBytes") for name in ("leak", "churn"))
COLLECTORS = {"workstation": {}, "server": {"DOTNET_gcServer": "1"}}
HOLDERS = {
    "dictionary": ("static Shop.Search.Cache", ["Dictionary._entries", "Func"]),
    "linked": (
        "static Shop.Bare.Rules",
        ["LinkedList.head", "LinkedListNode.item", "Rule.Filter", "Func"],
    ),
    # The static fields of a generic type cannot be named.
    "generic": (
        "System.Collections.Concurrent.ConcurrentDictionary<int, Shop.Rule>",
        ["ConcurrentDictionary._tables", "Tables._buckets", "Node._value", "Rule.Filter", "Func"],
    ),
}

mostly_on_10 = pytest.mark.mostly_on(10)


def holding(runtime, holder="dictionary", leaked=0, others=0, seconds=120, env=None):
    return service.running_program(runtime, "HeldBytes", [holder, leaked, others, seconds], env)


def attach(process, *options, seconds=1):
    with service.attached(process.pid, "--duration", f"{seconds}s", *options) as attachment:
        return case_of(attachment.finish())


def check_against_the_fall_of_the_heap(finding, held, output, holder):
    """The oracle is GC.GetTotalMemory, before and after the program clears its cache."""
    filters, fall = map(int, re.search(r"filters=(\d+) fall=(\d+)", output).groups())
    assert (finding["held_by"]["root"], finding["held_by"]["path"]) == HOLDERS[holder]
    assert finding["held_by"]["retained_bytes"] / held == pytest.approx(fall / filters, rel=0.03)
    assert not finding["memory_is_estimate"]


def walked_count(finding):
    reachable = re.search(r"([\d,]+) of them reachable", finding["evidence"])
    return (int(reachable[1].replace(",", "")) if reachable else finding["live"]) + finding[
        "earlier"
    ]


@pytest.mark.parametrize("collector", COLLECTORS)
@pytest.mark.mostly_on(10)
def test_from_the_launch(runtime, collector):
    arguments = ["dictionary", 0, 20_000, 2.3]
    env = COLLECTORS[collector]
    case = case_of(cli.record(runtime, "HeldBytes", arguments, ["--heap"], env, input="keep\n"))
    assert case.verdicts() == {LEAK: "leak", CHURN: "churn"}
    leak = case.summary["findings"][0]
    # The cache is cleared in a run of its own, since a walk might come after that.
    cleared = runtime.run("HeldBytes", ["dictionary", leak["count"], 0, 0], env, input="\n")
    check_against_the_fall_of_the_heap(leak, walked_count(leak), cleared.stdout, "dictionary")
    assert case.finding(CHURN)["held_by"] is None
    assert re.search(
        r"LEAK .*ToFilter .* holds [\d.]+ MB.*\n"
        r" +held by static Shop.Search.Cache > Dictionary._entries > Func\n",
        case.text(),
    )
    assert case.stderr.index("which pauses it for") < case.stderr.index("LEAK")
    assert case.summary["warnings"] == []


@pytest.mark.parametrize(
    "holder, collector",
    [
        ("dictionary", "server"),
        ("linked", "workstation"),
        pytest.param("generic", "workstation", marks=pytest.mark.full),
    ],
)
@pytest.mark.mostly_on(10)
def test_after_an_attach(runtime, holder, collector):
    with holding(runtime, holder, 2000, 20_000, 3, COLLECTORS[collector]) as process:
        case = attach(process, "--heap")
        output = finish(process, "\n").stdout
    assert case.verdicts() == {LEAK: "leak", CHURN: "churn"}
    leak = case.finding(LEAK)
    assert leak["earlier"] >= 2000
    check_against_the_fall_of_the_heap(leak, walked_count(leak), output, holder)
    assert "2 forced collections paused" in case.text()


def test_earlier_methods_have_their_il(runtime):
    with holding(runtime, leaked=100) as process:
        case = attach(process, "--heap", "--earlier", "none", seconds=0.3)
    new = case.made_at(LEAK)[0]
    alike = [
        row
        for row in case.rows
        if row["origin"] == "earlier" and row["il_bytes"] == new["il_bytes"]
    ]
    assert len(alike) >= 100
    expect(alike[0], signature=new["signature"], code_bytes=new["code_bytes"])
    opcodes = [[each["op"] for each in case.show(row["id"])["il"]] for row in (alike[0], new)]
    assert opcodes[0] == opcodes[1] != []


@mostly_on_10
def test_a_leak_that_has_stopped_is_found_without_its_site(runtime):
    with holding(runtime, leaked=2000, seconds=0) as process:
        case = attach(process, "--heap", seconds=0.2)
    leak = cli.only(case.findings("leak"))
    expect(leak, site=None, earlier=2000)
    assert leak["held_by"]["root"] == "static Shop.Search.Cache"


@mostly_on_10
def test_nothing_of_the_objects_is_stored(runtime):
    with holding(runtime, leaked=100, others=1000, seconds=0) as process:
        case = attach(process, "--heap", seconds=0.2)
    stored = b"".join(path.read_bytes() for path in case.path.rglob("*") if path.is_file())
    assert b"Shop.Search.Cache" in stored
    for text in "customer 1", "filter 1", "a secret":
        assert text.encode() not in stored and text.encode("utf-16-le") not in stored


@mostly_on_10
def test_a_large_heap_is_refused_unless_the_user_insists(runtime):
    with holding(runtime, leaked=500, others=200_000) as process:
        refused = attach(process, "--heap-limit", "2M")
        warning = cli.only(text for text in refused.summary["warnings"] if "not walked" in text)
        insisted = attach(process, *re.search(r"give (--heap-limit \w+)", warning)[1].split())
    expect(refused.finding(LEAK), kind="leak", held_by=None)
    assert insisted.finding(LEAK)["held_by"]["root"] == "static Shop.Search.Cache"


@mostly_on_10
@pytest.mark.parametrize("ending", [signal.SIGSTOP, signal.SIGKILL], ids=lambda number: number.name)
def test_the_program_goes_on_when_the_reader_stalls_or_dies(runtime, ending):
    with holding(runtime, others=4_000_000, seconds=0) as process:
        with service.attached(process.pid, "--heap", "--duration", "0.1s") as attachment:
            assert "which pauses it for" in read_line(attachment.process.stderr)
            time.sleep(0.03)  # it answers the agent just after that line
            os.kill(attachment.process.pid, ending)
            time.sleep(0.3)
            assert "filters=0" in finish(process, "\n", timeout=30).stdout
            assert process.returncode == 0
            assert not list(attachment.path.glob("*/heap"))


@mostly_on_10
def test_a_damaged_heap_file_leaves_the_verdict_to_collections(runtime):
    case = cli.record(runtime, "HeldBytes", ["dictionary", 0, 0, 1.2], ["--heap"], input="\n")
    file = cli.only(case.path.glob("*/heap"))
    os.truncate(file, file.stat().st_size - 1)
    assert [finding["held_by"] for finding in case.report()["findings"] if finding["held_by"]] == []


@mostly_on_10
def test_a_program_that_ends_before_the_first_walk_is_said_to(runtime):
    assert "no heap was walked" in cli.record(runtime, "Hello", options=["--heap"]).stderr


@pytest.mark.parametrize("rounds", [4, pytest.param(40, marks=pytest.mark.full)])
@pytest.mark.parametrize("collector", COLLECTORS)
def test_walks_are_safe_while_contexts_unload_and_collections_run(runtime, collector, rounds):
    with service.running_program(runtime, "Unloading", env=COLLECTORS[collector]) as process:
        for _ in range(rounds):
            with service.attached(process.pid, "--heap", "--duration", "50ms", "-q") as attachment:
                wait_until(
                    lambda: list(attachment.path.glob("*/heap"))
                    or attachment.process.poll() is not None,
                    "a walk",
                )
                attachment.process.send_signal(signal.SIGINT)
                attachment.finish(expect=None)
            assert list(attachment.path.glob("*/heap")), attachment.stderr
        assert "unloaded=" in finish(process, "\n").stdout
        assert process.returncode == 0
