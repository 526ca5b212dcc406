"""What `make demo` records: examples/Shop has one leak, and its comment tells the true remedy."""

import json
import re

import pytest

from support import ROOT, cli, dotnet
from support.cases import case_of, expect, place_of

SHOP = ROOT / "examples" / "Shop"
LEAK = place_of("ToExpression().Compile()", SHOP / "Catalog.cs")


def record_as_the_makefile_does(project):
    options = re.search(r"jitledger run (.*?) ?-o build/demo", (ROOT / "Makefile").read_text())[1]
    program = dotnet.build_project(project) / "Shop.dll"
    case = case_of(cli.record(dotnet.runtime(10), program, options=options.split()))
    assert json.loads(case.stdout)["Orders"] == 500
    return case


def test_the_demo_names_the_line_of_its_leak():
    case = record_as_the_makefile_does(SHOP)
    assert case.verdicts() == {LEAK: "leak"}
    expect(case.finding(LEAK), count=500, live=500, bodies=12, generator="expression trees")
    assert re.search(r"LEAK +Shop\.Search\.ToFilter +{}:{}\b".format(*LEAK), case.stderr)


@pytest.mark.full
def test_the_mended_demo_has_no_finding(tmp_path):
    mended = tmp_path / "MendedShop"
    mended.mkdir()
    for source in filter(lambda path: path.is_file(), SHOP.iterdir()):
        text = source.read_text().replace("class Search(", "record Search(")
        (mended / source.name).write_text(text)
    case = record_as_the_makefile_does(mended)
    assert len(case.made_at(LEAK)) == 12
    assert case.verdicts() == {}
