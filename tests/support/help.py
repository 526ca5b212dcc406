"""Reads jitledger's help, which the man pages and the completions must agree with."""

import re

from support.cli import jitledger


def commands():
    listing = jitledger("--help").stdout.partition("Commands:\n")[2].partition("\n\n")[0]
    names = [line.split()[0] for line in listing.splitlines()]
    assert "run" in names
    return names


def options_in(text):
    """The options that a command's help lists."""
    terms = re.findall(r"^ {2,6}(-.*?)(?:  |$)", text, re.MULTILINE)
    return {word.rstrip(",") for term in terms for word in term.split() if word.startswith("-")}
