"""Choose an embedder, and put off its imports, download and load until the first text."""

import os
import re
import threading
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Protocol

from recalld.embedding.folder import ModelFolder
from recalld.embedding.outage import OutageWatch
from recalld.model.clock import NO_DEADLINE, Deadline
from recalld.model.deferred import Vectors
from recalld.model.errors import InvalidArgumentError
from recalld.model.variables import REEMBED_API_KEY

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_DEFAULT_COMMIT = "751bff37182d3f1213fa05d7196b954e230abad9"
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")

_Embed = Callable[[Sequence[str], Deadline], list[Vectors]]


class Embedder(Protocol):
    """Turns texts into vectors. Safe to share between threads."""

    @property
    def name(self) -> str:
        """The model's stable identity, known without loading it. Holds no path and no secret."""

    def embed(self, texts: Sequence[str], deadline: Deadline = NO_DEADLINE) -> list[Vectors]:
        """For each text, a (parts, dimension) array of unit vectors, with at least one part."""

    def embed_queries(self, texts: Sequence[str], deadline: Deadline) -> list[Vectors]:
        """The same, for a caller who would rather do without than wait out an outage."""

    def sibling(self, model: str, url: str | None) -> Embedder:
        """The embedder of a team that has chosen its own. It may be this one."""


def open_embedder(
    model: str = DEFAULT_MODEL, *, url: str | None = None, api_key: str | None = None
) -> Embedder:
    """`model` is a folder or a hub name; with `url`, it is a model's name at that endpoint."""
    if not model:
        raise InvalidArgumentError(f'the model name is empty. Give one, such as "{DEFAULT_MODEL}".')
    embedder = partial(_LazyEmbedder, model, url, api_key)
    if url is not None:
        return embedder(lambda: model, lambda: _connect(model, url, api_key))
    path = Path(model).expanduser()
    if path.is_dir():
        folder = ModelFolder.open(path.absolute())
        return embedder(lambda: f"folder:{folder.fingerprint()}", lambda: _load(folder))
    if _HUB_NAME.fullmatch(model):
        return embedder(lambda: model, lambda: _load(_fetch(model)))
    raise InvalidArgumentError(
        f'model "{model}" is neither a folder nor a hub name. '
        f'Give the folder of an ONNX model, or a name such as "{DEFAULT_MODEL}".'
    )


class _LazyEmbedder:
    def __init__(
        self,
        model: str,
        url: str | None,
        api_key: str | None,
        identify: Callable[[], str],
        load: Callable[[], _Embed],
    ) -> None:
        self._model, self._url, self._api_key = model, url, api_key
        self._identify = identify
        self._load = load
        self._lock = threading.Lock()
        self._embed: _Embed | None = None  # Guarded by _lock. A failed load leaves it None.
        self._outage = None if url is None else OutageWatch(self.embed)

    @cached_property
    def name(self) -> str:
        return self._identify()

    def embed(self, texts: Sequence[str], deadline: Deadline = NO_DEADLINE) -> list[Vectors]:
        if not texts:
            return []
        with self._lock:
            if self._embed is None:
                self._embed = self._load()
            embed = self._embed
        return embed(texts, deadline)

    def embed_queries(self, texts: Sequence[str], deadline: Deadline) -> list[Vectors]:
        return (self._outage or self).embed(texts, deadline)

    def sibling(self, model: str, url: str | None) -> Embedder:
        if (model, url) == (self._model, self._url):
            return self
        # A key goes only to the endpoint that it was given for.
        api_key = self._api_key if url == self._url else os.environ.get(REEMBED_API_KEY)
        return open_embedder(model, url=url, api_key=api_key)


# These import on demand, so that a caller who brings vectors pays for none of the libraries.


def _connect(model: str, url: str, api_key: str | None) -> _Embed:
    from recalld.embedding.endpoint import Endpoint

    return Endpoint(model, url, api_key).embed


def _fetch(model: str) -> ModelFolder:
    from recalld.embedding.hub import fetch_model

    return fetch_model(model, _DEFAULT_COMMIT if model == DEFAULT_MODEL else "main")


def _load(folder: ModelFolder) -> _Embed:
    from recalld.embedding.onnx_model import OnnxModel

    model = OnnxModel(folder)
    return lambda texts, _: model.embed(texts)
