"""The recording of each workload agrees with the runtime's perf map and with JitInfo."""

import re

import pytest

from support.oracle import code_of, record_exactly

# Arguments, part of the output, and how many compilations have a name like this.
WORKLOADS = {
    "BadIl": ([3], "valid=5 rejected=3", "AddBroken", 3),
    "Churn": ([100], "requests=100", r"Regex\d+_\w+", 300),
    "Deferred": ([20], "sum=760", r"(eager|bound|late|invoke|unused)_\d+", 80),
    "Leak": ([300], "leaked=300 cached=20", r"lambda_method\d+", 320),
    "Plugins": ([20], "alive=plugin-10", r"Plugin\.Run", 20),
    "Service": ([10], "kept=10 failed=1", r"Shop\.Larger<.*>", 2),
    "Storm": ([1000, 4], "sum=500500", r"lambda_method\d+", 1000),
    "Suspicious": ([5], "read=audit-marker:hello inMemory=True getpid=True", "ReadNote", 1),
    "XmlLeak": ([20], "generatedAssemblies=21", r".*WriterInvoice\.Write2_Invoice", 21),
}


@pytest.mark.parametrize("workload", WORKLOADS)
def test_workload(runtime, workload):
    args, output, pattern, count = WORKLOADS[workload]
    recording, rows = record_exactly(runtime, workload, args)
    assert output in recording.stdout
    foreground = [row for row in rows if not row["background"]]
    assert sum(bool(re.fullmatch(pattern, row["name"])) for row in foreground) == count


def test_framework_without_precompiled_code(runtime):
    _, rows = record_exactly(runtime, "Hello", env={"DOTNET_ReadyToRun": "0"})
    assert sum(row["module"] == "System.Private.CoreLib" for row in rows) > 300


@pytest.mark.full
def test_storm_with_reused_addresses(runtime):
    _, rows = record_exactly(runtime, "Storm", [50_000, 8], timeout=600)
    lambdas = [row for row in rows if row["name"].startswith("lambda_method")]
    assert len({row["name"] for row in lambdas}) == len(lambdas) == 50_000
    assert len(set(map(code_of, lambdas))) < len(lambdas)
