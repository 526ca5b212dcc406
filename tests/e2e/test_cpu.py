"""`--cpu` charges samples to the code that ran. The oracle is the program's own thread clocks."""

import os
import re
import shutil
import signal

import pytest

from support import cli, dotnet, profiles, service, targets
from support.cases import case_of, place, place_of, shared
from support.cli import only
from support.process import expect_exit, finish, run, wait_until

MS = 1_000_000


def line(mark):
    return place_of(f"; // {mark}", "Busy")


@shared
def busy(runtime, scenario, milliseconds=800):
    return cli.record(runtime, "Busy", [scenario, milliseconds], ["--cpu"])


def check_shares(clocks, sampled):
    """Each part's share of the whole is within 10% of what the program measured."""
    for name, ns in sampled.items():
        share = clocks[name] / sum(clocks[each] for each in sampled)
        assert ns / sum(sampled.values()) == pytest.approx(share, rel=0.1), (clocks, sampled)


def times_by_site(case):
    return {
        "heavy": case.site(line("heavy"))["cpu_ns"],
        "light": case.site(line("light"))["cpu_ns"],
        "calling": case.site(line("calling"))["cpu_with_callees_ns"],
    }


def test_sites_get_their_shares_also_on_a_later_thread(runtime):
    case = busy(runtime, "shares")
    check_shares(case.facts(), times_by_site(case))
    assert case.site(line("calling"))["cpu_ns"] < 10 * MS
    assert case.summary["cpu"]["lost_samples"] == 0
    names = [method["name"] for method in case.summary["cpu"]["methods"]]
    assert names[0] == "[code of Busy.Shares]" and {"Busy.Plain", "[libcoreclr.so]"} <= set(names)
    assert re.search(r"Busy.Shares  Busy.cs:%d .* leave" % line("heavy")[1], case.stderr)


@pytest.mark.mostly_on(10)
def test_an_address_that_is_reused_is_charged_to_its_owner_at_the_time(runtime):
    case = busy(runtime, "reuse")
    first, second = ({row["address"] for row in case.made_at(line(n))} for n in ("first", "second"))
    assert first & second
    check_shares(case.facts(), {name: case.site(line(name))["cpu_ns"] for name in case.facts()})


def test_each_site_is_told_to_cache_to_interpret_or_to_leave_it():
    case = busy(dotnet.runtime(10), "advice", 200)
    expected = {"repeated": "cache", "distinct": "interpret", "worthwhile": "leave"}
    assert {mark: case.site(line(mark))["cpu_advice"] for mark in expected} == expected
    assert "preferInterpretation" in case.text()


@pytest.mark.mostly_on(8)
def test_an_attach_samples_old_and_new_threads(runtime):
    with service.running_program(runtime, "Busy", ["shares", 800, "wait"]) as process:
        with service.attached(process.pid, "--cpu") as attachment:
            wait_until(lambda: list(attachment.path.glob("*/cpu")), "the sampling")
            result = finish(process, "\n")
            case = case_of(attachment.finish())
    earlier = only(site for site in case.summary["sites"] if site["site"] is None)
    clocks = {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", result.stdout)}
    check_shares(clocks, times_by_site(case) | {"earlier": earlier["cpu_ns"]})


def test_a_library_that_was_deleted_keeps_its_name():
    # An attach deletes its copy of the agent, which works for each of these compilations.
    with service.running(dotnet.runtime(10)) as target, target.load(pause=0):
        with service.attached(target.pid, "--cpu", "--duration", "2s") as attachment:
            names = [each["name"] for each in attachment.finish().report()["cpu"]["methods"]]
    assert "[libjitledger-agent.so]" in names


def test_the_selected_time_counts_also_for_code_that_is_older():
    case = busy(dotnet.runtime(10), "shares")
    made_ns = only(case.made_at(line("heavy")))["start_ns"]
    middle = f"{made_ns + 200 * MS}ns"

    def heavy(*options):
        sites = case.report(*options)["sites"]
        return only(site["cpu_ns"] for site in sites if place(site["site"]) == line("heavy"))

    assert 0 < heavy("--until", middle) == heavy() - heavy("--since", middle) <= 201 * MS


def test_folded_stacks_and_pprof_name_generated_code_by_its_line(tmp_path):
    case = busy(dotnet.runtime(10), "shares")
    folded = cli.jitledger("export", case.path, "--format", "folded", "--weight", "cpu").stdout
    stacks = [text.rpartition(" ") for text in folded.splitlines()]
    heavy = f";[code of Busy.Shares] (Busy.cs:{line('heavy')[1]})"
    assert "lambda_method" not in folded
    assert sum(int(ns) for _, _, ns in stacks) == case.summary["cpu"]["cpu_ns"]
    assert sum(int(ns) for stack, _, ns in stacks if stack.endswith(heavy)) == (
        case.site(line("heavy"))["cpu_ns"]
    )
    assert any(";Busy.Main;Busy.Shares;" in stack for stack, _, _ in stacks)

    cli.jitledger("export", case.path, "--format", "pprof", "-o", tmp_path / "cpu.pb.gz")
    words = ["go", "tool", "pprof", "-top", "-lines", "-unit=ns", tmp_path / "cpu.pb.gz"]
    top = expect_exit(run(words, {"HOME": tmp_path})).stdout
    assert "Type: cpu" in top
    assert re.search(
        rf"^ *{case.site(line('heavy'))['cpu_ns']}ns .*Busy.cs:{line('heavy')[1]}$", top, re.M
    )


def test_without_the_option_cpu_time_is_unknown():
    case = profiles.leak()
    assert case.summary["cpu"] is None and {site["cpu_ns"] for site in case.summary["sites"]} == {
        None
    }
    result = cli.jitledger("export", case.path, "--format", "folded", "--weight", "cpu", expect=2)
    assert "--cpu" in result.stderr


def test_each_child_gets_its_own_samples():
    runtime = dotnet.runtime(10)
    script = ["sh", "-c", '"$@" 100 && "$@" 300', "sh", *runtime.command("Busy", ["shares"])]
    sites = cli.record_command(script, ["--cpu"], runtime.env).report()["sites"]
    first, second = sorted(
        (s["pid"], s["cpu_ns"]) for s in sites if place(s["site"]) == line("heavy")
    )
    assert 0 < 2 * min(first[1], second[1]) < max(first[1], second[1])


@pytest.mark.full
def test_lost_samples_are_counted():
    runtime = dotnet.runtime(10)
    command = runtime.command("Busy", ["shares", 600_000])
    with cli.recording(command, ["--cpu"], runtime.env) as made:
        wait_until(lambda: list(made.path.glob("*/cpu")), "the sampling")
        program = made.report()["processes"][0]["pid"]

        def ticks():
            return int(open(f"/proc/{program}/stat").read().rpartition(")")[2].split()[11])

        made.process.send_signal(signal.SIGSTOP)
        # Each processor's ring holds under three seconds of such stacks.
        enough = ticks() + 100 * (3 * len(os.sched_getaffinity(program)) + 1)
        wait_until(lambda: ticks() > enough, "the rings to fill")
        made.process.send_signal(signal.SIGCONT)
        wait_until(lambda: made.report()["cpu"]["lost_samples"], "the loss")
        os.kill(program, signal.SIGKILL)
        made.finish(expect=137)
    assert "CPU samples were lost" in made.stderr


@pytest.mark.full
def test_a_small_cap_keeps_fewer_samples_and_the_same_shares():
    case = case_of(
        cli.record(dotnet.runtime(10), "Busy", ["shares", 6000], ["--cpu", "--max-size", "1M"])
    )
    assert case.summary["cpu"]["interval_ns"] > MS
    check_shares(case.facts(), times_by_site(case))


def test_damaged_samples_give_what_is_whole(tmp_path):
    copy = cli.Recording(
        shutil.copytree(busy(dotnet.runtime(10), "shares").path, tmp_path / "copy")
    )
    file = only(copy.path.glob("*/cpu"))
    whole = copy.report()["cpu"]
    file.write_bytes(file.read_bytes() + b"damage" * 100 + file.read_bytes()[12:])
    report = copy.report()
    assert report["cpu"] == whole and "damaged" in only(report["warnings"])


@pytest.mark.parametrize("paranoia, words", [(3, "perf_event_paranoid is 3"), (2, "SELinux")])
def test_where_sampling_is_forbidden_the_rest_is_recorded(tmp_path, paranoia, words):
    """strace makes the call fail, and the setting is replaced in a private mount namespace."""
    runtime, setting = dotnet.runtime(10), tmp_path / "setting"
    setting.write_text(f"{paranoia}\n")
    private = targets.unshared(f"mount --bind {setting} /proc/sys/kernel/perf_event_paranoid")
    strace = ["strace", "-o", "/dev/null", "-e", "inject=perf_event_open:error=EACCES"]
    recorder = [cli.JITLEDGER, "run", "--cpu", "-o", tmp_path / "rec", "--"]
    command = [*strace, *recorder, *runtime.command("Busy", ["shares", 10])]
    result = expect_exit(run([*private, *command], runtime.env))
    assert words in " ".join(result.stderr.split()) and "heavy=" in result.stdout
    case = case_of(cli.Recording(tmp_path / "rec"))
    assert case.summary["cpu"] is None and case.site(line("heavy"))["compilations"] == 1
