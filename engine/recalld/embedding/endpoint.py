"""Embed through an OpenAI-compatible HTTP endpoint."""

from collections.abc import Sequence
from itertools import batched

import httpx
import numpy as np

from recalld.embedding.parts import BLANK, group_by_text, normalize, windows
from recalld.embedding.route import Purpose, Route
from recalld.model.clock import Deadline
from recalld.model.errors import UnavailableError
from recalld.model.vectors import Vectors

# The endpoint's tokenizer is unknown, so parts are measured in UTF-8. This much is about 250
# tokens of English or 330 characters of Chinese: within the 512 tokens of small models.
_PART_BYTES = 1000
# OpenAI takes 2,048 inputs and 300,000 tokens a request. Far fewer lets a CPU answer in time.
_PARTS_PER_REQUEST = 32

_SILENCE_SECONDS = 30.0
_EMBEDDINGS = Purpose("embedding", "embeddings", "RECALLD_EMBED_API_KEY or embed_api_key")


class Endpoint:
    def __init__(self, model: str, url: str, api_key: str | None) -> None:
        self._model = model
        self._route = Route(_EMBEDDINGS, model, url, api_key, _SILENCE_SECONDS)

    def embed(self, texts: Sequence[str], deadline: Deadline) -> list[Vectors]:
        split = [_split(text) for text in texts]
        parts = [part for text_parts in split for part in text_parts]
        batches: list[Vectors] = []
        for batch in batched(parts, _PARTS_PER_REQUEST, strict=False):
            body = {"model": self._model, "input": batch, "encoding_format": "float"}
            reply = self._route.post(body, deadline)
            try:
                batches.append(_read_vectors(reply, len(batch)))
                if batches[-1].shape[1] != batches[0].shape[1]:
                    raise ValueError("its dimension differs from the previous reply's")
            except ValueError as error:
                raise UnavailableError(
                    f"{self._route.subject} gave a bad reply: {error}. "
                    "Check that the URL is an OpenAI-compatible API and the model embeds text."
                ) from None
        return group_by_text(np.concatenate(batches), map(len, split))


def _split(text: str) -> list[str]:
    encoded = text.encode()
    # A character that one window cuts is whole in its neighbour, since they overlap.
    parts = (encoded[w].decode(errors="ignore") for w in windows(len(encoded), _PART_BYTES))
    return [part for part in parts if part.strip()] or [BLANK]


def _read_vectors(reply: httpx.Response, count: int) -> Vectors:
    """The reply's unit vectors in the order of the inputs. Raises ValueError with the fault."""
    try:
        items = sorted(reply.json()["data"], key=lambda item: item["index"])
        rows = [item["embedding"] for item in items]
    except KeyError, TypeError, ValueError:
        raise ValueError("it is not a JSON list of embeddings") from None
    if len(rows) != count:
        raise ValueError(f"it has {len(rows)} vectors for {count} inputs")
    if [item["index"] for item in items] != list(range(count)):
        raise ValueError("its indexes do not match the inputs")
    try:
        vectors = np.array(rows, np.float32)
    except OverflowError, TypeError, ValueError:
        raise ValueError("its vectors are not lists of numbers of one dimension") from None
    if vectors.ndim != 2:
        raise ValueError("its vectors are not flat lists")
    return normalize(vectors)
