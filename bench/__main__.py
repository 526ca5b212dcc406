import argparse
import sys

import bench
from bench import long_run, probe_cost, service
from bench.harness import MAJORS, launch_of, runtime_version
from bench.markdown import describe_machine, describe_results
from bench.measure import measure
from bench.modes import TRACED, UNTRACED, InvalidRun
from bench.scenarios import SCENARIOS

FEWEST_ROUNDS = 5


def parse_arguments() -> argparse.Namespace:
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
        default=[max(MAJORS)],
        help="default: the newest",
    )
    for option, names in (
        (
            "--scenario",
            [
                *(scenario.name for scenario in SCENARIOS),
                long_run.NAME,
                service.NAME,
                probe_cost.NAME,
            ],
        ),
        ("--mode", [mode.name for mode in TRACED]),
    ):
        parser.add_argument(option, nargs="+", choices=names, default=names, help="default: all")
    parser.add_argument("--rounds", type=int, help="default: the scenario's own number")
    parser.add_argument(
        "--lambdas", type=int, default=long_run.LAMBDAS, help="how many the long scenario churns"
    )
    arguments = parser.parse_args()
    if arguments.rounds is not None and arguments.rounds < FEWEST_ROUNDS:
        parser.error(f"an interval needs at least {FEWEST_ROUNDS} rounds")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    modes = [UNTRACED, *(mode for mode in TRACED if mode.name in arguments.mode)]
    scenarios = [scenario for scenario in SCENARIOS if scenario.name in arguments.scenario]
    print(describe_machine(), flush=True)
    for major in arguments.runtime:
        for scenario in scenarios:
            launch = launch_of(major, scenario.program, scenario.arguments)
            try:
                results = measure(launch, modes, arguments.rounds or scenario.rounds)
            except (InvalidRun, OSError) as error:
                print(f"bench: {scenario.name} on .NET {major}: {error}", file=sys.stderr)
                return 1
            print(describe_results(scenario, runtime_version(major), results), flush=True)
        for name, describe, size in (
            (long_run.NAME, long_run.describe_long_run, arguments.lambdas),
            (service.NAME, service.describe_service, arguments.rounds or service.ROUNDS),
            (
                probe_cost.NAME,
                probe_cost.describe_probe_cost,
                arguments.rounds or probe_cost.ROUNDS,
            ),
        ):
            try:
                if name in arguments.scenario:
                    print(describe(major, size), flush=True)
            except (InvalidRun, OSError) as error:
                print(f"bench: {name} on .NET {major}: {error}", file=sys.stderr)
                return 1
    return 0


sys.exit(main())
