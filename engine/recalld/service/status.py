"""The node's figures, for `recalld status` and for Prometheus."""

from functools import cache
from importlib.metadata import version

from recalld.index import programs
from recalld.model.clock import SECOND, set_micros
from recalld.model.memory import TIERS
from recalld.node.node import Node
from recalld.service.admission import Admission
from recalld.service.meter import Meter
from recalld.service.teams import get_health
from recalld.v1 import recalld_pb2 as pb

_version = cache(version)


def status_of(node: Node, admission: Admission, meter: Meter, uptime: float) -> pb.Status:
    """It brings no team into RAM, and keeps none there."""
    states, teams, clock = node.stored(), node.known_teams(), node.clock()
    views = [view for team in teams if (view := team.loaded_view) and view.state.sequence]
    status = pb.Status(
        version=_version("recalld"),
        keys=node.keys.count_live(),
        teams=len(states),
        teams_in_ram=len(views),
        calls=meter.stats(),
        calls_in_flight=admission.in_flight,
        calls_waiting=admission.count_waiting(),
        streams=len(meter.streams),
        merges_due=node.merger.count_due(),
        merges_done=node.merger.done,
        merges_failed=node.merger.failed,
        erasures_pending=sum(state.unpurged > 0 for state in states),
        problems=get_health(node, lambda _: True).problems,
    )
    set_micros(status.uptime, int(uptime * SECOND))
    for tier in TIERS:
        program = programs.unexpired(programs.named("tier", tier), clock)
        status.tiers.add(tier=tier, memories=sum(view.count(program) for view in views))
    for name, (size, budget) in node.cache_sizes().items():
        hits, misses = (sum(team.cache.tallies[name][side] for team in teams) for side in (0, 1))
        status.caches.add(name=name, hits=hits, misses=misses, bytes=size, budget=budget)
    return status
