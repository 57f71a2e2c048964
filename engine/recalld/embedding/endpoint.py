"""Embed through an OpenAI-compatible HTTP endpoint."""

import weakref
from collections.abc import Sequence
from time import sleep

import httpx
import numpy as np

from recalld.embedding.parts import BLANK, group_by_text, normalize, windows
from recalld.model.clock import Deadline
from recalld.model.errors import InvalidArgumentError, UnavailableError
from recalld.model.vectors import Vectors

# The endpoint's tokenizer is unknown, so parts are measured in UTF-8. This much is about 250
# tokens of English or 330 characters of Chinese: within the 512 tokens of small models.
_PART_BYTES = 1000
# OpenAI takes 2,048 inputs and 300,000 tokens a request. Far fewer lets a CPU answer in time.
_PARTS_PER_REQUEST = 32

_SILENCE_SECONDS, _CONNECT_SECONDS = 30.0, 5.0
_RETRY_PAUSES_SECONDS = (0.25, 1, 4)
_LONGEST_PAUSE_SECONDS = 20
_QUOTED_CHARACTERS = 300


class Endpoint:
    def __init__(self, model: str, url: str, api_key: str | None) -> None:
        self._model = model
        self._url = _embeddings_url(url)
        key = _checked_key(api_key)
        self._secrets = [s for s in (key, self._url.password, self._url.query.decode()) if s]
        self._subject = f'model "{model}" at {self._url.copy_with(userinfo=b"", query=None)}'
        self._client = httpx.Client(headers={"Authorization": f"Bearer {key}"} if key else None)
        weakref.finalize(self, self._client.close)

    def embed(self, texts: Sequence[str], deadline: Deadline) -> list[Vectors]:
        split = [_split(text) for text in texts]
        parts = [part for text_parts in split for part in text_parts]
        batches: list[Vectors] = []
        for start in range(0, len(parts), _PARTS_PER_REQUEST):
            batch = parts[start : start + _PARTS_PER_REQUEST]
            reply = self._post(batch, deadline)
            try:
                batches.append(_read_vectors(reply, len(batch)))
                if batches[-1].shape[1] != batches[0].shape[1]:
                    raise ValueError("its dimension differs from the previous reply's")
            except ValueError as error:
                raise UnavailableError(
                    f"{self._subject} gave a bad reply: {error}. "
                    "Check that the URL is an OpenAI-compatible API and the model embeds text."
                ) from None
        return group_by_text(np.concatenate(batches), map(len, split))

    def _post(self, parts: list[str], deadline: Deadline) -> httpx.Response:
        # httpx's own retries cover only connecting, and turn its proxy settings off.
        body = {"model": self._model, "input": parts, "encoding_format": "float"}
        tries, pauses = 0, iter(_RETRY_PAUSES_SECONDS)
        while True:
            deadline.check()
            tries, silence = tries + 1, min(_SILENCE_SECONDS, deadline.left())
            timeout = httpx.Timeout(silence, connect=min(silence, _CONNECT_SECONDS))
            try:
                reply = self._client.post(self._url, json=body, timeout=timeout)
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
                    f"{self._subject} failed {times} ({cause}). "
                    "Check that the endpoint is up, and try again."
                )
            sleep(pause)

    def _refusal(self, reply: httpx.Response) -> InvalidArgumentError:
        if reply.status_code in (401, 403):
            # These replies often quote a piece of the key, which no search for it would find.
            return InvalidArgumentError(
                f"{self._subject} denied access (HTTP {reply.status_code}). "
                "Check the key in RECALLD_EMBED_API_KEY or embed_api_key."
            )
        return InvalidArgumentError(
            f"{self._subject} refused the request ({self._describe(reply)}). "
            "Check the model's name and the URL, which usually ends in /v1."
        )

    def _describe(self, reply: httpx.Response) -> str:
        return self._quote(f"HTTP {reply.status_code} {reply.text}")

    def _quote(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return " ".join(text.split())[:_QUOTED_CHARACTERS]


def _embeddings_url(base: str) -> httpx.URL:
    # The URL may hold a password, so the error does not repeat it.
    malformed = InvalidArgumentError(
        "the embedding URL is not an http or https URL. Give one like http://127.0.0.1:8080/v1."
    )
    try:
        url = httpx.URL(base)
    except httpx.InvalidURL:
        raise malformed from None
    if url.scheme not in ("http", "https") or not url.host:
        raise malformed
    return url.copy_with(path=f"{url.path.rstrip('/')}/embeddings")


def _checked_key(api_key: str | None) -> str:
    # Checked here because httpx would refuse the header with an error that quotes it.
    key = (api_key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InvalidArgumentError(
            "the embedding API key holds a character that HTTP cannot send. Copy the key again."
        )
    return key


def _split(text: str) -> list[str]:
    encoded = text.encode()
    # A character that one window cuts is whole in its neighbour, since they overlap.
    parts = (encoded[w].decode(errors="ignore") for w in windows(len(encoded), _PART_BYTES))
    return [part for part in parts if part.strip()] or [BLANK]


def _retry_after(reply: httpx.Response) -> int:
    seconds = reply.headers.get("Retry-After", "")
    return int(seconds) if seconds.isdecimal() else 0


def _read_vectors(reply: httpx.Response, count: int) -> Vectors:
    """The reply's unit vectors in the order of the inputs. Raises ValueError with the fault."""
    try:
        items = sorted(reply.json()["data"], key=lambda item: item["index"])
        rows = [item["embedding"] for item in items]
    except (KeyError, TypeError, ValueError):
        raise ValueError("it is not a JSON list of embeddings") from None
    if len(rows) != count:
        raise ValueError(f"it has {len(rows)} vectors for {count} inputs")
    if [item["index"] for item in items] != list(range(count)):
        raise ValueError("its indexes do not match the inputs")
    try:
        vectors = np.array(rows, np.float32)
    except (OverflowError, TypeError, ValueError):
        raise ValueError("its vectors are not lists of numbers of one dimension") from None
    if vectors.ndim != 2:
        raise ValueError("its vectors are not flat lists")
    return normalize(vectors)
