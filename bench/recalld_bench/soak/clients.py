"""Clients that stall or vanish in the middle of a stream hold nobody up, and leave nothing."""

import subprocess
import sys

import psutil

from recalld_bench.soak import stalling
from recalld_bench.soak.model import Model
from recalld_bench.soak.rig import Figures, Rig, Server, eventually, require

_CASES_IN_A_WAVE = 20  # The default's waves have more streams than the server has threads.


def run(rig: Rig) -> Figures:
    model, waves = Model(rig.seed, rig.sizes.rows), 1 + rig.sizes.cases // _CASES_IN_A_WAVE
    with rig.server() as server:
        model.fill(server.team)
        sockets = _sockets(server)
        for _ in range(waves):
            _work_beside_a_frozen_client(rig, server, model)
            eventually(lambda: _sockets(server) <= sockets, "a dead client's sockets stay open")
            require(not server.team.count(user=stalling.USER), "half a load was written")
    model.check_reopened(rig.data)
    return {"abandoned streams": waves * 3 * stalling.STREAMS, "acknowledged writes": model.steps}


def _work_beside_a_frozen_client(rig: Rig, server: Server, model: Model) -> None:
    command = [sys.executable, "-P", "-m", stalling.__name__, server.address]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        try:
            require(client.stdout and client.stdout.readline(), "the streams did not open")
            psutil.Process(client.pid).suspend()
            model.eraser.erase_next()
            model.advance(server.team)
            model.check_erased(server.db, rig.data)
            model.check(server.team)
        finally:
            client.kill()


def _sockets(server: Server) -> int:
    return len(server.process.net_connections())
