"""How many of the verdicts on seeded, generated programs are right."""

from bench.markdown import Section, header, judged, row
from support import dotnet, generated

PROGRAMS = 10  # for each way of recording
FIRST_SEED = 1000  # the tests use lower ones
LEAST_RIGHT = 0.98
WAYS = (("run", "--gc"), ("run", "--heap"), ("attach", "--gc"), ("attach", "--heap"))


def describe_verdicts(major: int, rounds: int | None) -> Section:
    count = rounds or PROGRAMS
    lines = list(header("Recorded with", "Sites", "Right", "Undecided", "False leaks"))
    sites = wrong = false_leaks = 0
    for number, way in enumerate(WAYS):
        seeds = range(FIRST_SEED + number * count, FIRST_SEED + (number + 1) * count)
        verdicts = [
            each for seed in seeds for each in generated.trial(dotnet.runtime(major), seed, *way)
        ]
        missed, false = generated.wrong(verdicts), len(generated.false_leaks(verdicts))
        undecided = sum(verdict == "growth" for _, verdict in missed)
        figures = (len(verdicts), len(verdicts) - len(missed), undecided, false)
        lines.append(row(f"`{' '.join(way)}`", *map(str, figures)))
        sites, wrong, false_leaks = sites + len(verdicts), wrong + len(missed), false_leaks + false
    right = 1 - wrong / sites
    outcomes = [
        judged("Right verdicts", f"{LEAST_RIGHT:.0%}", f"{right:.1%}", right >= LEAST_RIGHT),
        judged("False leaks", "0", str(false_leaks), not false_leaks),
    ]
    return Section(f"Verdicts on .NET {major}, {count} programs for each way", lines, outcomes)
