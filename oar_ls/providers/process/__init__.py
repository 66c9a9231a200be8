"""Child processes that see only what they need, and that never outlive their owner."""

from oar_ls.providers.process.children import spawn
from oar_ls.providers.process.guard import Guard, guarded
from oar_ls.providers.process.launchers import real_command
from oar_ls.providers.process.output import Tail, output_of
from oar_ls.providers.process.terminal import Terminal, spawn_in_terminal
from oar_ls.providers.process.variables import environment, without_proxy

__all__ = [
    "Guard",
    "Tail",
    "Terminal",
    "environment",
    "guarded",
    "output_of",
    "real_command",
    "spawn",
    "spawn_in_terminal",
    "without_proxy",
]
