"""Opens the pages of `report --html` in headless Chromium, and decodes them without it."""

import base64
import contextlib
import json
import os
import re
import shutil
import zlib
from dataclasses import dataclass
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from support import cli
from support.process import TIMEOUT

_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--window-size=1280,900",
]


@dataclass
class Page:
    path: Path

    def packs(self):
        found = re.findall(r'id="pack-(\w+)">([^<]*)<', self.path.read_text(encoding="utf-8"))
        assert [name for name, _ in found] == ["summary", "rows", "stacks", "bodies"]
        return {
            name: cli.json_lines(zlib.decompress(base64.b64decode(text, validate=True)).decode())
            for name, text in found
        }

    def summary(self):
        return cli.only(self.packs()["summary"])

    def everything(self):
        """Its text, and all that is packed in it."""
        return self.path.read_text(encoding="utf-8") + json.dumps(self.packs(), ensure_ascii=False)


def page_of(recording, *options):
    path = cli.scratch() / "report.html"
    cli.jitledger("report", recording.path, "--html", path, *options)
    return Page(path)


def _program(name):
    path = shutil.which(name)
    assert path, f"{name} is not on PATH; `make test` installs it"
    return path


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def wait_until(self, condition):
        WebDriverWait(self.driver, TIMEOUT, poll_frequency=0.02).until(lambda _: condition())

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def click(self, selector):
        element = self.find(selector)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.driver.execute_script(script, selector)

    def text(self, selector):
        return cli.only(self.texts(selector))

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def focused(self):
        return self.driver.switch_to.active_element

    def prefer(self, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    @contextlib.contextmanager
    def screen(self, width, height=844):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        try:
            yield
        finally:
            self.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})

    def open(self, address):
        """Loads it anew, as another tab would."""
        self.driver.get("about:blank")
        self.driver.get(address)
        self.wait_until(lambda: "Opening" not in "".join(self.texts("#loading")))

    def open_detail(self, selector):
        self.click(selector)
        self.wait_until(lambda: self.texts("#detail[open]"))

    def _requests(self):
        events = [
            json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")
        ]
        return [
            event["params"]["request"]["url"]
            for event in events
            if event["method"] == "Network.requestWillBeSent"
            and not event["params"]["documentURL"].startswith("chrome")
        ]

    @contextlib.contextmanager
    def showing(self, page):
        """Leaving the block checks that the console is empty, and that only the page was read."""
        self.driver.get("about:blank")
        self.driver.get_log("browser")
        self._requests()
        self.driver.get(page.path.as_uri())
        self.wait_until(lambda: "Opening" not in "".join(self.texts("#loading")))
        assert self.texts("#loading") == []
        yield self
        assert self.driver.get_log("browser") == []
        assert self._requests() == [page.path.as_uri()]


@contextlib.contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = _program("chromium")
    for flag in [*_FLAGS, *(["--no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = webdriver.Chrome(service=Service(_program("chromedriver")), options=options)
    try:
        yield Browser(driver)
    finally:
        driver.quit()
