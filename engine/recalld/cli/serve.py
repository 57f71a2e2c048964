"""`recalld serve`."""

import gc
import logging
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from recalld.cli.groups import with_option_groups
from recalld.cli.membership import Membership
from recalld.cli.settings import take_settings
from recalld.cli.stopping import Stop
from recalld.cli.store import Embedding, Llm
from recalld.cli.values import duration_option, size_option
from recalld.embedding import open_embedder
from recalld.model.budgets import Budgets
from recalld.model.clock import Deadline, system_clock
from recalld.model.tls import Tls
from recalld.model.wire import DEFAULT_ADDRESS
from recalld.server.process import READY, READY_FOR_HTTP
from recalld.v1.recalld_pb2 import ApiKey, CreateKeyRequest, CreateKeyResponse

if TYPE_CHECKING:
    from recalld.service import Service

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


@dataclass(frozen=True)
class Certificates:
    tls_cert: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Serve TLS with this certificate.")
    ] = None
    tls_key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its key.")] = None
    tls_client_ca: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Take only clients whose certificate this signed."),
    ] = None

    def tls(self) -> Tls | None:
        tls = Tls(ca=self.tls_client_ca, cert=self.tls_cert, key=self.tls_key)
        return None if tls == Tls() else tls


@with_option_groups
def serve(
    *,
    config: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            envvar="RECALLD_CONFIG",
            is_eager=True,
            callback=take_settings,
            help="A TOML file of these options.",
        ),
    ] = None,
    data: Annotated[
        Path, typer.Option(metavar="DIR", help="The store's folder. It is made if it is missing.")
    ],
    listen: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="Port 0 takes a free one.")
    ] = DEFAULT_ADDRESS,
    certificates: Certificates,
    first_key: Annotated[
        bool, typer.Option(help="If the store has never had a key, make one and print it.")
    ] = False,
    http: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Serve JSON and the inspector here.")
    ] = None,
    metrics: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Serve Prometheus metrics here.")
    ] = None,
    log_format: Annotated[
        Literal["text", "json"], typer.Option(help="Of the log on standard error.")
    ] = "text",
    log_level: Annotated[
        Literal["info", "warning", "error"], typer.Option(help="The least that is logged.")
    ] = "info",
    embedding: Embedding,
    llm: Llm,
    caches: Caches,
    membership: Membership,
    private: Annotated[bool, typer.Option(hidden=True)] = False,  # As `recalld mcp` starts it.
) -> None:
    """Serve a store over gRPC until SIGINT or SIGTERM.

    Each option can also be a variable, as --tls-key is RECALLD_TLS_KEY.
    """
    from recalld.distilling.chat import open_chat
    from recalld.server import heap
    from recalld.server.logs import start_logging

    heap.share_pools()
    start_logging(log_format, log_level)
    tls = certificates.tls()
    embedder = open_embedder(embedding.model, url=embedding.embed_url, api_key=embedding.api_key)
    chat = open_chat(llm.llm_model, llm.llm_url, llm.api_key)
    from recalld.cli.compiling import announce_compiling

    with announce_compiling():
        from recalld.server.grpc_server import serving
        from recalld.server.private import serving_privately
        from recalld.service import Service

    # At the default of 5 ms, one busy thread delays each step of every other call by that much.
    sys.setswitchinterval(0.0001)
    gc.freeze()  # Or every full collection would walk all that Numba has loaded.
    stop = Stop()
    with ExitStack() as stack:
        if membership.cluster:
            member = stack.enter_context(membership.service(data, embedder, caches.budgets(), tls))
            service: Service = member
        else:
            service = Service.of_store(data, embedder, system_clock, caches.budgets())
            stack.callback(service.node.close)
        service.node.chat = chat
        service.node.repeat("recalld-trim", heap.TRIM_EVERY, heap.trim)
        if first_key and not service.node.keys.listed():
            _show_first_key(service)
        if private:
            stack.enter_context(serving_privately(service, caches.budgets().idle, stop.ask))
            stop.wait()
            return
        site = url = None
        if http or metrics:  # These stop after gRPC, which tells long calls to end.
            from recalld.web.serving import serving_http, serving_metrics

            site = http and stack.enter_context(serving_http(service, http, tls))
            url = metrics and stack.enter_context(serving_metrics(service, metrics, tls))
        address = stack.enter_context(serving(service, listen, tls))
        if membership.cluster:
            membership.join(member, address)
        facts = {"address": address, "tls": tls is not None, "http": site, "metrics": url}
        log.info("serving", extra=facts | {"keys": service.node.keys.count_live()})
        print(READY + address, flush=True)
        if site:
            print(READY_FOR_HTTP + site, flush=True)
        stop.wait()
        log.info("stopping")


def _show_first_key(service: Service) -> None:
    from recalld.access.keys import OWNER

    request = CreateKeyRequest(key=ApiKey(name="first", role="admin", all_teams=True))
    new = service.call(OWNER, "CreateKey", request, Deadline())
    assert isinstance(new, CreateKeyResponse)
    print(f"The first API key, shown this once: {new.secret}", flush=True)
