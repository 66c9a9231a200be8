"""Where things are kept."""

import os
from pathlib import Path

import platformdirs
from attrs import frozen


@frozen
class Paths:
    config: Path
    data: Path
    cache: Path
    logs: Path
    portable: bool
    """Everything is under `OAR_HOME`, keys too."""

    @classmethod
    def find(cls) -> "Paths":
        if home := os.environ.get("OAR_HOME"):
            root = Path(home).expanduser().resolve()
            return cls(root / "config", root / "data", root / "cache", root / "logs", portable=True)
        dirs = platformdirs.PlatformDirs("oar-ls", appauthor=False)
        return cls(
            dirs.user_config_path, dirs.user_data_path, dirs.user_cache_path, dirs.user_log_path, False
        )

    def create(self) -> None:
        for folder in (self.config, self.data, self.cache, self.logs, self.locks, self.servers):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    @property
    def database(self) -> Path:
        return self.data / "history.db"

    @property
    def locks(self) -> Path:
        return self.data / "locks"

    @property
    def servers(self) -> Path:
        """Holds a folder for each running server, where the others signal to it."""
        return self.data / "servers"

    @property
    def drafts(self) -> Path:
        """Clients keep what is unsent here, in a folder named by the conversation's id."""
        return self.data / "drafts"

    def conversation(self, conversation_id: str) -> Path:
        """Holds a conversation's attachments, images and long outputs."""
        return self.data / "conversations" / conversation_id

    def conversation_lock(self, conversation_id: str) -> Path:
        return self.locks / f"conversation-{conversation_id}"
