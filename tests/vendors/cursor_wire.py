"""Protocol Buffers by field number, as the scripted Cursor backend has no schema to compile."""

import io
import struct
from collections import defaultdict


def message(**fields):
    """`_3="x"` is field 3. A list repeats its field."""
    data = b""
    for name, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                data += _varint(int(name[1:]) << 3) + _varint(value)
            else:
                raw = value.encode() if isinstance(value, str) else value
                data += _varint(int(name[1:]) << 3 | 2) + _varint(len(raw)) + raw
    return data


def json_value(value):
    """A `google.protobuf.Value`."""
    match value:
        case bool():
            return message(_4=value)
        case int() | float():
            return b"\x11" + struct.pack("<d", value)
        case list():
            return message(_6=message(_1=[json_value(each) for each in value]))
        case dict():
            return message(_5=message(_1=json_entries(value)))
    return message(_3=value)


def json_entries(mapping):
    return [message(_1=key, _2=json_value(value)) for key, value in mapping.items()]


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


class Fields:
    def __init__(self, data):
        self.data = data
        self._fields = defaultdict(list)
        stream = io.BytesIO(data)
        while stream.tell() < len(data):
            number, kind = divmod(_read_varint(stream), 8)
            size = {1: 8, 5: 4}.get(kind) or _read_varint(stream)
            self._fields[number].append(stream.read(size) if kind else size)

    def all(self, number):
        return self._fields[number]

    def raw(self, number):
        return (self._fields[number] or [b""])[-1]

    def text(self, number):
        return self.raw(number).decode()

    def at(self, number, *deeper):
        inner = Fields(self.raw(number))
        return inner.at(*deeper) if deeper else inner


def _read_varint(stream):
    byte = stream.read(1)[0]
    return byte if byte < 128 else byte & 127 | _read_varint(stream) << 7
