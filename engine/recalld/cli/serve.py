"""`recalld serve`."""

import gc
import logging
import signal
import sys
import threading
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from recalld.cli.groups import with_option_groups
from recalld.cli.store import Embedding
from recalld.cli.values import duration_option, size_option
from recalld.embedding import open_embedder
from recalld.model.budgets import Budgets
from recalld.model.clock import system_clock
from recalld.model.wire import DEFAULT_ADDRESS
from recalld.server.process import READY

_LOOPBACK = ("127.", "localhost:", "[::1]:")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Caches:
    l1: Annotated[
        int | None, size_option("RAM for embeddings, records and candidates. Default: 64MiB.")
    ] = None
    l1_index: Annotated[int | None, size_option("RAM for small indexes. Default: 384MiB.")] = None
    l2_embeddings: Annotated[
        int | None, size_option("Disk for query embeddings. Default: 256MiB.")
    ] = None
    l2_segments: Annotated[
        int | None, size_option("Disk for the indexes of teams not in RAM. Default: 64GiB.")
    ] = None
    idle: Annotated[
        timedelta | None, duration_option("A team leaves RAM after this long. Default: 15m.")
    ] = None

    def budgets(self) -> Budgets:
        return Budgets(**{name: value for name, value in vars(self).items() if value is not None})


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
    caches: Caches,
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
    service = Service(data, embedder, system_clock, caches.budgets())
    try:
        with serving(service, listen) as address:
            if not address.startswith(_LOOPBACK):
                log.warning("anyone who can reach %s can read and change every memory", address)
            print(READY + address, flush=True)
            stop.wait()
    finally:
        service.node.close()
