"""The answers in the headers of the workloads, with their own collections and without."""

import re
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import cli, dotnet
from support.cases import case_of, check_attribution, expect, place, place_of, shared

COUNTS = {
    "Leak": 500,
    "Churn": 100,
    "XmlLeak": 60,
    "Plugins": 20,
    "Deferred": 50,
    "BadIl": 3,
    "Service": 80,
}

MATCHES = place_of("filter.Compile()", "Leak")
PRICE_RULES = place_of("(body, price).Compile()", "Leak")
DISCOUNT = place_of("rule.Compile()", "Churn")
IS_SKU = place_of("new Regex(", "Churn")
WITH_ROOT = place_of("new XmlRootAttribute(", "XmlLeak")
PLAIN = place_of("int Plain(", "XmlLeak")
RUN_PLUGIN = place_of("LoadFromAssemblyPath", "Plugins")
EMIT = place_of("new DynamicMethod(", "Deferred")
VALID = place_of('new DynamicMethod("AddValid"', "BadIl")
BROKEN = place_of('new DynamicMethod("AddBroken"', "BadIl")
CACHED = place_of("int Cached(", "Service")
CHURNED = place_of("int Churn(", "Service")
LEAKED = place_of("int Leak(", "Service")

ANSWERS = {
    "Leak": {MATCHES: "leak"},
    "Churn": {DISCOUNT: "churn", IS_SKU: "churn"},
    "XmlLeak": {WITH_ROOT: "leak"},
    "Plugins": {RUN_PLUGIN: "leak"},
    "Service": {CHURNED: "churn", LEAKED: "leak"},
}

# No edit moves a line.
COLLECT = "GC.Collect(); GC.WaitForPendingFinalizers();"
WEAKENED = {"no-collections": "", "no-waiting": "GC.Collect();"}


@shared
def workload(runtime, name):
    return cli.record(runtime, name, [COUNTS[name]])


@pytest.mark.parametrize("name", ANSWERS)
def test_verdicts_at_the_planted_lines_and_nowhere_else(runtime, name):
    case = workload(runtime, name)
    assert case.verdicts() == ANSWERS[name]
    for (file, line), kind in ANSWERS[name].items():
        finding = case.finding((file, line))
        assert finding["evidence"] and finding["advice"]
        for report in (case.stderr, case.text()):
            heading = next(text for text in report.split("\n") if f"{file}:{line}" in text)
            assert heading.split()[:2] == [kind.upper(), finding["site"]["method"]]


@pytest.mark.parametrize("name", COUNTS)
def test_creators_and_tokens_are_known(runtime, name):
    check_attribution(workload(runtime, name))


@pytest.mark.parametrize("name", COUNTS)
def test_output_is_unchanged(runtime, name):
    def output(result):
        return [line for line in result.stdout.split("\n") if not line.startswith("http://")]

    assert output(workload(runtime, name)) == output(runtime.run(name, [COUNTS[name]]))


def test_leak(runtime):
    case, count = workload(runtime, "Leak"), COUNTS["Leak"]
    leak = case.finding(MATCHES)
    expect(leak, count=count, live=count, unit="methods", bodies=1, generator="expression trees")
    assert leak["site"]["method"] == "OrderFilter.Matches"
    assert case.show(leak["example"])["calls"] == ["Order.get_Quantity"]

    leaked, cached = case.made_at(MATCHES), case.made_at(PRICE_RULES)
    assert (len(leaked), len({row["body"] for row in leaked})) == (count, 1)
    assert (len(cached), len({row["body"] for row in cached})) == (20, 20)
    assert {row["freed_ns"] for row in leaked + cached} == {None}
    assert leak["live_code_bytes"] == sum(row["code_bytes"] for row in leaked)
    expect(case.site(PRICE_RULES), compilations=20, live=20)

    memory = case.summary["memory"]
    assert memory and all(sample["resident_bytes"] > sample["live_code_bytes"] for sample in memory)


def test_churn(runtime):
    case, count = workload(runtime, "Churn"), COUNTS["Churn"]
    lambdas, regexes = case.finding(DISCOUNT), case.finding(IS_SKU)
    expect(lambdas, count=count, live=0, bodies=1, generator="expression trees", pattern=None)
    expect(regexes, count=3 * count, live=0, generator="Regex", pattern=r"^[A-Z]{3}-\d+$")
    assert lambdas["site"]["method"] == "Pricing.Discount"
    assert regexes["site"]["method"] == "Validator.IsSku"
    for where in (DISCOUNT, IS_SKU):
        rows = case.made_at(where)
        assert case.finding(where)["jit_ns"] == sum(row["jit_ns"] for row in rows)
        assert None not in {row["freed_ns"] for row in rows}
    assert case.findings("churn") == sorted([lambdas, regexes], key=lambda f: -f["jit_ns"])


def test_xml_leak(runtime):
    case, count = workload(runtime, "XmlLeak"), COUNTS["XmlLeak"]
    assert case.facts()["generatedAssemblies"] == count + 1
    leak = case.finding(WITH_ROOT)
    expect(leak, count=count, live=count, unit="assemblies", generator="XmlSerializer")
    assert leak["site"]["method"] == "Exporter.WithRoot"
    assert case.site(PLAIN)["assemblies"] == 1
    assert len(case.made_at(WITH_ROOT, "method")) >= count * len(case.made_at(PLAIN, "method")) > 0


def test_plugins(runtime):
    case = workload(runtime, "Plugins")
    assert case.stdout == "loaded=20 alive=plugin-10\n"
    leak = case.finding(RUN_PLUGIN)
    expect(leak, count=20, live=1, unit="assemblies")
    assert leak["site"]["method"] == "Host.RunPlugin"
    assert "plugin-10" in leak["evidence"]

    subscribe = cli.only(cli.named(case.rows, "Plugin.Subscribe"))
    assert (place(subscribe["creator"]), subscribe["freed_ns"]) == (RUN_PLUGIN, None)
    alive = [row["freed_ns"] is None for row in cli.named(case.rows, "Plugin.Run")]
    assert alive == [number == 10 for number in range(20)]


@pytest.mark.parametrize(
    "prefix, builder, first_use",
    [
        ("eager", "Factory.BuildEager", "Factory.Bind"),
        ("bound", "Factory.BuildBound", "Worker.Call"),
        ("late", "Factory.BuildLate", "Worker.BindAndCall"),
        ("invoke", "Factory.BuildInvoked", "Worker.Reflect"),
    ],
)
def test_deferred(runtime, prefix, builder, first_use):
    def own(stack):
        return [frame["method"] for frame in stack if frame["module"] == "Deferred"]

    case = workload(runtime, "Deferred")
    rows = case.methods("--name", f"{prefix}_*", "--kind", "dynamic", "--stacks")
    assert [row["name"] for row in rows] == [f"{prefix}_{i}" for i in range(COUNTS["Deferred"])]
    thread = cli.named(case.rows, first_use)[0]["thread"]
    for row in rows:
        expect(row, creator_is_first_use=False, generator="Reflection.Emit", thread=thread)
        assert (row["creator"]["method"], place(row["creator"])) == ("Factory.Emit", EMIT)
        assert own(row["creator_stack"])[:2] == ["Factory.Emit", builder]
        assert [name for name in own(row["creator_stack"]) if name.startswith("Worker.")] == []
        assert own(row["jit_stack"])[0] == first_use
    assert case.show(f"{prefix}_7")["first_used_by"]["method"] == first_use


def test_a_method_that_was_never_compiled_has_no_row(runtime):
    case = workload(runtime, "Deferred")
    assert [row for row in case.rows if "unused_" in row["name"]] == []
    assert case.site(EMIT)["compilations"] == 4 * COUNTS["Deferred"]


def check_broken(case, count):
    rows = cli.named(case.rows, "AddBroken")
    assert [(row["status"], row["il_hex"]) for row in rows] == [("failed", "02582a")] * count
    finding = cli.only(case.findings("failed"))
    assert (finding["site"]["method"], place(finding["site"])) == ("Emitter.BuildBroken", BROKEN)
    assert finding["count"] == count

    shown = case.show(finding["example"])
    assert [instruction["op"] for instruction in shown["il"]] == ["ldarg.0", "add", "ret"]
    assert shown["diagnosis"]["offset"] == 1
    assert "underflow" in shown["diagnosis"]["rule"]
    assert "add" in shown["diagnosis"]["message"]


def test_bad_il(runtime):
    case = workload(runtime, "BadIl")
    check_broken(case, COUNTS["BadIl"])
    valid = case.show("AddValid")
    expect(valid, status="ok", il_hex="0203582a", diagnosis=None)
    assert (valid["creator"]["method"], place(valid["creator"])) == ("Emitter.BuildValid", VALID)


def test_bad_il_without_its_catch(runtime):
    program = dotnet.build_variant("BadIl", ("(InvalidProgramException e)", "(FormatException e)"))
    case = case_of(cli.record(runtime, program, expect=128 + signal.SIGABRT))
    assert "Unhandled exception. System.InvalidProgramException" in case.stderr
    assert "{}:{}".format(*BROKEN) in case.stderr.partition("FAILED")[2]
    check_broken(case, 1)


def test_service(runtime):
    case, count = workload(runtime, "Service"), COUNTS["Service"]
    expect(case.facts(), kept=count, failed=count // 10)
    expect(case.finding(LEAKED), count=count, live=count, bodies=1)
    expect(case.finding(CHURNED), count=count, live=0, bodies=1)
    assert case.finding(LEAKED)["site"]["method"] == "Rules.Leak"
    assert case.finding(CHURNED)["site"]["method"] == "Rules.Churn"
    assert cli.only(case.made_at(CACHED))["creator"]["method"] == "Rules.Cached"
    names = {row["name"] for row in case.rows}
    assert {"Shop.Validate", "Shop.Total", "Shop.ReserveAsync", "Shop.Larger<int>"} <= names


@pytest.mark.parametrize("weakened", WEAKENED)
@pytest.mark.parametrize("name", ["Leak", "Churn", "XmlLeak", "Service"])
def test_too_few_collections_give_growth_and_never_a_wrong_verdict(runtime, name, weakened):
    program = dotnet.build_variant(name, (COLLECT, WEAKENED[weakened]))
    case = case_of(cli.record(runtime, program, [COUNTS[name]]))
    assert [f for f in case.findings("leak") if ANSWERS[name].get(place(f["site"])) != "leak"] == []
    assert case.verdicts().keys() == ANSWERS[name].keys()
    for where, kind in ANSWERS[name].items():
        # An assembly that cannot unload needs no collection to prove it.
        assert case.verdicts()[where] in ([kind] if name == "XmlLeak" else [kind, "growth"])
    for growth in case.findings("growth"):
        assert "--gc" in growth["advice"]


@pytest.mark.parametrize("weakened", WEAKENED)
def test_plugins_that_have_had_no_chance_to_unload_are_no_leak(runtime, weakened):
    program = dotnet.build_variant("Plugins", (COLLECT, WEAKENED[weakened]))
    case = case_of(cli.record(runtime, program))
    assert case.site(RUN_PLUGIN)["assemblies"] == 20
    for leak in case.findings("leak"):
        assert (place(leak["site"]), leak["live"]) == (RUN_PLUGIN, 1)
        assert "plugin-10" in leak["evidence"]


# Waits for a moment and not for a period, so that a run lasts no longer on a busy machine.
PACE = """
static class Pace
{
    static long due = Environment.TickCount64;

    public static bool Wait(int period)
    {
        due += period;
        System.Threading.Thread.Sleep((int)Math.Max(0, due - Environment.TickCount64));
        return true;
    }
}
"""
PACED_COUNTS = {"Leak": 300, "Churn": 150, "XmlLeak": 60, "Plugins": 20, "Service": 150}


def record_paced(runtime, name):
    """Spreads the main loop over 3 seconds, and leaves all collecting to --gc."""
    count = PACED_COUNTS[name]
    source = dotnet.program_source(name).replace(COLLECT, "")
    # On a busy machine, the web server's start-up can use up the first collections.
    duration_ms = 9000 if name == "Service" else 3000
    pause = rf"\g<0> && Pace.Wait({duration_ms // count})"
    source, loops = re.subn(r"< (count|int\.Parse\(args\[0\]\))(?=;)", pause, source)
    assert loops == 1
    # The faulty plug-in comes early, to leave time for the collections that expose it.
    source = source.replace("id == count / 2", "id == 1")
    return case_of(cli.record(runtime, dotnet.build_source(name, source + PACE), [count], ["--gc"]))


@pytest.mark.mostly_on(9)
def test_forced_collections_settle_a_run_of_three_seconds(runtime):
    with ThreadPoolExecutor(len(ANSWERS)) as pool:
        cases = dict(zip(ANSWERS, pool.map(lambda name: record_paced(runtime, name), ANSWERS)))
    assert {name: case.verdicts() for name, case in cases.items()} == ANSWERS
    # The newest plug-ins have not had their collections yet, and must not be blamed.
    assert re.findall(r"plugin-\d+", cases["Plugins"].finding(RUN_PLUGIN)["evidence"]) == [
        "plugin-1"
    ]


@pytest.mark.parametrize(
    "name, kinds, code",
    [
        ("Leak", "leak", 1),
        ("Leak", "churn,growth,failed", 0),
        ("Churn", "leak", 0),
        ("Churn", "leak,churn", 1),
        ("XmlLeak", "leak", 1),
        ("Plugins", "leak", 1),
        ("BadIl", "failed", 1),
        ("BadIl", "leak,churn,growth", 0),
    ],
)
def test_fail_on(runtime, name, kinds, code):
    case = workload(runtime, name)
    for form in ([], ["--json"]):
        assert cli.jitledger("report", case.path, "--fail-on", kinds, *form, expect=code).stdout


def test_fail_on_refuses_a_kind_that_does_not_exist():
    case = workload(dotnet.runtime(10), "Leak")
    result = cli.jitledger("report", case.path, "--fail-on", "leak,leek", expect=2)
    assert "leek" in result.stderr and "churn" in result.stderr
