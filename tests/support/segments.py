"""Reads and writes segments, from docs/format.md alone. A record is (type, list of fields)."""

import ctypes

from support.control import fields

HEADER = b"JITLEDGR\1\0\0\0"
PROCESS, IMAGE, FUNCTION, STACK, BODY, COMPILATION = range(1, 7)
COLLECTION, COLLECTED = 10, 14
MODULE_LOAD, LINE, CHECKPOINT, SLOW_CALL, IMAGE_BYTES, NATIVE_TARGET = 8, 16, 19, 23, 24, 25

# The fields of docs/format.md: n is a number and s is counted. Later fields are numbers.
_LAYOUTS = {
    PROCESS: "nnnnsss",
    IMAGE: "nnssssss",
    FUNCTION: "nnnsnnns",
    STACK: "nns",
    BODY: "nsnnnsssnsss",
    COMPILATION: "n" * 18 + "ssnnns",
    MODULE_LOAD: "nnnnns",
    13: "nns",
    LINE: "nnns",
    17: "s",
    CHECKPOINT: "nnnsssss",
    20: "n" * 17 + "sssss",
    21: "nnnnnns",
    22: "nnnnnsss",
    SLOW_CALL: "nnnnnnns",
    IMAGE_BYTES: "nns",
    NATIVE_TARGET: "nnss",
    26: "nns",
    36: "nnnnss",
}


class Reader:
    def __init__(self, data):
        self.data, self.at = data, 0

    def __bool__(self):
        return self.at < len(self.data)

    def take(self, size):
        self.at += size
        return self.data[self.at - size : self.at]

    def number(self):
        byte = self.take(1)[0]
        return byte if byte < 0x80 else byte & 0x7F | self.number() << 7

    def counted(self):
        return self.take(self.number())

    def fields(self, layout=""):
        kinds, values = iter(layout), []
        while self:
            values.append(self.counted() if next(kinds, "n") == "s" else self.number())
        return values


def read(data):
    """The records of a sound segment."""
    reader = Reader(data.removeprefix(HEADER))
    while reader and reader.take(1) == b"\xa7":
        kind = reader.take(1)[0]
        yield kind, Reader(reader.counted()).fields(_LAYOUTS.get(kind, ""))
        reader.take(4)


def fields_of(recording, wanted):
    """The fields of each record of that type."""
    records = (record for path in recording.segments() for record in read(path.read_bytes()))
    return [values for kind, values in records if kind == wanted]


def tokens(body):
    """A body's tokens, as (token, kind, flags, parameters, text, signature)."""
    reader = Reader(body[7])
    while reader:
        yield reader.take(4), *(
            reader.number() for _ in range(3)
        ), reader.counted(), reader.counted()


def frame(kind, values):
    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    xxh3.argtypes, xxh3.restype = (ctypes.c_char_p, ctypes.c_size_t), ctypes.c_uint64
    data = bytes([0xA7, kind]) + fields(fields(*values))
    return data + xxh3(data, len(data)).to_bytes(8, "little")[:4]
