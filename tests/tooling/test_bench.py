"""The benchmark's arithmetic and its guards. Nothing here depends on how long a run takes."""

import pytest

from bench.harness import Launch
from bench.markdown import describe_results
from bench.measure import Samples, measure
from bench.modes import AGENT, EVENTPIPE, PERF_MAP, RUN, UNTRACED, InvalidRun, Mode
from bench.probe_cost import cost_of
from bench.ratio import Ratio, paired_ratio
from bench.scenarios import Scenario, Target


def shell(script):
    return Launch(["/bin/sh", "-c", script], {})


def test_pairing_cancels_drift_and_the_median_ignores_an_outlier():
    reference = [2.0**power for power in range(15)]
    times = [time * 1.5 for time in reference]
    times[3] *= 100
    assert paired_ratio(times, reference) == Ratio(1.5, 1.5, 1.5)


def test_the_interval_is_close_to_that_of_order_statistics():
    # Of 101 values, the 41st and the 61st bound the median with 95% confidence.
    ratio = paired_ratio(range(1, 102), [1] * 101)
    assert ratio.median == 51
    assert (ratio.low, ratio.high) == pytest.approx((41, 61), abs=1)


@pytest.mark.parametrize(
    "limit, verdict",
    [(1.4, "met"), (1.25, "met, within noise"), (1.15, "missed, within noise"), (1.0, "missed")],
)
def test_verdicts(limit, verdict):
    assert Ratio(1.2, 1.1, 1.3).verdict(limit) == verdict


def test_each_target_is_judged_against_its_own_reference():
    targets = (Target(RUN, EVENTPIPE, 1.0), Target(RUN, UNTRACED, 1.1), Target(AGENT, RUN, 1.0))
    seconds = {UNTRACED: 1.0, RUN: 1.5, EVENTPIPE: 2.0}
    results = {mode: Samples([time] * 5, [0] * 5) for mode, time in seconds.items()}
    lines = describe_results(Scenario("s", "P", (), 5, targets), "10.0.0", results).splitlines()
    assert lines[-3].endswith("| 0.750 (0.750-0.750) | met |")
    assert lines[-2].endswith("| 1.500 (1.500-1.500) | missed |")
    assert lines[-1].endswith("| not measured |")


def test_a_probe_costs_the_difference_to_its_twin_in_the_same_round():
    times = [time for twin in range(1, 10) for time in (twin + 12.0, twin)]
    assert str(cost_of("C", times, 10)).endswith(
        "| 5.00 ns | 12.00 ns (12.00 to 12.00) | 10.0 ns | missed |"
    )


def test_every_round_runs_every_mode_in_a_fresh_folder():
    launch = shell('[ -z "$DOTNET_PerfMapEnabled" ] || printf 123 >>"$DOTNET_PerfMapJitDumpPath/m"')
    results = measure(launch, [UNTRACED, PERF_MAP], rounds=3)
    assert results[UNTRACED].bytes_written == [0, 0, 0]
    assert results[PERF_MAP].bytes_written == [3, 3, 3]


@pytest.mark.parametrize(
    "mode, complaint",
    [
        (EVENTPIPE, "wrote nothing"),
        (Mode("m", "M", lambda *_: shell("exit 3"), UNTRACED.verify), "exited with 3"),
        (Mode("m", "M", lambda *_: shell("echo other"), UNTRACED.verify), "printed 'other"),
    ],
)
def test_a_run_that_did_not_do_its_job_is_not_timed(mode, complaint):
    with pytest.raises(InvalidRun, match=complaint):
        measure(shell("echo hello"), [mode], rounds=1)
