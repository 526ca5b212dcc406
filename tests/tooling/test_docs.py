"""The manual's links lead somewhere, and the options that it shows exist."""

import functools
import re

import pytest

from support import ROOT, cli

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
SPAN = re.compile(r"`([^`]+)`")
OPTION = re.compile(r"(?<![\w-])--?[a-z][a-z-]*")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    prose = SPAN.sub("", FENCED.sub("", page.read_text()))
    for link in re.findall(r"\]\((?!\w+:)([^)]*)\)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


@functools.cache
def options_of(command):
    """Those that start an entry of the command's help, or None if there is no such command."""
    result = cli.jitledger(command, "--help", expect=None)
    if result.returncode != 0:
        return None
    entries = re.findall(r"^ +(-.*?)(?:  |$)", result.stdout, re.MULTILINE)
    return {"--help", *OPTION.findall(" ".join(entries))}


def typed_commands(text):
    """Each (command, rest of its line). A code span may leave out the word jitledger."""
    code = "\n".join(FENCED.findall(text)).replace("\\\n", " ")
    spans = [" ".join(span.split()) for span in SPAN.findall(FENCED.sub("", text))]
    for line in code.splitlines() + spans:
        yield from re.findall(r"(?<![\w-])jitledger ([a-z]+)(?=(.*))", line.partition(" #")[0])
    known = re.findall(r"^  ([a-z]+)  ", general_help(), re.MULTILINE)
    for span in spans:
        command, _, rest = span.partition(" ")
        if command in known:
            yield command, rest


@functools.cache
def general_help():
    return cli.jitledger("--help").stdout


def unknown_options(page):
    for command, rest in typed_commands(page.read_text()):
        # What follows a lone -- or a shell operator belongs to another program.
        own = re.split(r" -- |[|;)>&]", re.sub(r"'[^']*'|\"\$\([^)]*\)\"", "", rest))[0]
        known = options_of(command)
        if known is None:
            yield command
        else:
            yield from (f"{command} {each}" for each in OPTION.findall(own) if each not in known)


@each_page
def test_links_and_anchors_resolve(page):
    assert list(broken_links(page)) == []


@each_page
def test_commands_and_options_exist(page):
    assert list(unknown_options(page)) == []


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text()))
    assert linked == {page.name for page in ROOT.glob("docs/*.md")}


def test_planted_mistakes_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A `real` heading\n"
        "[a](#a-real-heading) [b](page.md#comment) [c](gone.md) [d](https://example.org)\n"
        "`jitledger reprot rec`, `top --code` and `jitledger ps --json`\n"
        "```sh\n"
        "# comment\n"
        "jitledger run --gc --fast -- dotnet test --no-build\n"
        "jitledger report rec --mine 'A|B' \\\n  --dur 1s | jq --raw-output .\n"
        "```\n"
    )
    assert list(broken_links(page)) == ["page.md#comment", "gone.md"]
    assert sorted(unknown_options(page)) == ["report --dur", "reprot", "run --fast", "top --code"]
