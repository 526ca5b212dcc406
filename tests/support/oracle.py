"""The runtime's own accounts (its perf map and JitInfo), and checks of a recording against them."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from support import BUILD, cli, dotnet

# Without tiers nothing compiles in the background, so nothing races the end of the program.
NO_BACKGROUND_JIT = {"DOTNET_TieredCompilation": "0"}

_LINE = re.compile(rb"(?:0x)?([0-9a-fA-F]+) ([0-9a-fA-F]+) (.*)")
_TIERS = {
    "MinOptJitted": "min-opts",
    "Optimized": "full-opts",
    "QuickJitted": "tier0",
    "InstrumentedTier": "tier0-instrumented",
    "OptimizedTier1": "tier1",
    "InstrumentedTierOptimized": "tier1-instrumented",
    "OptimizedTier1OSR": "osr",
}


@dataclass(frozen=True)
class MapEntry:
    code: tuple  # (address, size)
    text: str

    @property
    def tier(self):
        """The line's suffix, in jitledger's words."""
        return _TIERS[self.text.rpartition("[")[2].rstrip("]")]


def code_of(row):
    return int(row["address"], 16), row["code_bytes"]


def end_of(row):
    assert row["jit_ns"] is not None, f"{row['name']} ({row['status']}) has no duration"
    return row["start_ns"] + row["jit_ns"] + row["nested_ns"]


def has_code(row):
    return row["status"] == "ok" and not row["discarded"]


class Oracle:
    """Run a program with `.env` (or `.quiet_env`), then ask what the runtime itself counted."""

    def __init__(self, folder=None, pid=None):
        self.folder = folder or cli.scratch()
        self._pid = pid
        self.env = {"DOTNET_PerfMapEnabled": "3", "DOTNET_PerfMapJitDumpPath": self.folder}
        self.env["LD_PRELOAD"] = dotnet.required(BUILD / "tests" / "libunbuffered_perf_map.so")

    @property
    def quiet_env(self):
        """Also lets the JIT go idle before an orderly exit; see QuietExit.cs."""
        hook = dotnet.build_program("QuietExit", library=True)
        return self.env | {"DOTNET_STARTUP_HOOKS": hook, "QUIET_EXIT_DIR": self.folder}

    @property
    def pids(self):
        return {int(path.stem.removeprefix("perf-")) for path in self.folder.glob("perf-*.map")}

    @property
    def pid(self):
        return self._pid or cli.only(self.pids)

    def of(self, pid):
        """The oracle for one of several processes."""
        return Oracle(self.folder, pid)

    def entries(self):
        """The methods in the perf map. A last line that a kill cut short is left out."""
        lines = (self.folder / f"perf-{self.pid}.map").read_bytes().split(b"\n")[:-1]
        entries = []
        for line in lines:
            match = _LINE.fullmatch(line)
            assert match, f"not a line of a perf map: {line!r}"
            if not match[3].startswith(b"stub"):
                code = int(match[1], 16), int(match[2], 16)
                entries.append(MapEntry(code, match[3].decode(errors="replace")))
        return entries

    def check_code(self, rows):
        """The rows' code is that of the perf map: none missing and none extra."""
        entries = self.entries()
        assert entries, "the perf map lists no methods"
        kept = [row for row in rows if has_code(row)]
        theirs = Counter(entry.code for entry in entries)
        ours = Counter(map(code_of, kept))
        missing, extra = theirs - ours, ours - theirs

        # For a compilation that lost a race, the runtime writes the winner's line a second time.
        for loser in (row for row in rows if row["discarded"]):
            rivals = [code_of(row) for row in kept if _method_of(row) == _method_of(loser)]
            repeated = [code for code in rivals if missing[code]]
            assert repeated, f"the perf map repeats no line for the discarded {loser}"
            missing -= Counter(repeated[:1])

        not_recorded = [entry for entry in entries if entry.code in missing]
        not_in_map = [row for row in kept if code_of(row) in extra]
        assert (not_recorded[:10], not_in_map[:10]) == ([], [])

    def check_count(self, rows):
        """As many compilations succeeded up to the marker as JitInfo counted. Needs `quiet_env`."""
        marker = cli.only(cli.named(rows, "StartupHook.Marker"))
        counted = int((self.folder / f"count-{self.pid}").read_text())
        assert sum(r["status"] == "ok" and end_of(r) <= end_of(marker) for r in rows) == counted


def _method_of(row):
    return row["module"], row["token"], row["name"], row["signature"]


def check_intervals(rows):
    """On each thread compilations nest or follow each other, and none's time counts twice."""
    threads = defaultdict(list)
    for row in rows:
        if row["jit_ns"] is not None:
            assert row["jit_ns"] > 0, row
            threads[row["pid"], row["thread"]].append(row)
    for compilations in threads.values():
        inside, enclosing = Counter(), []
        for row in sorted(compilations, key=lambda row: (row["start_ns"], row["id"])):
            enclosing = [outer for outer in enclosing if end_of(outer) > row["start_ns"]]
            for outer in enclosing:
                assert end_of(row) <= end_of(outer), f"{row} straddles the end of {outer}"
                inside[outer["id"]] += row["jit_ns"]
            enclosing.append(row)
        assert [row for row in compilations if row["nested_ns"] != inside[row["id"]]] == []


def check_totals(report, rows):
    """The report of a sound recording is the sum of its rows."""

    def total(field, keep=lambda row: True):
        return sum(row[field] or 0 for row in rows if keep(row))

    def count(field, value):
        return sum(row[field] == value for row in rows)

    expected = {
        "compilations": len(rows),
        "dynamic": count("kind", "dynamic"),
        "stubs": count("kind", "stub"),
        "failed": count("status", "failed"),
        "unfinished": count("status", "unfinished"),
        "discarded": count("discarded", True),
        "code_bytes": total("code_bytes"),
        "live_code_bytes": total("code_bytes", lambda row: row["freed_ns"] is None),
        "jit_ns": total("jit_ns"),
        "blocking_ns": total("jit_ns", lambda row: not row["background"]),
        "background_ns": total("jit_ns", lambda row: row["background"]),
        "lost": 0,
    }
    assert {name: report["totals"][name] for name in expected} == expected
    for field in ("compilations", "jit_ns", "code_bytes", "live_code_bytes"):
        assert sum(kind[field] for kind in report["kinds"].values()) == expected[field]
    assert len({row["id"] for row in rows}) == len(rows)


def check_recording(recording, oracle, asks_for_multicore_jit=False):
    """Every check that holds for any program that ran with `oracle.quiet_env`. Returns the rows."""
    rows, report = recording.methods(), recording.report()
    assert {process["pid"] for process in report["processes"]} == oracle.pids
    for pid in oracle.pids:
        own = [row for row in rows if row["pid"] == pid]
        oracle.of(pid).check_code(own)
        oracle.of(pid).check_count(own)
    check_intervals(rows)
    check_totals(report, rows)
    warnings = ["multicore JIT" in text for text in report["warnings"]]
    assert warnings == [True] * asks_for_multicore_jit, report["warnings"]
    assert [row for row in rows if not row["name"] or not row["module"]] == []
    return rows


def record_exactly(runtime, program, args=(), options=(), env=None, **more):
    """Records a program and applies `check_recording`. Returns the recording and its rows."""
    oracle = Oracle()
    recording = cli.record(runtime, program, args, options, oracle.quiet_env | (env or {}), **more)
    return recording, check_recording(recording, oracle)
