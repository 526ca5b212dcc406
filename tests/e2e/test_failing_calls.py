"""Each allocation and system call of the agent fails in turn, once or from then on.

The program must not notice, and the recording must either be whole or say that it is not.
FAULT_FILTER=REGEX limits the full sweep to the cases whose description matches.
"""

import os
import random
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from support import cli, dotnet, fault_sites, fault_trials, variants
from support.process import expect_exit, run
from support.targets import AGENT

# These cannot fail when called rightly, or the failure is an ordinary answer.
HARMLESS = """
    _ITM_deregisterTMCloneTable _ITM_registerTMCloneTable __cxa_finalize __errno_location
    __gmon_start__ __stack_chk_fail pthread_attr_setstacksize
    vsnprintf clock_gettime dirfd dl_iterate_phdr dladdr dlclose dlsym free getenv geteuid
    getpagesize getpid munmap pthread_cond_init pthread_condattr_init pthread_condattr_setclock
    memchr memcmp memcpy memmem memmove memset pthread_attr_destroy pthread_attr_getstack
    pthread_attr_init pthread_attr_setdetachstate pthread_cond_broadcast pthread_cond_signal
    pthread_cond_timedwait pthread_cond_wait pthread_getspecific pthread_mutex_lock
    pthread_mutex_trylock pthread_mutex_unlock pthread_self pthread_sigmask qsort sigfillset
    snprintf strcasecmp strcasestr strchr strcmp strcspn strerror strlen strncmp strnlen strspn
    shmdt strncasecmp strrchr strstr __sched_cpucount
""".split()
# With one of these failing for good no file can be written, and only the command can tell.
NEEDED_TO_WRITE = ("open", "pwrite", "mkdir", "syscall")
# These sites matter in another way once segments are dropped, or when a client waits.
AGAIN_IN = {"capped": "write_checkpoint", "attached": "pthread_|start_segment"}
SAMPLE_SIZE = 10


def symbols(library, *options):
    listing = expect_exit(run(["nm", "--format=just-symbols", *options, library])).stdout
    return {name.partition("@")[0] for name in listing.split()}


def test_every_import_is_wrapped_or_harmless():
    # The linker keeps only the wrappers that are called.
    defined = symbols(variants.agent("failing_agent"), "--defined-only")
    wrapped = {name.removeprefix("__wrap_") for name in defined}
    imports = symbols(AGENT, "--dynamic", "--undefined-only")

    assert {"malloc", "pwrite", "pthread_create"} <= imports
    assert imports - wrapped - set(HARMLESS) == set(), "add each to tests/faults/wrappers.c"


@dataclass
class Case:
    scenario: object
    clean: fault_trials.Trial
    site: fault_sites.Site
    lasts: bool

    @property
    def is_slow(self):
        """The client gives up only after a minute."""
        return self.lasts and self.site.call == "accept4"

    def __str__(self):
        return f"{self.scenario.__name__}, {'for good' if self.lasts else 'once'}: {self.site}"


@pytest.fixture(scope="module")
def cases():
    """Each site in the first scenario that reaches it."""
    found, seen = [], set()
    for scenario in fault_trials.SCENARIOS:
        log = cli.scratch() / "log"
        clean = scenario(dotnet.runtime(9), {"FAULT_LOG": log})
        assert (clean.exit_code, clean.said) == (fault_trials.EXIT_CODE, [])
        assert succeeded(clean) == clean.counted or scenario in fault_trials.ATTACHING
        again = re.compile(AGAIN_IN.get(scenario.__name__, "^$"))
        sites = {s for s in fault_sites.read(log) if s not in seen or again.search(str(s))}
        found += [Case(scenario, clean, site, lasts) for site in sorted(sites) for lasts in (0, 1)]
        seen |= sites
    return found


def succeeded(trial):
    totals = trial.report["totals"]
    return totals["compilations"] - totals["failed"] - totals["unfinished"]


def complaints(trial):
    """What the recording itself says is missing."""
    report = trial.report or {"warnings": [], "probes": []}
    refusals = {probe["reason"] for probe in report["probes"] if probe["reason"]}
    return {re.sub(r"\d+", "N", text) for text in report["warnings"]} | refusals


def check_count(case, trial):
    lost = trial.report["totals"]["lost"]
    if case.lasts and case.site.call in NEEDED_TO_WRITE:
        lost = max(lost, trial.lost_at_least)
    assert succeeded(trial) <= trial.counted, "compilations were invented"
    if case.scenario not in fault_trials.ATTACHING:
        assert succeeded(trial) + lost >= trial.counted, "compilations are missing and not `lost`"


def creator_of(row):
    """Without the stack that defined an assembly, its methods go to the line of their type."""
    creator = row["creator"] or {}
    return row["name"], creator.get("method"), row["kind"] == "method" or creator.get("line")


def check_creators(clean, trial):
    right = set(map(creator_of, clean.rows))
    names = {row["name"] for row in clean.rows}
    for row in trial.rows:
        if row["creator"] and not row["creator_is_first_use"] and row["name"] in names:
            assert creator_of(row) in right, f"a wrong creator: {row}"


def check(case, trial):
    clean = case.clean
    assert (trial.output, trial.exit_code) == (clean.output, clean.exit_code), "the program noticed"
    if not trial.report:
        assert trial.said, "nothing was recorded, and nothing said"
        return
    check_count(case, trial)
    check_creators(clean, trial)
    missing, extra = list(clean.facts - trial.facts), list(trial.facts - clean.facts)
    may_be_mute = case.scenario in fault_trials.ATTACHING or (
        case.lasts and case.site.call in NEEDED_TO_WRITE
    )
    is_stated = complaints(trial) - complaints(clean) or (may_be_mute and trial.said)
    assert is_stated or not (missing or extra), f"silently {extra[:1]} in place of {missing[:1]}"


def attempt(case):
    """Whether the call was reached, and what went wrong, if anything."""
    log = cli.scratch() / "log"
    try:
        variables = case.site.variables(case.lasts) | {"FAULT_LOG": log}
        check(case, case.scenario(dotnet.runtime(9), variables))
        fault = None
    except Exception as error:  # a hang or a crash is one finding among the others
        fault = f"{case}\n    {str(error)[:900]}"
    return log.exists() and log.stat().st_size > 0, fault


def sweep(cases):
    # Attaching is mostly waiting.
    with ThreadPoolExecutor(os.cpu_count() + 2) as pool:
        reached, faults = zip(*pool.map(attempt, cases))
    faults = [fault for fault in faults if fault]
    print(f"{len(cases)} cases, {sum(reached)} reached, {len(faults)} went wrong")
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)
    # A few calls depend on timing.
    assert sum(reached) >= 0.75 * len(cases)


def test_a_sample(cases):
    sample = random.Random(1).sample([case for case in cases if not case.is_slow], SAMPLE_SIZE)
    # A failed look-up here must not become a token in the IL that the program runs.
    sweep(sample + [case for case in cases if "once: allocate in field_of" in str(case)])


@pytest.mark.full
def test_every_site(cases):
    assert len(cases) > 400
    chosen = [case for case in cases if re.search(os.environ.get("FAULT_FILTER", ""), str(case))]
    sweep(sorted(chosen, key=lambda case: not case.is_slow))
