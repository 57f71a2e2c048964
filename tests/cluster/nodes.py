"""A cluster whose nodes are in this process, on a real PostgreSQL and a shared folder."""

import math
import shutil
from contextlib import ExitStack

import psycopg

import recalld
from recalld.cluster.joining import cluster_service, join
from recalld.embedding import open_embedder
from recalld.model.budgets import Budgets
from recalld.model.clock import clock_from
from recalld.server.grpc_server import serving
from tests.harness import Clock


class Nodes:
    def __init__(self, postgres, folder, lease_seconds=3):
        self.url, self.folder, self.objects = postgres.new_database(), folder, folder / "objects"
        self.clock, self.lease_seconds = Clock(), lease_seconds
        self.services, self.addresses = {}, {}
        self._running, self._clients = {}, ExitStack()

    def __getitem__(self, name):
        return self.services[name].node

    def start(self, *names, budgets=None):
        for name in names:
            with ExitStack() as stack:
                places = self.url, str(self.objects), self.folder / name
                options = {"lease_seconds": self.lease_seconds, "clock": clock_from(self.clock)}
                self.services[name] = service = stack.enter_context(
                    cluster_service(*places, open_embedder(), budgets or Budgets(), **options)
                )
                self.addresses[name] = stack.enter_context(serving(service, "127.0.0.1:0"))
                join(service, self.addresses[name], name)
                self._running[name] = stack.pop_all()
        for name in self._running:
            self[name].lease.addresses.update(self.addresses)  # Not waiting for a heartbeat.

    def stop(self, name):
        self._running.pop(name).close()

    def sql(self, statement):
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def depose(self, name):
        """As if it had been paused past its lease, and had not yet noticed."""
        self[name].lease._heartbeat.stop()
        self[name].lease._until = math.inf
        self[name].directory.duties = list
        self.sql(f"DELETE FROM recalld.leases WHERE node = '{name}'")

    def restart(self, name):
        self.stop(name)
        self.start(name)

    def lose_disk(self, name):
        self.stop(name)
        shutil.rmtree(self.folder / name)
        self.start(name)

    def holders(self, team="platform"):
        """The nodes that have the team open, and whether each owns it."""
        copies = {name: self[name].copies.open.get(team) for name in self._running}
        return {name: copy.log.leads for name, copy in copies.items() if copy}

    def team(self, name):
        return self.client(name).team("platform")

    def client(self, name, connect=recalld.connect, **options):
        """One that calls just that node."""
        return self._clients.enter_context(connect(self.addresses[name], **options))

    def roaming(self, *names, connect=recalld.connect, **options):
        """One that chooses among all nodes."""
        addresses = [self.addresses[name] for name in names or self._running]
        return self._clients.enter_context(connect(addresses, **options))

    def close(self):
        self._clients.close()
        for name in list(self._running):
            self.stop(name)
