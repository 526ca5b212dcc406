"""Probes count and time a web service's methods exactly, and its answers stay the same."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import probes, service
from support.probes import MS, by_method, check_times, field

ORDERS = 40
ACCEPTED = 36


def check_shop(rows):
    assert field(rows, "calls") == {
        "Shop.Validate": ORDERS,
        "Shop.Total": ACCEPTED,
        "Shop.ReserveAsync": ACCEPTED,
        "Shop.Larger<T>": 2 * ACCEPTED,
    }
    for name, row in rows.items():
        assert (row["state"], row["status"], row["failures"]) == ("applied", None, [])
        assert row["throws"] == (ORDERS - ACCEPTED if name == "Shop.Validate" else 0)
        assert row["timing"] == ("task" if name == "Shop.ReserveAsync" else "call")
        check_times(row)
    # Task.Delay(5) goes by a coarse clock, so a single wait may be shorter.
    assert rows["Shop.ReserveAsync"]["total_ns"] >= ACCEPTED * 2 * MS


def place_orders(target):
    def order(number):
        with contextlib.closing(target.connect()) as connection:
            connection.request("GET", f"/order/{number}")
            response = connection.getresponse()
            return response.status, response.read()

    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(order, range(ORDERS)))


def test_a_running_service(runtime):
    with service.running(runtime) as target:
        answers = place_orders(target)
        assert [status for status, _ in answers].count(200) == ACCEPTED
        with probes.probing(target, "Shop.*") as probing:
            assert place_orders(target) == answers
            result = probing.end()
        assert place_orders(target) == answers
        target.quit()

    check_shop(by_method(result))
    assert {row["pid"] for row in result["probes"]} == {target.pid}
    assert (result["unmatched"], result["failures"], result["rejit_errors"]) == ([], [], [])
    assert probing.report()["probes"] == result["probes"]


@pytest.mark.mostly_on(9)
def test_from_the_start(runtime):
    recording = probes.record(runtime, "Service", [ORDERS], ["Shop.*"])

    assert recording.facts() == {"kept": ORDERS, "failed": ORDERS - ACCEPTED}
    report = recording.report()
    check_shop(by_method(report))
    assert "Shop.ReserveAsync" in recording.stderr
    assert report["rejit_errors"] == []
