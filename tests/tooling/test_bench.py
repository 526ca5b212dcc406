"""The benchmark's arithmetic and its guards. Nothing here depends on how long a run takes."""

import re
from collections import Counter

import pytest

from bench import readers, shares
from bench.harness import Launch
from bench.measure import Samples, measure
from bench.memory import outcome_of
from bench.modes import EVENTPIPE, PERF_MAP, RUN, UNTRACED, InvalidRun, Mode, totals_of
from bench.probe_cost import cost_of
from bench.ratio import Ratio, added_share, paired_ratio
from bench.report import VARIANTS, read_recording, write_recording
from bench.scenarios import STORM_TARGETS
from support import cli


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
    figures = {UNTRACED: (1.0, 0), RUN: (1.25, 30), PERF_MAP: (1.25, 9), EVENTPIPE: (2.0, 60)}
    results = {m: Samples([time] * 5, [], [size] * 5) for m, (time, size) in figures.items()}
    outcomes = [target.outcome(results) for target in STORM_TARGETS]
    assert [(each.measured[:5], each.verdict) for each in outcomes] == [
        ("1.250", "missed"),
        ("1.000", "met"),
        ("0.250", "met"),
        ("0.500", "missed"),
    ]
    del results[EVENTPIPE]
    verdicts = [target.outcome(results).verdict for target in STORM_TARGETS]
    assert verdicts == ["missed", "met", "not measured", "not measured"]


def test_no_share_is_met_against_a_rival_that_adds_nothing():
    assert added_share([1.1] * 5, [0.9] * 5, [1.0] * 5).verdict(0.5) == "missed"


def test_cpu_time_includes_grandchildren():
    # The loop ends only when the kernel has charged it two ticks, a hundredth of a second each.
    burn = 'until read -r s </proc/$$/stat && set -- $s && [ "${14}" -ge 2 ]; do :; done'
    results = measure(shell(f"/bin/sh -c '{burn}'; true"), [UNTRACED], rounds=1)
    assert results[UNTRACED].cpu_seconds[0] >= 0.02


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_synthetic_recording_of_several_segments_is_counted_exactly(variant, tmp_path):
    totals = write_recording(tmp_path, variant, 155_000)
    assert totals["compilations"] == 155_000
    assert totals["live_code_bytes"] == (0 if variant in ("same", "freed") else 155_000 * 7)
    segments = sorted(tmp_path.glob("*/*.seg"))
    assert len(segments) > 1
    read_recording(tmp_path, totals)
    segments[0].unlink()  # the checkpoint stands in for it
    assert totals.items() <= totals_of(tmp_path).items()
    segments[-1].write_bytes(segments[-1].read_bytes()[:-1000])
    with pytest.raises(InvalidRun):
        read_recording(tmp_path, totals)


def test_the_benchmark_of_readers_has_every_export_format():
    refusal = cli.jitledger("export", ".", "--format", "unheard-of", expect=2).stderr
    listed = re.search(r"(jsonl.*), not", refusal)[1]
    assert set(re.split(", | or ", listed)) == set(readers.FORMATS)


def test_memory_is_judged_against_a_limit_that_grows_with_the_live_methods():
    limit = 4 * 2**20 + 128 * 1000
    assert outcome_of(1000, "resident", [limit] * 5).verdict == "met"
    assert outcome_of(1000, "resident", [limit + 1] * 5).verdict == "missed"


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


def test_every_sample_falls_into_one_part():
    lines = [
        "       jitledger     7  ffffffff81000000 ([kernel.kallsyms])",
        "         storm-0     8  ffffffff81000000 ([kernel.kallsyms])",
        "         storm-0     8      7f0000000001 (/a b/libcoreclr.so)",
        "       jitledger     8      7f0000000002 (/lib/libjitledger-agent.so)",
        "  .NET TP Worker     8      7f0000000003 (/memfd:doublemapper (deleted))",
        " .NET Tiered Com     8      7f0000000001 (/a b/libcoreclr.so)",
    ]
    assert shares.count_samples(lines) == Counter(shares.PARTS)
    with pytest.raises(InvalidRun, match="may not sample the kernel"):
        shares.count_samples(lines[2:])


def test_the_added_parts_are_shares_of_the_untraced_time():
    plain = [Counter({shares.RUNTIME: 150, shares.SYSTEM: 50})] * 5
    traced = [Counter({shares.RUNTIME: 140, shares.SYSTEM: 70, shares.AGENT: 30})] * 5
    assert shares.added([shares.RUNTIME], traced, plain) == Ratio(-5, -5, -5)
    assert shares.added(shares.PARTS, traced, plain) == Ratio(20, 20, 20)
