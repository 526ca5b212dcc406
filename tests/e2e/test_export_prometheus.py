"""`export --format prometheus`, checked by promtool, node_exporter and Prometheus itself."""

import contextlib
import json
import re
import shlex
import signal
import urllib.parse
import urllib.request

import pytest

from support import DEPS, ROOT, cli, dotnet, service
from support.cli import only
from support.process import expect_exit, finish, read_line, run, start, wait_until

PROGRAMS = DEPS / "prometheus/usr/bin"
RULES = ROOT / "fleet/prometheus"
LEAK_SITE = "OrderFilter.Matches Leak.cs:22"


def checked(text):
    """{series: value} of a text that promtool accepts."""
    expect_exit(run([PROGRAMS / "promtool", "check", "metrics"], input=text))
    pairs = [line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#")]
    assert len(dict(pairs)) == len(pairs)
    return {series.removeprefix("jitledger_"): float(value) for series, value in pairs}


def export(recording, *options, **more):
    return cli.jitledger("export", recording.path, "--format", "prometheus", *options, **more)


def total(metrics, name):
    return sum(value for series, value in metrics.items() if series.startswith(name + "{"))


@contextlib.contextmanager
def following(recording, path):
    words = ["export", recording.path, "--format", "prometheus", "--follow", "-o", path]
    with start([cli.JITLEDGER, *words]) as follower:
        wait_until(path.exists, "the first metrics")
        yield
        follower.send_signal(signal.SIGTERM)
        expect_exit(finish(follower))


@pytest.fixture(scope="module")
def leak():
    return cli.record(dotnet.runtime(10), "Leak", ["300"])


def test_the_figures_are_those_of_the_program(leak):
    metrics = checked(export(leak).stdout)
    report = leak.report()
    site = only(each for each in report["sites"] if each["compilations"] == 300)
    assert metrics['compilations_total{kind="dynamic"}'] == 320
    assert total(metrics, "compilations_total") == report["totals"]["compilations"]
    assert metrics[f'site_compilations_total{{site="{LEAK_SITE}"}}'] == 300
    assert metrics[f'site_live_methods{{site="{LEAK_SITE}"}}'] == 300
    assert metrics[f'site_live_code_bytes{{site="{LEAK_SITE}"}}'] == site["code_bytes"]
    assert metrics[f'site_jit_seconds_total{{site="{LEAK_SITE}"}}'] == site["jit_ns"] / 1e9
    assert metrics[f'findings{{kind="leak",site="{LEAK_SITE}"}}'] == 1
    assert total(checked(export(leak, "--until", "1us").stdout), "compilations_total") == 0


def test_processes_are_summed_and_an_ended_one_holds_nothing_when_followed():
    runtime, path = dotnet.runtime(10), cli.scratch() / "jit.prom"
    command = shlex.join(map(str, runtime.command("Leak", ["300"])))
    recording = cli.record_command(["sh", "-c", f"{command}; {command}"], env=runtime.env)
    once = checked(export(recording).stdout)
    with following(recording, path):
        followed = checked(path.read_text())
    made, live = (
        f'site_{name}{{site="{LEAK_SITE}"}}' for name in ("compilations_total", "live_methods")
    )
    assert (once[made], once[live], followed[made], followed[live]) == (600, 600, 600, 0)
    assert total(followed, "findings") == 0
    assert list(path.parent.iterdir()) == [path]


def test_labels_are_escaped_and_bad_ones_refused(leak):
    metrics = checked(export(leak, "--label", 'service=a"b\\c').stdout)
    assert all(r'{service="a\"b\\c"' in series for series in metrics)
    for name in ("site", "kind", "9th", "__name__"):
        assert f"cannot be named '{name}'" in export(leak, "--label", f"{name}=x", expect=2).stderr
    assert "Give -o" in export(leak, "--follow", expect=2).stderr


def test_the_sites_are_bounded_and_one_with_a_finding_has_its_name():
    make = "keep.Add(Expression.Lambda<Func<int>>(Expression.Constant(keep.Count)).Compile());"
    lines = [
        "using System; using System.Linq.Expressions;",
        "var keep = new System.Collections.Generic.List<object>();",
        *[make] * 150,
        f"for (int i = 0; i < 400; i++) {{ {make} }}",
        "GC.KeepAlive(keep);",
    ]
    program = dotnet.build_source("ManySites", "\n".join(lines))
    recording = cli.record(dotnet.runtime(10), program)
    metrics = checked(export(recording).stdout)
    named = [series for series in metrics if series.startswith("site_compilations_total")]
    assert (len(named), metrics["sites_left_out"]) == (100, len(recording.report()["sites"]) - 100)
    assert only(series for series in metrics if 'kind="growth"' in series).endswith(':153"}')


def test_the_alert_rules():
    expect_exit(run([PROGRAMS / "promtool", "test", "rules", RULES / "alerts_test.yml"]))


@contextlib.contextmanager
def server(name, *options):
    """Yields the address that the kernel gave it."""
    with start([PROGRAMS / name, "--web.listen-address=127.0.0.1:0", *options]) as process:
        while not (found := re.search(r'"Listening on" address=(\S+)', read_line(process.stderr))):
            assert process.poll() is None
        yield found[1]
        process.terminate()
        finish(process)


def query(address, expression):
    url = f"http://{address}/api/v1/query?{urllib.parse.urlencode({'query': expression})}"
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as answer:
            return json.load(answer)["data"]["result"]
    except urllib.error.HTTPError as error:
        assert error.code == 503, "only a server that is still starting may refuse"
        return []


@pytest.mark.full
def test_prometheus_sees_a_live_leak_grow_and_raises_the_alert(tmp_path):
    collector = ["--collector.disable-defaults", "--collector.textfile"]
    with (
        service.running_program(
            dotnet.runtime(10), "HeldBytes", ["dictionary", 0, 0, 120]
        ) as leaky,
        service.attached(leaky.pid, "--gc") as recording,
        following(recording, tmp_path / "jit.prom"),
        server(
            "prometheus-node-exporter", *collector, f"--collector.textfile.directory={tmp_path}"
        ) as node,
    ):
        settings = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(RULES / "alerts.yml")],
            "scrape_configs": [{"job_name": "node", "static_configs": [{"targets": [node]}]}],
        }
        (tmp_path / "settings.yml").write_text(json.dumps(settings))
        options = [f"--config.file={tmp_path}/settings.yml", f"--storage.tsdb.path={tmp_path}/data"]
        with server("prometheus", *options) as address:
            alert = 'ALERTS{alertname="JitledgerLeak"}'
            wait_until(lambda: query(address, alert), "the alert")
            site = only(query(address, alert))["metric"]["site"]
            assert "HeldBytes.cs:" in site
            growth = f'increase(jitledger_site_compilations_total{{site="{site}"}}[1m]) > 0'
            wait_until(lambda: query(address, growth), "the counter to grow")
            assert only(query(address, "node_textfile_scrape_error"))["value"][1] == "0"
            assert query(address, "resets(jitledger_site_compilations_total[5m]) > 0") == []
