"""`export --format perfmap`, as Linux perf reads it, and against the runtime's own map."""

import re
from pathlib import Path

from support import cli, dotnet, profiles
from support.cli import only
from support.oracle import NO_BACKGROUND_JIT, Oracle
from support.process import expect_exit, run
from support.profiles import export, site_name

SPINS = 300_000_000


def symbols_of(text):
    """{(address, size): name}. The ranges must ascend without overlapping."""
    symbols, end = {}, 0
    for line in text.split("\n")[:-1]:
        address, size, name = line.split(" ", 2)
        assert int(address, 16) >= end
        end = int(address, 16) + int(size, 16)
        symbols[int(address, 16), int(size, 16)] = name
    return symbols


def test_perf_shows_sites_where_it_showed_lambda_method(tmp_path):
    runtime, oracle, data = dotnet.runtime(10), Oracle(), tmp_path / "perf.data"
    env = runtime.env | oracle.env | {"DOTNET_EnableWriteXorExecute": "0"}
    recording = cli.Recording(tmp_path / "recording")
    program = runtime.command(profiles.profiled_program(), [SPINS])
    perf = ["perf", "record", "-e", "cpu-clock:u", "--no-buildid", "--no-bpf-event", "-o", data]
    expect_exit(run([*perf, "--", cli.JITLEDGER, "run", "-o", recording.path, "--", *program], env))

    def shown():
        options = ["--stdio", "--sort", "symbol", "--percent-limit", "1"]
        text = expect_exit(run(["perf", "report", "-i", data, *options])).stdout
        return set(re.findall(r"%  \[\.\] (.*?)[ -]*$", text, re.M))

    where = Path(f"/tmp/perf-{oracle.pid}.map")  # perf looks nowhere else
    try:
        where.write_bytes((oracle.folder / where.name).read_bytes())
        assert len([name for name in shown() if "lambda_method" in name]) == 2
        cli.jitledger("export", recording.path, "--format", "perfmap", "-o", where)
        assert shown() >= {
            site_name("spinner", "Profiled.Spinner"),
            site_name("awkward", profiles.AWKWARD_SITE),
        }
    finally:
        where.unlink(missing_ok=True)


def test_addresses_and_sizes_are_the_runtimes(runtime):
    oracle = Oracle()
    recording = cli.record(runtime, "Leak", [100], env=oracle.env | NO_BACKGROUND_JIT)
    result = cli.jitledger("export", recording.path, "--format", "perfmap")
    symbols = symbols_of(result.stdout)
    assert result.stderr == ""
    assert symbols.keys() == {entry.code for entry in oracle.entries()}
    lambdas = [symbols[entry.code] for entry in oracle.entries() if "lambda_method" in entry.text]
    assert lambdas.count("OrderFilter.Matches (Leak.cs:22)") == 100
    assert lambdas.count("PriceRules.Get (Leak.cs:37)") == 20
    own = only(entry for entry in oracle.entries() if "OrderFilter::Matches(" in entry.text)
    assert symbols[own.code] == "OrderFilter.Matches"


def latest_owners(codes):
    owners = []
    for address, size in codes:
        owners = [(a, s) for a, s in owners if a + s <= address or a >= address + size]
        owners.append((address, size))
    return set(owners)


def test_a_reused_address_goes_to_its_latest_owner():
    oracle = Oracle()
    env = oracle.env | NO_BACKGROUND_JIT
    recording = cli.record(dotnet.runtime(10), "LongRun", [2500], env=env)
    codes = [entry.code for entry in oracle.entries()]
    result = cli.jitledger("export", recording.path, "--format", "perfmap")
    assert symbols_of(result.stdout).keys() == latest_owners(codes)
    replaced = len(codes) - len(latest_owners(codes))
    assert replaced > 1 and f"leaves out {replaced} freed methods" in result.stderr
    assert "--until" in result.stderr

    rows = [row for row in recording.methods() if row["address"]]
    until_us = rows[-500]["start_ns"] // 1000
    count = sum(row["start_ns"] < until_us * 1000 for row in rows)
    earlier = symbols_of(export(recording, "perfmap", "--until", f"{until_us}us").read_text())
    assert earlier.keys() == latest_owners(codes[:count])


def test_several_processes_need_a_pid(tmp_path):
    case = profiles.two_processes()
    first, second = (process["pid"] for process in case.summary["processes"])
    words = ["export", case.path, "--format", "perfmap", "-o", tmp_path / "map"]
    assert f"--pid one of: {first}, {second}." in cli.jitledger(*words, expect=2).stderr
    assert list(tmp_path.iterdir()) == []
    names = symbols_of(export(case, "perfmap", "--pid", second).read_text()).values()
    assert list(names).count("OrderFilter.Matches (Leak.cs:22)") == 40
