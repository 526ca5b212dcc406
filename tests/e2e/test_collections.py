"""Garbage collections agree with GC.CollectionCount."""

import pytest

from support import cli, segments

BLOCKING_FULL = 4  # that the program asks for
COLLECTORS = {
    "blocking": {"DOTNET_gcConcurrent": "0"},
    "concurrent": {"DOTNET_gcConcurrent": "1"},
    "server": {"DOTNET_gcServer": "1"},
}


@pytest.mark.parametrize("collector", COLLECTORS)
def test_each_collection_counts_once_under_its_oldest_generation(runtime, collector):
    env = COLLECTORS[collector] | {"DOTNET_GCgen0size": "400000"}
    recording = cli.record(runtime, "Collections", env=env)
    counted = recording.facts()

    assert counted["all"] > counted["older"] > counted["full"] > 0
    ours = recording.report()["collections"]
    assert (sum(ours.values()), ours["gen2"]) == (counted["all"], counted["full"])
    # The generation of a young collection that opens a background one is not told.
    untold = counted["older"] - counted["full"] - ours["gen1"]
    assert 0 <= untold <= (0 if collector == "blocking" else counted["full"] - BLOCKING_FULL)


def test_recording_causes_no_collection(runtime):
    assert cli.record(runtime, "Hello").report()["collections"] == {"gen0": 0, "gen1": 0, "gen2": 0}


@pytest.mark.parametrize(
    "collector", ["concurrent", pytest.param("server", marks=pytest.mark.full)]
)
@pytest.mark.mostly_on(10)
def test_a_background_collection_does_not_count_before_it_ends(runtime, collector):
    env = COLLECTORS[collector] | {"DOTNET_GCgen0size": "400000"}
    # On a busy machine, the collection can be over before the program's own thread runs again.
    attempts = (cli.record(runtime, "Pauses", ["background"], env=env) for _ in range(5))
    recording = next(each for each in attempts if each.facts()["running"])

    collections = segments.fields_of(recording, segments.COLLECTION)
    last_start_ns = max(time_ns for time_ns, generation, *_ in collections if generation == 2)
    ends = [time_ns for time_ns, *_ in segments.fields_of(recording, segments.COLLECTED)]
    assert ends and max(ends) < last_start_ns
    assert [finding["kind"] for finding in recording.report()["findings"]] == ["growth"]
