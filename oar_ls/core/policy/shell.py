"""Reads a command line as a chain of simple commands whose words are all known. Anything else is not understood."""

import functools
import re
import shlex
from typing import TYPE_CHECKING

from attrs import define, field, frozen

if TYPE_CHECKING:
    from tree_sitter import Language, Node

MAX_LENGTH = 20_000

_JOINS = ("&&", "||", ";", "|")
_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\$`]|\\[^\n$`]|\$(?="))*"|\\[^\n]""")
_BARE = re.compile(r"(?![=~#])(?!.*[=:]~)[\w@%+=:,./^~*?\-\x80-\U0010ffff]*")
_BETWEEN_WORDS = re.compile(rb"[ \t](?:[ \t]|\\\n)*")
_ODD_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufeff\u200b\u2060]|[^\S \t\n]")


class NotUnderstood(Exception):
    pass


@frozen
class Word:
    text: str
    is_pattern: bool = False


@define
class Command:
    words: list[Word] = field(factory=list)
    assignments: list[str] = field(factory=list)
    inputs: list[str] = field(factory=list)
    outputs: list[str] = field(factory=list)
    """Redirections to files, each with its operator. Those to /dev/null and between streams are left out."""
    then: str = ";"
    """What joins it to the next."""


@functools.cache
def _bash() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def parse(line: str) -> list[Command]:
    """Raises `NotUnderstood`."""
    from tree_sitter import Parser

    if len(line) > MAX_LENGTH or _ODD_CHARACTER.search(line):
        raise NotUnderstood
    source = line.encode()
    root = Parser(_bash()).parse(source).root_node
    if root.has_error:
        raise NotUnderstood
    reader = _Reader(source)
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type in ("program", "list", "pipeline", "redirected_statement"):
            pending += reversed(node.children)
        else:
            reader.take(node)
    if not reader.commands or source[reader.position :].strip():
        raise NotUnderstood
    return reader.commands


class _Reader:
    """Takes the nodes in order, and checks the text between them, where the grammar is laxer than a shell."""

    def __init__(self, source: bytes) -> None:
        self.commands: list[Command] = []
        self.position = 0
        self._source = source
        self._joined = True

    def take(self, node: "Node") -> None:
        if node.type == "file_redirect" and not self._joined:
            self._part(node, first=False)
            return
        gap = self._source[self.position : node.start_byte]
        if gap.replace(b" \\\n", b"").strip():
            raise NotUnderstood
        if node.type == "command" and (self._joined or b"\n" in gap.replace(b"\\\n", b"")):
            self.commands.append(Command())
            self._joined = False
            for index, child in enumerate(node.children):
                self._part(child, first=index == 0)
            if not self.commands[-1].words:
                raise NotUnderstood
        elif node.type in _JOINS and not self._joined:
            self.commands[-1].then = node.type
            self._joined = True
        elif node.type != "comment" or not (gap or self._joined):
            raise NotUnderstood
        self.position = node.end_byte

    def _part(self, node: "Node", *, first: bool) -> None:
        gap = self._source[self.position : node.start_byte]
        text = self._text(node)
        if not (first or _BETWEEN_WORDS.fullmatch(gap) or (not gap and text[:1] in "<>")):
            raise NotUnderstood
        self.position = node.end_byte
        command = self.commands[-1]
        if node.type == "file_redirect":
            _redirect(command, text)
        elif node.type == "variable_assignment":
            command.assignments.append(_word(text).text)
        else:
            command.words.append(_word(text))

    def _text(self, node: "Node") -> str:
        return self._source[node.start_byte : node.end_byte].decode()


def _redirect(command: Command, text: str) -> None:
    if re.fullmatch(r"[12]?>&[12]|(?:[12&]?>>?|<) */dev/null", text):
        return
    parts = re.fullmatch(r"([12&]?>>?|<) *(.+)", text)
    if not parts or (target := _word(parts[2])).is_pattern:
        raise NotUnderstood
    if parts[1] == "<":
        command.inputs.append(target.text)
    else:
        command.outputs.append(f"{parts[1]} {target.text}")


def _word(text: str) -> Word:
    bare = _QUOTED.sub("_", text)
    is_pattern = "*" in bare or "?" in bare
    if not text or not _BARE.fullmatch(bare):
        raise NotUnderstood
    # Shells differ on `**` and on whether `.*` takes in `..`.
    if is_pattern and (bare != text or re.search(r"\*\*|(?:^|/)\.\.?[*?]|[\^~]", text)):
        raise NotUnderstood
    return Word(shlex.split(text)[0], is_pattern)
