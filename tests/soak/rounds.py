"""One visit to a loaded service: an attach with forced collections, and a probe within it."""

import json
import re
import shutil
import signal
import time
from contextlib import contextmanager

from soak.traffic import LOAD_THREADS
from support import cli
from support.process import expect_exit, finish, read_line, start

CAP = 1 << 20
ORDERS = 40
ACCEPTED = 36
LEAKS = 20
LEVELS = ([], ["--count"], ["--slower-than", "1ms"], ["--tree"])
# Now and then a visit is long enough for its own recording to reach the cap.
STAYS = (0, 1, 0, 0, 2, 0, 0, 0, 1, 0, 30)
LEFT_OUT = re.compile("from before the attach are missing: (the process|listing them could hold)")


def sites_of(report):
    return {site["site"]["method"]: site for site in report["sites"] if site["site"]}


def check_whole(report):
    # Earlier methods are left out after an unload, and once the service has grown large.
    warnings = [text for text in report["warnings"] if not LEFT_OUT.search(text)]
    assert (report["totals"]["lost"], warnings) == (0, []), warnings


class Visit:
    """A client that runs, and how many requests of /churn it may have seen."""

    def __init__(self, path, traffic):
        self.path = path
        self.printed = None
        self._traffic = traffic
        self._churn = []

    def mark(self):
        self._churn.append(self._traffic.served["churn"])

    def check_churn(self, count, has_past=False):
        launched, ready, told, gone = self._churn
        # A request may be under way at each mark.
        least, most = told - ready - LOAD_THREADS, gone - (0 if has_past else launched)
        assert least <= count <= most + LOAD_THREADS, f"{count} of /churn, not {least} to {most}"


@contextmanager
def _client(subject, first_word, command, *options):
    visit = Visit(subject.folder / command, subject.traffic)
    visit.mark()
    with start([subject.jitledger, command, subject.pid, *options, "-o", visit.path]) as client:
        line = read_line(client.stderr)
        while line.startswith("placing probes"):  # on a busy machine, that shows its progress
            line = read_line(client.stderr)
        assert line.startswith(first_word), line
        visit.mark()
        yield visit
        visit.mark()
        client.send_signal(signal.SIGINT)
        visit.printed = expect_exit(finish(client)).stdout
        visit.mark()


def _check_probes(visit):
    report = json.loads(visit.printed)
    # The plug-ins are copies of the service's own assembly, so the patterns match in them too.
    lasting = [p for p in report["probes"] if p["status"] != "CORPROF_E_FUNCTION_IS_COLLECTIBLE"]
    calls = {probe["method"]: probe["calls"] for probe in lasting}
    visit.check_churn(calls.pop("Rules.Churn"))
    assert calls == {
        "Shop.Validate": ORDERS,
        "Shop.Total": ACCEPTED,
        "Shop.ReserveAsync": ACCEPTED,
        "Shop.Larger<T>": 2 * ACCEPTED,
    }, calls
    assert report["rejit_errors"] == [], report["rejit_errors"]


def _check_accounts(subject, visit):
    report = cli.Recording(visit.path).report()
    check_whole(report)
    sites = sites_of(report)
    leaked = subject.traffic.served["leak"] if subject.is_launched else LEAKS
    leak = sites["Rules.Leak"]
    assert (leak["compilations"], leak["live"]) == (leaked, leaked), (leak, leaked)
    visit.check_churn(sites["Rules.Churn"]["compilations"], subject.is_launched)


def make_round(subject, number):
    attach = ["--gc", "--max-size", CAP, "--quiet"]
    probe = ["Shop.*", "Rules.Churn", "--json", "--duration", "1h", *LEVELS[number % len(LEVELS)]]
    with _client(subject, "recording", "attach", *attach) as attached:
        with _client(subject, "probing", "probe", *probe) as probed:
            subject.traffic.request([f"/order/{n}" for n in range(ORDERS)] + ["/leak"] * LEAKS)
            time.sleep(0.5)
        _check_probes(probed)
        shutil.rmtree(probed.path)
        time.sleep(STAYS[number % len(STAYS)])
    _check_accounts(subject, attached)
    shutil.rmtree(attached.path)
