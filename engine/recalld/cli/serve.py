"""`recalld serve`."""

import gc
import logging
import signal
import sys
import threading
from pathlib import Path
from typing import Annotated

import typer

from recalld.cli.groups import with_option_groups
from recalld.cli.store import Embedding
from recalld.embedding import open_embedder
from recalld.model.clock import system_clock
from recalld.model.wire import DEFAULT_ADDRESS
from recalld.server.process import READY

_LOOPBACK = ("127.", "localhost:", "[::1]:")

log = logging.getLogger(__name__)


@with_option_groups
def serve(
    *,
    data: Annotated[
        Path, typer.Option(metavar="DIR", help="The store's folder. It is made if it is missing.")
    ],
    listen: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="Port 0 takes a free one.")
    ] = DEFAULT_ADDRESS,
    embedding: Embedding,
) -> None:
    """Serve a store over gRPC until SIGINT or SIGTERM."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    embedder = open_embedder(embedding.model, url=embedding.embed_url, api_key=embedding.api_key)
    from recalld.cli.compiling import announce_compiling

    with announce_compiling():
        from recalld.server.grpc_server import serving
        from recalld.service import Service

    # At the default of 5 ms, one busy thread delays each step of every other call by that much.
    sys.setswitchinterval(0.0001)
    gc.freeze()  # Or every full collection would walk all that Numba has loaded.
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    service = Service(data, embedder, system_clock)
    try:
        with serving(service, listen) as address:
            if not address.startswith(_LOOPBACK):
                log.warning("anyone who can reach %s can read and change every memory", address)
            print(READY + address, flush=True)
            stop.wait()
    finally:
        service.node.close()
