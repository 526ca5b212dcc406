"""Turns a recording into a small outline, the form that tests/fuzz/support/outline.h describes."""

import collections
import re

from support import segments
from support.control import varint
from support.segments import BODY, CHECKPOINT, COMPILATION, FUNCTION, HEADER, IMAGE, IMAGE_BYTES
from support.segments import LINE, MODULE_LOAD, NATIVE_TARGET, PROCESS, SLOW_CALL, STACK, Reader

ESCAPE = b"\xf7"
_PATHS = {PROCESS: [6], IMAGE: [3, 6], LINE: [3], NATIVE_TARGET: [2]}
_STACKS = {COMPILATION: [16, 20], MODULE_LOAD: [3], SLOW_CALL: [6], NATIVE_TARGET: [1]}
_MOST_FRAMES = 10


def _ledger(data):
    reader = Reader(data)
    values = [reader.counted()]
    for _ in ("accounts", "modules"):
        values.append(count := reader.number())
        for _ in range(count):
            values += [reader.number(), reader.counted()]
    return values


def read_records(data):
    """Without this machine's folders and outer frames. Frames and a ledger become lists."""
    for kind, values in segments.read(data):
        for index in _PATHS.get(kind, []):
            values[index] = re.sub(rb"/[^\0]*/", b"/app/", values[index])
        if kind == STACK:
            values[2] = Reader(values[2]).fields()[: 2 * _MOST_FRAMES]
        if kind == CHECKPOINT:
            values[4] = _ledger(values[4])
        yield kind, values


def _used(records, kind, indexes):
    return {values[i] for each, values in records if each == kind for i in indexes}


def prune(records, most):
    """Keeps `most` events of each sort, few ordinary methods, and the definitions that they use."""
    seen, events = collections.Counter(), []
    for kind, values in records:
        sort = (kind, *values[1:3], values[20]) if kind == COMPILATION else kind
        seen[sort] += 1
        is_ordinary = kind == COMPILATION and values[1] != 1 and not values[20]
        if IMAGE <= kind <= BODY or seen[sort] <= (3 if is_ordinary else most):
            events.append((kind, values))
    stacks = set().union(*(_used(events, kind, where) for kind, where in _STACKS.items()))
    for kind, values in events:
        if kind == CHECKPOINT:
            stacks.update(values[4][2 : 2 + 2 * values[4][1] : 2])
    bodies = _used(events, COMPILATION, [17])
    functions = {f for k, v in events if k == STACK and v[0] in stacks for f in v[2][::2]}
    images = {v[1] for k, v in events if k == FUNCTION and v[0] in functions}
    images |= _used(events, COMPILATION, [6]) | _used(events, IMAGE_BYTES, [0])
    images |= {v[1] for k, v in events if k == MODULE_LOAD and v[3]}
    wanted = {IMAGE: images, FUNCTION: functions, STACK: stacks, BODY: bodies}
    return [(k, v) for k, v in events if k not in wanted or v[0] in wanted[k]]


def _literal(data):
    return data.replace(ESCAPE, ESCAPE * 2)


def _field(value):
    if isinstance(value, int):
        return _literal(varint(value))
    inside = _literal(value) if isinstance(value, bytes) else b"".join(map(_field, value))
    return ESCAPE + b"(" + inside + ESCAPE + b")"


def file(mark, records):
    """One file of an outline. `mark` is an outline_mark that begins one."""
    parts = [ESCAPE + mark, b"" if mark == b"T" else HEADER]
    for kind, values in records:
        parts += [ESCAPE + b"{", bytes([kind]), *map(_field, values), ESCAPE + b")"]
    return b"".join(parts)


def of_process(folder, most, only_last=False):
    """With `only_last`, the other segments are missing, so that the checkpoint is adopted."""
    files = [path.read_bytes() for path in sorted(folder.glob("*.seg"))]
    mark, files = (b"G", files[-1:]) if only_last else (b"S", files[:2])
    parts = [file(mark, prune(read_records(data), most)) for data in files]
    for mark, name in ((b"L", "sources"), (b"T", "status")):
        if (folder / name).exists():
            parts.append(file(mark, list(read_records((folder / name).read_bytes()))[:20]))
    return b"".join(parts) + ESCAPE + b"P"
