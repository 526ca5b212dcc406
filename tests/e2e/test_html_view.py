"""The page keeps its reader's place, fits any screen, and shows what the options recorded."""

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from support import cli, dotnet, probes, service
from support.browser import page_of
from support.cli import only
from support.firefox import firefox
from support.process import wait_until

NAMES = "#method-table tbody td:first-child"
TOP_OF = "return document.querySelector(arguments[0]).getBoundingClientRect().top"
# Each text whose contrast is under 4.5:1, by the formula of WCAG 2.
FAINT_TEXTS = """
const pen = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
const luminance = (colours) => {
  for (const colour of colours) { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); }
  const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((c) =>
    c / 255 <= 0.04045 ? c / 255 / 12.92 : ((c / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
};
return [...document.querySelectorAll("body *")].filter((e) => {
  const hasText = [...e.childNodes].some((n) => n.nodeType === 3 && n.data.trim());
  if (!hasText || !e.checkVisibility() || e.closest("[aria-disabled=true]")) return false;
  const behind = [];
  for (let p = e; p; p = p.parentElement) behind.unshift(getComputedStyle(p).backgroundColor);
  const [a, b] = [luminance(behind), luminance([...behind, getComputedStyle(e).color])];
  return Math.max(a, b) / Math.min(a, b) < 4.5;
}).map((e) => e.outerHTML.slice(0, 80));
"""
CUT_BADGES = """
return [...document.querySelectorAll("td .badge")].filter((e) =>
  e.getBoundingClientRect().right > e.closest("td").getBoundingClientRect().right).length
"""


@pytest.fixture(scope="module")
def leak():
    return cli.record(dotnet.runtime(10), "Leak", ["300"], ["--gc"])


@pytest.fixture(scope="module")
def leak_page(leak):
    return page_of(leak)


@pytest.fixture
def shown(browser, leak_page):
    browser.open(leak_page.path.as_uri())
    yield browser
    assert browser.driver.get_log("browser") == []


def leak_of(recording):
    return only(each for each in recording.report()["findings"] if each["kind"] == "leak")


def test_the_address_shows_the_same_view_again(shown):
    def view():
        parts = [NAMES, "#timeline-range", "#flame .above", "#method-count", "#detail[open] h2"]
        return [shown.texts(part) for part in parts]

    whole = view()
    shown.click("#flame-reset")
    shown.press(Keys.DOWN, Keys.ENTER)
    shown.click("#zoom-in")
    shown.press("/", "e")
    shown.click("#method-table th:first-child button")
    shown.open_detail("#method-table td button")
    chosen = view()
    assert all(a != b for a, b in zip(whole, chosen))

    shown.open(shown.driver.current_url)
    shown.wait_until(lambda: shown.texts("#detail[open]"))
    assert view() == chosen
    assert 0 <= shown.run(TOP_OF, "#methods") < 150


@pytest.mark.parametrize("view", ["time=x_-1&method=y&site=999&frame=z&methods-page=-3", "%"])
def test_a_spoilt_address_still_shows_the_report(shown, leak_page, view):
    shown.open(f"{leak_page.path.as_uri()}#methods?{view}")
    assert shown.texts(NAMES) and shown.texts("#detail[open]") == []


def test_back_closes_a_method_and_keeps_the_list(shown):
    shown.click("#method-table .next")
    shown.open_detail("#method-table td button")
    before = shown.texts(NAMES), shown.run("return scrollY")
    shown.driver.back()
    shown.wait_until(lambda: not shown.texts("#detail[open]"))
    assert (shown.texts(NAMES), shown.run("return scrollY")) == before
    shown.driver.forward()
    shown.wait_until(lambda: shown.texts("#detail[open]"))


def test_a_zoom_outlasts_the_wheel_a_link_and_folding(shown):
    shown.click("#zoom-in")
    shown.click("#flame-reset")
    shown.press(Keys.DOWN, Keys.ENTER)
    zoomed = shown.text("#timeline-range")
    shown.click("#flame-fold")
    assert shown.texts("#flame .above")

    shown.click("#chart")
    top = shown.run("return scrollY")
    origin = ScrollOrigin.from_element(shown.find("#chart"))
    ActionChains(shown.driver).scroll_from_origin(origin, 0, 120).perform()
    shown.wait_until(lambda: shown.run("return scrollY") > top)
    shown.click(".finding.grave .all")
    assert shown.text("#timeline-range") == zoomed


def test_a_method_stays_open_while_it_is_read(shown):
    shown.open_detail(".finding.grave .example")
    shown.press(Keys.SPACE)
    name = shown.find("#detail h2")
    ActionChains(shown.driver, duration=0).double_click(name).perform()
    ActionChains(shown.driver, duration=0).drag_and_drop(name, shown.find("nav strong")).perform()
    assert shown.texts("#detail[open]")
    assert any("(" in operand for operand in shown.texts(".il .operand .muted"))


def test_a_cited_id_finds_its_row(shown, leak):
    example = leak_of(leak)["example"]
    shown.press("/", str(example))
    assert shown.text("#method-table tbody tr:first-child td:last-child") == str(example)


def test_a_file_that_was_cut_short_says_so(browser, leak_page):
    whole = leak_page.path.read_bytes()
    cut = cli.scratch() / "cut.html"
    for length in (whole.index(b"<nav"), whole.index(b"<script") + 100, len(whole) - 200):
        cut.write_bytes(whole[:length])
        browser.driver.get("about:blank")
        browser.driver.get(cut.as_uri())
        assert "cut short" in browser.text("#loading")
    browser.driver.get_log("browser")


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", [360, 390, 960, 1280])
def test_it_is_legible_on_any_screen(browser, leak_page, width, scheme):
    with browser.screen(width):
        browser.prefer(scheme)
        browser.open(leak_page.path.as_uri())
        assert browser.run("return document.documentElement.scrollWidth") <= width
        assert browser.run(TOP_OF, ".finding .evidence") < 844
        assert browser.find(NAMES).size["width"] >= 200
        assert browser.find("#chart").size["width"] >= 0.8 * width
        assert browser.run(CUT_BADGES) == 0
        assert browser.run(FAINT_TEXTS) == []
        browser.open_detail(".finding.grave .example")
        assert browser.find("#detail").size["width"] <= width
        assert browser.run(FAINT_TEXTS) == []


def test_it_shows_the_reasons_and_the_memory(shown, leak):
    reasons = [each["reason"] for each in leak.report()["reasons"]]
    assert reasons and set(shown.texts("#start td code")) == set(reasons)
    assert shown.text(".finding.grave .holder").startswith("Holds ")
    assert "Memory" in shown.texts("#site-table th")


def test_it_shows_cpu_time_by_site(browser):
    recording = cli.record(dotnet.runtime(10), "Busy", ["shares", 300], ["--cpu"])
    with browser.showing(page_of(recording)):
        assert "CPU time" in browser.texts("#site-table th")
        Select(browser.find("#flame-metric")).select_by_value("cpu_ns")
        assert "of CPU time" in browser.text("#flame-readout")
        assert any("Busy.cs:" in name for name in browser.texts("#flame .mine"))


def test_it_shows_the_holder_of_a_leak(browser):
    arguments = ["dictionary", 0, 0, 120]
    with service.running_program(dotnet.runtime(10), "HeldBytes", arguments) as process:
        with service.attached(process.pid, "--duration", "1s", "--heap") as attachment:
            recording = attachment.finish()
    with browser.showing(page_of(recording)):
        holder = browser.text(".finding.grave .holder code")
        assert holder == "static Shop.Search.Cache > Dictionary._entries > Func"


def test_it_draws_the_call_tree(browser):
    root = "Tree.Plain.Root"
    recording = probes.record(dotnet.runtime(10), "ProbeTree", ["plain", 12], [root], ["--tree"])
    with browser.showing(page_of(recording)):
        assert browser.text(".tree > details > summary .call-facts").endswith("12 calls")
        assert any("Not probed" in line and "getpid" in line for line in browser.texts("div.call"))
        browser.find(".tree > details > summary").send_keys(Keys.ENTER)
        assert browser.texts(".tree > details[open]") == []


@pytest.mark.full
def test_its_main_jobs_work_in_firefox(shown, leak, leak_page):
    parts = [".finding .evidence", "#method-count", NAMES, "#timeline-range"]
    example = leak_of(leak)["example"]
    with firefox() as other:
        other.open(leak_page.path.as_uri())
        assert [other.texts(part) for part in parts] == [shown.texts(part) for part in parts]
        assert other.run("return document.documentElement.scrollWidth <= innerWidth")
        assert other.run(FAINT_TEXTS) == []

        other.click("#zoom-in")
        assert other.texts("#timeline-range") != shown.texts("#timeline-range")
        other.open(leak_page.path.as_uri())
        other.type("#search", str(example))
        other.click("#method-table td button")
        wait_until(lambda: other.texts("#detail[open] .il"), "the method's IL")
        name = other.texts("#detail h2")
        address = other.run("return location.href")
        other.back()
        wait_until(lambda: not other.texts("#detail[open]"), "the method to close")
        assert other.texts("#method-table tbody td:last-child")[0] == str(example)

        other.open(address)
        wait_until(lambda: other.texts("#detail[open] h2") == name, "the same method")
