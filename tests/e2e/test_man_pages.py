"""The man pages, as mandoc reads them."""

import re

from support.cli import JITLEDGER, jitledger
from support.help import commands
from support.process import expect_exit, run

PAGES = JITLEDGER.parent / "man"


def rendered(name):
    text = expect_exit(run(["mandoc", "-Tascii", "-Owidth=500", PAGES / f"{name}.1"])).stdout
    return re.sub(".\b", "", text)


def test_the_main_page_leads_to_a_page_for_each_command():
    names = [f"jitledger-{command}" for command in commands()]
    assert re.findall(r"(jitledger-\w+)\(1\)", rendered("jitledger")) == names
    assert sorted(page.stem for page in PAGES.iterdir()) == ["jitledger", *sorted(names)]


def test_a_page_says_what_the_help_does_word_for_word():
    for command in commands():
        text = jitledger("help", command).stdout.removeprefix("Usage:")
        page = rendered(f"jitledger-{command}").partition("SYNOPSIS")[2].partition("SEE ALSO")[0]
        assert re.sub(r"(?m)^[A-Z ]+$", "", page).split() == re.sub(r"(?m)^\w+:$", "", text).split()


def test_mandoc_finds_no_fault():
    result = run(["mandoc", "-Tlint", "-Wwarning", *sorted(PAGES.iterdir())])
    # scdoc itself writes more paragraph macros than are needed.
    faults = [line for line in result.stdout.splitlines() if "skipping paragraph macro" not in line]
    assert (faults, result.stderr) == ([], "")
