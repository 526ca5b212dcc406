"""Requests to Service.cs, each with its answer checked."""

import contextlib
import itertools
import json
import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

LOAD_THREADS = 2
PAUSE = 0.002


def right_answer(path):
    if not path.startswith("/order/"):
        return 200, 42
    number = int(path.removeprefix("/order/"))
    if number % 10 == 9:
        return 400, f"order {number} is blocked"
    return 200, {"sku": "b", "cents": max(number, 1) * 250}


class Traffic:
    """For `with`: a steady load on /churn and /cached, beside the requests that are asked for."""

    def __init__(self, service):
        self._service = service
        self._lock = threading.Lock()
        self._stop = threading.Event()
        self._pool = ThreadPoolExecutor(LOAD_THREADS)
        self._load = []
        self.served = Counter()

    def _request(self, paths):
        with contextlib.closing(self._service.connect()) as connection:
            for path in paths:
                connection.request("GET", path)
                response = connection.getresponse()
                answer = response.status, json.loads(response.read() or "null")
                assert answer == right_answer(path), f"{path} answered {answer}"
                with self._lock:
                    self.served[path.split("/")[1]] += 1

    def _steady_paths(self):
        paths = itertools.cycle(["/churn", "/churn", "/churn", "/cached"])
        return itertools.takewhile(lambda _: not self._stop.wait(PAUSE), paths)

    def request(self, paths, threads=4):
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(self._request, [paths[n::threads] for n in range(threads)]))

    def stats(self):
        return {name: int(n) for name, n in re.findall(r"(\w+)=(\d+)", self._service.get("/stats"))}

    def check(self):
        for thread in self._load:
            if thread.done():
                thread.result()

    def __enter__(self):
        self._load = [
            self._pool.submit(self._request, self._steady_paths()) for _ in range(LOAD_THREADS)
        ]
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._pool.shutdown()
        self.check()
