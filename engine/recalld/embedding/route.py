"""Post to one route of an OpenAI-compatible API, with retries, and errors that hold no secret."""

import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from time import monotonic, sleep

import httpx

from recalld.model.clock import Deadline
from recalld.model.errors import InvalidArgumentError, UnavailableError

_CONNECT_SECONDS = 5.0
_RETRY_PAUSES_SECONDS = (0.25, 1, 4)
_LONGEST_PAUSE_SECONDS = 20
_QUOTED_CHARACTERS = 300


@dataclass(frozen=True)
class Purpose:
    name: str  # As in "the embedding URL".
    path: str
    key_setting: str  # Where the user gives the key.
    reply_bytes: int | None = None  # If set, a reply is cut here, and timed as a whole.


class Route:
    def __init__(
        self, purpose: Purpose, model: str, url: str, api_key: str | None, silence: float
    ) -> None:
        """`silence` is how many seconds the endpoint may take over a reply."""
        self._silence = silence
        self._purpose = purpose
        self._url = _full_url(url, purpose)
        key = _checked_key(api_key, purpose)
        self._secrets = [s for s in (key, self._url.password, self._url.query.decode()) if s]
        self.subject = f'model "{model}" at {self._url.copy_with(userinfo=b"", query=None)}'
        self._client = httpx.Client(headers={"Authorization": f"Bearer {key}"} if key else None)
        weakref.finalize(self, self._client.close)

    def post(self, body: Mapping[str, object], deadline: Deadline) -> httpx.Response:
        # httpx's own retries cover only connecting, and turn its proxy settings off.
        tries, pauses = 0, iter(_RETRY_PAUSES_SECONDS)
        while True:
            deadline.check()
            tries += 1
            try:
                reply = self._send(body, min(self._silence, deadline.left()))
            except httpx.RequestError as error:
                cause, asked_pause = self._quote(f"{type(error).__name__}: {error}"), 0
            else:
                if reply.is_success:
                    return reply
                if not (reply.is_server_error or reply.status_code in (408, 429)):
                    raise self._refusal(reply)
                cause, asked_pause = self._describe(reply), _retry_after(reply)
            if (pause := next(pauses, None)) is not None:
                pause = min(max(pause, asked_pause), _LONGEST_PAUSE_SECONDS)
            if pause is None or pause >= deadline.left():
                times = "once" if tries == 1 else f"{tries} times"
                raise UnavailableError(
                    f"{self.subject} failed {times} ({cause}). "
                    "Check that the endpoint is up, and try again."
                )
            sleep(pause)

    def _send(self, body: Mapping[str, object], seconds: float) -> httpx.Response:
        timeout = httpx.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))
        if (limit := self._purpose.reply_bytes) is None:
            return self._client.post(self._url, json=body, timeout=timeout)
        # Gateways send white space while a model writes, so that no single read times out.
        deadline = monotonic() + seconds
        content = bytearray()
        with self._client.stream("POST", self._url, json=body, timeout=timeout) as reply:
            for piece in reply.iter_bytes():
                content += piece
                if len(content) >= limit:
                    break
                if monotonic() > deadline:
                    raise httpx.ReadTimeout("the reply did not end in time")
        reply.headers.pop("Content-Encoding", None)  # The pieces came decoded.
        return httpx.Response(
            reply.status_code, headers=reply.headers, content=bytes(content[:limit])
        )

    def _refusal(self, reply: httpx.Response) -> InvalidArgumentError:
        if reply.status_code in (401, 403):
            # These replies often quote a piece of the key, which no search for it would find.
            return InvalidArgumentError(
                f"{self.subject} denied access (HTTP {reply.status_code}). "
                f"Check the key in {self._purpose.key_setting}."
            )
        return InvalidArgumentError(
            f"{self.subject} refused the request ({self._describe(reply)}). "
            "Check the model's name and the URL, which usually ends in /v1."
        )

    def _describe(self, reply: httpx.Response) -> str:
        return self._quote(f"HTTP {reply.status_code} {reply.text}")

    def _quote(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return " ".join(text.split())[:_QUOTED_CHARACTERS]


def _full_url(base: str, purpose: Purpose) -> httpx.URL:
    # The URL may hold a password, so the error does not repeat it.
    malformed = InvalidArgumentError(
        f"the {purpose.name} URL is not an http or https URL. "
        "Give one like http://127.0.0.1:8080/v1."
    )
    try:
        url = httpx.URL(base)
    except httpx.InvalidURL:
        raise malformed from None
    if url.scheme not in ("http", "https") or not url.host:
        raise malformed
    return url.copy_with(path=f"{url.path.rstrip('/')}/{purpose.path}")


def _checked_key(api_key: str | None, purpose: Purpose) -> str:
    # Checked here because httpx would refuse the header with an error that quotes it.
    key = (api_key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InvalidArgumentError(
            f"the {purpose.name} API key holds a character that HTTP cannot send. "
            "Copy the key again."
        )
    return key


def _retry_after(reply: httpx.Response) -> int:
    seconds = reply.headers.get("Retry-After", "")
    return int(seconds) if seconds.isdecimal() else 0
