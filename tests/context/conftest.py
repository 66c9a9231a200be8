import pytest

from oar_ls.protocol.common import Capabilities
from oar_ls.protocol.conversation import Conversation


@pytest.fixture(scope="session")
def conversation():
    def conversation(folder, **abilities):
        capabilities = Capabilities(**{"local": True, "images": "inline", **abilities})
        names = {"id": "c", "title": "", "provider": "p", "provider_name": "The agent", "model": ""}
        return Conversation(folder=str(folder), mode="agent", capabilities=capabilities, **names)

    return conversation
