"""`make soak`: attach, probes, forced collections and rotation at once, on services under load.

One service is recorded from its launch, and clients join that recording. Two start without the
agent, so each visit is a session of its own, and one of those unloads plug-ins while another tool
traces it. The first check that fails ends the soak, and leaves its recordings.
"""

import argparse
import contextlib
import shutil
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from soak import gauges, neighbours, rounds
from soak.traffic import Traffic
from support import cli, dotnet, oracle, service, variants
from support.process import wait_until

KIB, MIB = 1 << 10, 1 << 20


class Subject:
    """A service, and all that is done to it."""

    def __init__(self, is_launched=False, has_neighbours=False):
        self.is_launched = is_launched
        self.has_neighbours = has_neighbours
        self.jitledger = variants.jitledger_with("counting_agent")
        self.folder = cli.scratch()
        self.recording = cli.Recording(self.folder / "run")
        self.oracle = oracle.Oracle()
        self.heap_counter = self.oracle.folder / "heap"
        self.heap_counter.write_bytes(bytes(8))
        self.readings = []
        self.pid = self.traffic = self.neighbours = None

    def running(self, runtime):
        env = self.oracle.quiet_env | {"DOTNET_PerfMapEnabled": None}
        options = ["-o", self.recording.path, "--gc", "--max-size", rounds.CAP, "--quiet"]
        prefix = [self.jitledger, "run", *options, "--"] if self.is_launched else []
        program = neighbours.program() if self.has_neighbours else "Service"
        return service.running(runtime, env | {"HEAP_COUNTER": self.heap_counter}, prefix, program)

    def surround(self, target):
        if not self.has_neighbours:
            return contextlib.nullcontext()
        return neighbours.Neighbours(target, self.traffic)

    def soak(self, runtime, seconds, has_failed):
        sizes = gauges.SizeWatch(self.recording.path, self.folder / "attach")
        with sizes, self.running(runtime) as target:
            self.pid = self.process()["pid"] if self.is_launched else target.pid
            deadline = time.monotonic() + seconds
            with Traffic(target) as self.traffic, self.surround(target) as self.neighbours:
                while time.monotonic() < deadline and not has_failed.is_set():
                    rounds.make_round(self, len(self.readings))
                    self.traffic.check()
                    self.readings.append(gauges.read(self.pid, self.heap_counter, self.traffic))
                    assert sizes.largest <= rounds.CAP, f"a recording took {sizes.largest} bytes"
            if has_failed.is_set():
                return []
            wait_until(
                lambda: len(service.leftovers(target.tmpdir)) == 2, "only the socket to stay"
            )
            target.quit()
            assert service.leftovers(target.tmpdir) == []
        return self.summary(sizes.largest) + self.check_more()

    def check_more(self):
        if not self.has_neighbours:
            return self.check_totals() if self.is_launched else []
        unloads, traces = self.traffic.served["plugin"], self.neighbours.tracer.sessions
        assert unloads and traces
        return [f"{unloads:,} plug-ins unloaded, and {traces:,} traces of another tool ended"]

    def process(self):
        return cli.only(self.recording.report()["processes"])

    def check_totals(self):
        report, rows = self.recording.report(), self.recording.methods()
        rounds.check_whole(report)
        totals, sites = report["totals"], rounds.sites_of(report)
        marker = oracle.end_of(cli.only(cli.named(rows, "StartupHook.Marker")))
        later = sum(row["status"] == "ok" and oracle.end_of(row) > marker for row in rows)
        ours = totals["compilations"] - totals["failed"] - totals["unfinished"] - later
        theirs = int((self.oracle.folder / f"count-{self.pid}").read_text())
        assert ours == theirs, f"{ours} compilations were recorded, and JitInfo counted {theirs}"
        assert sites["Rules.Churn"]["compilations"] == self.traffic.served["churn"]
        assert sites["Rules.Leak"]["live"] == self.readings[-1].kept
        assert self.process()[
            "detail_from_ns"
        ], "the cap was never reached; give the soak more time"
        return [
            f"{ours:,} compilations, as JitInfo counts; none lost",
            f"{int(self.recording.segments()[-1].stem):,} segments written, "
            f"{report['collections']['gen2']:,} full collections",
        ]

    def summary(self, largest):
        middle, last = gauges.check_steady(self.readings)
        return [
            f"{sum(self.traffic.served.values()):,} requests, all answered rightly",
            f"{len(self.readings)} attaches and as many probe sets, with the right counts",
            f"largest recording {largest // KIB:,} KiB, under a cap of {rounds.CAP // KIB:,} KiB",
            "from the middle third to the last:",
            f"  agent's heap {middle.heap // KIB:,} to {last.heap // KIB:,} KiB, "
            f"agent's threads {middle.threads} to {last.threads}",
            f"  {last.kept - middle.kept:,} more methods leaked on purpose, "
            f"{last.lasting - middle.lasting:,} more recompiled",
            f"  descriptors {middle.descriptors} to {last.descriptors}, "
            f"whole process {middle.resident // MIB} to {last.resident // MIB} MiB",
        ]


def main():
    parser = argparse.ArgumentParser(prog="soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument(
        "--runtime", type=int, choices=dotnet.MAJORS, default=dotnet.LONG_TERM_MAJOR
    )
    options = parser.parse_args()
    cli.scratch_root = tempfile.mkdtemp(prefix="soak-")
    print(f"Soaking .NET {options.runtime} for {options.minutes:g} min in {cli.scratch_root}")
    subjects = {
        "Recorded from the launch": Subject(is_launched=True),
        "Attached to": Subject(),
        "Attached to, among plug-ins and another tool": Subject(has_neighbours=True),
    }
    has_failed = threading.Event()

    def soak(subject):
        try:
            return subject.soak(dotnet.runtime(options.runtime), options.minutes * 60, has_failed)
        except BaseException:
            has_failed.set()
            raise

    with ThreadPoolExecutor(len(subjects)) as pool:
        try:
            summaries = list(pool.map(soak, subjects.values()))
        finally:
            has_failed.set()
    for title, lines in zip(subjects, summaries):
        print(title, *lines, sep="\n  ")
    shutil.rmtree(cli.scratch_root)
    print("Passed.")


if __name__ == "__main__":
    main()
