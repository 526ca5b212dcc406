"""The median of paired ratios, and how far it can be trusted."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median, quantiles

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


def median_with_interval(values: Sequence[float]) -> Ratio:
    sampler = random.Random(0)
    medians = [median(sampler.choices(values, k=len(values))) for _ in range(RESAMPLES)]
    low, *_, high = quantiles(medians, n=40)
    return Ratio(median(values), low, high)


def paired_ratio(times: Sequence[float], reference_times: Sequence[float]) -> Ratio:
    pairs = zip(times, reference_times, strict=True)
    return median_with_interval([time / reference for time, reference in pairs])
