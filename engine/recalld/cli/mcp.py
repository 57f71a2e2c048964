"""`recalld mcp`."""

import threading
from datetime import timedelta
from typing import Annotated

import typer

import recalld
from recalld.cli import connection
from recalld.cli.groups import with_option_groups
from recalld.cli.output import note
from recalld.cli.store import Embedding, TeamInStore, serve_options
from recalld.cli.values import duration_option, name_option
from recalld.client.private import PrivateTransport
from recalld.model import wire
from recalld.model.errors import InvalidArgumentError
from recalld.storage.folder import resolved
from recalld.storage.private import PrivateFolder

_DEFAULT_LISTEN = "127.0.0.1:7413"


@with_option_groups
def mcp(
    *,
    store: TeamInStore,
    user: Annotated[
        str | None, name_option("The user whose memories these are. Default: shared.")
    ] = None,
    agent: Annotated[str, name_option("The author of the model's writes.")] = "mcp",
    http: Annotated[bool, typer.Option("--http", help="Serve streamable HTTP, not stdio.")] = False,
    listen: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help=f"Default: {_DEFAULT_LISTEN}.")
    ] = None,
    idle: Annotated[
        timedelta | None, duration_option("The folder's server leaves after this. Default: 15m.")
    ] = None,
    embedding: Embedding,
) -> None:
    """Give an MCP client tools to remember and recall.

    With --data, the folder's clients share a private server, which the first one starts.
    """
    from recalld.integrations.mcp import MemoryServer
    from recalld.integrations.mcp.http import serve_http
    from recalld.server.logs import start_logging

    if listen is not None and not http:
        raise InvalidArgumentError("--listen needs --http.")
    if idle is not None and store.data is None:
        raise InvalidArgumentError("--idle needs --data.")
    # Any user of the machine can reach a port, so over HTTP the folder gives no rights.
    api_key = connection.api_key() if http else wire.AS_OWNER
    if http and api_key is not None and api_key.strip() == wire.AS_OWNER:
        raise InvalidArgumentError("the API key is not one that `recalld key create` gave.")
    start_logging("text", "warning")
    with _client(store, embedding, idle, api_key) as client:
        server = MemoryServer(client.team(store.team_name), user=user, agent=agent)

        def wake() -> None:
            # In the background, since a first start takes longer than a handshake may.
            threading.Thread(target=_try_store, args=[client], daemon=True).start()

        def ready(url: str) -> None:
            wake()
            note(f"recalld is serving MCP on {url}")

        if http:
            serve_http(server, listen or _DEFAULT_LISTEN, api_key, ready)
        else:
            wake()
            server.run("stdio")


def _client(
    store: TeamInStore, embedding: Embedding, idle: timedelta | None, api_key: str | None
) -> recalld.Client:
    if (data := store.folder) is None:
        return store.open(embedding)
    settings = [] if idle is None else [f"--idle={idle.total_seconds():f}s"]
    folder, options = PrivateFolder(resolved(data)), serve_options(embedding)
    return recalld.Client(PrivateTransport(folder, options, settings=settings, api_key=api_key))


def _try_store(client: recalld.Client) -> None:
    try:
        client.teams()
    except recalld.RecalldError as error:
        note(f"recalld: {error}")
