"""The places where the agent calls libc, from the log of tests/faults/injector.c."""

import re
from dataclasses import dataclass, field

from support import ROOT, variants
from support.process import expect_exit, run

# How many of the agent's own functions, from the call outward, tell one site from another.
CALLERS = 2


@dataclass(frozen=True, order=True)
class Site:
    call: str
    places: tuple  # "function (file:line)", from the inside out
    addresses: tuple = field(compare=False)

    def __str__(self):
        return f"{self.call} in {' < '.join(self.places)}"

    def variables(self, lasts):
        return {"FAULT_SITE": " ".join([self.call, *self.addresses]), "FAULT_LASTS": lasts or None}


def _locate(addresses):
    """For each return address, the innermost function and line, as (function, path, line)."""
    calls = "".join(f"{int(address, 16) - 1:x}\n" for address in addresses)
    command = ["addr2line", "-aif", "-e", variants.agent("failing_agent")]
    answers = re.split(r"^0x\w+\n", expect_exit(run(command, input=calls)).stdout, flags=re.M)[1:]
    return {
        address: re.findall(r"(\S+)\n(.*):(\d+)", answer)
        for address, answer in zip(addresses, answers)
    }


def _is_agents(path):
    return "/src/agent/" in path and not path.endswith("/allocation.c")


def _is_user(path):
    return _is_agents(path) or "/src/record/" in path or "/src/os/" in path


def _site(call, chain, located):
    """Keeps the first user of the helpers in src/base, and its callers in the agent."""
    places, addresses, callers = [], [], 0
    for address in chain:
        for function, path, line in located[address]:
            is_kept = _is_agents(path) or (not places and _is_user(path))
            if is_kept and callers < CALLERS:
                places.append(f"{function} ({path.removeprefix(f'{ROOT}/src/')}:{line})")
                addresses += [] if addresses[-1:] == [address] else [address]
                callers += _is_agents(path)
    assert places, f"{call} was called from {chain}, where the agent has no line numbers"
    return Site(call, tuple(places), tuple(addresses))


def read(log):
    calls = [line.split() for line in log.read_text().splitlines()]
    located = _locate(sorted({address for _, *chain in calls for address in chain}))
    return {_site(call, chain, located) for call, *chain in calls}
