"""What must not grow: the agent's share of a process, and its recordings."""

import contextlib
import statistics
import threading
from dataclasses import dataclass
from pathlib import Path

HEAP_PER_LIVE_METHOD = 128
# Placing hooks and probes recompiles methods. The runtime keeps each version for good, and the
# agent its address and the frames in it.
HEAP_PER_LASTING_METHOD = 256
# Tables grow by doubling.
HEAP_SLACK = 256 * 1024
# A connection may be closing.
DESCRIPTOR_SLACK = 2


@dataclass
class Reading:
    heap: int  # the agent's alone
    resident: int
    threads: int  # the agent's
    descriptors: int
    kept: int  # methods that the service leaks
    lasting: int  # compilations of other methods than the lambdas


def read(pid, heap_counter, traffic):
    stats = traffic.stats()
    names = []
    for file in Path(f"/proc/{pid}/task").glob("*/comm"):
        with contextlib.suppress(OSError):
            names.append(file.read_text())
    return Reading(
        heap=int.from_bytes(heap_counter.read_bytes(), "little"),
        resident=stats["rssKB"] * 1024,
        threads=sum(name.startswith("jitledger") for name in names),
        descriptors=len(list(Path(f"/proc/{pid}/fd").iterdir())),
        kept=stats["kept"],
        lasting=stats["jitted"] - stats["kept"] - traffic.served["churn"],
    )


def _median(readings):
    return Reading(*map(statistics.median_low, zip(*(vars(r).values() for r in readings))))


def check_steady(readings):
    """Compares the middle third with the last, and returns both. The first is for warming up."""
    third = len(readings) // 3
    assert third, f"only {len(readings)} rounds were made; give the soak more time"
    middle, last = _median(readings[third:-third]), _median(readings[-third:])
    allowed = HEAP_SLACK + HEAP_PER_LIVE_METHOD * (last.kept - middle.kept)
    allowed += HEAP_PER_LASTING_METHOD * (last.lasting - middle.lasting)
    assert 0 < last.heap <= middle.heap + allowed, f"the agent's heap grew: {middle}, {last}"
    assert 0 < last.threads <= middle.threads, f"the agent's threads grew: {middle}, {last}"
    assert last.descriptors <= middle.descriptors + DESCRIPTOR_SLACK, f"{middle}, {last}"
    return middle, last


def _size_of(recording):
    size = 0
    with contextlib.suppress(FileNotFoundError):  # segments and whole recordings go meanwhile
        for file in list(recording.glob("*/*")):
            with contextlib.suppress(FileNotFoundError):
                size += file.stat().st_size
    return size


class SizeWatch:
    """For `with`: finds the greatest size that any of these recordings reaches."""

    def __init__(self, *recordings):
        self.largest = 0
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, args=[recordings])

    def _watch(self, recordings):
        while not self._stop.wait(0.1):
            self.largest = max([self.largest, *map(_size_of, recordings)])

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()
