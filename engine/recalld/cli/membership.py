"""The options that make `recalld serve` a node of a cluster."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from recalld.cli.values import duration_option
from recalld.embedding import Embedder
from recalld.model.budgets import Budgets
from recalld.model.errors import InvalidArgumentError
from recalld.model.extras import needing
from recalld.model.tls import Tls

if TYPE_CHECKING:
    from recalld.cluster.routing import Router


@dataclass(frozen=True)
class Membership:
    cluster: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Join the cluster of this postgresql:// database."),
    ] = None
    objects: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Its object store: s3://BUCKET, or a shared folder."),
    ] = None
    advertise: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="Where others reach this node. Default: --listen."),
    ] = None
    node_name: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: the advertised address.")
    ] = None
    lease: Annotated[
        timedelta | None, duration_option("How long a silent node keeps its teams. Default: 3s.")
    ] = None
    tls_peer_ca: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Who signed the other nodes' certificates."),
    ] = None

    def __post_init__(self) -> None:
        is_asked = any(value is not None for value in vars(self).values())
        if is_asked and not (self.cluster and self.objects):
            raise InvalidArgumentError("a node of a cluster needs both --cluster and --objects.")

    def service(
        self, data: Path, embedder: Embedder, budgets: Budgets, tls: Tls | None
    ) -> AbstractContextManager[Router]:
        with needing("cluster"):
            from recalld.cluster.joining import LEASE, cluster_service

        return cluster_service(
            str(self.cluster),
            str(self.objects),
            data,
            embedder,
            budgets,
            peer_tls=self._peer_tls(tls),
            lease_seconds=LEASE if self.lease is None else self.lease.total_seconds(),
        )

    def join(self, service: Router, address: str) -> None:
        from recalld.cluster.joining import join

        join(service, self.advertise or address, self.node_name)

    def _peer_tls(self, own: Tls | None) -> Tls | None:
        if self.tls_peer_ca is None:
            return own
        if own is None:
            raise InvalidArgumentError("--tls-peer-ca needs --tls-cert and --tls-key.")
        (peers := replace(own, ca=self.tls_peer_ca)).read()  # Or only a call passed on would fail.
        return peers
