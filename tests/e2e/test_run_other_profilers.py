"""What `run` and `env` make of profiler variables that are already set."""

import json
import re

import pytest

from support import dotnet
from support.cli import JITLEDGER, Recording, jitledger, named, record, record_command
from support.process import expect_exit, run

OTHER_ID = "{11111111-2222-3333-4444-555555555555}"

# One object serves as class factory and as callback: slot 3 is CreateInstance of the first and
# Initialize of the second. It asks for no events.
OTHER_PROFILER = r"""
#include <unistd.h>
static void *factory_table[128], *callback_table[128];
static void *factory = factory_table, *callback = callback_table;
static int succeed(void) { return 0; }
static int query(void *self, void *id, void **out) { *out = self; return 0; }
static int create(void *self, void *outer, void *id, void **out) { *out = &callback; return 0; }
static int initialize(void) { return write(1, "other\n", 6) != 6; }
static int notification_only(void *self, int *answer) { *answer = LISTENER; return 0; }
int DllGetClassObject(void *class, void *id, void **out)
{
    for (int i = 0; i < 128; i++)
        factory_table[i] = callback_table[i] = i ? (void *)succeed : (void *)query;
    factory_table[3] = create;
    callback_table[3] = initialize;
    callback_table[97] = notification_only;
    *out = &factory;
    return 0;
}
"""


def build_profiler(folder, listener):
    library = folder / "other.so"
    command = ["cc", "-shared", "-fPIC", f"-DLISTENER={int(listener)}", "-xc", "-", "-o", library]
    expect_exit(run(command, input=OTHER_PROFILER))
    return library


@pytest.fixture(scope="module")
def main_profiler(tmp_path_factory):
    """The variables that load another profiler."""
    return {
        "CORECLR_ENABLE_PROFILING": "1",
        "CORECLR_PROFILER": OTHER_ID,
        "CORECLR_PROFILER_PATH_64": build_profiler(tmp_path_factory.mktemp("main"), False),
    }


@pytest.fixture(scope="module")
def listener(tmp_path_factory):
    """An entry for the list of notification profilers."""
    return f"{build_profiler(tmp_path_factory.mktemp('listener'), True)}={OTHER_ID}"


def assert_recorded(recording):
    assert len(recording.report()["processes"]) == 1
    assert len(named(recording.methods(), "Hello.Main")) == 1


def test_other_profiler_stays(runtime, main_profiler):
    done = record(runtime, "Hello", env=main_profiler)
    assert done.stdout == runtime.run("Hello", env=main_profiler).stdout == "other\nHello, world\n"
    assert_recorded(done)


@pytest.mark.parametrize("suffix", ["", "_64"])
@pytest.mark.parametrize("enabled", [0, 1])
def test_other_listeners_stay_as_they_were(runtime, main_profiler, listener, suffix, enabled):
    env = main_profiler | {
        "CORECLR_ENABLE_NOTIFICATION_PROFILERS": enabled,
        f"CORECLR_NOTIFICATION_PROFILERS{suffix}": f"{listener};",
    }
    done = record(runtime, "Hello", env=env)
    assert done.stdout == "other\n" * (1 + enabled) + "Hello, world\n"
    assert_recorded(done)


def test_profiler_that_is_turned_off_stays_off(runtime, main_profiler):
    done = record(runtime, "Hello", env=main_profiler | {"CORECLR_ENABLE_PROFILING": "0"})
    assert done.stdout == "Hello, world\n"
    assert_recorded(done)


def respelled(variables, *which):
    """The variables with DOTNET_ for CORECLR_: all of them, or those that end as given."""
    return {
        name.replace("CORECLR", "DOTNET") if name.endswith(which or "") else name: value
        for name, value in variables.items()
    }


def check_others_load_as_they_did(runtime, env, is_main):
    """The runtime on its own shows which profilers the variables load."""
    plain = runtime.run("Hello", env=env).stdout
    done = record(runtime, "Hello", env=env)
    assert done.stdout == plain
    assert_recorded(done)
    assert ["another profiler" in text for text in done.report()["warnings"]] == [True] * (
        not is_main
    )
    return plain.count("other")


@pytest.mark.parametrize("which", [(), ("PROFILING",), ("PROFILER",), ("PROFILING", "PROFILER")])
def test_a_profiler_that_only_newer_runtimes_load(runtime, main_profiler, which):
    is_loaded = runtime.major >= 11
    env = respelled(main_profiler, *which)
    assert check_others_load_as_they_did(runtime, env, is_main=not is_loaded) == is_loaded


@pytest.mark.mostly_on(11)
@pytest.mark.parametrize(
    "env",
    [
        {"DOTNET_ENABLE_PROFILING": "0"},
        {"DOTNET_PROFILER": OTHER_ID},
        {"DOTNET_PROFILER_PATH": "/absent.so"},
        {"DOTNET_PROFILER_PATH_64": "/absent.so", "CORECLR_PROFILER_PATH_64": "/absent.so"},
        {"DOTNET_PROFILER": "", "DOTNET_PROFILER_PATH_64": ""},
    ],
    ids=" ".join,
)
def test_leftover_dotnet_variables_do_not_keep_the_agent_out(runtime, env):
    assert check_others_load_as_they_did(runtime, env, is_main=True) == 0


@pytest.mark.mostly_on(11)
@pytest.mark.parametrize("suffix", ["", "_64"])
@pytest.mark.parametrize("enabled", [0, 1])
def test_listeners_in_the_dotnet_spelling_stay(runtime, main_profiler, listener, suffix, enabled):
    env = main_profiler | {
        "DOTNET_ENABLE_NOTIFICATION_PROFILERS": enabled,
        f"DOTNET_NOTIFICATION_PROFILERS{suffix}": f"{listener};",
    }
    loaded = check_others_load_as_they_did(runtime, env, is_main=False)
    assert loaded == 1 + (enabled and runtime.major >= 11)


@pytest.mark.mostly_on(11)
def test_a_child_can_still_be_given_its_own_profiler(runtime, main_profiler):
    command = ["env", *(f"{name}={value}" for name, value in main_profiler.items())]
    done = record_command([*command, *runtime.command("Hello")], expect=None)
    assert done.stdout == "other\nHello, world\n"


def test_inner_run_takes_over_beside_a_dotnet_profiler(runtime, tmp_path, main_profiler):
    inner = [JITLEDGER, "run", "-o", tmp_path, "--", *runtime.command("Hello")]
    outer = record_command(inner, env=respelled(main_profiler))
    assert outer.stdout.count("other") == (runtime.major >= 11)
    assert not outer.path.exists()
    assert_recorded(Recording(tmp_path))


@pytest.mark.parametrize("beside", [False, True])
def test_variables_for_another_environment_have_both_spellings(
    runtime, tmp_path, main_profiler, beside
):
    options = ["--format", "dockerfile", *["--beside-profiler"] * beside]
    lines = jitledger("env", "-o", tmp_path, *options).stdout
    variables = dict(re.findall(r'^ENV (\w+)="(.*)"$', lines, re.MULTILINE))
    image = {"DOTNET_PROFILER": OTHER_ID, "DOTNET_ENABLE_NOTIFICATION_PROFILERS": "0"}
    image |= main_profiler if beside else {}
    result = runtime.run("Hello", env=image | variables)
    assert result.stdout == "other\n" * beside + "Hello, world\n"
    assert_recorded(Recording(tmp_path))


def test_a_list_of_listeners_that_was_respelled_by_hand(tmp_path, main_profiler):
    printed = jitledger("env", "-o", tmp_path, "--json", "--beside-profiler").stdout
    env = respelled(main_profiler | json.loads(printed))
    assert dotnet.runtime(11).run("Hello", env=env).stdout == "other\nHello, world\n"
    assert_recorded(Recording(tmp_path))


@pytest.mark.parametrize("beside", [False, True])
def test_inner_run_takes_over_from_an_outer_one(runtime, tmp_path, main_profiler, beside):
    inner = [JITLEDGER, "run", "-o", tmp_path, "--", *runtime.command("Hello")]
    outer = record_command(inner, ["--tiers"], main_profiler if beside else None)
    assert not outer.path.exists()
    assert_recorded(Recording(tmp_path))
    assert {row["tier"] for row in Recording(tmp_path).methods()} == {None}


@pytest.mark.parametrize("told", [False, True], ids=["noticed", "told"])
def test_env_beside_another_profiler(runtime, tmp_path, main_profiler, told):
    options, env = (["--beside-profiler"], None) if told else ([], main_profiler)
    variables = json.loads(jitledger("env", "-o", tmp_path, "--json", *options, env=env).stdout)
    assert runtime.run("Hello", env=main_profiler | variables).stdout == "other\nHello, world\n"
    assert_recorded(Recording(tmp_path))
