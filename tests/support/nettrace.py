"""Rewrites a runtime's trace, which is of version 4 or 5, as version 6, which no runtime writes."""

import struct


def _varint(number):
    more = number >> 7
    return bytes([number & 127 | 128]) + _varint(more) if more else bytes([number])


def _text(text):
    return _varint(len(text.encode())) + text.encode()


def _sized(data):
    return struct.pack("<H", len(data)) + data


class _Reader:
    def __init__(self, data, at=0):
        self.data, self.at = data, at

    def take(self, size):
        self.at += size
        return self.data[self.at - size : self.at]  # noqa: E203

    def number(self, size):
        return int.from_bytes(self.take(size), "little")

    def varint(self):
        byte = self.number(1)
        return byte & 127 | self.varint() << 7 if byte & 128 else byte

    def text(self):
        return b"".join(iter(lambda: self.take(2), b"\0\0")).decode("utf-16-le")


def _blocks(data):
    reader = _Reader(data, 32)
    while reader.number(1) == 5:
        reader.take(10)
        name = reader.take(reader.number(4)).decode()
        reader.take(1)
        size = 48 if name == "Trace" else reader.number(4)
        reader.take(0 if name == "Trace" else -reader.at % 4)
        yield name, reader.take(size)
        reader.take(1)


def _events(block):
    """(metadata id, sequence, thread, writer, stack, time, payload) of each."""
    reader = _Reader(block, int.from_bytes(block[:2], "little"))
    kind = sequence = writer = thread = stack = time = size = 0
    while reader.at < len(block):
        flags = reader.number(1)
        kind = reader.varint() if flags & 1 else kind
        if flags & 2:
            sequence, writer, _ = sequence + reader.varint(), reader.varint(), reader.varint()
        sequence = (sequence + bool(kind)) % 2**32
        thread = reader.varint() if flags & 4 else thread
        stack = reader.varint() if flags & 8 else stack
        time = (time + reader.varint()) % 2**64
        reader.take(16 * (bool(flags & 16) + bool(flags & 32)))
        size = reader.varint() if flags & 128 else size
        yield kind, sequence, thread, writer, stack, time, reader.take(size)


def _metadata_row(payload):
    reader = _Reader(payload)
    number, provider, event, name = reader.number(4), reader.text(), reader.number(4), reader.text()
    keywords, version, level = reader.take(8), reader.number(4), reader.number(4)
    row = _varint(number) + _text(provider) + _varint(event) + _text(name) + bytes(2)
    return _sized(row + _sized(b"\3" + keywords + bytes([8, level, 9, version])))


def _event_row(event, is_compressed, previous):
    kind, sequence, thread, writer, stack, time, payload = event
    if not is_compressed:
        fields = (kind, sequence, thread, writer, 0, stack, time, 0, len(payload))
        row = struct.pack("<IIQQIIQII", *fields) + payload
        return struct.pack("<I", len(row)) + row
    steps = (sequence - previous[1] - 1) % 2**32, (time - previous[5]) % 2**64
    fields = (kind, steps[0], writer, 0, thread, stack, steps[1], 0, len(payload))
    return b"\x9f" + b"".join(map(_varint, fields)) + payload


def as_version_6(data, is_compressed=True, keeps=lambda event: True, pid_of=None):
    out, known, pid = [b"Nettrace", struct.pack("<III", 0, 6, 0)], set(), 0

    def add(kind, block):
        out.append(struct.pack("<I", kind << 24 | len(block)) + block)

    def introduce(threads):
        for thread in set(threads) - known:
            known.add(thread)
            process = pid_of(thread) if pid_of else pid
            add(6, _sized(_varint(thread) + b"\2" + _varint(process) + b"\3" + _varint(thread)))

    for name, block in _blocks(data):
        if name == "Trace":
            pid = int.from_bytes(block[36:40], "little")
            add(1, block[:36] + struct.pack("<I", 1) + _text("ProcessId") + _text(str(pid)))
            add(99, b"a block of a later minor version")
        elif name == "MetadataBlock":
            add(3, bytes(2) + b"".join(_metadata_row(event[-1]) for event in _events(block)))
        elif name == "StackBlock":
            add(5, block)
        elif name == "SPBlock":
            threads = list(struct.iter_unpack("<QI", block[12:]))
            introduce(thread for thread, _ in threads)
            rows = b"".join(_varint(thread) + _varint(number) for thread, number in threads)
            add(4, block[:8] + bytes(4) + block[8:12] + rows)
        elif events := list(filter(keeps, _events(block))):
            introduce(thread for event in events for thread in event[2:4])
            pairs = zip(events, [(0,) * 7, *events])
            rows = b"".join(_event_row(event, is_compressed, before) for event, before in pairs)
            add(2, struct.pack("<HH", 20, is_compressed) + block[4:20] + rows)
    add(0, b"")
    return b"".join(out)
