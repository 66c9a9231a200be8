"""The buttons that the core puts on messages, failures and banners."""

from typing import Any, TypeVar

from oar_ls.core.accounts import Accounts
from oar_ls.protocol import methods
from oar_ls.protocol.chat import ItemRef, RetryParams
from oar_ls.protocol.common import Action, Call
from oar_ls.protocol.conversation import Conversation, Failure
from oar_ls.protocol.convert import unstructure
from oar_ls.protocol.methods import Method
from oar_ls.providers.updates import AgentError

P = TypeVar("P")

RELINK = Action(id="relink", label="Choose its new place…", command="relink")
_TRUST = Action(id="trust", label="Trust this folder…", command="trust")
_CONTINUE_WITH = Action(id="continueWith", label="Continue with…", command="continueWith")


def _button(action_id: str, label: str, method: Method[P, Any], params: P) -> Action:
    return Action(id=action_id, label=label, request=Call(method=method.name, params=unstructure(params)))


def resend(conversation_id: str, item_id: str) -> Action:
    return _button(
        "resend", "Resend", methods.QUEUE_RESEND, ItemRef(conversation_id=conversation_id, item_id=item_id)
    )


def failure(
    accounts: Accounts, conversation: Conversation, turn_id: str, error: AgentError, *, resumes: bool
) -> Failure:
    def retry(action_id: str, label: str, **fields: Any) -> Action:
        params = RetryParams(conversation_id=conversation.id, turn_id=turn_id, **fields)
        return _button(action_id, label, methods.TURN_RETRY, params)

    row = next((row for row in accounts.rows() if row.id == conversation.provider), None)
    actions = accounts.fixes(row.id, error.code) if row else [_CONTINUE_WITH]
    if error.code == "usageLimit" and error.resets_at and not resumes:
        actions.append(retry("resumeAtReset", "Resume at the reset", at_reset=True))
    if error.code in ("usageLimit", "noBalance", "capReached"):
        if row and row.sibling:
            actions.append(retry("switchBilling", row.sibling[1], provider=row.sibling[0]))
        actions.append(_CONTINUE_WITH)
    if error.code == "folderMissing":
        actions.append(RELINK)
    if error.code == "untrusted":
        actions.append(_TRUST)
    if error.code != "other":
        actions.append(retry("retry", "Retry"))
    return Failure(code=error.code, message=error.message, actions=actions, resets_at=error.resets_at)
