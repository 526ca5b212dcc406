"""A write or a worker that hangs does not take the whole program with it."""

import pytest

from support import cli, hazards, oracle, steps
from support.service import attached
from support.stalls import STALLS, stalled


@pytest.mark.mostly_on(10)
def test_collections_and_frees_go_on_while_a_write_hangs(runtime, tmp_path):
    flag = tmp_path / "stall"
    env = runtime.env | STALLS | oracle.NO_BACKGROUND_JIT | {"STALL_WRITES": flag}
    with cli.recording(runtime.command("Stalled"), ["--quiet"], env) as recording:
        steps.take(recording, "prepare")
        steps.take(recording, "nothing")
        with stalled(flag) as wait_until_held:
            steps.take(recording, "compile")
            wait_until_held()
            collections = steps.take(recording, "collect")
        recording.finish()

    report = recording.report()
    assert (sum(report["collections"].values()), report["totals"]["lost"]) == (collections, 0)
    rows = recording.methods("--kind", "dynamic")
    assert [row["freed_ns"] is not None for row in cli.named(rows, "dropped")] == [True] * 3000
    assert [row["status"] for row in cli.named(rows, "broken")] == ["failed"] * 2


@pytest.mark.mostly_on(10)
def test_the_program_does_not_wait_for_a_worker_that_hangs_but_an_unload_does(runtime, tmp_path):
    flag = tmp_path / "stall"
    with hazards.running(runtime, env=STALLS | {"STALL_WORKER": flag}) as target:
        with attached(target.pid, "--json") as attachment:
            with stalled(flag) as wait_until_held:
                assert target.answers("leak")
                wait_until_held()
                assert target.answers("load")
                # The worker has a frame in hand, which an unload could free.
                target.tell("unload")
                assert not target.has_answered(1.5)
            assert target.has_answered()
            attachment.interrupt()

    rows = attachment.methods("--name", "lambda_method*")
    assert [(row["creator"]["method"], row["creator_is_first_use"]) for row in rows] == [
        ("Hazards.Leak", True)
    ] * 120
    assert "worker thread in time" in " ".join(attachment.printed_report()["warnings"])
