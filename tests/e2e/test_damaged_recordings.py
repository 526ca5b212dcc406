"""Readers give what is sound with a warning, or a clear error. They run under the sanitizers."""

import json
import random
import shutil

import pytest

from support import cli, dotnet

HEADER_SIZE = 12
READERS = (["report"], ["report", "--json"], ["methods"], ["methods", "--json", "--stacks"])


@pytest.fixture(scope="module")
def sound():
    recording = cli.record(dotnet.runtime(10), "Churn", [20])
    assert len(recording.segments()) == 1
    return recording


@pytest.fixture(scope="module")
def truth(sound):
    return {row["id"]: row for row in sound.methods()}


@pytest.fixture
def copy(sound, tmp_path):
    return cli.Recording(shutil.copytree(sound.path, tmp_path / "copy"))


def read(path, *command, expect=None):
    return cli.jitledger(command[0], path, *command[1:], binary=cli.SANITIZED, expect=expect)


def salvage(path, truth):
    """The rows that can still be read, none of them false, and the warnings."""
    rows = cli.json_lines(read(path, "methods", "--json", "--stacks", expect=0).stdout)
    report = json.loads(read(path, "report", "--json", expect=0).stdout)
    for row in rows:
        for field in ("name", "address", "code_bytes", "il_bytes", "start_ns", "jit_ns", "kind"):
            assert row[field] == truth[row["id"]][field]
        for field in ("module", "il_hex", "freed_ns"):  # these come from other records
            assert row[field] in (None, truth[row["id"]][field])
    assert report["totals"]["compilations"] == len(rows)
    return rows, report["warnings"]


def refusal(path):
    """The error with which every reader refuses the path."""
    for command in READERS:
        result = read(path, *command, expect=2)
        assert result.stdout == ""
        assert result.stderr.startswith("jitledger: ") and path.name in result.stderr
    return result.stderr


def test_sound_recording_has_no_warnings(copy, truth):
    rows, warnings = salvage(copy.path, truth)
    assert (len(rows), warnings) == (len(truth), [])


def test_cut_off_segment(copy, truth):
    segment = cli.only(copy.segments())
    content = segment.read_bytes()
    counts = []
    for size in [len(content) * tenths // 10 for tenths in range(1, 10)] + [len(content) - 1]:
        # A cut just before a record's marker byte looks like a program that was killed.
        while content[size] == 0xA7:
            size -= 1
        segment.write_bytes(content[:size])
        rows, warnings = salvage(copy.path, truth)
        assert warnings, f"no warning for a cut at {size}"
        counts.append(len(rows))
    assert counts == sorted(counts) and counts[4] > 0 and counts[-1] >= len(truth) - 1
    assert warnings[0].split()[0] in read(copy.path, "report", expect=0).stderr


@pytest.mark.parametrize("seeds", [12, pytest.param(500, marks=pytest.mark.full)])
def test_corrupt_bytes_cost_only_their_records(copy, truth, seeds):
    segment = cli.only(copy.segments())
    content = segment.read_bytes()
    for seed in range(seeds):
        chance = random.Random(seed)
        places = chance.sample(range(1024, len(content)), chance.randint(1, 8))
        damaged = bytearray(content)
        for place in places:
            damaged[place] ^= chance.randint(1, 255)
        segment.write_bytes(damaged)

        rows, warnings = salvage(copy.path, truth)
        assert warnings and len(rows) >= len(truth) - len(places), f"seed {seed}"
        read(copy.path, "report", expect=0)


@pytest.mark.parametrize("filler", [b"\0", b"\xff", b"\xa7"], ids=bytes.hex)
def test_overwritten_page(copy, truth, filler):
    segment = cli.only(copy.segments())
    content = bytearray(segment.read_bytes())
    content[4096:8192] = filler * 4096
    segment.write_bytes(content)

    rows, warnings = salvage(copy.path, truth)
    assert warnings and len(rows) < len(truth)
    assert max(row["id"] for row in rows) == max(truth)


def test_damage_to_the_first_bytes_is_never_silent(copy, truth):
    segment = cli.only(copy.segments())
    content = segment.read_bytes()
    for place in (0, 8, HEADER_SIZE, HEADER_SIZE + 2, 40):
        flipped = content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :]
        for damaged in (flipped, content[: place + 1]):
            segment.write_bytes(damaged)
            result = read(copy.path, "report")
            assert result.returncode in (0, 2) and result.stderr, (place, result.stderr)


@pytest.mark.parametrize(
    "content", [b"", b"\x7fELF" + random.Random(1).randbytes(5000)], ids=["empty", "foreign"]
)
def test_unreadable_segment(copy, truth, content):
    first = cli.only(copy.segments())
    second = first.rename(first.with_name("00000002.seg"))
    first.write_bytes(content)
    rows, warnings = salvage(copy.path, truth)
    assert warnings and len(rows) == len(truth)

    second.unlink()
    assert refusal(copy.path)


def test_later_format_version(copy):
    with cli.only(copy.segments()).open("r+b") as segment:
        segment.seek(8)
        segment.write((99).to_bytes(4, "little"))
    assert "99" in refusal(copy.path)


def test_stray_files_and_a_spoilt_status_hide_nothing(copy, truth):
    process = cli.only(copy.segments()).parent
    (copy.path / "notes.txt").write_text("seen on Tuesday")
    (copy.path / "lost+found").mkdir()
    (process / ".DS_Store").write_bytes(b"\0\0\0\1")
    (process / "status").write_bytes(random.Random(2).randbytes(64))

    rows, _ = salvage(copy.path, truth)
    assert len(rows) == len(truth)
    assert copy.report()["totals"]["lost"] == 0


@pytest.mark.parametrize("kind", ["missing", "empty", "file", "foreign"])
def test_not_a_recording(tmp_path, kind):
    path = tmp_path / "some-path"
    if kind == "file":
        path.write_text("Nettrace")
    elif kind != "missing":
        path.mkdir()
    if kind == "foreign":
        (path / "2024-01").mkdir()
        (path / "2024-01" / "photo.jpg").write_bytes(b"\xff\xd8\xff")
    assert "recording" in refusal(path).replace(str(path), "")
