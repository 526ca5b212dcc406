"""Times a program in rounds. Each round runs every mode once, so drift hits all modes alike."""

import random
import resource
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bench.harness import Launch
from bench.modes import InvalidRun, Mode, bytes_in, output_of


@dataclass
class Samples:
    """One entry for each round."""

    seconds: list[float] = field(default_factory=list)
    cpu_seconds: list[float] = field(default_factory=list)
    bytes_written: list[int] = field(default_factory=list)


Results = dict[Mode, Samples]


def children_cpu_seconds() -> float:
    """User and system time of every descendant that has been waited for."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_once(launch: Launch, mode: Mode, expected_output: str, samples: Samples) -> None:
    with tempfile.TemporaryDirectory(prefix="jitledger-bench-") as name:
        folder = Path(name)
        prepared = mode.prepare(launch, folder)
        cpu_start, start = children_cpu_seconds(), time.perf_counter()
        output = output_of(prepared)
        samples.seconds.append(time.perf_counter() - start)
        samples.cpu_seconds.append(children_cpu_seconds() - cpu_start)
        samples.bytes_written.append(bytes_in(folder))
        if output != expected_output and not (mode.is_talkative and expected_output in output):
            raise InvalidRun(f"the program printed {output!r}, not {expected_output!r}")
        mode.verify(folder)


def measure(launch: Launch, modes: Sequence[Mode], rounds: int) -> Results:
    expected_output = output_of(launch)

    def run_round(order: Sequence[Mode], results: Results) -> None:
        for mode in order:
            try:
                run_once(launch, mode, expected_output, results[mode])
            except InvalidRun as error:
                raise InvalidRun(f"mode {mode.name}: {error}") from error

    # A round that is thrown away fills the file cache.
    run_round(modes, {mode: Samples() for mode in modes})
    results = {mode: Samples() for mode in modes}
    shuffler = random.Random(0)
    for _ in range(rounds):
        run_round(shuffler.sample(modes, len(modes)), results)
    return results
