import argparse
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import bench
from bench import attach_hold, heap_walk, long_run, memory, probe_cost, readers, report, service
from bench import shares, start_profile, verdicts
from bench.harness import LONG_TERM_MAJOR, MAJORS
from bench.markdown import Outcome, Section, describe_machine, outcome_rows
from bench.modes import TRACED, UNTRACED, InvalidRun
from bench.scenarios import SCENARIOS, Scenario, describe_scenario

FEWEST_ROUNDS = 5

Options = argparse.Namespace


def timed(scenario: Scenario, major: int, options: Options) -> Section:
    modes = [UNTRACED, *(scenario.modes or (m for m in TRACED if m.name in options.mode))]
    return describe_scenario(scenario, modes, major, options.rounds)


BENCHMARKS: dict[str, Callable[[int, Options], Section]] = {
    **{scenario.name: partial(timed, scenario) for scenario in SCENARIOS},
    "service": lambda major, options: service.describe_service(major, options.rounds),
    "memory": lambda major, options: memory.describe_memory(major, options.rounds),
    "report": lambda _, options: report.describe_report(options.rounds),
    "readers": lambda major, options: readers.describe_readers(major, options.rounds),
    "probe": lambda major, options: probe_cost.describe_probe_cost(major, options.rounds),
    "attach": lambda major, options: attach_hold.describe_attach_hold(major, options.rounds),
    "heap": lambda major, options: heap_walk.describe_heap_walk(major, options.rounds),
    "verdicts": lambda major, options: verdicts.describe_verdicts(major, options.rounds),
    "start": lambda major, options: start_profile.describe_start_profile(major, options.rounds),
    "long": lambda major, options: long_run.describe_long_run(major, options.lambdas),
    "shares": lambda major, options: shares.describe_shares(major, options.rounds),
}
ONLY_WHEN_NAMED = ("attach", "verdicts", "start", "long", "shares")
# The choice of runtime does not reach these, so they run once.
WITHOUT_RUNTIME = ("csc", "report")


def parse_options() -> Options:
    parser = argparse.ArgumentParser(
        prog="bench",
        description=bench.__doc__,
        epilog='example: make bench ARGS="--runtime 8 9 --scenario hello --rounds 200"',
    )
    parser.add_argument(
        "--runtime",
        nargs="+",
        type=int,
        choices=MAJORS,
        default=[LONG_TERM_MAJOR],
        help="default: %(default)s",
    )
    parser.add_argument(
        "--scenario",
        nargs="+",
        choices=BENCHMARKS,
        default=[name for name in BENCHMARKS if name not in ONLY_WHEN_NAMED],
        help="default: all but attach, verdicts, start, long and shares",
    )
    modes = [mode.name for mode in TRACED]
    parser.add_argument("--mode", nargs="+", choices=modes, default=modes, help="default: all")
    parser.add_argument("--rounds", type=int, help="default: the scenario's own number")
    parser.add_argument(
        "--lambdas", type=int, default=long_run.LAMBDAS, help="how many the long scenario churns"
    )
    options = parser.parse_args()
    if options.rounds is not None and options.rounds < FEWEST_ROUNDS:
        parser.error(f"an interval needs at least {FEWEST_ROUNDS} rounds")
    return options


def main() -> int:
    options = parse_options()
    print(describe_machine(), flush=True)
    outcomes: list[Outcome] = []
    for major in options.runtime:
        for name in options.scenario:
            if name in WITHOUT_RUNTIME and major != options.runtime[0]:
                continue
            label = f"`{name}`" if name in WITHOUT_RUNTIME else f"`{name}` on .NET {major}"
            try:
                section = BENCHMARKS[name](major, options)
            except (InvalidRun, OSError) as error:
                print(f"bench: {label}: {error}", file=sys.stderr)
                return 1
            print(section, flush=True)
            outcomes += [replace(o, measure=f"{label}: {o.measure}") for o in section.outcomes]
    if len(options.runtime) * len(options.scenario) > 1:
        print(Section("All targets", outcome_rows(outcomes)))
    return 0


sys.exit(main())
