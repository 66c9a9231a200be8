"""Every provider, in settings order."""

from oar_ls.providers.acp.rows import GROK, agent_row
from oar_ls.providers.claude.rows import CLAUDE, CLAUDE_API, DEEPSEEK
from oar_ls.providers.claude_cloud.rows import CLAUDE_CLOUD
from oar_ls.providers.copilot.rows import COPILOT, OPENAI
from oar_ls.providers.cursor.rows import CURSOR
from oar_ls.providers.openai_image.rows import OPENAI_IMAGE

__all__ = ["DEFAULT", "ROWS", "agent_row"]

ROWS = (COPILOT, OPENAI, OPENAI_IMAGE, CLAUDE, CLAUDE_API, CLAUDE_CLOUD, GROK, CURSOR, DEEPSEEK)
DEFAULT = COPILOT
