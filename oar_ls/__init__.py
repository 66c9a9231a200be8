"""One chat, in VS Code and Neovim, for every coding agent."""

__version__ = "0.1.0"
