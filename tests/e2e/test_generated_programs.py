"""Programs that nobody tuned the rules for get the right verdicts."""

import pytest

from support import dotnet, generated

WAYS = [("run", "--gc"), ("run", "--heap"), ("attach", "--gc"), ("attach", "--heap")]


def test_one_program():
    verdicts = generated.trial(dotnet.runtime(10), 1, "run", "--gc")
    assert generated.false_leaks(verdicts) == []
    assert len(generated.wrong(verdicts)) <= 1


@pytest.mark.full
def test_98_in_100_are_right_and_no_leak_is_false():
    verdicts = [
        each
        for seed, major in enumerate(dotnet.MAJORS)
        for number, way in enumerate(WAYS)
        for each in generated.trial(dotnet.runtime(major), 100 * seed + number, *way)
    ]
    assert generated.false_leaks(verdicts) == []
    assert len(generated.wrong(verdicts)) <= 0.02 * len(verdicts), generated.wrong(verdicts)
