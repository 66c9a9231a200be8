"""A scripted OpenAI-compatible model server: Chat Completions, Responses and the list of models."""

import json
import uuid

from tests.vendors.rig import Handler
from tests.vendors.script import Call, Fail, Hold, Raw, Say, Seen, Think, Tokens, Unknown

ERRORS = {
    400: ("invalid_request_error", "The request is not valid."),
    401: ("invalid_api_key", "Incorrect API key provided."),
    402: ("quota_exceeded", "You have no quota left."),
    404: ("model_not_found", "The model does not exist."),
    429: ("rate_limit_exceeded", "Rate limit reached."),
}


def text_of(content):
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content)
    return content or ""


def count_images(messages):
    parts = [part for each in messages if isinstance(each.get("content"), list) for part in each["content"]]
    return sum(part.get("type") in ("image_url", "input_image") for part in parts)


class OpenAIHandler(Handler):
    """A subclass overrides `tool_call` for its agent's tools. `self.body` is the request being answered."""

    models = ("gpt-4.1", "gpt-5.4")

    def tool_call(self, step):
        """The tool's name and arguments for a `Call`. Arguments that are a string go to a free-form tool."""
        if isinstance(step, Raw):
            return step.name, step.arguments
        raise NotImplementedError(step)

    def expand(self, step):
        """The steps that this agent needs in place of one."""
        return [step]

    def steps(self, seen, history):
        """Override it to keep an agent's side calls, such as for a title, away from the script."""
        return self.script.reply(seen, history, self.expand)

    def reply_headers(self):
        return {}

    def other_route(self):
        self.send_json({"error": {"message": "Not found"}}, 404)

    @property
    def tool_names(self):
        """The tools on offer in this request."""
        return [
            (tool.get("function") or tool.get("custom") or tool).get("name")
            for tool in self.body.get("tools", [])
        ]

    def do_GET(self):
        self.raw = b""
        if not self.route.endswith("/models"):
            self.other_route()
        elif self.key_is_bad():
            self.fail(401)
        else:
            self.send_json({"object": "list", "data": self.list_models()})

    def do_POST(self):
        self.raw = self.read_body()
        wires = {"completions": Completions, "responses": Responses}
        if not (wire := wires.get(self.route.rpartition("/")[2])):
            self.other_route()
            return
        self.body = json.loads(self.raw)
        reply = wire(self)
        steps = self.steps(*reply.read())
        if isinstance(steps[0], Fail):
            self.fail(steps[0].status)
        else:
            reply.play(steps)

    def list_models(self):
        return [{"id": name, "object": "model", "created": 1, "owned_by": "test"} for name in self.models]

    def fail(self, status):
        code, message = ERRORS.get(status, ("server_error", "The server had an error."))
        error = {"message": message, "type": code, "code": code}
        self.send_json({"error": error}, status, {"Retry-After": 1} if status == 429 else None)


class Reply:
    """One model call, in one wire format."""

    def __init__(self, http):
        self.http = http
        self.body = http.body
        self.streams = self.body.get("stream", False)
        self.id = uuid.uuid4().hex
        self.tokens = Tokens()

    def seen(self, texts, messages):
        return Seen("\n".join(texts), self.http.key, self.body["model"], self.body, count_images(messages))

    def play(self, steps):
        if self.streams:
            self.http.start_stream(headers=self.http.reply_headers())
        self.begin()
        for step in steps:
            if isinstance(step, Say):
                self.say(step)
            elif isinstance(step, Hold):
                step.play()
            elif isinstance(step, Tokens):
                self.tokens = step
            elif isinstance(step, Unknown):
                self.unknown()
            elif isinstance(step, Call):
                self.call(f"call_{uuid.uuid4().hex[:12]}", *self.http.tool_call(step))
        whole = self.finish()
        if self.streams:
            self.http.send_chunk(b"")
        else:
            self.http.send_json(whole, headers=self.http.reply_headers())

    def send(self, data, event=None):
        if self.streams:
            self.http.send_event(data, event)

    def usage(self, sent, received):
        tokens = self.tokens
        prompt = tokens.input + tokens.cache_read + tokens.cache_write
        return {
            f"{sent}_tokens": prompt,
            f"{received}_tokens": tokens.output,
            "total_tokens": prompt + tokens.output,
            f"{sent}_tokens_details": {"cached_tokens": tokens.cache_read},
            f"{received}_tokens_details": {"reasoning_tokens": 0},
        }


class Completions(Reply):
    def read(self):
        messages, texts, history = self.body["messages"], [], []
        for message in messages:
            calls = message.get("tool_calls") or []
            texts += [text_of(message.get("content")), *map(json.dumps, calls)]
            history += [text_of(message["content"])] if message["role"] == "user" else [None] * len(calls)
        return self.seen(texts, messages), history

    def begin(self):
        self.message = {"role": "assistant", "content": ""}
        self.delta(self.message)

    def say(self, step):
        field = "reasoning_content" if isinstance(step, Think) else "content"
        self.message[field] = self.message.get(field, "") + step.text
        for piece in step.pieces():
            self.delta({field: piece})

    def unknown(self):
        self.delta({"hologram": {"shape": "cube"}})

    def call(self, call_id, name, arguments):
        if isinstance(arguments, str):
            call = {"type": "custom", "custom": {"name": name, "input": arguments}}
        else:
            call = {"type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        self.message["tool_calls"] = [{"index": 0, "id": call_id, **call}]
        self.delta({"tool_calls": self.message["tool_calls"]})

    def finish(self):
        reason = "tool_calls" if "tool_calls" in self.message else "stop"
        usage = self.usage("prompt", "completion")
        self.delta({}, reason)
        self.send(self.envelope("chat.completion.chunk", choices=[], usage=usage))
        self.send("[DONE]")
        choice = {"index": 0, "message": self.message, "finish_reason": reason}
        return self.envelope("chat.completion", choices=[choice], usage=usage)

    def delta(self, delta, reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        self.send(self.envelope("chat.completion.chunk", choices=[choice]))

    def envelope(self, kind, **fields):
        return {
            "id": f"chatcmpl-{self.id}",
            "object": kind,
            "created": 1,
            "model": self.body["model"],
            **fields,
        }


class Responses(Reply):
    def read(self):
        items = self.body["input"]
        if isinstance(items, str):
            items = [{"role": "user", "content": items}]
        texts, history = [self.body.get("instructions") or ""], []
        for item in items:
            if item.get("type") in ("function_call", "custom_tool_call"):
                texts.append(json.dumps(item))
                history.append(None)
            else:
                texts.append(text_of(item.get("content") or item.get("output")))
                history += texts[-1:] if item.get("role") == "user" else []
        return self.seen(texts, items), history

    def begin(self):
        self.output = []
        self.sequence = 0
        self.event("created", response=self.envelope("in_progress"))

    def say(self, step):
        if isinstance(step, Think):
            item, parts, kind = {"type": "reasoning"}, "summary", "reasoning_summary_text"
            part, index = {"type": "summary_text"}, {"summary_index": 0}
        else:
            item, parts, kind = {"type": "message", "role": "assistant"}, "content", "output_text"
            part, index = {"type": "output_text", "annotations": []}, {"content_index": 0}
        item, place = self.add({**item, parts: []})
        frame = "reasoning_summary_part" if isinstance(step, Think) else "content_part"
        self.event(f"{frame}.added", **place, **index, part={**part, "text": ""})
        for piece in step.pieces():
            self.event(f"{kind}.delta", **place, **index, delta=piece, logprobs=[])
        self.event(f"{kind}.done", **place, **index, text=step.text, logprobs=[])
        self.event(f"{frame}.done", **place, **index, part={**part, "text": step.text})
        self.done({**item, parts: [{**part, "text": step.text}]})

    def unknown(self):
        self.event("hologram.delta", shape="cube")

    def call(self, call_id, name, arguments):
        if isinstance(arguments, str):
            kind, field, text = "custom_tool_call", "input", arguments
        else:
            kind, field, text = "function_call", "arguments", json.dumps(arguments)
        item, place = self.add({"type": kind, "call_id": call_id, "name": name, field: ""})
        self.event(f"{kind}_{field}.delta", **place, delta=text)
        self.event(f"{kind}_{field}.done", **place, name=name, **{field: text})
        self.done({**item, field: text})

    def finish(self):
        whole = self.envelope("completed", usage=self.usage("input", "output"))
        self.event("completed", response=whole)
        return whole

    def add(self, item):
        item = {"id": f"item_{self.id}_{len(self.output)}", "status": "in_progress", **item}
        self.event("output_item.added", output_index=len(self.output), item=item)
        return item, {"item_id": item["id"], "output_index": len(self.output)}

    def done(self, item):
        item = {**item, "status": "completed"}
        self.event("output_item.done", output_index=len(self.output), item=item)
        self.output.append(item)

    def event(self, kind, **fields):
        self.send(
            {"type": f"response.{kind}", "sequence_number": self.sequence, **fields}, f"response.{kind}"
        )
        self.sequence += 1

    def envelope(self, status, **fields):
        head = {"id": f"resp_{self.id}", "object": "response", "created_at": 1, "model": self.body["model"]}
        return {**head, "status": status, "output": self.output, **fields}
