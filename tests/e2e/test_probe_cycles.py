"""Probing and reverting, while other threads call and inline the target, harms nothing.

Done without care, this crashes or hangs .NET 8.
"""

import pytest

from support import control, dotnet, probes, service


def run_cycles(runtime, cycles):
    with probes.staged(runtime) as stage, service.attached(stage.pid) as attachment:
        stage.act("StartRace")
        with control.Client(control.socket_path(stage.tmpdir)) as client:
            client.hello()
            assert client.ask(control.START).is_joined
            for cycle in range(cycles):
                only_lists, only_counts = 0, cycle % 2
                assert client.ask(
                    control.PROBE, b"ProbeTargets!Hot.Callee", only_lists, only_counts
                ).set
                assert stage.act("CallOnce", cycle) == str(2 * cycle + 1)
                assert client.ask(control.UNPROBE) == control.Done()
        wrong, lambdas = map(int, stage.act("StopRace").split())
        attachment.interrupt()

    assert wrong == 0 and lambdas > cycles // 10
    # Each cycle's probe has seen at least the call that was made for it.
    assert [row["state"] for row in attachment.report()["probes"]] == ["applied"] * cycles


def test_a_few_cycles(runtime):
    run_cycles(runtime, 100)


@pytest.mark.full
@pytest.mark.parametrize("major, attempt", [*((8, n) for n in range(20)), (9, 0), (10, 0)])
def test_2000_cycles(major, attempt):
    run_cycles(dotnet.runtime(major), 2000)
