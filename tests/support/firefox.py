"""Drives headless Firefox through Marionette, its own protocol: Debian has no geckodriver."""

import contextlib
import json
import shutil
import socket
import subprocess

from support import cli
from support.process import TIMEOUT, start, wait_until

_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"  # WebDriver's key for the id of an element
_PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True}


class Firefox:
    def __init__(self, stream):
        self.stream = stream
        self._receive()  # the greeting
        self._ask("NewSession")

    def _receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def _ask(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result.get("value")

    def _find(self, selector):
        return self._ask("FindElement", using="css selector", value=selector)[_ELEMENT]

    def run(self, script, *arguments):
        return self._ask("ExecuteScript", script=script, args=arguments)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.run(script, selector)

    def open(self, address):
        """Loads it anew, as another tab would."""
        self._ask("Navigate", url="about:blank")
        self._ask("Navigate", url=address)
        wait_until(lambda: "Opening" not in "".join(self.texts("#loading")), "the page to open")

    def click(self, selector):
        self.run("document.querySelector(arguments[0]).scrollIntoView({block: 'center'})", selector)
        self._ask("ElementClick", id=self._find(selector))

    def type(self, selector, text):
        self._ask("ElementSendKeys", id=self._find(selector), text=text)

    def back(self):
        self._ask("Back")


@contextlib.contextmanager
def firefox():
    program = shutil.which("firefox-esr")
    assert program, "firefox-esr is not on PATH; `make test-full` installs it"
    profile = cli.scratch()
    lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in _PREFERENCES.items()]
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
    with start(command, {"HOME": str(profile)}, **quiet):
        port = profile / "MarionetteActivePort"
        wait_until(lambda: port.exists() and port.read_text(), "Firefox to listen")
        with socket.create_connection(("127.0.0.1", int(port.read_text())), TIMEOUT) as link:
            yield Firefox(link.makefile("rwb"))
