"""Faults that people have reported, with the real libraries: see tests/projects/Libraries."""

import re

import pytest

from support import cli, dotnet
from support.cases import case_of, check_attribution, expect, place, place_of, shared
from support.oracle import end_of
from support.process import expect_exit

REQUESTS = {
    "expression": 100,
    "regex": 60,
    "xml": 60,
    "dapper": 200,
    "efcore": 80,
    "automapper": 60,
    "castle": 60,
    "messagepack": 20,
    "huge-mapping": 1,
    "interleaved": 45,
    "invalid-il": 1,
    "stack-trace": 1,
    "framework": 100,
}
MENDED = ["expression", "regex", "xml", "dapper", "efcore", "automapper", "castle", "messagepack"]
SCENARIOS = [*REQUESTS, *(f"{name}-correct" for name in MENDED)]

pytestmark = pytest.mark.mostly_on(10)


def program():
    return dotnet.build_project("Libraries") / "Libraries.dll"


def arguments(name):
    return [name, REQUESTS[name.removesuffix("-correct")]]


@shared
def scenario(runtime, name):
    return cli.record(runtime, program(), arguments(name))


def site(name):
    return place_of(f"// site: {name}", *(dotnet.PROJECTS / "Libraries").glob("*.cs"))


def sole_finding(runtime, name, kind):
    case = scenario(runtime, name)
    assert case.verdicts() == {site(name): kind}
    return case, case.finding(site(name))


@pytest.mark.parametrize("name", SCENARIOS)
def test_creators_and_tokens_are_known(runtime, name):
    check_attribution(scenario(runtime, name))


@pytest.mark.parametrize("name", REQUESTS)
def test_output_is_unchanged(runtime, name):
    alone = expect_exit(runtime.run(program(), arguments(name)))
    assert scenario(runtime, name).stdout == alone.stdout


@pytest.mark.parametrize("name", MENDED)
def test_the_correct_program_has_no_finding(runtime, name):
    case = scenario(runtime, f"{name}-correct")
    assert case.stdout == scenario(runtime, name).stdout
    assert case.verdicts() == {}


def test_an_expression_compiled_for_every_query(runtime):
    case, churn = sole_finding(runtime, "expression", "churn")
    expect(churn, count=REQUESTS["expression"], live=0, generator="expression trees")
    assert churn["jit_ns"] == sum(row["jit_ns"] for row in case.made_at(site("expression")))
    assert "JIT" in churn["evidence"]


def test_short_lived_compiled_regexes(runtime):
    case, churn = sole_finding(runtime, "regex", "churn")
    expect(churn, live=0, generator="Regex", pattern=r"^INV-\d{1,6}(/[a-z]+)?$")
    assert churn["pattern"] in case.text()
    assert "GeneratedRegex" in churn["advice"]
    assert place(case.show(churn["example"])["first_used_by"]) == site("first match")


@pytest.mark.parametrize("name, generator", [("xml", "XmlSerializer"), ("castle", "Castle")])
def test_assemblies_that_can_never_unload(runtime, name, generator):
    _, leak = sole_finding(runtime, name, "leak")
    expect(leak, count=REQUESTS[name], live=REQUESTS[name], unit="assemblies", generator=generator)
    assert generator in leak["advice"] or "ProxyGenerator" in leak["advice"]


def test_values_pasted_into_dappers_sql(runtime):
    _, leak = sole_finding(runtime, "dapper", "leak")
    expect(leak, generator="Dapper", unit="methods")
    assert leak["site"]["method"] == "DapperOrders.PasteValue"
    assert leak["live"] >= REQUESTS["dapper"]
    assert "parameter" in leak["advice"]


def test_constants_baked_into_ef_core_queries(runtime):
    # So far EF Core's cache has kept them all. It starts to evict at about 1,000 queries.
    _, leak = sole_finding(runtime, "efcore", "leak")
    expect(leak, generator="EF Core", unit="methods")
    assert leak["count"] >= REQUESTS["efcore"]
    assert "constant" in leak["advice"]


@pytest.mark.full
def test_baked_constants_past_the_size_of_ef_cores_cache(runtime):
    case = case_of(cli.record(runtime, program(), ["efcore", 2500]))
    finding = case.finding(site("efcore"))
    assert finding["generator"] == "EF Core"
    assert finding["count"] >= 2500 and finding["live"] < finding["count"]


def test_automapper_configured_for_every_request(runtime):
    _, churn = sole_finding(runtime, "automapper", "churn")
    expect(churn, count=REQUESTS["automapper"], generator="AutoMapper")
    assert "MapperConfiguration" in churn["advice"]


def test_a_huge_mapping_compiled_twice_at_once(runtime):
    case = scenario(runtime, "huge-mapping")
    first, second = case.methods("--sort", "bytes", "--limit", 2)
    for row in (first, second):
        assert (place(row["creator"]), row["generator"]) == (site("huge mapping"), "AutoMapper")
    assert {row["id"] for row in case.summary["methods"][:2]} == {first["id"], second["id"]}
    assert first["body"] == second["body"] is not None
    assert first["thread"] != second["thread"]
    assert max(first["start_ns"], second["start_ns"]) < min(end_of(first), end_of(second))


def test_survivors_pin_the_pages_of_freed_code(runtime):
    case = scenario(runtime, "interleaved")
    assert case.verdicts() == {site("passing"): "churn"}
    survivors = case.made_at(site("lasting"))
    pinned = cli.only(case.findings("pinned"))
    assert place(pinned["site"]) == site("lasting")
    expect(pinned, live=len(survivors), live_code_bytes=sum(r["code_bytes"] for r in survivors))
    assert "page" in pinned["evidence"]


def compiled_after_warm_up(case):
    ready = cli.only(cli.named(case.rows, "Messages.Ready"))
    since = ("--since", f"{ready['start_ns']}ns")
    return [row for row in case.methods(*since) if row["generator"] == "MessagePack"]


def test_a_warm_up_that_misses_a_type(runtime):
    case = scenario(runtime, "messagepack")
    late = compiled_after_warm_up(case)
    assert [row["name"] for row in late if "Payment" in row["name"]] == []
    serialize = cli.only(r for r in late if re.search(r"RefundFormatter\d*\.Serialize", r["name"]))
    shown = case.show(serialize["id"])
    assert "Refund.get_Reason" in shown["calls"]
    # The warm-up made the assembly that all formatters share, but not this one's type.
    assert place(shown["creator"]) == site("refund")
    assert place(shown["first_used_by"]) == site("refund")

    assert compiled_after_warm_up(scenario(runtime, "messagepack-correct")) == []


def test_a_start_spent_in_the_jit(runtime):
    case = scenario(runtime, "efcore-correct")
    name = "Microsoft.EntityFrameworkCore"
    assemblies = {assembly["name"]: assembly for assembly in case.summary["assemblies"]}
    rows = [row for row in case.rows if row["module"] == name]
    expect(
        assemblies[name],
        ready_to_run=False,
        jit_ns=sum(row["jit_ns"] or 0 for row in rows),
        blocking_ns=sum(row["jit_ns"] or 0 for row in rows if not row["background"]),
    )
    assert assemblies["System.Private.CoreLib"]["ready_to_run"] is True
    slow = cli.only(case.findings("slow-start"))
    assert name in slow["evidence"]
    assert "ReadyToRun" in slow["advice"]
    assert 0 < slow["jit_ns"] <= case.summary["totals"]["blocking_ns"]


@pytest.mark.parametrize(
    "where, name, ops, offset, rule",
    [
        ("invalid dynamic method", "Untidy", ["ldc.i4.1", "ldc.i4.2", "ret"], 2, "ret"),
        ("invalid type", "Rule.Apply", ["ldstr", "call", "pop", "ret"], 10, "underflow"),
    ],
)
def test_an_invalid_program_without_detail(runtime, where, name, ops, offset, rule):
    case = scenario(runtime, "invalid-il")
    assert case.facts() == {"sum": 2}
    failed = cli.only(f for f in case.findings("failed") if place(f["site"]) == site(where))
    shown = case.show(failed["example"])
    expect(shown, name=name, status="failed")
    assert place(shown["creator"]) == site(where)
    assert [instruction["op"] for instruction in shown["il"]] == ops
    assert shown["diagnosis"]["offset"] == offset
    assert rule in shown["diagnosis"]["rule"]


def test_a_stack_trace_that_names_only_a_lambda(runtime):
    case = scenario(runtime, "stack-trace")
    shown = case.show(re.search(r"lambda_method\d+", case.stdout)[0])
    assert (place(shown["creator"]), shown["generator"]) == (site("projection"), "EF Core")
    assert "EfOrders.UnitPrice" in shown["calls"]


@pytest.mark.parametrize(
    "where, method, generator",
    [
        ("json", "QuantityGetter", "System.Text.Json"),
        ("dynamic", "CallSite.Target", "dynamic"),
        ("reflection", "InvokeStub_Framework.Double", "reflection"),
    ],
)
def test_the_generators_of_the_framework(runtime, where, method, generator):
    case = scenario(runtime, "framework")
    assert {row["generator"] for row in cli.named(case.made_at(site(where)), method)} == {generator}
    assert case.verdicts() == {}
