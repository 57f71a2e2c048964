"""A conversation from ChatGPT's conversations.json: a memory for each message that was shown."""

from typing import Any

from recalld.importers.records import Found, Private, Record, Remark


def claims(values: dict[str, Any]) -> bool:
    return isinstance(values.get("mapping"), dict) and "current_node" in values


def expand(conversation: Record) -> Found:
    yield Private("these are someone's chats")
    values = conversation.values
    session, title = values.get("conversation_id") or values.get("id"), values.get("title")
    place = f'{conversation.place}, "{title or session!s:.40}"'
    others = dict(values["mapping"])
    # Editing a prompt or retrying an answer forks the tree. The current branch is what is shown.
    branch, at = [], values["current_node"]
    while at in others:
        branch.append((at, node := others.pop(at)))
        at = node.get("parent")
    if at is not None or (others and not branch):
        raise ValueError("its messages do not lead back from the current one to the first")
    for node in others.values():
        if _text(node.get("message")):
            yield Remark(place, "Left out, as messages that were edited or answered again")
    said_at = values.get("create_time")
    for id, node in reversed(branch):
        if not (message := node.get("message")):
            continue
        role, details = message["author"]["role"], message.get("metadata") or {}
        said_at, content = message.get("create_time") or said_at, message["content"]
        if content.get("parts") == [""]:
            continue
        if not _is_shown(message):
            yield Remark(place, "Left out, as tool calls, instructions or other hidden messages")
            continue
        if any(isinstance(part, dict) and not part.get("text") for part in content["parts"]):
            yield Remark(place, "Left out, as images, sound or files")
        if text := _text(message):
            yield Record(
                place,
                {
                    "id": f"{session}/{id}",  # A conversation that is branched off repeats ids.
                    "text": text,
                    "agent": role,
                    "session": session,
                    "kind": "event",
                    "source": "observed" if role == "user" else "inferred",
                    "observed_at": said_at,
                    "title": title,
                    "model": details.get("model_slug"),
                },
            )


def _is_shown(message: dict[str, Any]) -> bool:
    return (
        message["author"]["role"] in ("user", "assistant")
        and message.get("recipient") in ("all", None)
        and "parts" in message["content"]
        and not (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    )


def _text(message: dict[str, Any] | None) -> str:
    """With the transcripts of what was spoken."""
    content = message["content"] if message else {}
    parts = content.get("parts") or [content.get("text")]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return "\n".join(filter(None, texts)).strip()
