"""The catalog row of OpenAI Image."""

from oar_ls.protocol.common import Capabilities
from oar_ls.providers.base import Model
from oar_ls.providers.copilot.rows import OPENAI
from oar_ls.providers.row import Row

_CAPABILITIES = Capabilities(agent=False, images="always", files=False)

MODELS = (
    Model(id="gpt-image-2.6-flare", name="GPT Image 2.6 Flare", description="Quick"),
    Model(id="gpt-image-2.6-sunburst", name="GPT Image 2.6 Sunburst", description="Detailed"),
)

OPENAI_IMAGE = Row(
    id="openai-image",
    name="OpenAI Image",
    summary="Makes and edits images, on your OpenAI key.",
    adapter="oar_ls.providers.openai_image.provider:OpenAIImage",
    capabilities=lambda _config, _model: _CAPABILITIES,
    page=OPENAI.id,
    key_of=OPENAI.id,
    keyless=True,
    vacated_by=OPENAI.vacated_by,
    default_model=MODELS[0].id,
    models=MODELS,
    prices="openai",
    top_up=OPENAI.top_up,
)
