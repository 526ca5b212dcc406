"""The median of paired ratios, and how far it can be trusted."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

RESAMPLES = 5000


@dataclass(frozen=True)
class Ratio:
    """`low` and `high` bound the median's 95% bootstrap interval."""

    median: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.median:.3f} ({self.low:.3f}-{self.high:.3f})"

    def verdict(self, limit: float) -> str:
        word = "met" if self.median <= limit else "missed"
        return f"{word}, within noise" if self.low <= limit < self.high else word


def bootstrap(rounds: int, figure: Callable[[Sequence[int]], float]) -> Ratio:
    """`figure` is computed from the rounds whose numbers it is given."""
    sampler = random.Random(0)
    figures = sorted(figure(sampler.choices(range(rounds), k=rounds)) for _ in range(RESAMPLES))
    tail = RESAMPLES // 40
    return Ratio(figure(range(rounds)), figures[tail], figures[-1 - tail])


def median_with_interval(values: Sequence[float]) -> Ratio:
    return bootstrap(len(values), lambda rounds: median(values[i] for i in rounds))


def ratios_of(values: Sequence[float], references: Sequence[float]) -> list[float]:
    return [value / reference for value, reference in zip(values, references, strict=True)]


def paired_ratio(values: Sequence[float], references: Sequence[float]) -> Ratio:
    return median_with_interval(ratios_of(values, references))


def added_share(times: Sequence[float], rival: Sequence[float], plain: Sequence[float]) -> Ratio:
    """What `times` add to `plain`, as a share of what `rival` adds.

    The medians are divided, not the rounds: in one round, noise can make the rival add nothing.
    """
    ours, theirs = ratios_of(times, plain), ratios_of(rival, plain)

    def share(rounds: Sequence[int]) -> float:
        whole = median(theirs[i] for i in rounds) - 1
        return (median(ours[i] for i in rounds) - 1) / whole if whole > 0 else math.inf

    return bootstrap(len(plain), share)
