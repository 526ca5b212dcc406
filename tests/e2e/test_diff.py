"""`diff`, and the recipe of docs/ci.md."""

import functools
import json
import os
import re
import shlex
import shutil

import pytest

from support import ROOT, cli, dotnet, segments, service, targets
from support.process import expect_exit, run

BASE = ("rules=5", "sum=1")
LEAKING = (*BASE, "leak=200")
STRICT = ["--budget", "compilations=+0", "--budget", "dynamic=+0%", "--budget", "code-bytes=+1%"]
STRICT += ["--fail-on", "new-site,leak,failed,pinned,churn,growth"]


@functools.cache
def recorded(runtime, steps, program="Changes"):
    return cli.record(runtime, program, steps).path


def diff(a, b, *options, expect=0):
    return json.loads(cli.jitledger("diff", a, b, "--json", *options, expect=expect).stdout)


def markdown(a, b, *options, expect=0):
    return cli.jitledger("diff", a, b, "--format", "Markdown", *options, expect=expect).stdout


def changed_sites(result):
    return {
        row["site"]["method"]: (row["change"], row["a"]["compilations"], row["b"]["compilations"])
        for row in result["sites"]
        if row["change"] != "same"
    }


def findings(result):
    return [(each["change"], each["kind"], each["site"]["method"]) for each in result["findings"]]


def test_two_runs_pass_although_one_tiers_up(runtime):
    a, b = recorded(runtime, BASE), recorded(runtime, ("rules=5", "sum=80"))
    result = diff(a, b, *STRICT)
    assert result["verdict"] == "pass" and result["warnings"] == []
    assert result["b"]["dynamic"] == 5
    assert result["a"]["compilations"] == result["b"]["compilations"]
    left_out = [result[side]["not_counted"]["compilations"] for side in "ab"]
    assert left_out[0] < left_out[1]
    total = cli.Recording(b).report()["totals"]["compilations"]
    assert result["b"]["compilations"] + left_out[1] == total
    assert "Sites: no change" in cli.jitledger("diff", a, b).stdout


def test_an_added_leak(runtime):
    a, b = recorded(runtime, BASE), recorded(runtime, LEAKING)
    result = diff(a, b)
    assert result["verdict"] == "not-judged"
    assert changed_sites(result) == {"Changes.Leak": ("new", 0, 200)}
    assert findings(result) == [("new", "leak", "Changes.Leak")]
    own = cli.only(cli.named(result["assemblies"], "Changes"))
    assert own["b"]["compilations"] - own["a"]["compilations"] == 1
    assert diff(a, b, "--fail-on", "churn")["verdict"] == "pass"
    assert diff(a, b, "--fail-on", "new-site", expect=1)["reason"] == "1 new site."
    text = cli.jitledger("diff", a, b, "--fail-on", "Churn, LEAK ", expect=1).stdout
    assert text.startswith("FAIL  1 new leak finding.\n")
    assert re.search(r"New leak: Changes\.Leak Changes\.cs:\d+ \(Reflection\.Emit\)", text)
    assert diff(b, b, *STRICT)["findings"] == []


def test_a_vanished_site_resolves_its_finding(runtime):
    result = diff(recorded(runtime, LEAKING), recorded(runtime, BASE), *STRICT)
    assert changed_sites(result) == {"Changes.Leak": ("vanished", 200, 0)}
    assert findings(result) == [("resolved", "leak", "Changes.Leak")]


def test_the_invokers_of_reflection_are_not_counted(runtime):
    a, b = recorded(runtime, BASE), recorded(runtime, (*BASE, "invoke=5"))
    result = diff(a, b, "--fail-on", "new-site")
    assert changed_sites(result) == {} and result["b"]["dynamic"] == 5
    assert cli.Recording(b).report()["totals"]["dynamic"] == 6


def test_a_moved_line_in_another_checkout_is_the_same_site(runtime):
    moved = dotnet.build_variant("Changes", ("static class", "\n\n\nstatic class"))
    a = recorded(runtime, LEAKING)
    before, after = diff(a, a), diff(a, recorded(runtime, LEAKING, moved), *STRICT)
    assert changed_sites(after) == {} and after["findings"] == []
    assert len(after["sites"]) == 2
    for old, new in zip(before["sites"], after["sites"]):
        assert new["site"]["line"] == old["site"]["line"] + 3
        assert new["site"]["file"] != old["site"]["file"]


def test_each_budget_holds_at_its_limit_and_fails_past_it(runtime):
    a, b = recorded(runtime, BASE), recorded(runtime, ("rules=30", "sum=1"))
    result = diff(a, b)
    assert changed_sites(result) == {"Changes.Rule": ("changed", 5, 30)}
    grown = result["b"]["code_bytes"] - result["a"]["code_bytes"]
    micros = result["b"]["jit_ns"] // 1000
    for holds, fails in [
        ("compilations=+25", "compilations=+24"),
        ("dynamic=+500%", " Dynamic = +499.9 % "),
        ("DYNAMIC=0.03K", "dynamic=29"),
        (f"code-bytes=+{grown}", f"code-bytes=+{grown - 1}b"),
        (f"jit-time={micros + 1}us", f"jit-time={micros - 1}US"),
    ]:
        assert diff(a, b, "--budget", holds)["verdict"] == "pass"
        both = diff(a, b, "--budget", holds, "--budget", fails, expect=1)
        assert [budget["exceeded"] for budget in both["budgets"]] == [False, True]
    for limit, field, more in [
        ("code-bytes=+1M", "code_bytes", 10**6),
        ("code-bytes=+1.5MiB", "code_bytes", 3 * 2**19),
        ("jit-time=+0.3s", "jit_ns", 3 * 10**8),
        ("jit-time=+20%", "jit_ns", result["a"]["jit_ns"] // 5),
    ]:
        budget = cli.only(diff(a, a, "--budget", limit)["budgets"])
        assert budget["allowed"] == result["a"][field] + more


def test_small_changes_in_time_are_noise(runtime):
    a, b = recorded(runtime, BASE), recorded(runtime, ("rules=5", "sum=80"))
    result = diff(a, b)
    for row in [result, *result["sites"], *result["assemblies"]]:
        low, high = sorted(row[side]["jit_ns"] for side in "ab")
        assert row["time_is_noise"] == (high - low < max(20_000_000, high // 4))
    assert ("| noise |" in markdown(a, b)) == result["time_is_noise"]


def test_missing_records_pass_no_check_unless_allowed(runtime, tmp_path):
    whole = recorded(runtime, LEAKING)
    torn = cli.Recording(shutil.copytree(whole, tmp_path / "torn"))
    segment = cli.only(torn.segments())
    data = segment.read_bytes().rstrip(b"\0")
    segment.write_bytes(data[: len(data) // 2] + b"\xff" * 2000 + data[len(data) // 2 + 2000 :])
    for pair in [(whole, torn.path), (torn.path, whole)]:
        result = diff(*pair, "--budget", "dynamic=1000", expect=1)
        assert result["verdict"] == "incomplete" and "damaged" in result["warnings"][0]
    assert "damaged" in cli.jitledger("diff", whole, torn.path).stderr
    text = markdown(whole, torn.path, "--budget", "dynamic=1000", "--allow-gaps")
    assert "PASS" in text and "**Warning:**" in text


def test_records_that_just_stop_pass_no_check(tmp_path):
    whole = recorded(dotnet.runtime(10), LEAKING)
    cut = cli.Recording(shutil.copytree(whole, tmp_path / "cut"))
    segment = cli.only(cut.segments())
    first_records = list(segments.read(segment.read_bytes()))[:20]
    segment.write_bytes(segments.HEADER + b"".join(segments.frame(*r) for r in first_records))
    (segment.parent / "seal").unlink()
    result = diff(whole, cut.path, "--budget", "dynamic=+0", expect=1)
    assert result["verdict"] == "incomplete" and "without an end" in result["warnings"][0]


def test_a_stray_copy_of_a_segment_is_no_gap(tmp_path):
    whole = recorded(dotnet.runtime(10), LEAKING)
    segment = cli.only(cli.Recording(shutil.copytree(whole, tmp_path / "copy")).segments())
    shutil.copy(segment, segment.with_name("00000002.seg"))
    result = diff(whole, tmp_path / "copy", *STRICT)
    assert result["verdict"] == "pass" and "ignored" in cli.only(result["warnings"])


def test_rows_dropped_for_the_size_cap_pass_no_check():
    capped = cli.record(dotnet.runtime(10), "Changes", ["leak=20000"], ["--max-size", "1M"]).path
    result = diff(capped, capped, "--budget", "dynamic=+0", expect=1)
    assert result["verdict"] == "incomplete" and "--max-size" in result["warnings"][0]


def test_an_attach_passes_no_budget_that_a_launch_has_set(tmp_path):
    runtime, attached = dotnet.runtime(10), tmp_path / "attached"
    with service.short_tmpdir() as tmpdir, targets.resident(runtime, {"TMPDIR": tmpdir}) as target:
        cli.jitledger("attach", target.pid, "-o", attached, "--duration", "200ms")
    result = diff(recorded(runtime, LEAKING), attached, "--budget", "dynamic=+0", expect=1)
    assert result["verdict"] == "incomplete" and "attaching" in result["reason"]


def test_hostile_names_stay_text(runtime, tmp_path):
    app = shutil.copytree(dotnet.build_program("Changes").parent, tmp_path / "app")
    dll = app / "Changes.dll"
    plain = b"NameThatATestOverwritesWithMarkupInTheBuiltDll"
    hostile = "a` @team |\\|\n# *b* [c](d) &amp; \x1b]2;x\x07 ``"
    dll.write_bytes(dll.read_bytes().replace(plain, hostile.encode().ljust(len(plain), b"_")))
    a, b = recorded(runtime, BASE), recorded(runtime, (*BASE, "hostile=60"), dll)
    assert hostile in cli.only(changed_sites(diff(a, b)))
    text, comment = cli.jitledger("diff", a, b).stdout, markdown(a, b)
    assert not re.search(r"[\x00-\x09\x0b-\x1f]", text + comment)
    assert comment.count(r"a\x60 @team \x7c\\x7c\n# *b* [c](d) &amp; \x1b]2;x\x07 \x60\x60") == 2
    assert not re.search(r"[`@\[&\\]", re.sub(r"`[^`\n]+`", "", comment))
    assert {line.count("|") for line in comment.splitlines()} == {0, 6}


def test_markdown_begins_with_the_verdict_and_bounds_its_rows():
    site = 'static void Site{0}() => Keep(new DynamicMethod("", typeof(int), null), 1);'
    many = dotnet.build_variant(
        "Changes",
        ("// More sites", "\n".join(site.format(n) for n in range(30))),
        ("// More steps", "".join(f"Site{n}();" for n in range(30))),
    )
    runtime = dotnet.runtime(10)
    a, b = recorded(runtime, BASE), recorded(runtime, BASE, many)
    comment = markdown(a, b, "--fail-on", "new-site", expect=1)
    assert comment.startswith("### jitledger: FAIL\n\n30 new sites.\n")
    assert comment.count("**new** `Changes.Site") == 10 and "\nAnd 20 more.\n" in comment
    assert len(changed_sites(diff(a, b))) == 30


@functools.cache
def several_processes(runtime):
    commands = [runtime.command("Changes", BASE)] * 2 + [runtime.command("Hello")]
    script = "; ".join(" ".join(f"'{word}'" for word in command) for command in commands)
    return cli.record_command(["sh", "-c", script], env=runtime.env)


def test_processes_are_summed_and_chosen_by_name(runtime):
    several = several_processes(runtime)
    one = recorded(runtime, BASE)
    assert diff(one, several.path)["b"]["processes"] == 3
    result = diff(one, several.path, "--process", "chan*")
    assert result["b"]["compilations"] == 2 * result["a"]["compilations"]
    assert changed_sites(result) == {"Changes.Rule": ("changed", 5, 10)}
    assert len(several.report("--process", "hello")["processes"]) == 1
    error = cli.jitledger("diff", several.path, one, "--process", "testhost", expect=2).stderr
    assert "Its processes are: Changes, Hello." in error


def test_methods_and_audit_choose_processes_by_name():
    several = several_processes(dotnet.runtime(10))
    hello = several.report()["processes"][-1]["pid"]
    assert several.methods("--process", "hel*") == several.methods("--pid", hello) != []

    def made(*options):
        answer = cli.jitledger("audit", several.path, "--json", *options).stdout
        sites = json.loads(answer)["inventory"]
        return sum(s["dynamic_methods"] for s in sites if s["site"]["method"] == "Changes.Rule")

    assert (made(), made("--process", "changes"), made("--process", "hello")) == (10, 10, 0)
    for command in ("methods", "audit"):
        error = cli.jitledger(command, several.path, "--process", "testhost", expect=2).stderr
        assert "Its processes are: Changes, Hello." in error
    error = cli.jitledger("audit", several.path, "--process", "hello", "--follow", expect=2).stderr
    assert "Leave out --process" in error


def test_the_commands_that_a_report_suggests_keep_to_its_processes():
    several = several_processes(dotnet.runtime(10))
    text = cli.jitledger("report", several.path, "--process", "hel*").stdout
    words = shlex.split(text.partition("Next: jitledger ")[2])
    rows = cli.json_lines(cli.jitledger(*words, "--json").stdout)
    assert {row["pid"] for row in rows} == {several.report()["processes"][-1]["pid"]}


@pytest.mark.parametrize(
    "option, value, words",
    [
        ("--budget", "dynamic", "NAME=LIMIT"),
        ("--budget", "methods=+1", "assemblies or memory, not 'methods'"),
        ("--budget", "dynamic=", "such as +10%, +50"),
        ("--budget", "dynamic=-5", "not '-5'"),
        ("--budget", "dynamic=+1.5", "not '+1.5'"),
        ("--budget", "dynamic=+5ms", "not '+5ms'"),
        ("--budget", "dynamic=+" + "9" * 20, "takes a limit"),
        ("--budget", "jit-time=+20", "+300ms"),
        ("--fail-on", "leak,leek", "new-site, not 'leek'"),
        ("--fail-on", "slow-start", "--budget jit-time"),
        ("--format", "html", "text, json or markdown"),
        ("--process", "", "such as 'testhost'"),
        ("c", "d", "two recordings"),
    ],
)
def test_bad_options_are_explained(option, value, words):
    assert words in cli.jitledger("diff", "a", "b", option, value, expect=2).stderr


@pytest.mark.full
def test_the_documented_recipe_catches_a_leak_in_an_xunit_project(tmp_path):
    manual = (ROOT / "docs" / "ci.md").read_text()
    steps = dict(re.findall(r"```sh\n# (\w+)\n(.*?)```", manual, re.DOTALL))
    checkout = shutil.copytree(dotnet.PROJECTS / "Tested", tmp_path / "checkout")
    (checkout / "jit.policy").write_text(re.search(r"```ini\n(.*?)```", manual, re.DOTALL)[1])
    folders = [cli.JITLEDGER.parent, dotnet.SDK.resolve().parent, os.environ["PATH"]]
    env = dotnet.sdk_env() | {"PATH": os.pathsep.join(map(str, folders))}

    def step(name, expect=0):
        result = run(["sh", "-ec", steps[name]], env, timeout=600, cwd=checkout)
        return expect_exit(result, expect).stdout

    step("record")
    step("learn")
    (checkout / "rec").rename(checkout / "rec-main")

    step("record")
    for name in ("leaks", "budgets", "audit"):
        step(name)
    assert (checkout / "comment.md").read_text().startswith("### jitledger: PASS")

    # The policy lets Newtonsoft.Json call nothing new but the test host's own types.
    baseline = checkout / "jit.baseline"
    learnt = baseline.read_text()
    baseline.write_text(re.sub(r".*calls System.Collections.Generic.List..ctor\n", "", learnt))
    assert "Newtonsoft.Json" in step("audit", expect=1)
    baseline.write_text(learnt)

    source = checkout / "Shop" / "Prices.cs"
    changed = source.read_text().replace("if (rule == null)", "").replace("Discounted", "Reduced")
    source.write_text(changed)
    test = checkout / "Shop.Tests" / "PricesTests.cs"
    test.write_text(test.read_text().replace("Discounted", "Reduced"))
    shutil.rmtree(checkout / "rec")
    step("record")
    assert re.search(r"LEAK +Shop\.Prices\.Reduced", step("leaks", expect=1))
    step("budgets", expect=1)
    comment = (checkout / "comment.md").read_text()
    assert "**New leak** at `Shop.Prices.Reduced Prices.cs:" in comment
    assert "dynamic=+50 is exceeded" in comment
    assert "Shop.Prices.Reduced" in step("audit", expect=1)
