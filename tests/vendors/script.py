"""What a scripted model does, in no vendor's terms. Each scripted server says it in its own vendor's.

A test registers steps under a cue, a piece of text that it then puts in a prompt:

    script.on("fix the bug", Say("Looking."), Read("a.py"), Edit("a.py", "1", "2"), Say("Done."))

A model call plays the steps up to and including the next `Call`. The reply depends on the request alone, never on
the order of requests, as retries, subagents and side calls all add their own.
"""

import threading
import time
from dataclasses import dataclass, field

PATIENCE = 60


@dataclass
class Say:
    text: str
    chunks: int = 3
    pause: float = 0
    """Seconds between chunks."""

    def pieces(self):
        """Takes its pause after each."""
        size = max(1, -(-len(self.text) // self.chunks))
        for start in range(0, len(self.text), size):
            yield self.text[start : start + size]
            if self.pause:
                time.sleep(self.pause)


class Think(Say):
    pass


@dataclass
class Hold:
    """Keeps the response open here until the test releases it."""

    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def play(self):
        self.reached.set()
        self.released.wait(5 * PATIENCE)

    def wait(self):
        assert self.reached.wait(PATIENCE), "the model was never called this far"

    def release(self):
        self.released.set()


@dataclass
class Fail:
    """An HTTP error in place of the response. After `times` of them the steps that follow play."""

    status: int
    times: int | None = None


@dataclass
class Tokens:
    """What this model call reports as used."""

    input: int = 100
    output: int = 20
    cache_read: int = 0
    cache_write: int = 0


class Unknown:
    """An event of a type that no client knows, in the middle of the response."""


class Call:
    """A tool call, which ends the model call. Paths are absolute, or relative to `Script.folder`."""


@dataclass
class Read(Call):
    path: str


@dataclass
class Write(Call):
    """Makes a new file."""

    path: str
    content: str


@dataclass
class Edit(Call):
    """Some vendors want a `Read` of the file first."""

    path: str
    old: str
    new: str


@dataclass
class Shell(Call):
    command: str
    background: bool = False


@dataclass
class Ask(Call):
    question: str
    options: list[str]
    multiple: bool = False


@dataclass
class Plan(Call):
    """Hands in a finished plan."""

    text: str


@dataclass
class Todos(Call):
    """The first is in progress and the rest are pending."""

    texts: list[str]


@dataclass
class Subagent(Call):
    """The subagent's prompt is the cue of its own steps."""

    prompt: str
    background: bool = False


@dataclass
class OurTool(Call):
    """One of the tools that oar-ls gives to agents."""

    name: str
    arguments: dict


@dataclass
class Raw(Call):
    """One of the vendor's tools, by its own name."""

    name: str
    arguments: dict


@dataclass
class Seen:
    """One model call, as the scripted server received it."""

    text: str
    """Every message, tool result and system prompt in it, joined."""
    key: str | None
    model: str
    body: object = None
    images: int = 0


class Script:
    def __init__(self, folder=None):
        self.folder = folder
        self.seen = []
        self.keys = None
        """When a set, any other key gets a 401."""
        self._steps = {}

    def on(self, cue, *steps):
        """Returns the cue, to use as the prompt."""
        self._steps[cue] = steps
        return cue

    def refuses(self, key):
        return self.keys is not None and key not in self.keys

    def path(self, path):
        return str(self.folder / path)

    def reply(self, seen, history, expand=lambda step: [step]):
        """The steps for one model call.

        `history` is the request's messages in order: the text of each user message, and None for each tool call
        that the model has made. The last cue in the newest message that has one picks the steps, and the calls
        since then say how far along they are. `expand` turns a step into several, for a vendor that needs them.
        """
        self.seen.append(seen)
        if self.refuses(seen.key):
            return [Fail(401)]
        calls = 0
        for text in reversed(history):
            if text is None:
                calls += 1
            elif found := [
                (text.rfind(cue) + len(cue), len(cue), cue) for cue in list(self._steps) if cue in text
            ]:
                steps = [part for step in self._steps[max(found)[2]] for part in expand(step)]
                return _model_call(steps, calls)
        return [Say("OK.")]

    def heard(self, text):
        """The model calls that held this text."""
        return [seen for seen in self.seen if text in seen.text]

    def release(self):
        for steps in self._steps.values():
            for step in steps:
                if isinstance(step, Hold):
                    step.release()


def tokens_of(steps):
    return next((step for step in steps if isinstance(step, Tokens)), Tokens())


def _model_call(steps, calls_made):
    playing = []
    for step in steps:
        if calls_made:
            calls_made -= isinstance(step, Call)
        elif isinstance(step, Fail):
            if step.times is None or step.times > 0:
                step.times = step.times and step.times - 1
                return [step]
        else:
            playing.append(step)
            if isinstance(step, Call):
                break
    return playing or [Say("OK.")]
