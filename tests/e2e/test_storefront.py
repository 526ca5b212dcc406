"""In a real service, each misuse of a library is found at its own line, and nothing else is."""

from pathlib import PurePath

import pytest

from support import cli, dotnet, storefront

pytestmark = pytest.mark.full

RECORDERS = {"launch": storefront.record_from_launch, "attach": storefront.record_after_attach}
LEAKING = ["castle", "dapper", "efcore", "roslyn", "xml"]
# The other leaks are assemblies, which the runtime itself holds.
STATICS = {
    "dapper": "static Dapper.SqlMapper._queryCache",
    "efcore": "static Microsoft.EntityFrameworkCore.Internal.ServiceProviderCache.Instance",
}


def combination(major, mode):
    option = "--gc" if (major, mode) in ((8, "attach"), (11, "launch")) else "--heap"
    return pytest.param(major, mode, option, id=f"net{major}-{mode}{option}")


def place(row):
    """The (file name, line) of a finding or a site, or its method where it has no line."""
    site = row["site"] or {"method": "an unknown creator", "file": None}
    return (PurePath(site["file"]).name, site["line"]) if site["file"] else site["method"]


# One test makes all the checks, since each worker of a parallel run would record again for its own.
@pytest.mark.parametrize(
    "major, mode, option", [combination(major, mode) for major in (8, 10, 11) for mode in RECORDERS]
)
def test_each_misuse_is_found_at_its_line(major, mode, option):
    report = RECORDERS[mode](dotnet.runtime(major), option=option).report()
    # A slow start has no site, and depends on the machine's speed.
    findings = [finding for finding in report["findings"] if finding["kind"] != "slow-start"]
    marks = {
        line: f"{use}: {name}"
        for use in ("misuse", "advised")
        for name, line in storefront.marked(use).items()
    }

    found = [(marks.get(place(f), str(place(f))), f["generator"]) for f in findings]
    right = [(f"misuse: {name}", each.generator) for name, each in storefront.LIBRARIES.items()]
    missing, wrong = set(right) - set(found), set(found) - set(right)
    assert not missing and not wrong, f"missing: {sorted(missing)}\nwrong: {sorted(wrong, key=str)}"
    assert len(found) == len(right), f"a line has several findings: {sorted(found)}"

    by_library = {marks[place(finding)].removeprefix("misuse: "): finding for finding in findings}
    kinds = {name: "leak" if name in LEAKING else "churn" for name in storefront.LIBRARIES}
    assert {name: finding["kind"] for name, finding in by_library.items()} == kinds
    assert report["findings"][0] is by_library["roslyn"]
    for name in LEAKING if option == "--heap" else ():
        assert by_library[name]["held_by"]["root"].startswith(STATICS.get(name, "the runtime"))

    if mode == "launch":
        # The advised lines generate code too, but only once, which an attach comes too late to see.
        sites = {place(site) for site in report["sites"]}
        advised = storefront.marked("advised")
        assert [name for name, line in advised.items() if line not in sites] == []


@pytest.mark.mostly_on(10)
def test_sites_are_the_same_when_a_reader_finds_them_as_it_goes(runtime):
    """`run` stores them at the end. After `env` or in `top`, later assemblies are not known yet."""
    tour = {"STOREFRONT_TOUR": storefront.tour()}
    recording = cli.record(runtime, storefront.build(), env=tour)
    stored = recording.report()["sites"]
    cli.only(recording.path.glob("*/sources")).unlink()

    assert recording.report()["sites"] == stored
    assert set(storefront.marked("advised").values()) <= {place(site) for site in stored}
