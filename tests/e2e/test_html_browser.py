"""The page of `report --html`, used in a real browser."""

import shlex

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from support import cli, dotnet
from support.browser import page_of
from support.cli import only
from support.probe_faults import E_OUTOFMEMORY, run_faulty

NAMES = "#method-table tbody td:first-child"


@pytest.fixture(scope="module")
def leak():
    options = ["--probe", "OrderFilter.Matches", "--probe", "System.Object.GetType"]
    return cli.record(dotnet.runtime(10), "Leak", ["300"], options)


@pytest.fixture(scope="module")
def leak_page(leak):
    return page_of(leak)


@pytest.fixture
def shown(browser, leak_page):
    with browser.showing(leak_page):
        yield browser


def listed(browser):
    return int(browser.text("#method-count").split()[0].replace(",", ""))


def test_totals_findings_and_probes_are_those_of_the_report(shown, leak):
    report = leak.report()
    totals = report["totals"]
    assert shown.texts(".figure")[:2] == [f"{totals['compilations']:,}", "320"]
    assert listed(shown) == totals["compilations"]
    finding = only(each for each in report["findings"] if each["kind"] == "leak")
    assert shown.text(".finding.grave .evidence") == finding["evidence"] + "."
    assert shown.text(".finding.grave .advice") == finding["advice"]
    assert shown.text(".finding.grave code") == "Leak.cs:22"
    assert shown.texts("#probes tbody tr:first-child td")[1:3] == ["applied", "300"]
    assert shown.texts("#probes tbody tr:last-child td")[1:3] == ["refused", "–"]
    assert "--with-strings" in shown.text("#about")
    assert shown.driver.execute_script("return document.body.scrollWidth <= innerWidth")


def test_search_sort_and_pages(shown, leak):
    shown.press("/", "PRICERULES lambda_")
    assert listed(shown) == 20
    shown.press(" absent")
    assert shown.texts(NAMES) == ["No listed method matches the search and the filters."]

    shown.click(".finding.grave .all")
    rows = leak.methods("--site", "Leak.cs:22", "--kind", "dynamic", "--sort", "start")
    names = [row["name"] for row in rows]
    assert listed(shown) == 300
    shown.click("#method-table th:nth-child(5) button")
    assert shown.texts(NAMES) == names[::-1][:20]
    shown.press(Keys.ENTER)
    assert shown.texts(NAMES) == names[:20]
    shown.click("#method-table .next")
    assert shown.texts(NAMES) == names[20:40]


def test_a_method_opens_as_show_prints_it(shown, leak):
    example = only(each for each in leak.report()["findings"] if each["kind"] == "leak")["example"]
    method = only(cli.json_lines(cli.jitledger("show", leak.path, example, "--json").stdout))
    shown.open_detail(".finding.grave .example")

    assert shown.text("#detail h2") == method["name"] + method["signature"]
    assert [line.split()[1] for line in shown.texts(".il div")] == [i["op"] for i in method["il"]]
    assert [line.split(None, 2) for line in shown.texts(".machine div")] == [
        [each["address"], each["bytes"], each["text"]] for each in method["machine_code"]
    ]
    assert shown.texts("#detail .mine")[0] == "OrderFilter.Matches  Leak.cs:22"
    shown.press(Keys.ESCAPE)
    assert shown.texts("#detail[open]") == []
    shown.wait_until(lambda: "method=" not in shown.driver.current_url)
    shown.wait_until(lambda: "example" in shown.focused().get_attribute("class"))


def test_the_timeline_zooms_and_the_table_follows(shown, leak, leak_page):
    timeline = leak_page.summary()["timeline"]
    starts = [row["start_ns"] - timeline["start_ns"] for row in leak.methods()]
    quarter = timeline["bucket_ns"] * len(timeline["compilations"]) // 4
    whole = shown.text("#timeline-range")

    shown.click("#chart")
    shown.press("+")
    assert listed(shown) == sum(quarter <= start < 3 * quarter for start in starts)
    shown.press(Keys.RIGHT, Keys.RIGHT)
    assert listed(shown) == sum(2 * quarter <= start for start in starts)
    shown.press("0")
    assert (shown.text("#timeline-range"), listed(shown)) == (whole, len(starts))

    chart = shown.find("#chart")
    drag = ActionChains(shown.driver, duration=0).drag_and_drop_by_offset(chart, 100, 0)
    wheel = ActionChains(shown.driver).key_down(Keys.CONTROL)
    wheel.scroll_from_origin(ScrollOrigin.from_element(chart), 0, -50).key_up(Keys.CONTROL)
    for gesture in (drag, wheel):
        gesture.perform()
        shown.wait_until(lambda: shown.text("#timeline-range") != whole)
        shown.driver.execute_script("document.getElementById('zoom-reset').click()")
        assert shown.text("#timeline-range") == whole


def test_the_flame_graph_by_keyboard(shown, leak):
    shown.click("#flame-reset")
    shown.press(Keys.DOWN, Keys.RIGHT, Keys.DOWN)
    assert shown.focused().get_attribute("title") == "PriceRules.Get (Leak.cs:37)"
    assert "mine" in shown.focused().get_attribute("class")
    assert shown.focused().value_of_css_property("outline-style") == "solid"
    assert shown.text("#flame-readout").startswith("6.3% · 20 compilations")

    full = shown.find("#flame").size["width"]
    shown.press(Keys.ENTER)
    assert shown.focused().size["width"] == full
    Select(shown.find("#flame-metric")).select_by_value("jit_ns")
    costs = [site["jit_ns"] for site in leak.report()["sites"] if site["compilations"] == 20]
    share = 100 * only(costs) / leak.report()["kinds"]["dynamic"]["jit_ns"]
    assert shown.text("#flame-readout").startswith(f"{share:.1f}%")
    shown.click("#flame-reset")
    assert shown.text("#flame-readout").startswith("100.0% · 320 compilations")


def test_the_theme_follows_the_system_until_it_is_chosen(shown):
    def is_dark():
        colour = shown.find("body").value_of_css_property("background-color")
        return int(colour.partition("(")[2].partition(",")[0]) < 128

    shown.prefer("dark")
    shown.wait_until(is_dark)
    shown.prefer("light")
    shown.wait_until(lambda: not is_dark())
    shown.click("#theme")
    assert is_dark()


def test_hostile_names_stay_text(browser):
    recording = cli.record(dotnet.runtime(10), "PageCases", ["names", "</title><img src=x>"])
    expected = [
        "<img src=x onerror=console.error(1)>",
        "</script><script>console.error(2)</script>",
        "<!--\"'`&amp;",
        r"line\nbreak\r",
        r"\u001b[2J\u009b",
        "=1+1",
        "lone\ufffd",
        r"\u202eevil",
        "@rows@",
    ]
    with browser.showing(page_of(recording, "--with-strings")):
        browser.press("/", "hostile")
        assert sorted(browser.texts(NAMES)) == sorted(f"hostile {name}" for name in expected)
        browser.press(" </script>")
        browser.open_detail("#method-table td button")
        assert browser.text(".literal") == f'"{expected[1]}"'
        assert "</title><img src=x>" in browser.driver.title
        assert browser.texts("img, main script, dialog script") == []


def test_several_processes_a_failure_and_folding(browser):
    runtime = dotnet.runtime(10)
    commands = [runtime.command("BadIl"), runtime.command("PageCases", ["many", 3500, 1000])]
    script = "; ".join(shlex.join(map(str, command)) for command in commands)
    recording = cli.record_command(["sh", "-c", script], env=runtime.env)
    report = recording.report()
    first, _ = report["processes"]

    with browser.showing(page_of(recording)):
        assert "of 2 processes" in browser.text("#overview")
        folded = report["totals"]["compilations"] - listed(browser)
        assert f"folds {folded:,} into" in browser.text("#folded .notice")
        Select(browser.find("#method-kind")).select_by_value("failed")
        assert sorted(browser.texts(NAMES)) == ["AddBroken", "Broken"]
        browser.find("#search").send_keys("AddBroken")
        browser.open_detail("#method-table td button")
        assert browser.text(".broken").split() == ["IL_0001", "add", "←", "stack-underflow"]
        assert f"in process {first['pid']}" in browser.text(".facts")


def test_rejit_failures_are_explained(browser):
    recording = run_faulty(dotnet.runtime(10), "request", E_OUTOFMEMORY)
    error = only(recording.errors())
    with browser.showing(page_of(recording)):
        method, why, *_ = browser.texts("#probes h3 + .card td")
        assert method == error["method"]
        assert error["advice"] in why and error["status"] in why


def test_empty_sections_say_why(browser, leak):
    with browser.showing(page_of(leak, "--until", "1us")):
        assert [text.partition(":")[0] for text in browser.texts(".empty")] == [
            "No findings",
            "No creator stacks",
            "No sites",
        ]
        assert browser.texts(NAMES) == ["Nothing was compiled."]
