"""The options that choose a store, a team and an embedder, and opening what they name."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

import recalld
from recalld.cli.connection import Server, connect
from recalld.cli.output import exit_missing
from recalld.client.private import PrivateTransport, find_server
from recalld.embedding import DEFAULT_MODEL
from recalld.model.errors import InvalidArgumentError
from recalld.model.variables import EMBED_API_KEY, LLM_API_KEY
from recalld.storage.folder import holds_store, resolved
from recalld.storage.private import PrivateFolder

DEFAULT_TEAM = "default"


@dataclass(frozen=True)
class Embedding:
    model: Annotated[
        str, typer.Option(metavar="NAME", help="The embedding model: a hub name or a folder.")
    ] = DEFAULT_MODEL
    embed_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Embed at this OpenAI-compatible endpoint instead."),
    ] = None

    @property
    def api_key(self) -> str | None:
        return os.environ.get(EMBED_API_KEY)


@dataclass(frozen=True)
class Llm:
    llm_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="An OpenAI-compatible endpoint, for policies that ask."),
    ] = None
    llm_model: Annotated[str | None, typer.Option(metavar="NAME", help="Its model.")] = None

    @property
    def api_key(self) -> str | None:
        return os.environ.get(LLM_API_KEY)


_DEFAULT_EMBEDDING, _NO_LLM = Embedding(), Llm()


def serve_options(embedding: Embedding, llm: Llm = _NO_LLM) -> list[str]:
    """As flags of `recalld serve`."""
    values = vars(embedding) | vars(llm)
    return [f"--{n.replace('_', '-')}={value}" for n, value in values.items() if value is not None]


@dataclass(frozen=True)
class Store:
    server: Server = None
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A store's folder, in place of a server.")
    ] = None

    @property
    def folder(self) -> Path | None:
        if self.data is not None and self.server is not None:
            raise InvalidArgumentError("give --server or --data, not both.")
        return self.data

    def open(
        self, embedding: Embedding = _DEFAULT_EMBEDDING, llm: Llm = _NO_LLM, *, create: bool = False
    ) -> recalld.Client:
        if (data := self.folder) is None:
            if embedding != _DEFAULT_EMBEDDING:
                raise InvalidArgumentError(
                    "--model and --embed-url need --data. A server embeds with its own model."
                )
            if llm != _NO_LLM:
                raise InvalidArgumentError(
                    "--llm-url and --llm-model need --data. A server has its own."
                )
            return connect(self.server)
        if holder := find_server(private := PrivateFolder(resolved(data))):
            takes_any = (embedding, llm) == (_DEFAULT_EMBEDDING, _NO_LLM)
            options = holder.options if takes_any else serve_options(embedding, llm)
            return recalld.Client(PrivateTransport(private, options))
        if not create and not holds_store(data):
            raise InvalidArgumentError(
                f'"{data}" holds no store. `recalld remember` or `recalld serve` makes one.'
            )
        from recalld.cli.compiling import announce_compiling

        with announce_compiling():
            return recalld.open(
                data,
                model=embedding.model,
                embed_url=embedding.embed_url,
                embed_api_key=embedding.api_key,
                llm_url=llm.llm_url,
                llm_model=llm.llm_model,
                llm_api_key=llm.api_key,
            )


@dataclass(frozen=True)
class TeamInStore(Store):
    team: Annotated[
        str | None, typer.Option(metavar="NAME", help=f'The team. Default: "{DEFAULT_TEAM}".')
    ] = None

    @property
    def team_name(self) -> str:
        return DEFAULT_TEAM if self.team is None else self.team

    @contextmanager
    def open_team(
        self, embedding: Embedding = _DEFAULT_EMBEDDING, *, create: bool = False
    ) -> Iterator[recalld.Team]:
        with self.open(embedding, create=create) as client:
            yield client.team(self.team_name)


def existing_team(client: recalld.Client, name: str) -> recalld.Team:
    if name not in client.teams():
        exit_missing(f'there is no team "{name}". `recalld team list` names them.')
    return client.team(name)
