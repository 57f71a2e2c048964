"""Ask a model behind an OpenAI-compatible chat endpoint."""

from collections.abc import Mapping

import httpx

from recalld.embedding.route import Purpose, Route
from recalld.model.clock import Deadline
from recalld.model.errors import InvalidArgumentError, UnavailableError

_SILENCE_SECONDS = 120.0  # A CPU writes a few tokens a second.
_REPLY_TOKENS = 1024
_COMPLETIONS = Purpose("LLM", "chat/completions", "the LLM's settings", reply_bytes=1 << 20)


class Chat:
    def __init__(self, model: str, url: str, api_key: str | None) -> None:
        self._model = model
        self._route = Route(_COMPLETIONS, model, url, api_key, _SILENCE_SECONDS)

    def ask(self, instructions: str, material: str, schema: Mapping[str, object]) -> str:
        """What the model wrote, which may ignore the schema. Empty if the reply has no text."""
        plain = {
            "model": self._model,
            "messages": [
                {"role": "system", "content": instructions},
                {"role": "user", "content": material},
            ],
        }
        shape = {"name": "reply", "strict": True, "schema": schema}
        options = {
            "temperature": 0,
            "max_tokens": _REPLY_TOKENS,
            "response_format": {"type": "json_schema", "json_schema": shape},
        }
        # Each option is refused by some server or model, and their errors have no common form.
        for body in ({**plain, **options}, plain):
            try:
                return _content(self._route.post(body, Deadline()))
            except InvalidArgumentError as error:
                refusal = str(error)
        raise UnavailableError(refusal)


def _content(reply: httpx.Response) -> str:
    try:
        content = reply.json()["choices"][0]["message"]["content"]
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content)
    except AttributeError, LookupError, RecursionError, TypeError, ValueError:
        return ""
    return content if isinstance(content, str) else ""


def open_chat(model: str | None, url: str | None, api_key: str | None) -> Chat | None:
    if bool(model) != bool(url):
        raise InvalidArgumentError("an LLM needs both its model's name and its URL.")
    return Chat(model, url, api_key) if model and url else None
