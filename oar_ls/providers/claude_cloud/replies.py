"""The events that we send to a cloud session, and how to know them again in its log."""

from oar_ls.providers.base import Json, Prompt
from oar_ls.providers.claude_cloud.translate import text_of
from oar_ls.providers.requests import Verdict


def confirmation(event_id: str, verdict: Verdict) -> Json:
    result = {"result": "allow"} if verdict.allowed else {"result": "deny", "deny_message": verdict.reason}
    return {"type": "user.tool_confirmation", "tool_use_id": event_id, **result}


def tool_result(event_id: str, text: str) -> Json:
    content = [{"type": "text", "text": text}]
    return {"type": "user.custom_tool_result", "custom_tool_use_id": event_id, "content": content}


def answers_to(event: Json) -> str | None:
    return event.get("custom_tool_use_id") or event.get("tool_use_id")


def is_message(event: Json, prompt: Prompt) -> bool:
    return event["type"] == "user.message" and text_of(event) == prompt.text
