"""Holds up the agent's writes or its worker, through tests/native/stalls.c."""

import contextlib

from support import BUILD
from support.process import wait_until

STALLS = {"LD_PRELOAD": BUILD / "tests" / "libstalls.so"}


@contextlib.contextmanager
def stalled(flag):
    """Yields a function that returns once some thread is held."""
    flag.touch()
    try:
        yield lambda: wait_until(lambda: flag.stat().st_size, "a thread to be held")
    finally:
        flag.unlink()
