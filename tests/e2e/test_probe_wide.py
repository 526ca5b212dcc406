"""Thousands of probes come and go in batches, while a service goes on answering."""

import contextlib
import re
from pathlib import Path

import pytest

from support import cli, probes
from support.oracle import Oracle
from support.process import read_line, start, wait_until

# With so many, the runtime needs seconds for the generic methods among the matches.
INSTANTIATIONS = 1500
WORDS = ("System.Collections.*", "System.Threading.*", "--limit", 20_000)

pytestmark = pytest.mark.full


@contextlib.contextmanager
def busy(runtime, env=None, instantiations=INSTANTIATIONS):
    with probes.staged(runtime, probes.program("ProbeBusy"), env) as stage:
        stage.act("Start", instantiations)
        wait_until(lambda: requests_of(stage) > 100, "the first requests")
        yield stage
        requests_of(stage)


def requests_of(stage):
    requests, wrong = map(int, stage.act("Figures").split()[:2])
    assert wrong == 0
    return requests


def is_removing(stage):
    """The agent has a client's recording open, or is still reverting methods."""
    names = []
    for file in Path(f"/proc/{stage.pid}/task").glob("*/comm"):
        with contextlib.suppress(OSError):  # the thread has ended
            names.append(file.read_text().strip())
    return "jitledger-sweep" in names or any(stage.tmpdir.glob("jitledger-*/*/"))


def test_progress_is_shown(runtime):
    with busy(runtime) as stage:
        probing = probes.probe(stage, *WORDS, "--duration", "1s", "--json")

    lines = re.findall(r"^placing probes: (\d+) of (\d+)$", probing.stderr.replace(",", ""), re.M)
    done = [int(count) for count, _ in lines]
    assert done and done == sorted(done) and done[-1] < int(lines[-1][1]) > 4000
    result = probing.printed()
    assert sum(row["state"] == "applied" for row in result["probes"]) > 100
    assert result["rejit_errors"] == []


@pytest.mark.mostly_on(10)
def test_probes_for_which_no_time_is_left_are_refused(runtime):
    with busy(runtime, instantiations=4 * INSTANTIATIONS) as stage:
        rows = probes.probe(stage, *WORDS, "--duration", "1s", "--json").printed()["probes"]
        late = [row for row in rows if "used up the time" in (row["reason"] or "")]
        # Whether any is late depends on the machine. What is said of each row does not.
        assert all((row["state"], row["calls"]) == ("refused", None) for row in late)
        placed = [row["method"] for row in rows if row["state"] in ("applied", "pending")]
        is_any_plain_late = any("<" not in row["method"] for row in late)
        assert not (is_any_plain_late and "System.Collections.Generic.List<T>.Add" in placed)
        with probes.probing(stage, "System.Collections.Generic.List<T>.Add") as probing:
            served = requests_of(stage)
            wait_until(lambda: requests_of(stage) > served + 2, "more requests")
            assert probing.end()["probes"][0]["calls"] > 0


def test_every_method_gets_its_code_back_when_the_client_is_killed(runtime):
    oracle = Oracle()
    with busy(runtime, oracle.env) as stage:
        path = cli.scratch() / "recording"
        with start([cli.JITLEDGER, "probe", stage.pid, *WORDS, "-o", path]) as process:
            assert read_line(process.stderr).startswith("placing")
            assert is_removing(stage)
            process.kill()
        wait_until(lambda: not is_removing(stage), "the removal", timeout=300)
        served = requests_of(stage)
        wait_until(lambda: requests_of(stage) > served, "another request")
        assert stage.act("Idle") == "8"

    compiled = [entry.text for entry in oracle.entries()]
    assert any("Acts::Idle(" in text for text in compiled)
    assert not any("BitArray::Clone(" in text for text in compiled)
