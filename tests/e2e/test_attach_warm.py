"""A process whose hot paths were optimised before the attach still gives true creators."""

import contextlib

import pytest

from support import cli, dotnet, probes, service
from support.cli import jitledger, json_lines
from support.process import read_line, start, wait_until
from support.service import attached

MISSED = "were not seen being made"


def line(mark):
    return dotnet.line_marked("Warm", mark)


@contextlib.contextmanager
def warm(runtime, mode):
    with service.short_tmpdir() as tmpdir:
        env = runtime.env | {"TMPDIR": tmpdir}
        with start(runtime.command("Warm", [mode]), env) as process:
            assert read_line(process.stdout) == "warm"
            yield process


def judge(pid):
    """Records until each site has made enough for a verdict."""
    with attached(pid, "--gc", "--json") as attachment:
        wait_until(
            lambda: min((s["compilations"] for s in own_sites(attachment)), default=0) >= 80,
            "80 methods from each site",
        )
        return attachment.interrupt()


def own_sites(attachment):
    sites = attachment.report()["sites"]
    return [site for site in sites if site["site"] and site["compilations"] > 5]


def first_uses(attachment):
    rows = attachment.methods("--kind", "dynamic")
    return [row["creator_is_first_use"] for row in rows if row["origin"] == "program"]


@pytest.mark.mostly_on(10)
def test_creators_on_every_attach_and_after_a_probe(runtime):
    right = {("leak", "Warm.Leak", line("leaks")), ("churn", "Warm.Churn", line("churns"))}
    with warm(runtime, "calls") as process:
        first = judge(process.pid)
        with attached(process.pid, "--quiet") as keeper:
            # The end of a probe must not bring back the code that the hooks have replaced.
            jitledger("probe", process.pid, "Warm.*", "--duration", "200ms")
            second = judge(process.pid)
            keeper.interrupt()
    for attachment in (first, second):
        assert service.verdicts(attachment.printed_report()) == right
        # One method may be between its construction and its compilation as the hooks come.
        assert sum(first_uses(attachment)) <= 1


@pytest.mark.mostly_on(10)
def test_a_loop_that_was_replaced_on_the_stack(runtime):
    with warm(runtime, "table") as process:
        report = judge(process.pid).printed_report()
    assert cli.only(service.verdicts(report)) in (
        ("churn", "Warm.ChurnInline", line("churns inline")),
        ("churn", "Warm.Table", line("churns in the loop")),
    )


@pytest.mark.mostly_on(10)
def test_a_running_loop_with_its_own_copy_of_the_constructor(runtime):
    with warm(runtime, "loop") as process:
        attachment = judge(process.pid)
    report = attachment.printed_report()
    # Whether the constructor was inlined is the JIT's choice; .NET 10 is known to make it.
    is_missed = all(first_uses(attachment))
    assert is_missed or runtime.major != 10
    mark = "first uses" if is_missed else "makes"
    assert service.verdicts(report) == {("leak", "Warm.Loop", line(mark))}
    if is_missed:
        assert [MISSED in text for text in report["warnings"]] == [True]
        assert "first used" in jitledger("report", attachment.path).stdout


@pytest.mark.mostly_on(10)
def test_attach_top_and_probe_on_a_warm_service(runtime):
    with service.running_warm(runtime) as target:
        with probes.probing(target, "Shop.Total", "Rules.Leak") as probing:
            target.get("/order/1", 30)
            target.get("/leak", 7)
            calls = probes.field(probes.by_method(probing.end()), "calls")
        assert calls == {"Shop.Total": 30, "Rules.Leak": 7}

        with target.load() as load:
            with attached(target.pid, "--gc", "--json") as attachment:
                load.wait_for(120)
                attachment.interrupt()
            top = jitledger("top", target.pid, "--json", "--duration", "1s")
    assert service.verdicts(attachment.printed_report()) == service.right_verdicts()
    seen = {site["site"]["line"] for site in json_lines(top.stdout)[-1]["sites"] if site["site"]}
    assert seen >= {service.line_of("Leak"), service.line_of("Churn")}


@pytest.mark.parametrize("rounds", [3, pytest.param(60, marks=pytest.mark.full)])
@pytest.mark.mostly_on(8)
def test_hooking_the_inliners_while_the_jit_is_busy(runtime, rounds):
    """Each attach has the inliners recompiled, and the runtime then optimises them anew."""
    for _ in range(rounds // 3):
        with service.running(runtime) as target, target.load(threads=4, pause=0) as load:
            for _ in range(3):
                with attached(target.pid, "--earlier", "none", "--json") as attachment:
                    load.wait_for(40)
                    attachment.interrupt()
                assert attachment.printed_report()["rejit_errors"] == []
