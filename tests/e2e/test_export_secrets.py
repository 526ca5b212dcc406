"""No format gives a regex's pattern away, in a name or in IL, unless strings are asked for."""

import gzip
import sqlite3

import pytest

from support import cli, dotnet

WITH_NAMES = ["jsonl", "csv", "sqlite", "chrome", "clickhouse"]


@pytest.fixture(scope="module")
def secrets():
    # With this, the runtime ends the names of a regex's methods with its pattern.
    env = {"DOTNET_SYSTEM_TEXT_REGULAREXPRESSIONS_PATTERNINNAME": "1"}
    return cli.record(dotnet.runtime(10), "PageCases", ["secrets"], env=env)


def export(recording, form, *options):
    path = cli.scratch() / form
    cli.jitledger("export", recording.path, "--format", form, "-o", path, *options)
    return path


@pytest.mark.parametrize("form", [*WITH_NAMES, "pprof", "folded", "perfmap"])
def test_nothing_secret_is_written(secrets, form):
    written = export(secrets, form).read_bytes()
    assert b"SECRET" not in (gzip.decompress(written) if form == "pprof" else written)


@pytest.mark.parametrize("form", WITH_NAMES)
def test_a_name_keeps_its_pattern_on_request(secrets, form):
    assert b"_Scan" in export(secrets, form).read_bytes()
    assert b"_Scan_^SECRET" in export(secrets, form, "--with-strings").read_bytes()


@pytest.mark.parametrize("options", [[], ["--with-strings"]], ids=["plain", "with-strings"])
def test_the_il_of_a_regex_is_written_only_on_request(secrets, options):
    expected = {(True, bool(options)), (False, True)}
    rows = cli.json_lines(export(secrets, "jsonl", *options).read_text())
    rows = [row for row in rows if row["kind"] == "dynamic"]
    assert {(row["generator"] == "Regex", bool(row["il_hex"])) for row in rows} == expected
    assert any(row["calls"] for row in rows if row["generator"] == "Regex")

    database = sqlite3.connect(export(secrets, "sqlite", *options))
    query = "SELECT generator IS 'Regex', il NOT NULL FROM methods JOIN bodies USING (body)"
    assert set(database.execute(query)) == expected
