"""The provider that runs in a sandbox at Anthropic."""

from oar_ls.protocol.common import Capabilities
from oar_ls.providers.base import Model
from oar_ls.providers.claude.rows import ADD_FUNDS, CLAUDE_API, EFFORTS, PROGRAM
from oar_ls.providers.row import Row, Setting

_CAPABILITIES = Capabilities(
    questions=True, context="total", compaction="shown", images="inline", files=False
)

CLAUDE_CLOUD = Row(
    id="claude-cloud",
    name="Claude Cloud",
    summary="Experimental. An agent in a sandbox at Anthropic, on its own clone of a GitHub repository. "
    "It is billed to the Claude API key, and its results are branches.",
    adapter="oar_ls.providers.claude_cloud.provider:CloudProvider",
    capabilities=lambda config, model: _CAPABILITIES,
    settings=(
        Setting(
            id="github_token",
            label="GitHub token",
            kind="secret",
            description="Anthropic clones and pushes with it. Make one for that repository alone.",
            required=True,
        ),
    ),
    program=PROGRAM,
    shows_program=False,
    key_of=CLAUDE_API.id,
    default_model="claude-opus-5-6",
    models=(Model(id="claude-opus-5-6", name="Claude Opus 5.6", efforts=EFFORTS),),
    prices="anthropic",
    top_up=ADD_FUNDS,
    reset_warning="Work in the cloud sandbox that has not been pushed will be lost.",
    outlives_server=True,
)
