"""Workers behind a proxy that has its own certificate authority. Claude Code's and Cursor's have their own tests."""

import ssl
from contextlib import closing

import pytest
import trustme

from tests.support.stage import Stage
from tests.vendors.script import Say

HOST = "models.example"


def intercept(rig, authority):
    """Makes the rig, as the proxy, answer for `HOST` itself."""
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(HOST).configure_cert(tls)

    class Intercepting(rig.handler):
        def do_CONNECT(self):
            if self.path != f"{HOST}:443":
                super().do_CONNECT()
                return
            self._start(200, {})
            self.request = tls.wrap_socket(self.connection, server_side=True)
            self.setup()
            self.close_connection = False

    rig._http.RequestHandlerClass = Intercepting


@pytest.mark.parametrize("name", ["openai", "grok"])
def test_a_worker_reaches_its_model_through_the_proxy(tmp_path, name):
    with closing(Stage(tmp_path, name)) as stage:
        authority, bundle = trustme.CA(), tmp_path / "authority.pem"
        authority.cert_pem.write_to_path(bundle)
        intercept(stage.rig, authority)
        env = stage.home.env
        env |= dict.fromkeys(("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"), str(bundle))
        env |= {key: f"https://{HOST}/v1" for key in env if key.endswith("_BASE_URL")}
        stage.rig.url = f"https://{HOST}"
        chat = stage.new_chat()
        assert chat.reply(chat.run(stage.cue(Say("Through.")))) == "Through."
