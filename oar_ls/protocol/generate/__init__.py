"""Writes the protocol out for the clients and the manual: `python -m oar_ls.protocol.generate`."""

from oar_ls.protocol.generate import lua, reference, schema, typescript
from oar_ls.protocol.generate.model import read_protocol


def generated_files() -> dict[str, str]:
    """The text of each file, by its path in the repository."""
    protocol = read_protocol()
    return {
        "editors/vscode/src/protocol.gen.ts": typescript.render(protocol),
        "editors/neovim/lua/oar/protocol.gen.lua": lua.render(protocol),
        "docs/protocol.schema.json": schema.render(protocol),
        "docs/protocol-reference.md": reference.render(protocol),
    }
