"""`--tree` counts and times the calls under a probed method, and no others."""

import pytest

from support import cli, dotnet, probes, service
from support.cli import only
from support.process import finish, read_line

ROUNDS = 12
# The calls of one round, by their path from the root.
PLAIN = {
    "Plain.Slow": 1,
    "Plain.Slow Plain.Leaf": 1,
    "Plain.Throws": 1,
    "Plain.Throws Plain.Leaf": 1,
    "Plain.Leaf": 2,
    "Doubling.Apply": 1,
    "Doubling.Apply Plain.Leaf": 1,
    **{" ".join(["Plain.Down"] * depth): 1 for depth in range(1, 6)},
    "lambda": 3,
    "lambda Plain.Leaf": 3,
    "Plain.Numbers": 1,
    "iterator": 3,
    "iterator Plain.Leaf": 2,
}
AWAITING = {
    "Awaiting.Fetch": 3,
    "Awaiting.Fetch Awaiting.Leaf": 6,
    "Awaiting.Quick": 1,
    "Awaiting.Quick Awaiting.Leaf": 1,
    "Awaiting.Fails": 1,
    "Awaiting.Fails Awaiting.Leaf": 1,
    "Awaiting.Leaf": 1,
}


def nodes(tree, path=()):
    """{path: node} of all that is under a node."""
    found = {}
    for child in tree["children"]:
        name = child["method"].removeprefix("Tree.")
        name = "lambda" if ">b__" in name else "iterator" if ">d__" in name else name
        found |= {" ".join((*path, name)): child} | nodes(child, (*path, name))
    return found


def calls(tree, rounds=ROUNDS):
    return {path: node["calls"] / rounds for path, node in nodes(tree).items() if node["calls"]}


def launched(runtime, root, scenario, *options, rounds=ROUNDS, dll="ProbeTree", env=None):
    made = probes.record(runtime, dll, [scenario, rounds], [root], options or ["--tree"], env)
    return made, probes.by_method(made.report())[root]["tree"]


def check_plain(tree, clock):
    assert (tree["calls"], calls(tree)) == (ROUNDS, PLAIN)
    slow = nodes(tree)["Plain.Slow"]
    # The program's clock runs within these calls.
    assert clock["slow"] * 1000 <= slow["total_ns"] <= tree["total_ns"] - clock["self"] * 1000
    assert clock["self"] * 1000 <= tree["self_ns"]
    for node in [tree, *nodes(tree).values()]:
        below = sum(child["total_ns"] or 0 for child in node["children"])
        assert node["calls"] is None or node["self_ns"] == node["total_ns"] - below, node


@pytest.mark.parametrize("env", [{}, probes.OPTIMISED], ids=["tiered", "optimised"])
def test_calls_and_times_from_the_launch(runtime, env):
    made, tree = launched(runtime, "Tree.Plain.Root", "plain", env=env)
    check_plain(tree, made.facts())
    native = nodes(tree)["Plain.getpid"]
    assert (native["state"], native["calls"]) == ("refused", None) and "P/Invoke" in native[
        "reason"
    ]
    assert "Tree.Plain.getpid()  (not probed" in made.stderr


def test_a_warm_process_beside_other_probes(runtime):
    with service.running_program(runtime, "ProbeTree", ["plain", ROUNDS, "wait"]) as process:
        with (
            probes.probing(process, "Tree.Plain.Leaf", "--count") as counting,
            probes.probing(process, "Tree.Plain.Root", "--tree") as probing,
            probes.probing(process, "Tree.Plain.Slow") as timing,
        ):
            second = probes.probe(process, "Tree.Plain.Outside", "--tree", expect=2)
            print(file=process.stdin, flush=True)
            clock = {
                n: int(v) for n, v in (w.split("=") for w in read_line(process.stdout).split())
            }
            results = [only(each.end()["probes"]) for each in (probing, counting, timing)]
        assert finish(process, "\n").returncode == 0
    check_plain(results[0]["tree"], clock)
    assert [(row["calls"], row["tree"]) for row in results[1:]] == [
        (12 * ROUNDS, None),
        (ROUNDS, None),
    ]
    assert "only one" in second.stderr


def check_awaiting(made, tree):
    assert (tree["calls"], tree["completed"], calls(tree)) == (ROUNDS, ROUNDS, AWAITING)
    fetch = nodes(tree)["Awaiting.Fetch"]
    assert fetch["completed"] == 3 * ROUNDS and fetch["total_ns"] > 3 * ROUNDS * 4 * probes.MS
    # The three calls overlap, so they take their time from the root only once.
    assert (
        made.facts()["self"] * 1000 <= tree["self_ns"] <= tree["total_ns"] - fetch["total_ns"] / 3
    )


@pytest.mark.parametrize("flags", [(), ("-optimize-",)], ids=["release", "debug"])
def test_await_is_followed_and_other_calls_are_left_out(runtime, flags):
    dll = dotnet.build_source("ProbeTree", dotnet.program_source("ProbeTree"), flags=flags)
    check_awaiting(*launched(runtime, "Tree.Awaiting.Root", "await", dll=dll))


def test_runtime_async_methods_are_followed_too():
    source = dotnet.program_source("ProbeTree").replace("Stranger(), ", "")
    dll = dotnet.build_runtime_async("ProbeTree", source)
    check_awaiting(*launched(dotnet.runtime(11), "Tree.Awaiting.Root", "await", dll=dll))


def test_a_call_that_is_resumed_before_its_await_has_returned(runtime):
    _, tree = launched(runtime, "Tree.Awaiting.Racing", "race", rounds=5000)
    assert calls(tree, 4 * 5000) == {"Awaiting.Quick": 2, "Awaiting.Quick Awaiting.Leaf": 2}


def test_a_deep_recursion_under_the_root_keeps_its_stack(runtime):
    made, _ = launched(runtime, "Tree.Deep.Root", "deep", rounds=150_000)
    assert made.facts()["depth"] == 150_000 and "until it recursed deeply" in made.stderr


def test_the_depth_and_the_limit():
    runtime = dotnet.runtime(10)
    _, tree = launched(runtime, "Tree.Plain.Root", "plain", "--depth", "1")
    assert calls(tree) == {path: n for path, n in PLAIN.items() if " " not in path}
    made, tree = launched(runtime, "Tree.Plain.Root", "plain", "--tree", "--limit", "1")
    assert calls(tree) == {"Plain.Slow": 1} and "Raise --limit" in made.stderr


def test_a_root_under_another_has_its_whole_tree():
    made = probes.record(
        dotnet.runtime(10),
        "ProbeTree",
        ["plain", ROUNDS],
        ["Tree.Plain.Root", "Tree.Doubling.Apply"],
        ["--depth", "1"],
    )
    trees = {name: row["tree"] for name, row in probes.by_method(made.report()).items()}
    inner = trees["Tree.Doubling.Apply"]
    assert (inner["calls"], calls(inner)) == (2 * ROUNDS, {"Plain.Leaf": 2})
    assert nodes(trees["Tree.Plain.Root"])["Doubling.Apply"]["children"] == []


LIBRARY = """namespace Other;
public interface IStep { int Run(); }
public static class Library { public static int Twice(IStep step) => step.Run() + step.Run(); }"""
PLUGIN = "public class Plugged : Other.IStep { public int Run() => 2; }"
HOST = """using System; using System.Runtime.Loader;
class Own : Other.IStep { public int Run() => 1; }
static class Host {
    static int Root(Other.IStep step) => Other.Library.Twice(step);
    static void Main(string[] args) {
        AssemblyLoadContext.Default.Resolving += (into, _) => into.LoadFromAssemblyPath(args[0]);
        Go(args[1]);
    }
    static void Go(string plugin) {
        var type = new AssemblyLoadContext(null, true).LoadFromAssemblyPath(plugin)
            .GetType("Plugged");
        Console.WriteLine(Root(new Own()) + Root((Other.IStep)Activator.CreateInstance(type)));
    }
}"""


@pytest.mark.mostly_on(10)
def test_other_assemblies_are_entered_if_they_are_own_or_asked_for(runtime, tmp_path):
    library = dotnet.build_source("Other", LIBRARY, library=True)
    references = [*dotnet.references(), library]
    plugin = dotnet.build_source("Plugged", PLUGIN, library=True, assemblies=references)
    host = dotnet.build_source("Host", HOST, assemblies=references)
    packaged = tmp_path / library.name  # without its symbols
    packaged.write_bytes(library.read_bytes())

    def under_root(dll, *options):
        made = probes.record(runtime, host, [dll, plugin], ["Host.Root"], ["--tree", *options])
        return nodes(only(made.report()["probes"])["tree"])

    assert under_root(packaged) == {}
    for found in (under_root(library), under_root(packaged, "--into", "oth*")):
        assert {path: (node["calls"], node["status"]) for path, node in found.items()} == {
            "Other.Library.Twice": (2, None),
            "Other.Library.Twice Own.Run": (2, None),
            "Other.Library.Twice Plugged.Run": (None, "CORPROF_E_FUNCTION_IS_COLLECTIBLE"),
        }


@pytest.mark.parametrize(
    "words, message",
    [
        (["--tree"], "--probe"),
        (["--probe", "A.B", "--tree", "--count"], "--count"),
        (["--probe", "A.B", "--depth", "0"], "from 1 to 20"),
    ],
)
def test_wrong_usage(words, message):
    assert message in cli.jitledger("run", *words, "--", "true", expect=2).stderr
