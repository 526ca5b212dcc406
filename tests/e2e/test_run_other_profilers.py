"""What `run` and `env` make of profiler variables that are already set."""

import json

import pytest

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


def test_dotnet_spellings_mean_nothing_to_these_runtimes(runtime, main_profiler):
    env = {name.replace("CORECLR", "DOTNET"): value for name, value in main_profiler.items()}
    assert runtime.run("Hello", env=env).stdout == "Hello, world\n"
    assert_recorded(record(runtime, "Hello", env=env))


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
