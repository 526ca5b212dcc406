"""Recordings that several tests read, and what those tests ask of findings and creators."""

import fcntl
import functools
import hashlib
import json
import os
import pickle
import re
from dataclasses import dataclass
from pathlib import Path

from support import cli, dotnet
from support.process import expect_exit, run

VERDICTS = ("leak", "churn", "growth")


@dataclass
class Case(cli.Recording):
    """A finished recording, so its answers can be kept."""

    @functools.cached_property
    def summary(self):
        return self.report()

    @functools.cached_property
    def rows(self):
        return self.methods()

    def findings(self, *kinds):
        return [finding for finding in self.summary["findings"] if finding["kind"] in kinds]

    def verdicts(self):
        """The leaks, churns and growths, as {place: kind}. A site may have only one."""
        found = self.findings(*VERDICTS)
        verdicts = {place(finding["site"]): finding["kind"] for finding in found}
        assert len(verdicts) == len(found), found
        return verdicts

    def finding(self, where):
        """The one leak, churn or growth at a place."""
        assert where in self.verdicts(), f"nothing at {where} in {self.summary['findings']}"
        return cli.only(f for f in self.findings(*VERDICTS) if place(f["site"]) == where)

    def site(self, where):
        return cli.only(site for site in self.summary["sites"] if place(site["site"]) == where)

    def made_at(self, where, kind="dynamic"):
        return [r for r in self.rows if r["kind"] == kind and place(r["creator"]) == where]

    def show(self, method):
        return json.loads(cli.jitledger("show", self.path, method, "--json").stdout)

    def text(self, *options):
        return cli.jitledger("report", self.path, *options).stdout


def case_of(recording):
    return Case(recording.path, recording.result)


def shared(record):
    """Makes `record(*args)`, which returns a Recording, run once among all test processes."""

    @functools.cache
    @functools.wraps(record)
    def once(*args):
        root = cli.scratch_root.parent
        root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root
        key = repr((record.__module__, record.__name__, args))
        stored = root / f"case-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
        with open(f"{stored}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not stored.exists():
                stored.write_bytes(pickle.dumps(case_of(record(*args))))
        return pickle.loads(stored.read_bytes())

    return once


def place(site):
    """A site or a frame as (file name, line), or as its method if it has no line."""
    if site is None:
        return None
    return (Path(site["file"]).name, site["line"]) if site["file"] else site["method"]


def place_of(text, *sources):
    """The place of the one line that holds `text`, in files or programs of tests/programs."""
    paths = [dotnet.PROGRAMS / f"{s}.cs" if isinstance(s, str) else s for s in sources]
    return cli.only(
        (path.name, number)
        for path in paths
        for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1)
        if text in line
    )


def expect(item, **fields):
    assert {name: item[name] for name in fields} == fields, item


def token_census(recording):
    """The counts of tests/tools/token_census.c, and the tokens that it found fault with."""
    tool = dotnet.required(cli.JITLEDGER.parent / "tests" / "token_census")
    *faults, counts = expect_exit(run([tool, recording.path])).stdout.rstrip("\n").split("\n")
    return {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", counts)}, faults


def check_attribution(case):
    """99% of the dynamic methods have their true creator, every resolved token has a name,
    and no body that compiled is found ill-typed."""
    dynamic = [row for row in case.rows if row["kind"] == "dynamic"]
    unknown = [row["name"] for row in dynamic if row["creator_is_first_use"] or not row["creator"]]
    assert len(unknown) <= 0.01 * len(dynamic), f"of {len(dynamic)}: {unknown[:10]}"

    counts, faults = token_census(case)
    assert faults[:10] == [], counts
    assert (counts["il_only"], counts["unchecked"]) == (0, 0)
    assert counts["bodies"] >= len(dynamic)
