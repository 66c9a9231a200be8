import json
import random
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from oar_ls.server import frames
from tests.server.raw import RawServer, framed, request

SCHEMA = json.loads((Path(__file__).parents[2] / "docs" / "protocol.schema.json").read_text(encoding="utf-8"))
FRAGMENTS = [
    b"Content-Length:",
    b" ",
    b"\r\n",
    b"\n",
    b"-1",
    b"99999999999",
    b"{",
    b'"id":1,',
    b"x" * 5000,
    b"\xff",
]


def read_all(stream, size, limit=100):
    pieces = (stream[start : start + size] for start in range(0, len(stream), size))
    return list(frames.FrameReader(lambda: next(pieces, b""), limit))


@given(st.lists(st.binary(max_size=100)), st.integers(1, 200))
def test_frames_come_out_whole_however_the_stream_is_cut(bodies, size):
    assert read_all(b"".join(map(framed, bodies)), size) == bodies


@given(st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=8), max_size=12), st.integers(7, 9000))
def test_the_reader_finds_its_way_back_after_junk(junk, size):
    # Junk may claim to start a frame, and so take the messages that fit in one.
    good = [b'{"id":%d}' % number for number in range(8)]
    assert read_all(b"".join(junk) + b"".join(map(framed, good)), size)[-2:] == good[-2:]


@given(st.lists(st.sampled_from(["\\", "ud800", "udc00", "\ud800", "\udc00", "😀", '"'])).map("".join))
def test_every_string_crosses_as_valid_unicode(text):
    expected = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    assert frames.decode(json.dumps(text).encode()) == expected
    assert json.loads(frames.encode(text).partition(b"\r\n\r\n")[2]) == expected


def sample(schema, chance, known):
    """Mostly a value that fits the schema, and now and then one that does not."""
    if chance.random() < 0.04:
        return chance.choice([None, True, -1, 1e308, 2**70, "", [], {}, [[]], {"jsonrpc": "2.0"}])
    if "$ref" in schema:
        return sample(SCHEMA["$defs"][schema["$ref"].rpartition("/")[2]], chance, known)
    if "anyOf" in schema:
        return sample(chance.choice(schema["anyOf"]), chance, known)
    if "enum" in schema:
        return chance.choice(schema["enum"])
    if "properties" in schema:
        names = [name for name in schema["properties"] if name in schema["required"] or chance.random() < 0.4]
        return {
            name: known[name]
            if name in known and chance.random() < 0.8
            else sample(schema["properties"][name], chance, known)
            for name in names
        }
    match schema["type"]:
        case "object":
            return {
                chance.choice(["mode", "model", ""]): sample(schema["additionalProperties"], chance, known)
            }
        case "array":
            return [sample(schema["items"], chance, known) for _ in range(chance.randrange(3))]
        case "boolean":
            return chance.random() < 0.5
        case "string":
            return chance.choice(
                ["", " ", "a", "\0", "a\0b", "\ud800", '"*', "%", "~nobody-", "@", "/", "-1", "x" * 5000]
            )
    return chance.choice([0, 1, -1, 2**53, -(2**53)])


def test_every_request_gets_one_answer_and_none_is_a_fault(home):
    # No provider is set up, so no turn starts a program. Left out: what installs, signs in or opens a port.
    left_out = ("oar/job/start", "oar/preview/open", "oar/provider/configure", "oar/conversation/delete")
    requests = {
        name: method["params"]
        for name, method in SCHEMA["methods"].items()
        if method["sender"] == "client" and "result" in method and name not in left_out
    }
    chance, faults = random.Random(2), []
    with RawServer(home) as server:
        server.initialize()
        created = server.call("oar/conversation/create", {"provider": "openai-image"})
        known = {"conversationId": created["result"]["conversation"]["id"], "folder": str(home.folder)}
        for number in range(1200):
            name = chance.choice(list(requests))
            sent = request(number, name, sample(requests[name], chance, known))
            server.write(sent)
            response = server.response()
            assert response["id"] == number
            if response.get("error", {}).get("code") not in (None, -32602, -32803):
                faults.append(json.dumps(sent).replace("x" * 5000, "x..."))
    assert not faults, "\n".join(faults)
