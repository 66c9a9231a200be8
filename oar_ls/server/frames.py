"""LSP's framing, and the JSON inside a frame. No input can put the reader out of step for good."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

MAX_FRAME = 64 * 1024 * 1024
MAX_DEPTH = 128
PARSE_ERROR = -32700
INVALID_REQUEST = -32600

_EDGE = 4096
"""The longest header, and how far from either end of a refused frame its id is looked for."""
_NAME = re.compile(rb"content-length:", re.IGNORECASE)
_LENGTH = re.compile(rb"content-length:[ \t]*(\d{1,30})[ \t]*\r?\n", re.IGNORECASE)
_HEADER_START = re.compile(rb"\s*[A-Za-z-]*(?::|\Z)")
_HEADER_END = re.compile(rb"\n\r?\n")

_ID = rb'\s*"id"\s*:\s*(?:(\d{1,15})|"([ !#-\[\]-~]*)")\s*'
_MEMBER = rb'\s*"\w+"\s*:\s*"[^"\\]*"\s*'
_LEADING_ID = re.compile(rb"\A\s*\{(?:%s,)*%s," % (_MEMBER, _ID))
_TRAILING_ID = re.compile(rb",%s(?:,%s)*\}\s*\Z" % (_ID, _MEMBER))

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE)

MessageId = int | str | None


class Unreadable(Exception):
    """Input that never became a message, with the id to answer it under, if that could be found."""

    def __init__(self, code: int, message: str, message_id: MessageId = None) -> None:
        super().__init__(message)
        self.code = code
        self.message_id = message_id


class FrameReader:
    """Iterates over the bodies in a stream. `read` returns the next bytes, or none at the end."""

    def __init__(self, read: Callable[[], bytes], limit: int = MAX_FRAME) -> None:
        self._read = read
        self._limit = limit
        self._buffer = bytearray()

    def __iter__(self) -> Iterator[bytes | Unreadable]:
        try:
            while True:
                length = self._header()
                if length is None:
                    yield Unreadable(PARSE_ERROR, "A message must start with a Content-Length header.")
                    self._skip_to_header()
                elif length > self._limit:
                    yield from self._refuse(length)
                else:
                    while len(self._buffer) < length:
                        self._fill()
                    yield self._take(length)
        except EOFError:
            return

    def _fill(self) -> None:
        if not (data := self._read()):
            raise EOFError
        self._buffer += data

    def _take(self, count: int) -> bytes:
        taken = bytes(memoryview(self._buffer)[:count])
        del self._buffer[:count]
        return taken

    def _header(self) -> int | None:
        while _HEADER_START.match(self._buffer, 0, _EDGE):
            if end := _HEADER_END.search(self._buffer, 0, _EDGE):
                header = self._take(end.end())
                if header.strip():
                    return int(found[1]) if (found := _LENGTH.search(header)) else None
            elif len(self._buffer) < _EDGE:
                self._fill()
            else:
                del self._buffer[:1]
                break
        return None

    def _skip_to_header(self) -> None:
        while not (found := _NAME.search(self._buffer)):
            del self._buffer[: -len(_NAME.pattern)]
            self._fill()
        del self._buffer[: found.start()]

    def _refuse(self, length: int) -> Iterator[Unreadable]:
        """Answers at once, and again under the request's id if that only shows later. Keeps no body."""
        message = f"A message may be at most {self._limit // 2**20} MB."
        head, tail = bytes(self._buffer[:_EDGE]), b""
        answered = _find_id(head, b"")
        yield Unreadable(INVALID_REQUEST, message, answered)
        # The length may be a lie. JSON holds no raw line break in a string, so a header is a sure way back.
        while not (found := _LENGTH.search(self._buffer, 0, length)) and len(self._buffer) < length:
            skipped = self._take(max(0, len(self._buffer) - _EDGE))
            length -= len(skipped)
            tail = (tail + skipped[-_EDGE:])[-_EDGE:]
            self._fill()
            if len(head) < _EDGE:
                head = bytes(self._buffer[:_EDGE])
        tail = (tail + self._take(found.start() if found else length))[-_EDGE:]
        if answered is None and (message_id := _find_id(head, tail)) is not None:
            yield Unreadable(INVALID_REQUEST, message, message_id)


def _find_id(head: bytes, tail: bytes) -> MessageId:
    found = _LEADING_ID.search(head) or _TRAILING_ID.search(tail)
    return found and (int(found[1]) if found[1] else found[2].decode())


def decode(body: bytes) -> Any:
    """Raises `Unreadable`. Whatever is not Unicode becomes U+FFFD."""
    too_deep = f"A message may be nested at most {MAX_DEPTH} deep."
    try:
        message = json.loads(_mended(body.decode(errors="replace")), parse_constant=_not_json)
    except ValueError:
        code, problem = PARSE_ERROR, "The message is not valid JSON."
    except RecursionError:
        code, problem = INVALID_REQUEST, too_deep
    else:
        if not _is_too_deep(message):
            return message
        code, problem = INVALID_REQUEST, too_deep
    raise Unreadable(code, problem, _find_id(body[:_EDGE], body[-_EDGE:]))


def frame(text: str) -> bytes:
    body = _mended(text).encode(errors="replace")
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def encode(message: object) -> bytes:
    return frame(json.dumps(message, separators=(",", ":"), allow_nan=False))


def _not_json(constant: str) -> NoReturn:
    raise ValueError(constant)


def _mended(text: str) -> str:
    """Replaces half a surrogate pair, which neither SQLite nor Neovim's JSON parser accepts."""
    if not _SURROGATE.search(text):
        return text
    return _ESCAPE.sub(lambda found: "\\ufffd" if found[1] else found[0], text)


def _is_too_deep(message: Any) -> bool:
    level = [message]
    for _ in range(MAX_DEPTH + 1):
        groups = [
            each.values() if type(each) is dict else each for each in level if type(each) in (dict, list)
        ]
        if not groups:
            return False
        level = [child for group in groups for child in group]
    return True
